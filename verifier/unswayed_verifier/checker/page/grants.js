// What the reader's keys add to intact evidence. Each function gives `{kind, granted, why}`, or nothing where the
// reader gave no such key.

import { nameOf } from "../rules/view.js";

export function grants({ chain, history, anchors }, trust) {
  const all = [ledgerGrant(trust), participantsGrant(chain, history, trust), witnessesGrant(chain, anchors, trust)];
  return all.filter(Boolean);
}

const granted = (kind, why) => ({ kind, granted: true, why });
const denied = (kind, why) => ({ kind, granted: false, why });

/** Had it been another, the evidence would have been refused as a whole. */
export function ledgerGrant({ ledgerKeys }) {
  return ledgerKeys.length ? granted("ledger-key", "The log is signed with the ledger's key that you gave.") : null;
}

/** Whether a key is one that the reader gave for a name, or a successor of one. */
export function isKeyOf(name, key, history, { participants }) {
  return participants.get(name).some((given) => history.line(given).has(key));
}

/** Whether the reader lets an approval count. Where its name is erased, its key alone decides. */
export function isByAnApprover({ content, statement }, history, { approvers }) {
  const isTheirName = (name) => !name || content.by === undefined || name === content.by;
  const isTheirKey = (given) => history.line(given).has(statement.author);
  return !approvers || [...approvers].some(([name, keys]) => isTheirName(name) && keys.some(isTheirKey));
}

/** A denial is `foreign` where an answer is signed with another key than the reader has for its author. */
function participantsGrant(chain, history, trust) {
  const kind = "participant-keys";
  if (!trust.participants.size) return null;
  const authors = chain.seats.filter((seat) => seat.answer && !seat.role);
  if (chain.imported || chain.unknown || !authors.length) return denied(kind, "No answer is known to be self-signed.");
  const listed = authors.filter((seat) => trust.participants.has(seat.name));
  const foreign = listed.find((seat) => !isKeyOf(seat.name, seat.key, history, trust));
  if (foreign) {
    const why = `${nameOf(foreign)}'s answer is signed by ${foreign.key}. You gave another key, so check it.`;
    return { ...denied(kind, why), foreign: true };
  }
  const unlisted = authors.find((seat) => !trust.participants.has(seat.name));
  if (unlisted) return denied(kind, `You gave no key for ${nameOf(unlisted)}. Names must match letter for letter.`);
  return granted(kind, "Each answer is signed with the key that you gave for its author.");
}

function witnessesGrant(chain, anchors, { witnesses, quorum }) {
  const kind = "witnessed";
  if (!witnesses.length) return null;
  if (!chain.lock || chain.unknown) return denied(kind, "No lock is known that your witnesses could have seen.");
  const covers = ({ record, size, cosigned }) => record.statement.id && size > chain.lock.index && cosigned >= quorum;
  const first = anchors.find(covers)?.record;
  if (!first) return denied(kind, "The lock was not cosigned by enough of your witnesses.");
  // An entry's hash also stands for those before it, so naming a later anchor names this one too.
  const later = chain.all("anchor").filter(({ index }) => index >= first.index);
  const early = chain.all("reveal").find(({ statement }) => !later.some(({ hash }) => hash === statement.anchor));
  if (early)
    return denied(kind, `The reveal at entry ${early.index} may have come before your witnesses saw the lock.`);
  return granted(kind, "Your witnesses saw the locked answers before any was revealed.");
}
