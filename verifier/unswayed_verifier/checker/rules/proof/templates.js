// Whether a message fits an approved template.
//
// Each blank tries the fills that the template's next text follows. The tries are counted, so the time that a match
// takes is linear in the length of the message.
//
// `fills` says what may fill the blanks of one prompt: `allowed`, `isOwn(text)`, `isTime(text)`, `isId(text)`,
// `same` (by name), `bindsSame` (this is the first opening, which says what each `same` is) and `awaitsResult`.

import { isInsideCharacter, lengthOf, squeezed, trimmed } from "../text/characters.js";
import { roleOf } from "./lines.js";
import { LONGEST_FILL } from "./narrow-blanks.js";

const BLANK = /\{\{ *([A-Za-z_][A-Za-z0-9_-]*) *(?::([^{}\n]*))?\}\}/;
const NAMED_KINDS = ["same", "outside"];
const MOST_BLANKS = 200;
const MOST_TRIES = 10_000;
const A_TRY = 4096; // characters. A fill of `own` is read whole, so a long one counts as several tries

/** A template, ready to be matched. Its literals are squeezed, and there is one more of them than of blanks. */
export function patternOf({ role, name, text }) {
  const parts = text.split(BLANK);
  const [literals, blanks] = [[squeezed(parts[0])], []];
  for (let place = 1; place < parts.length; place += 3) {
    blanks.push({ kind: parts[place], name: trimmed(parts[place + 1] ?? "") });
    literals.push(squeezed(parts[place + 2]));
  }
  return { role: roleOf(role), name, literals, blanks };
}

/** What the match took, as `{pieces, same, hasResult}`, or null. */
export function fitText(pattern, line, fills) {
  const { literals, blanks } = pattern;
  const hasItsEnds = line.text.startsWith(literals[0]) && line.text.endsWith(literals.at(-1));
  if (!hasItsEnds || blanks.length > MOST_BLANKS) return null;
  return new Match(pattern, line, fills).from(0, literals[0].length);
}

class Match {
  #failed = new Set();
  #tries = 0;

  constructor(pattern, line, fills) {
    Object.assign(this, { pattern, fills, text: line.text, raw: line.message.content, same: new Map(fills.same) });
  }

  /** Matches the blank with this number, from a place on, and all that follows it. */
  from(number, start) {
    const { blanks, literals } = this.pattern;
    if (number === blanks.length) {
      return start === this.text.length ? { pieces: [], same: this.same, hasResult: false } : null;
    }
    if (this.#failed.has(`${number} ${start}`)) return null;
    const { kind, name } = blanks[number];
    const binds = kind === "same" && !this.same.has(name);
    for (const { stop, pieces = [] } of this.#fillings(number, start)) {
      if (binds) this.same.set(name, this.text.slice(start, stop));
      const rest = this.from(number + 1, stop + literals[number + 1].length);
      if (rest) return { ...rest, pieces: [...rest.pieces, ...pieces], hasResult: rest.hasResult || kind === "result" };
      if (binds) this.same.delete(name);
    }
    this.#failed.add(`${number} ${start}`);
    return null;
  }

  /** Each place at which a blank may stop, with the pieces that it would hold. A blank that is not known has none. */
  *#fillings(number, start) {
    const { text, fills } = this;
    const { kind, name } = this.pattern.blanks[number];
    const following = this.pattern.literals[number + 1];
    if (NAMED_KINDS.includes(kind) !== Boolean(name)) return;
    if (kind === "allowed") {
      const { pieces, ends } = fills.allowed.row(text, start);
      for (let count = pieces.length; count >= 0; count--) {
        for (const stop of this.#stops(number, ends[count])) yield { stop, pieces: pieces.slice(0, count) };
      }
    } else if (kind === "same" && this.same.has(name)) {
      const value = this.same.get(name);
      if (text.startsWith(value + following, start)) yield { stop: start + value.length };
    } else if (kind === "time" || kind === "id") {
      for (const stop of this.#stops(number, { low: start + 1, high: start + LONGEST_FILL })) {
        const fill = text.slice(start, stop);
        // Squeezed, a short sentence with numbers in it would look like an id.
        if (kind === "time" ? fills.isTime(fill) : fills.isId(fill) && this.raw.includes(fill)) yield { stop };
      }
    } else if (kind === "own") {
      for (const stop of this.#stops(number, { low: start + 1, shortestFirst: true })) {
        const fill = text.slice(start, stop);
        this.#tries += Math.floor(lengthOf(fill) / A_TRY);
        if (fills.isOwn(fill)) yield { stop };
      }
    } else if (
      kind === "outside" ||
      (kind === "result" && fills.awaitsResult) ||
      (kind === "same" && fills.bindsSame)
    ) {
      const shortestFirst = kind === "same" && following !== "";
      for (const stop of this.#stops(number, { low: start, shortestFirst })) yield { stop };
    }
  }

  /** The places from `low` to `high` at which the text after a blank stands. */
  *#stops(number, { low, high = Infinity, shortestFirst = false }) {
    const following = this.pattern.literals[number + 1];
    const furthest = this.text.length - following.length;
    if (number === this.pattern.blanks.length - 1) low = Math.max(low, furthest);
    high = Math.min(high, furthest);
    while (low <= high && this.#tries < MOST_TRIES) {
      const stretch = this.text.slice(low, high + following.length);
      const offset = shortestFirst ? stretch.indexOf(following) : stretch.lastIndexOf(following);
      if (offset < 0) return;
      const stop = low + offset;
      if (shortestFirst) low = stop + 1;
      else high = stop - 1;
      if (isInsideCharacter(this.text, stop)) continue;
      this.#tries++;
      yield stop;
    }
  }
}
