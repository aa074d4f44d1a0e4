// Text reduced to what survives copying.
//
//     raw        as it was recorded
//     readable   with escapes undone; each word's `start` and `stop` are places in this
//     grams      each four words in a row, case folded

import { countLeading } from "../collections.js";
import { caseFolded, pattern } from "./characters.js";
import { readable } from "./readable.js";

export const GRAM = 4; // words

// Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Yi. In these, each character is a word.
const UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\ua000-\ua4cf\u{20000}-\u{3347f}";
const WORD = pattern("gu")`([${UNSPACED}])|[^ ${UNSPACED}]+`;
const NO_WORD = /[^\p{L}\p{M}\p{N}]+/gu;
const TAG = /<\/?[A-Za-z][A-Za-z0-9:_-]*(?: [^<>]{0,300})?\/?>/gu;
const ADDRESS = /https?:\/\/[!#-;=?-~]*/g; // two readers can come by one, and it would count as many words
const LINE_NUMBERS = /(?<![^\n])[ \t>|[+*#-]*(?:L?[0-9]+[ \t>|\]):.→│*#-]+)+/g;

const asSpaces = (text) => " ".repeat(text.length);

function wordsIn(text) {
  let unmarked = text.replace(TAG, asSpaces).replace(ADDRESS, asSpaces);
  if (unmarked.includes("\n")) unmarked = unmarked.replace(LINE_NUMBERS, asSpaces);
  return Array.from(unmarked.replace(NO_WORD, asSpaces).matchAll(WORD), (match) => ({
    folded: caseFolded(match[0]),
    start: match.index,
    stop: match.index + match[0].length,
    isUnspaced: match[1] !== undefined,
  }));
}

export class Text {
  #starts;
  #stops;

  constructor(raw) {
    this.raw = raw;
    this.readable = readable(raw);
    const words = wordsIn(this.readable);
    this.#starts = words.map(({ start }) => start);
    this.#stops = words.map(({ stop }) => stop);
    const folded = words.map((word) => word.folded);
    this.grams = folded.slice(GRAM - 1).map((_, first) => folded.slice(first, first + GRAM).join(" "));
    this.gramSet = new Set(this.grams);
    // What one word counts for. Where most are characters of a script without spaces, two make a word.
    this.weight = 2 * words.filter(({ isUnspaced }) => isUnspaced).length > words.length ? 0.5 : 1;
  }

  /** How many words start before a place. */
  wordsBefore(place) {
    return countLeading(this.#starts, (start) => start < place);
  }

  /** The length in words of so many of its grams in a row. */
  wordsIn(gramCount) {
    return gramCount ? (gramCount + GRAM - 1) * this.weight : 0;
  }

  /** To quote: from the first of these grams that it has, for as long as more of them follow closely. */
  passageWith(grams, from = 0) {
    const wanted = new Set(grams);
    const first = this.grams.findIndex((gram, place) => place >= from && wanted.has(gram));
    let last = first;
    for (let place = first; place < this.grams.length && place <= last + 2 * GRAM; place++) {
      if (wanted.has(this.grams[place])) last = place;
    }
    return this.readable.slice(this.#starts[first], this.#stops[last + GRAM - 1]);
  }
}

/** Without a leading `<think>` block, whose opening tag a chat template may have written. */
export function replyIn(text) {
  const end = text.indexOf("</think>");
  const after = end < 0 ? "" : text.slice(end + "</think>".length);
  if (/^[\p{White_Space}\x1c-\x1f]*<think>/u.test(text)) return after;
  return end >= 0 && !text.slice(0, end).includes("<think>") ? after : text;
}
