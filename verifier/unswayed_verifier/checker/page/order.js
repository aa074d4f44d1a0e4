// Gates G2 to G4 of a blind round, which rest on the order of the log.

import { lacks } from "../modules/entries.js";
import { isBlank } from "../modules/roster.js";
import { FAILS, UNPROVEN, finding, nameOf } from "./findings.js";
import { TALK } from "./independence.js";
import { dissentFindings } from "./stances.js";

const ORDERS = {
  status: "the most junior first",
  joined: "the last listed first",
  confidence: "the least confident first",
};

function contactIn({ kind, seat: number, statement }, seat) {
  const name = nameOf(seat);
  if (kind === "reveal") return `${name}'s answer was revealed`;
  if (TALK.includes(kind)) return `${name} made a ${kind}`;
  if (seat?.role) return undefined;
  if (kind === "expose" && statement.of.join() !== String(number)) return `Answers were shown to ${name}`;
  return kind === "answer" && statement.round > 1 ? `${name} answered in round ${statement.round}` : undefined;
}

/** G2. */
export function* lockedBeforeContact(chain) {
  const answered = new Set();
  const present = new Set();
  for (const record of chain.records) {
    const { kind, statement } = record;
    const seat = chain.seats[record.seat];
    const early = !chain.lock || record.number < chain.lock.number;
    const fails = (what) => finding("G2", FAILS, `${what} (entry ${record.index}).`);
    const contact = early && contactIn(record, seat);
    if (contact) yield fails(`${contact} before the lock`);
    if (kind === "absent") present.add(seat);
    if (kind === "answer" && !seat.role) {
      const turn = `${seat.number} ${statement.round}`;
      if (answered.has(turn)) yield fails(`${nameOf(seat)} answered round ${statement.round} twice`);
      answered.add(turn);
      if (statement.round === 1 && early) present.add(seat);
      if (statement.round === 1 && !early) yield fails(`${nameOf(seat)} answered round 1 after the lock`);
    }
    if (kind === "lock") {
      for (const missing of chain.seats.filter((listed) => !listed.role && !present.has(listed))) {
        yield fails(`At the lock, ${nameOf(missing)} had neither answered nor been marked absent`);
      }
    }
    if (kind === "reveal" && !early && statement.after < chain.lock.number) {
      yield finding("G2", UNPROVEN, `${nameOf(seat)} signed the reveal without having seen the lock.`);
    }
  }
}

/** G3. `locked` are the assessments of the locked answers. */
export function* revealOrder(chain, locked) {
  const { order } = chain.opening.statement;
  const waiting = new Map(locked.map(({ answer }) => [answer.seat, answer]));
  let highest = null;
  for (const reveal of chain.all("reveal")) {
    const answer = waiting.get(reveal.seat);
    if (!waiting.delete(reveal.seat)) continue;
    const seat = chain.seats[reveal.seat];
    const rank = { status: seat.status, joined: -seat.number, confidence: answer.content.confidence }[order];
    if (rank === undefined) {
      yield finding("G3", UNPROVEN, `The reveals go by ${order}, and ${nameOf(seat)}'s is missing.`);
    } else if (highest && rank < highest.rank) {
      const what = `${nameOf(seat)} was revealed after ${nameOf(highest.seat)} (entry ${reveal.index})`;
      yield finding("G3", FAILS, `${what}, but the order is ${ORDERS[order]}.`);
    } else {
      highest = { rank, seat };
    }
  }
}

/** G4, at the first synthesis. */
export function* divergenceSurfaced(chain, locked) {
  const [synthesis] = chain.all("synthesis");
  if (!synthesis) return;
  const before = (kind) => chain.all(kind).filter(({ number }) => number < synthesis.number);
  const revealed = new Set(before("reveal").map(({ seat }) => seat));
  for (const { answer } of locked) {
    if (answer.number < synthesis.number && !revealed.has(answer.seat)) {
      yield finding("G4", FAILS, `${nameOf(chain.seats[answer.seat])}'s answer was unrevealed at the synthesis.`);
    }
  }
  // A sealed stance has failed the gate above, and saying that it differs would give it away.
  const shown = locked.filter(({ answer }) => chain.seats[answer.seat].revealed);
  yield* dissentFindings(chain, shown, before("divergence"));
  for (const { content, index } of before("divergence")) {
    if (content.key === undefined || lacks(synthesis, "addresses")) {
      yield finding("G4", UNPROVEN, `The divergence at entry ${index}, or its outcome, is erased or withheld.`);
    } else if (isBlank(synthesis.content.addresses?.[content.key] ?? "")) {
      yield finding("G4", FAILS, `The synthesis does not address the divergence at entry ${index}.`, content.key);
    }
  }
}
