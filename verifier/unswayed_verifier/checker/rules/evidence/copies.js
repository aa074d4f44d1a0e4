// Whether a message holds a whole output, or a long excerpt of one. Lengths are in words.

import { sortedBy, subsetOf } from "../collections.js";
import { GRAM, Text, replyIn } from "../text/words.js";

const SHORT = 6; // from which a whole output is a copy
export const LONG = 12; // from which an excerpt is one, and a whole output is one wherever it stands
export const FEWEST_GRAMS = SHORT - GRAM + 1; // of any copy
const WHOLE = 0.9; // the share of its grams that make an output whole
const JSON_STRING = /"([^"\\]*(?:\\.[^"\\]*)*)("?)(:?)/gs; // one that never ends is read only once

/** Something that a model or a person wrote. `voice` is that of a stream's candidate. */
export class Source {
  #parts;

  constructor(entry, text, { isReasoning = false, voice = "" } = {}) {
    Object.assign(this, { entry, text, isReasoning, voice, reply: replyIn(text.raw) });
  }

  /** Those of its JSON. A colon follows a key. */
  get strings() {
    const matches = this.reply.includes('":') ? [...this.reply.matchAll(JSON_STRING)] : [];
    return matches.filter(([, , end]) => end).map(([, string, , colon]) => ({ string, isAKey: colon !== "" }));
  }

  /** What may be passed on by itself: all of it, the reply after a think block, and each string of its JSON. */
  get parts() {
    if (!this.#parts) {
      const strings = this.strings.map(({ string }) => string);
      const others = [...new Set([this.reply, ...strings])].filter((part) => part !== this.text.raw);
      this.#parts = [this.text, ...others.map((part) => new Text(part))];
    }
    return this.#parts;
  }
}

export function holdsWhole(message, text) {
  const shared = [...text.gramSet].filter((gram) => message.gramSet.has(gram));
  return text.grams.length > 0 && shared.length >= WHOLE * text.gramSet.size;
}

/** The most grams in a row of a text that are wanted. */
export function longestRun(text, wanted) {
  let [best, start] = [{ start: 0, stop: 0 }, 0];
  for (const [place, gram] of text.grams.entries()) {
    if (!wanted.has(gram)) start = place + 1;
    else if (place + 1 - start > best.stop - best.start) best = { start, stop: place + 1 };
  }
  return text.grams.slice(best.start, best.stop);
}

/**
 * `{isWhole, length, grams}`, or undefined. `grams` are those of the source that the message has. `length` counts only
 * the `fresh` ones: old wording, which the author was given or the reader had, is no evidence.
 */
export function copyIn(message, source, fresh) {
  if (fresh.size < FEWEST_GRAMS) return undefined;
  const wholes = source.parts.filter((part) => holdsWhole(message, part));
  const copies = wholes.map((part) => {
    const grams = part.grams.filter((gram) => message.gramSet.has(gram));
    return { isWhole: true, length: part.wordsIn(subsetOf(grams, (gram) => fresh.has(gram)).size), grams };
  });
  const run = longestRun(source.text, fresh);
  copies.push({ isWhole: false, length: source.text.wordsIn(new Set(run).size), grams: run });
  const longEnough = copies.filter(({ isWhole, length }) => length >= (isWhole ? SHORT : LONG));
  return sortedBy(longEnough, ({ isWhole, length }) => [length < LONG, !isWhole, -length])[0];
}
