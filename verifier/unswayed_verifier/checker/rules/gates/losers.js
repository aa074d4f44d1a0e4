// Gate V3: no losing candidate comes back in a later prompt, and all that a prompt holds is explained.

import { Losers } from "../evidence/losers.js";
import { doubt, failure, verdictOf } from "../findings.js";

const callsOf = (view) => view.entries.filter(({ kind }) => kind === "tick" || kind === "attempt");

export function* losersStayOut({ view, previous, ticksWithThePrevious }, proof) {
  const views = previous ? [previous.view, view] : [view];
  const { sightings } = new Losers(views, ticksWithThePrevious);
  yield* lostCandidates(views);
  for (const call of callsOf(view)) {
    const returns = sightings.get(call).map((sighting) => returned(call, sighting));
    yield* returns;
    if (verdictOf(returns) !== "fail") yield* unexplained(view, call, proof.readings.get(call));
  }
}

/** Otherwise erasing a loser would erase the evidence of its return. */
function* lostCandidates(views) {
  const lostIn = (view) =>
    callsOf(view).filter((one) => view.lacksNames || one.lacks("text") || one.lacks("completion"));
  const [lost] = views.flatMap(lostIn);
  if (!lost) return;
  const { opening } = views.at(-1);
  const message = `The candidates of entry ${lost.index} are erased or withheld.`;
  yield doubt("V3", "missing-text", lost.index > opening.index ? lost : opening, message);
}

function returned(call, { source, quote, doubt: reason }) {
  const what = `A prompt (entry ${call.index}) holds ${source.voice}'s losing candidate (entry ${source.entry.index})`;
  if (reason) return doubt("V3", "loser-returns", call, `${what}, but ${reason}.`, quote);
  return failure("V3", "loser-returns", call, `${what}.`, quote);
}

function* unexplained(view, call, readings) {
  if (call.kind === "tick" && !call.hasPrompt) {
    yield doubt("V3", "no-prompt", call, `The prompt of a tick (entry ${call.index}) was not recorded.`);
  }
  for (const reading of readings) {
    if (reading.gap) yield doubt("V3", "no-prompt", call, `It is open what the model read: ${reading.gap}.`);
    else if (reading.isMisfit) yield doubt("V3", "unread", call, `No leak was found, but ${reading.whyUnread(view)}.`);
  }
}
