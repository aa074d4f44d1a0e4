// Taking what a reader may see out of a message: each piece once, with its author's name before it.
//
// A piece is `{entry, text, names}`: an output, or a part of one such as its stance. Messages here are squeezed.

import { mapOfLists } from "../collections.js";
import { alikeFrom, coreOf, isPunctuationAt, moved, pastPunctuation, trimmed } from "../text/characters.js";

const REACH = 64; // how many characters of a piece may look like the text that it was put in front of

/** As it is, and as it stands in a string of JSON, with or without escapes for all that is not ASCII. */
function spellingsOf(untrimmed) {
  const text = trimmed(untrimmed);
  const inJson = JSON.stringify(text).slice(1, -1);
  const inAscii = inJson.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return new Set([text, inJson, inAscii].map(coreOf));
}

/** Finds which of many texts stand at a place, the longest first. */
class Prefixes {
  #byFirstUnit = mapOfLists();

  constructor(texts) {
    const longestFirst = [...new Set(texts)].sort((one, other) => other.length - one.length);
    for (const text of longestFirst) this.#byFirstUnit.get(text.charAt(0)).push(text);
  }

  at(text, place) {
    const found = this.#byFirstUnit.get(text[place]).filter((one) => text.startsWith(one, place));
    return [...found, ...this.#byFirstUnit.get("")];
  }
}

/** All of a deliberation's pieces, in the order of the log. */
export class Shelf {
  #bySpelling = mapOfLists();
  #spellings;
  #names;

  constructor(pieces) {
    for (const piece of pieces) {
      for (const spelling of spellingsOf(piece.text)) this.#bySpelling.get(spelling).push(piece);
    }
    this.#spellings = new Prefixes(this.#bySpelling.keys());
    this.#names = new Prefixes(pieces.flatMap(({ names }) => names).filter(Boolean));
  }

  /** `{piece, stop}` for the longest and latest piece at a place. One with a name comes first. */
  take(text, place, isFree) {
    for (const name of [...this.#names.at(text, place), ""]) {
      const start = name ? pastPunctuation(text, place + name.length) : place;
      for (const spelling of this.#spellings.at(text, start)) {
        const fits = (piece) => (name ? piece.names.includes(name) : spelling !== "") && isFree(piece);
        const piece = this.#bySpelling.get(spelling).findLast(fits);
        if (piece) return { piece, stop: start + spelling.length };
      }
    }
    return null;
  }
}

/** The pieces that one reader may see in one prompt. */
export class Allowed {
  #shelf;
  #maySee;

  constructor(shelf, maySee) {
    this.#shelf = shelf;
    this.#maySee = maySee;
  }

  #take(text, place, used) {
    return this.#shelf.take(text, place, (piece) => !used.has(piece) && this.#maySee(piece));
  }

  /** The pieces that stand in a row from a place on; and for none, one, two and so on, where that row may end. */
  row(text, place) {
    const [used, ends] = [new Set(), []];
    for (;;) {
      const high = pastPunctuation(text, place);
      ends.push({ low: place, high });
      const taken = this.#take(text, high, used);
      if (!taken) return { pieces: [...used], ends };
      used.add(taken.piece);
      place = taken.stop;
    }
  }

  /**
   * The pieces that were put into `base` to make `text`, punctuation aside. Null if there are none, or there is more to
   * it. Where the two differ, a piece must cover the place, or else one of them has punctuation there.
   */
  putInto(base, text) {
    const used = new Set();
    let [place, inBase] = [0, 0];
    for (;;) {
      const alike = alikeFrom(text, place, base, inBase);
      place += alike;
      inBase += alike;
      if (place === text.length && inBase === base.length) return used.size ? [...used] : null;
      const covering = this.#covering(text, place, Math.max(place - alike, moved(text, place, -REACH)), used);
      if (covering) {
        used.add(covering.piece);
        inBase -= place - covering.start;
        place = covering.stop;
      } else if (isPunctuationAt(text, place)) {
        place = moved(text, place, 1);
      } else if (isPunctuationAt(base, inBase)) {
        inBase = moved(base, inBase, 1);
      } else {
        return null;
      }
    }
  }

  #covering(text, place, earliest, used) {
    for (let start = place; start >= earliest; start--) {
      const taken = this.#take(text, start, used);
      if (taken && taken.stop > place) return { ...taken, start };
    }
    return null;
  }
}
