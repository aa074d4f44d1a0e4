// Gates G2 and G3 of a blind round, and the part of G1 that rests on the lock.

import { areEqual, keepFirst, keyOf } from "../collections.js";
import { doubt, failure } from "../findings.js";

const ORDERS = {
  status: "the most junior first",
  joined: "the last listed first",
  confidence: "the least confident first",
};

/** By seat, each panellist's first answer of round 1, if it came before the lock. */
export function lockedAnswers(view, blind) {
  const locked = new Map();
  for (const one of blind.filter(({ answer }) => view.isBeforeLock(answer))) keepFirst(locked, one.answer.seat, one);
  return locked;
}

export function* tooFew({ lock }, locked) {
  if (lock && locked.size < 2) {
    yield failure("G1", "too-few", lock, `${locked.size} answered by the lock, and a panel needs two.`);
  }
}

/** G2. */
export function* lockedBeforeContact(view, locked) {
  const { lock } = view;
  for (const entry of view.entries.slice(0, lock?.number)) {
    const contact = contactIn(view, entry);
    if (contact) yield failure("G2", "contact", entry, `${contact} before the lock (entry ${entry.index}).`);
  }
  yield* irregularAnswers(view);
  if (!lock) return;
  const absences = view.all("absent").filter((entry) => view.isBeforeLock(entry));
  const absent = new Set(absences.map(({ seat }) => seat));
  for (const seat of view.panellists.filter((one) => !locked.has(one) && !absent.has(one))) {
    yield failure(
      "G2",
      "unaccounted",
      lock,
      `At the lock, ${view.name(seat)} had neither answered nor been marked absent.`,
    );
  }
  for (const reveal of view.all("reveal")) {
    if (reveal.statement.after < lock.number && lock.number < reveal.number) {
      yield doubt(
        "G2",
        "unattested",
        reveal,
        `${view.name(reveal.seat)} signed the reveal without having seen the lock.`,
      );
    }
  }
}

/** What happened, if the entry brings panellists into contact. */
function contactIn(view, { kind, seat, round, statement, isTalk }) {
  const name = view.name(seat);
  if (kind === "reveal") return `${name}'s answer was revealed`;
  if (isTalk) return `There was a ${kind} by ${name}`;
  if (view.isModerator(seat)) return undefined;
  if (kind === "expose" && !areEqual(statement.of, [seat])) return `Answers were shown to ${name}`;
  return kind === "answer" && round > 1 ? `${name} answered in round ${round}` : undefined;
}

function* irregularAnswers(view) {
  const answered = new Set();
  for (const answer of view.all("answer").filter(({ seat }) => !view.isModerator(seat))) {
    const { seat, round, index } = answer;
    if (round === 1 && !view.isBeforeLock(answer)) {
      yield failure("G2", "late", answer, `${view.name(seat)} answered round 1 after the lock (entry ${index}).`);
    }
    if (answered.has(keyOf(seat, round))) {
      yield failure("G2", "twice", answer, `${view.name(seat)} answered round ${round} twice (entry ${index}).`);
    }
    answered.add(keyOf(seat, round));
  }
}

/** G3, on the first reveal of each locked answer. */
export function* revealOrder(view, locked) {
  const { order } = view.opening.statement;
  const waiting = new Set(locked.keys());
  let highest = null;
  for (const reveal of view.all("reveal")) {
    const { seat } = reveal;
    if (!waiting.delete(seat)) continue;
    const ranks = {
      status: view.seats[seat].status,
      joined: -seat,
      confidence: locked.get(seat).answer.content.confidence,
    };
    const rank = ranks[order];
    if (rank === undefined) {
      yield doubt("G3", "unranked", reveal, `The reveals go by ${order}, and ${view.name(seat)}'s is missing.`);
    } else if (highest && rank < highest.rank) {
      const what = `${view.name(seat)} was revealed after ${view.name(highest.seat)} (entry ${reveal.index})`;
      yield failure("G3", "out-of-order", reveal, `${what}, but the order is ${ORDERS[order]}.`);
    } else {
      highest = { rank, seat };
    }
  }
}
