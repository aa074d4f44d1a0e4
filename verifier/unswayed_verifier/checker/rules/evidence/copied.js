// A peer's whole output, or a long excerpt, in a message. Where it stands makes it contact or a doubt.

import { addAll, countLeading, sortedBy } from "../collections.js";
import { FEWEST_GRAMS, LONG, copyIn, holdsWhole } from "./copies.js";
import { LOGGED_FIRST, ONE_SOURCE, OWN_DRAFT } from "./sightings.js";
import { Given } from "./stock.js";

const AHEAD = 8; // outputs, among which the reader's answer to a prompt is looked for

/** Two outputs may share wording, and a passage counts only for the one that it fits best. */
export function* copiesIn(stock, read) {
  if (!read.text.grams.some((gram, place) => place % FEWEST_GRAMS === 0 && stock.owners.has(gram))) return;
  const claimed = new Set();
  for (const source of candidatesFor(stock, read)) {
    const sighting = copyOf(stock, read, source, claimed);
    if (!sighting) continue;
    if (!sighting.doubt) addAll(claimed, source.text.gramSet);
    yield sighting;
  }
}

function candidatesFor(stock, read) {
  const counts = new Map(); // by source, how many of its grams the message has
  for (const gram of read.text.gramSet) {
    if (!stock.owners.has(gram) || stock.isOwn(gram, read.turn)) continue;
    for (const source of stock.owners.get(gram)) counts.set(source, (counts.get(source) ?? 0) + 1);
  }
  const candidates = [...counts.keys()].filter((one) => counts.get(one) >= FEWEST_GRAMS && stock.mayBeIn(read, one));
  return sortedBy(candidates, (source) => [
    !stock.permission.allows(source.entry, read.turn),
    source.entry.number >= read.entry.number,
    !holdsWhole(read.text, source.text),
    -counts.get(source),
    source.entry.number,
  ]);
}

function copyOf(stock, read, source, claimed) {
  const { entry, turn, message, text } = read;
  const [given, answer] = [new Given(stock, read, source), answerTo(stock, turn)];
  const isOld = (gram) => claimed.has(gram) || stock.isOwn(gram, turn) || given.has(gram);
  let copy = copyIn(text, source, isOld);
  // Models of one kind word things alike, so an excerpt that the reader goes on to write may be their own draft.
  if (copy && answer && !copy.isWhole && message.role !== "tool") {
    copy = copyIn(text, source, (gram) => answer.gramSet.has(gram) || isOld(gram));
  }
  if (!copy) return null;
  const what = copy.isWhole ? "the text of" : `${Math.floor(copy.length)} words of`;
  const sighting = { entry, source, what, quote: text.passageWith(copy.grams) };
  const isLongAndWhole = copy.isWhole && copy.length >= LONG;
  const isADraft = answer && holdsWhole(text, answer) && copy.grams.every((gram) => answer.gramSet.has(gram));
  if (source.entry.number >= entry.number) {
    return isLongAndWhole && !isADraft ? { ...sighting, doubt: LOGGED_FIRST } : null;
  }
  if (isADraft) return { ...sighting, doubt: OWN_DRAFT };
  return isLongAndWhole || message.role === "user" ? sighting : { ...sighting, doubt: ONE_SOURCE };
}

/** The text of the reader's next answer or, if none is near, of their next output. */
function answerTo(stock, turn) {
  const own = stock.byAuthor.get(turn.seat);
  const next = countLeading(own, ({ entry }) => entry.number < turn.number);
  const answer = own.slice(next, next + AHEAD).find(({ entry, isReasoning }) => entry.kind === "answer" && !isReasoning);
  return (answer ?? own[next])?.text;
}
