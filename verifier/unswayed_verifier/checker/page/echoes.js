// Whether a prompt may name or repeat a peer. A yes accuses nobody: it leaves the answer to `unswayed verify`.

import { partsOf, textsOf } from "./texts.js";
import { lettersOf, remembered, runsOf, wordsOf } from "./words.js";

const SHORT = 6; // words below which a whole output may stand in a prompt by chance
const LONG = 12;
const WORD_RUNS = [4, SHORT, LONG];
const LETTER_RUN = 32;

export class Echoes {
  #texts;
  #words = remembered(wordsOf);
  #letters = remembered(lettersOf);
  #skeleton = remembered((text) => this.#words(text).join(""));
  #given = remembered((output) => this.#givenTo(output));
  #runsIn = remembered((text) => new Set(this.#allRuns(text, WORD_RUNS).filter((run) => this.#authors.has(run))));
  #namesIn = remembered((text) => this.#named(text));
  #authors = new Map(); // by a run of words or letters: the outputs that hold it
  #briefParts = []; // `{output, part}`, for those that are looked for whole
  #names = new Map(); // by a name's letters and digits: the seats that have it
  #runOnNames = []; // the seats whose name need not be a word: it has no letter, or takes a Korean particle
  #longestName = 0;

  constructor(texts, outputs) {
    this.#texts = texts;
    this.outputs = outputs;
    for (const seat of texts.chain.seats.filter(({ name }) => name !== undefined)) {
      const skeleton = this.#skeleton(seat.name);
      this.#names.set(skeleton, [...(this.#names.get(skeleton) ?? []), seat]);
      if (!skeleton || /\p{Script=Hangul}/u.test(skeleton)) this.#runOnNames.push(seat);
      this.#longestName = Math.max(this.#longestName, skeleton.length);
    }
    for (const output of outputs) {
      for (const part of partsOf(output)) this.#index(output, part);
    }
  }

  #index(output, part) {
    // With one word changed, a part of fewer than 12 words may share only 4 in a row.
    const isBrief = this.#words(part).length < LONG;
    if (isBrief) this.#briefParts.push({ output, part });
    for (const run of this.#allRuns(part, isBrief ? WORD_RUNS : [SHORT, LONG])) {
      if (!this.#authors.has(run)) this.#authors.set(run, new Set());
      this.#authors.get(run).add(output);
    }
  }

  #allRuns(text, lengths) {
    const ofWords = lengths.map((length) => runsOf(this.#words(text), length));
    return [...ofWords, runsOf(this.#letters(text), LETTER_RUN)].flatMap((runs) => [...runs]);
  }

  /** What an output's author had been sent, and so may have repeated. */
  #givenTo(output) {
    const question = this.#texts.chain.opening.content.question ?? "";
    return new Set([question, ...this.#texts.readBefore(output).map(({ content }) => content)]);
  }

  #named(text) {
    const words = this.#words(text);
    const seats = new Set(this.#runOnNames.filter(({ name }) => text.includes(name.trim())));
    for (let start = 0; start < words.length; start++) {
      let joined = words[start];
      for (let next = start + 1; joined.length <= this.#longestName && next <= words.length; joined += words[next++]) {
        for (const seat of this.#names.get(joined) ?? []) seats.add(seat);
      }
    }
    return [...seats];
  }

  /** Another seat than this one whose name is in one of the texts. */
  namedPeer(texts, seat) {
    return texts.flatMap((text) => this.#namesIn(text)).find(({ number }) => number !== seat);
  }

  /** Another seat's output that shares wording with a message, unless it is plain that both were given that. */
  repeatedOutput({ content, record }, seat) {
    const isUnexplained = (output) => output.seat !== seat && !this.#given(output).has(content);
    if (!this.outputs.some((output) => isUnexplained(output) && textsOf(output).length)) return undefined;
    for (const run of this.#runsIn(content)) {
      for (const output of [...this.#authors.get(run)].filter(isUnexplained)) {
        const wasGiven = () => [...this.#given(output)].some((given) => this.#runsIn(given).has(run));
        if (record.number > output.number || !wasGiven()) return output;
      }
    }
    const holdsWhole = ({ output, part }) => {
      const holds = (text) => this.#skeleton(text).includes(this.#skeleton(part));
      if (record.number > output.number) return holds(content);
      return this.#words(part).length >= SHORT && holds(content) && ![...this.#given(output)].some(holds);
    };
    return this.#briefParts.find((brief) => isUnexplained(brief.output) && holdsWhole(brief))?.output;
  }
}
