// What stands directly under somebody's name: `ana: hold`, `ana voted: hold`, `| ana | 35% |`, or a heading.

import { SPACE, lengthOf, lowered, matchAt, moved, pattern, trimmed } from "../text/characters.js";
import { readable } from "../text/readable.js";
import { stanceKey } from "../text/stances.js";

const ROLES = ["assistant", "user", "system", "human", "ai", "model", "tool"]; // these label the turns of any example
const MARKUP = "*_\"'`";
const AFTER_A_NAME = pattern("uy")`(?: (\(?[A-Za-z]+\)?))?[ ${MARKUP}]*(?:[:=|\]—–]|->|- )[${SPACE}:>${MARKUP}]*`;
// After any other word, a value is as likely a fact of the case: a panellist named credit, and `Credit rating: low`.
const OF_SAYING = /^(?:\(.*|.*ed|said|says|wrote|chose|thinks|recommends|(?:answer|vote|verdict|stance)s?)$/;
const AFTER_A_HEADING = pattern("uy")`[ *_]*\r?\n[${SPACE}>${MARKUP}]*`;
const BEFORE_A_HEADING = /(?:^|\n)[ #*_]*$/;
const HEADING_REACH = 20; // characters before the name
const IN_A_NAME = /[a-z0-9_-]/;
const LINE = /^[^\n]*/;
const CLAUSE = /^(?:[^\n|,;.!?"}\]<。]|[.,](?=[0-9]))*/;
export const LONGEST_VALUE = 200; // characters
const NEAR = 8; // words from the start of what a label holds

/** A value under a name, as a text that no gram can be. */
export const labelled = (seat, key) => `${seat}:${key}`;

/** `start` is where what it holds begins in `text`. It is `onItsLine` unless that is on a later line than the name. */
export class Label {
  #values;

  /** `word` stands after the name. */
  constructor(text, seat, start, onItsLine, word = "") {
    Object.assign(this, { text, seat, start, onItsLine, word });
  }

  /** The rest of its line and its first clause, each as written, by its key as a stance. */
  get values() {
    return (this.#values ??= this.#readValues());
  }

  #readValues() {
    if (this.word && !OF_SAYING.test(lowered(this.word))) return new Map();
    const rest = this.text.readable.slice(this.start, moved(this.text.readable, this.start, LONGEST_VALUE));
    const values = new Map();
    for (const written of [LINE.exec(rest)[0], CLAUSE.exec(rest)[0]]) {
      // A forecaster who is asked for a percentage may answer 23, which a table then shows as 23%.
      values.set(stanceKey(written), written).set(stanceKey(written.replaceAll("%", "")), written);
    }
    values.delete("");
    return values;
  }

  /** The grams that begin near its start, on the same line. */
  get firstGrams() {
    const { text, start } = this;
    const first = text.wordsBefore(start);
    const afterLine = text.wordsBefore(text.readable.indexOf("\n", start) + 1 || text.readable.length);
    return text.grams.slice(first, Math.min(first + NEAR, afterLine));
  }

  /** To quote: where the text goes on with a source's words. */
  passageOf(source) {
    return this.text.passageWith(source.text.grams, this.text.wordsBefore(this.start));
  }
}

export class Names {
  #names;

  /** One letter or a number labels a choice or a line as readily as it does a participant. */
  constructor(names) {
    const spelled = names.map((name, seat) => ({ seat, name: trimmed(lowered(readable(name))) }));
    this.#names = spelled.filter(({ name }) => lengthOf(name) > 1 && !ROLES.includes(name) && !/^[0-9]+$/.test(name));
  }

  /** `speaker` is the `name` of the message. */
  labelsIn(text, speaker = "") {
    const speaking = this.#names.filter(({ name }) => name === trimmed(lowered(speaker)));
    const labels = speaking.map(({ seat }) => new Label(text, seat, 0, true));
    for (const { seat, start, stop } of this.#occurrences(text)) {
      const isAHeading = BEFORE_A_HEADING.test(text.readable.slice(Math.max(start - HEADING_REACH, 0), start));
      let after = matchAt(AFTER_A_NAME, text.readable, stop);
      if (!after && isAHeading) after = matchAt(AFTER_A_HEADING, text.readable, stop);
      if (after) labels.push(new Label(text, seat, stop + after[0].length, !after[0].includes("\n"), after[1]));
    }
    return labels;
  }

  /** Each `{seat, stop}` where a name stands as a word of its own. */
  mentionsIn(text) {
    return [...this.#occurrences(text)].filter(({ stop }) => !IN_A_NAME.test(lowered(text.readable.charAt(stop))));
  }

  *#occurrences(text) {
    const lower = lowered(text.readable);
    for (const { seat, name } of this.#names) {
      for (let start = lower.indexOf(name); start >= 0; start = lower.indexOf(name, start + 1)) {
        if (!IN_A_NAME.test(lower.charAt(start - 1))) yield { seat, start, stop: start + name.length };
      }
    }
  }
}
