// What a facilitator can do to a panel as it stands, and what each step would cost. No I/O.
//
// A step is `{label, event}` and, where they apply, an `obstacle` that stands in its way or a `question` to confirm.
// A step that waited in the outbox is sent only if it is still here, exactly as it was agreed to.

import { ANSWERING, DISCUSSING, NOBODY, REVEALING, callOn } from "./panel.js";
import { names } from "./values.js";

export const LABELS = {
  absent: (seat) => `Mark absent: ${seat.name}`,
  again: (seat) => `Call again: ${seat.name}`,
  diverge: "Add the divergence",
  conclude: "Record the synthesis and close",
  cancel: "Cancel this panel",
};
export const CLOSE = { label: "Close the panel", event: { event: "close" }, main: true };

export function stepsOf(panel) {
  if (panel.closed || !panel.runsHere) return [];
  if (panel.synthesis) return [CLOSE, cancelling()];
  if (panel.stage === ANSWERING) return [locking(panel), ...panel.awaited.map(markingAbsent), cancelling()];
  const callingAgain = (seat) => calling(panel, seat, LABELS.again(seat), `Call on ${seat.shown} again?`);
  const again = panel.passedOver.map(callingAgain);
  const talk = [
    { label: LABELS.diverge, event: { event: "divergence" } },
    { label: LABELS.conclude, event: { event: "synthesis" }, topics: panel.topics },
  ];
  return [...nextReveal(panel), ...again, ...(panel.stage === DISCUSSING ? talk : []), cancelling()];
}

export const stepOf = (panel, label) => stepsOf(panel).find((step) => step.label === label);

function cancelling() {
  const question = {
    text: "Cancel this panel? Its links stop taking answers, and it can never pass. Everyone sees the reason.",
    yes: "Cancel the panel",
    no: "Keep the panel",
    needsReason: true,
  };
  return { label: LABELS.cancel, event: { event: "close" }, reasonAs: "cancelled", question };
}

function markingAbsent(seat) {
  const text = `Record that ${seat.shown} will not answer? Until the lock they still can, and then count as present.`;
  const question = { text, yes: "Mark absent", needsReason: true };
  return { label: LABELS.absent(seat), event: { event: "absent", by: seat.name }, reasonAs: "reason", question };
}

function locking(panel) {
  const step = { label: "Lock the answers", event: { event: "lock" }, main: true };
  if (panel.awaited.length) {
    step.obstacle = `No answer yet from ${names(panel.awaited)}. Wait, or mark them absent.`;
  } else if (panel.panellists.filter((seat) => seat.answer).length < 2) {
    const warning = "With fewer than two answers, the panel fails G1 (independence).";
    step.question = { text: "Lock the answers?", warning, yes: "Lock" };
  }
  return step;
}

export const awaitsConfidence = (panel) =>
  panel.order === "confidence" && panel.lackingConfidence.length > 0 && !panel.turns.length;

function nextReveal(panel) {
  const { called, next } = panel;
  if (called) {
    const later = next ? " Revealed after the next one, it can fail G3 (reveal order) instead." : "";
    const cost = `Unless the answer of ${called.shown} is revealed, the panel fails G4 (divergence surfaced).`;
    const question = { text: `Go on without ${called.shown}?`, warning: cost + later, yes: "Go on" };
    return [{ label: `Go on without ${called.name}`, event: callOn(next?.number ?? NOBODY), question, aside: true }];
  }
  if (!next) return [];
  if (awaitsConfidence(panel)) {
    const text = `Go on without the confidence of ${names(panel.lackingConfidence)}?`;
    const warning = "They are called on last. If a lower confidence turns up then, the panel fails G3 (reveal order).";
    const question = { text, warning, yes: "Go on" };
    return [{ label: "Go on without it", event: callOn(next.number), question, aside: true }];
  }
  const step = calling(panel, next, `Reveal ${next.name}`, `Call on ${next.name}?`);
  return [{ ...step, main: panel.stage === REVEALING, aside: panel.stage !== REVEALING }];
}

function calling(panel, seat, label, text) {
  const warning = costOfCalling(panel, seat);
  return { label, event: callOn(seat.number), question: warning && { text, warning, yes: "Go on" } };
}

function costOfCalling(panel, seat) {
  const revealed = panel.locked.filter((other) => other.revealed);
  const overtakers = (one) => revealed.filter((other) => panel.rank(other) > panel.rank(one));
  const otherwise = "Left unrevealed, the answer fails G4 (divergence surfaced) instead.";
  if (overtakers(seat).length) {
    const who = `${seat.shown} should have come before ${names(overtakers(seat))}`;
    return `${who}, so this reveal fails G3 (reveal order). ${otherwise}`;
  }
  if (panel.order === "confidence" && panel.lackingConfidence.includes(seat) && revealed.length) {
    return `If ${seat.shown} was less sure than someone before, this reveal fails G3 (reveal order). ${otherwise}`;
  }
  const skipped = panel.unrevealed.filter((other) => panel.rank(other) < panel.rank(seat) && !overtakers(other).length);
  if (skipped.length) {
    const instead = "the panel fails G4 (divergence surfaced), or G3 (reveal order) if they reveal later";
    return `${names(skipped)} should come first. If ${seat.shown} reveals now, ${instead}.`;
  }
  return undefined;
}
