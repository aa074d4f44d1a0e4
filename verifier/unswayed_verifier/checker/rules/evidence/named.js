// A peer's stance, number or four of their words, directly under their name.

import { sortedBy } from "../collections.js";
import { lengthOf } from "../text/characters.js";
import { stanceKey } from "../text/stances.js";
import { LONGEST_VALUE, labelled } from "./labels.js";
import { LOGGED_FIRST, ONE_SOURCE } from "./sightings.js";
import { Given } from "./stock.js";

/** For each label, the output that it holds: one that the reader may see before others, and the latest first. */
export function underNames(stock, read) {
  const labels = stock.names.labelsIn(read.text, read.message.name);
  const isAList = listsASilentReader(stock, read.turn, labels);
  const rankOf = ({ entry: output }) => {
    return [!stock.permission.allows(output, read.turn), output.number >= read.entry.number, -output.number];
  };
  const bySource = new Map();
  for (const label of labels) {
    const sources = stock.byAuthor.get(label.seat).filter((source) => stock.mayBeIn(read, source));
    for (const source of sortedBy(sources, rankOf)) {
      const found =
        wordsUnder(stock, read, label, source) ?? (isAList ? null : positionUnder(stock, read, label, source));
      if (!found) continue;
      if (source.entry.number >= read.entry.number) found.doubt = LOGGED_FIRST;
      if (!bySource.has(source)) bySource.set(source, { entry: read.entry, source, ...found });
      break;
    }
  }
  return [...bySource.values()];
}

/** A list that has a value for a reader who has not spoken gives weights or sides, and no answers. */
function listsASilentReader(stock, turn, labels) {
  const hasSpoken = stock.byAuthor.get(turn.seat).some(({ entry }) => entry.number < turn.number);
  return !hasSpoken && labels.some((label) => label.seat === turn.seat && label.onItsLine && label.values.size > 0);
}

/** That the reader wrote the same does not matter here, since the name says whose it is. */
function wordsUnder(stock, read, label, source) {
  const shared = label.firstGrams.filter((gram) => source.text.gramSet.has(gram));
  const given = new Given(stock, read, source);
  if (shared.every((gram) => given.has(gram))) return null;
  return { what: "a name and words of", quote: label.passageOf(source) };
}

/** A stance, a number or a short answer. A label that was given with the same value is an example. */
function positionUnder(stock, read, label, source) {
  if (source.isReasoning) return null;
  const { values } = label;
  const held = [source.entry.content.stance, source.text.raw, source.reply];
  // An answer in JSON may have its stance in any value.
  if (held.length && source.entry.kind === "answer" && !source.entry.has("stance")) {
    for (const { string, isAKey } of source.strings) if (!isAKey) held.push(string);
  }
  const keys = held.filter((one) => one && lengthOf(one) <= LONGEST_VALUE).map(stanceKey);
  const key = keys.find((one) => values.has(one));
  if (key === undefined || new Given(stock, read, source).has(labelled(label.seat, key))) return null;
  const isAResult = read.message.role === "tool" || read.followsAStep;
  const doubt = isAResult ? ONE_SOURCE : undefined; // as a job's name in a build's log
  return { what: "a name and the position of", quote: values.get(key), doubt };
}
