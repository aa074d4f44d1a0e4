// A peer's whole output, or a long excerpt, in a message. Where it stands makes it contact or a doubt.

import { countLeading, countsOf, sortedBy, subsetOf } from "../collections.js";
import { FEWEST_GRAMS, LONG, copyIn, holdsWhole } from "./copies.js";
import { LOGGED_FIRST, ONE_SOURCE, OWN_DRAFT } from "./sightings.js";
import { Given } from "./stock.js";

const AHEAD = 8; // outputs, among which the reader's answer to a prompt is looked for

/** Two outputs may share wording, and a passage counts only for the one that it fits best. */
export function* copiesIn(stock, read) {
  if (!read.text.grams.some((gram) => stock.sampledGrams.has(gram))) return;
  const unclaimed = subsetOf(read.text.gramSet, (gram) => stock.owners.has(gram) && !stock.isOwn(gram, read.turn));
  for (const source of candidatesFor(stock, read, unclaimed)) {
    const sighting = copyOf(stock, read, source, unclaimed);
    if (!sighting) continue;
    if (!sighting.doubt) source.text.gramSet.forEach((gram) => unclaimed.delete(gram));
    yield sighting;
  }
}

function candidatesFor(stock, read, grams) {
  const counts = countsOf([...grams].flatMap((gram) => stock.owners.get(gram)));
  const candidates = [...counts.keys()].filter((one) => counts.get(one) >= FEWEST_GRAMS && stock.mayBeIn(read, one));
  return sortedBy(candidates, (source) => [
    !stock.permission.allows(source.entry, read.turn),
    source.entry.number >= read.entry.number,
    !holdsWhole(read.text, source.text),
    -counts.get(source),
    source.entry.number,
  ]);
}

function copyOf(stock, read, source, unclaimed) {
  const { entry, turn, message, text, followsAStep } = read;
  const [given, answer] = [new Given(stock, read, source), answerTo(stock, turn)];
  const fresh = subsetOf(source.text.gramSet, (gram) => unclaimed.has(gram) && !given.has(gram));
  let copy = copyIn(text, source, fresh);
  // Models of one kind word things alike, so an excerpt that the reader goes on to write may be their own draft.
  if (copy && answer && !copy.isWhole && message.role !== "tool") {
    const unlikeTheAnswer = subsetOf(fresh, (gram) => !answer.gramSet.has(gram));
    copy = copyIn(text, source, unlikeTheAnswer);
  }
  if (!copy) return null;
  let doubt;
  if (answer && holdsWhole(text, answer) && copy.grams.every((gram) => answer.gramSet.has(gram))) {
    doubt = OWN_DRAFT;
  } else if (!(copy.isWhole && copy.length >= LONG) && (message.role !== "user" || followsAStep)) {
    doubt = ONE_SOURCE;
  }
  if (source.entry.number >= entry.number) {
    if (doubt) return null; // the order explains it, and so does something else
    doubt = LOGGED_FIRST;
  }
  const what = copy.isWhole ? "the text of" : `${Math.floor(copy.length)} words of`;
  return { entry, source, what, quote: text.passageWith(copy.grams), doubt };
}

/** The text of the reader's next answer or, if none is near, of their next output. */
function answerTo(stock, turn) {
  const own = stock.byAuthor.get(turn.seat);
  const next = countLeading(own, ({ entry }) => entry.number < turn.number);
  const answer = own
    .slice(next, next + AHEAD)
    .find(({ entry, isReasoning }) => entry.kind === "answer" && !isReasoning);
  return (answer ?? own[next])?.text;
}
