// The line that says how things stand, and what to do. It is derived from the log, so it cannot outlive its truth.

import { ANSWERING, REVEALING } from "./panel.js";
import { awaitsConfidence } from "./steps.js";
import { isolated, names } from "./values.js";

const cancellation = (panel) => `This panel was cancelled: ${panel.closed.content.cancelled ?? "(erased)"}`;

export const seatTaken = (name) =>
  `The seat of ${isolated(name)} was taken with a key that this page does not have. A browser keeps its keys for one ` +
  `address, and this one is ${location.host}. If that was you, open the link at the address, and in the browser, ` +
  "that you first used. If not, tell the facilitator, who can cancel this panel and start it again with new links.";

/** `committed` is whether this browser holds a signed answer, which the log may or may not have. */
export function participantsStatus(panel, me, committed) {
  if (panel.cancelled) return cancellation(panel);
  const own = me.answer ? afterAnswering(panel, me, committed) : beforeAnswering(panel, me, committed);
  return panel.closed ? `The panel is closed. ${own}` : own;
}

function beforeAnswering(panel, me, committed) {
  if (panel.lock || panel.closed) {
    const following = panel.concluded ? "" : " You can follow along.";
    const cause = panel.lock ? "the answers were locked without yours" : "it ended without your answer";
    if (committed) return `Your answer came too late: ${cause}. It is not recorded, and is kept below.${following}`;
    if (me.role) return `You are the moderator.${following}`;
    return `${cause[0].toUpperCase()}${cause.slice(1)}.${following}`;
  }
  if (committed) return "Your answer is kept here, and is not recorded yet. Keep this page open while it is sent.";
  if (!panel.blind) return "This deliberation has no blind round, so your answer is sent as you commit it.";
  if (me.role) return "You are the moderator, so your answer is sent as you commit it.";
  const absent = me.absent ? "You are marked absent, but can still answer until the lock. " : "";
  return `${absent}Answer on your own. Nobody can read it, not even the facilitator, until all answers are locked.`;
}

function afterAnswering(panel, me, committed) {
  if (me.revealed) return "Your answer is revealed.";
  if (!panel.blind || me.role) return "Your answer is recorded.";
  if (panel.closed) return "Your answer was never revealed.";
  if (panel.synthesis) return "The synthesis was written without your answer, which was never revealed.";
  if (!committed) return "This page does not hold your answer, so it cannot reveal it. Tell the facilitator.";
  if (!panel.lock) return "Your answer is committed. Keep this page open, or come back to it for the reveals.";
  if (!panel.locked.includes(me)) return "Your answer came after the lock, so it will not be revealed.";
  if (panel.called === me) return "It is your turn. Your answer is being revealed.";
  if (panel.passedOver.includes(me)) {
    return "Your turn came while you were away. The facilitator can call on you again.";
  }
  return "The answers are locked. Keep this page open: yours is revealed when your turn comes.";
}

export function facilitatorsStatus(panel) {
  if (panel.cancelled) return cancellation(panel);
  if (panel.closed) return "The panel is closed.";
  if (!panel.blind) return "This deliberation has no blind round. Its report shows all of it.";
  if (!panel.runsHere) return "This deliberation was imported. Its report shows all of it.";
  if (panel.synthesis) return "The synthesis is recorded.";
  if (panel.stage === ANSWERING) return whileAnswering(panel);
  if (panel.called) return `Waiting for ${panel.called.shown}, whose page must be open.`;
  if (panel.stage === REVEALING) {
    if (!awaitsConfidence(panel)) return `The answers are locked. Next is ${panel.next.shown}.`;
    return `Waiting for the confidence of ${names(panel.lackingConfidence)}, whose page must be open.`;
  }
  const advice = "List where the answers diverge, then write a synthesis that addresses each divergence.";
  if (!panel.unrevealed.length) return advice;
  return `${advice} Without the answer of ${names(panel.unrevealed)}, the panel fails G4 (divergence surfaced).`;
}

function whileAnswering({ panellists, awaited }) {
  const count = `${panellists.filter((seat) => seat.answer).length} of ${panellists.length} have committed.`;
  if (!awaited.length) return `${count} You can lock the answers.`;
  const models = awaited.some((seat) => seat.kind === "model") ? " A model takes its link with “unswayed join”." : "";
  return `${count} Send each link to its participant alone.${models}`;
}
