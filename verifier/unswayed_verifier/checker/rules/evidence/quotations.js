// An answer that quotes a peer by name, though its author's prompts do not, shows that those are not whole.

import { longestRun } from "./copies.js";
import { NOT_IN_A_PROMPT } from "./sightings.js";

const WORDS = 8; // of the peer's in a row, and how soon after the name these begin

export function quotationIn(stock, { entry, text }) {
  for (const { seat, stop } of stock.names.mentionsIn(text)) {
    if (seat === entry.seat) continue;
    const after = text.wordsBefore(stop);
    const near = text.grams.slice(after, after + WORDS);
    for (const source of stock.byAuthor.get(seat)) {
      if (source.entry.number >= entry.number || !near.some((gram) => source.text.gramSet.has(gram))) continue;
      // Blind models share words too. A name that the peer's own output has is just such a word.
      if (stock.names.mentionsIn(source.text).some((mention) => mention.seat === seat)) continue;
      const run = longestRun(text, source.text, oldWording(stock, entry, source.entry));
      if (text.wordsIn(run.length) >= WORDS && near.some((gram) => run.includes(gram))) {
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
