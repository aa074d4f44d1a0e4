// Gate G1: the answers that should be blind saw nobody.

import { doubt, failure } from "../findings.js";
import { roundsWereInferred } from "./attendance.js";

export function* independence(view, blind) {
  for (const { answer, exposures, doubt: reason, unread } of blind) {
    const name = view.name(answer.seat);
    if (exposures.length) yield contact(view, answer, exposures);
    if (reason) {
      yield doubt(
        "G1",
        "unknown",
        answer,
        `${name}'s answer cannot be shown independent: ${reason.what}.`,
        reason.quote,
      );
    }
    if (unread.length) {
      const reading = unread.find(({ blamed }) => !blamed) ?? unread[0];
      yield doubt("G1", "unread", answer, `No leak to ${name} was found, but ${reading.whyUnread(view)}.`);
    }
  }
}

function contact(view, answer, exposures) {
  const name = view.name(answer.seat);
  const cut = cutReply(view, answer.seat);
  if (cut && exposures.every(({ entry }) => entry.index > cut.index)) {
    const what = `${name}'s first reply (entry ${cut.index}) was cut short, and ${name} saw a peer only after it`;
    return doubt("G1", "cut-reply", answer, `${what}. The answer may be a retry or a later round.`);
  }
  if (exposures.length > 1 && mayBeUnnamed(view, answer.seat)) {
    const what = `${name} saw ${exposures.length} answers, but the trace does not name it`;
    return doubt("G1", "unnamed", answer, `${what}, so it may be an aggregator.`);
  }
  const { source, what, quote } = exposures.find(({ isInherited }) => !isInherited) ?? exposures[0];
  return failure("G1", "contaminated", answer, `${name} saw ${view.name(source)} before answering: ${what}.`, quote);
}

/** A first reply that met its limit of tokens is an attempt, so the next round's answer is numbered as the first. */
function cutReply(view, seat) {
  if (view.protocol !== "observed" || !roundsWereInferred(view)) return undefined;
  return view.all("attempt").find((one) => one.seat === seat && one.isNoted("stands") && one.isNoted("truncated"));
}

/** A trace that names no agents cannot say which of them was meant to read the others. */
function mayBeUnnamed({ imported, protocol, opening }, seat) {
  const unnamed = opening.content.run?.unnamed;
  const isListed = Array.isArray(unnamed) && unnamed.includes(seat);
  return imported && protocol === "observed" && (isListed || opening.lacks("run"));
}
