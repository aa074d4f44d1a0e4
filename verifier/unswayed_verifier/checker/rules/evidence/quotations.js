// An answer that quotes a peer by name, though its author's prompts do not, shows that those are not whole.

import { FilledMap, addAll, subsetOf } from "../collections.js";
import { GRAM } from "../text/words.js";
import { longestRun } from "./copies.js";
import { NOT_IN_A_PROMPT } from "./sightings.js";

const WORDS = 8; // of the peer's in a row, and how near to the name these begin or end

export function quotationIn(stock, { entry, text }) {
  const besideNames = new FilledMap(() => new Set()); // by seat, grams
  for (const { seat, stop } of stock.names.mentionsIn(text)) {
    const after = text.wordsBefore(stop);
    addAll(besideNames.get(seat), text.grams.slice(Math.max(after - WORDS - GRAM, 0), after + WORDS));
  }
  besideNames.delete(entry.seat);
  for (const [seat, near] of besideNames) {
    for (const source of stock.byAuthor.get(seat)) {
      if (source.entry.number >= entry.number || !source.text.grams.some((gram) => near.has(gram))) continue;
      // Blind models share words too. A name that the peer's own output has is just such a word.
      if (stock.names.mentionsIn(source.text).some((mention) => mention.seat === seat)) continue;
      const isOld = oldWording(stock, entry, source.entry);
      const fresh = subsetOf(source.text.gramSet, (gram) => text.gramSet.has(gram) && !isOld(gram));
      const run = longestRun(source.text, fresh);
      if (text.wordsIn(run.length) >= WORDS && run.some((gram) => near.has(gram))) {
        return { entry, source, what: "a name and words of", quote: text.passageWith(run), doubt: NOT_IN_A_PROMPT };
      }
    }
  }
  return null;
}

/** A test for what either was given, what the answer's author wrote before, and what their assistant's turns hold. */
function oldWording(stock, answer, output) {
  const turns = stock.reads.filter(({ turn, message }) => turn.seat === answer.seat && message.role === "assistant");
  return (gram) => {
    const wasGiven = [answer, output].some(({ seat, number }) => stock.given.get(seat).had(gram, number));
    return wasGiven || stock.isOwn(gram, answer) || turns.some(({ text }) => text.gramSet.has(gram));
  };
}
