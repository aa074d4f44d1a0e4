// Whether a prompt may repeat a peer. A yes accuses nobody: it leaves the answer to `unswayed verify`.

import { formsOf } from "./markup.js";
import { RunIndex } from "./runs.js";
import { partsOf } from "./texts.js";
import { lettersOf, remembered, wordsOf } from "./words.js";

const SHORT = 6; // words below which a whole output may stand in a prompt by chance
const LONG = 12;
const OF_A_BRIEF_PART = 4; // with one word changed, a part of fewer than 12 words may share only so many in a row
const LETTERS = 32;

export class Echoes {
  #texts;
  #outputs;
  #indexes = null;
  #briefParts = []; // `{output, skeleton, isShort}`, for those that are looked for whole
  #skeletons = remembered((text) => formsOf(text).map((form) => wordsOf(form).join("")));
  #given = remembered((output) => this.#givenTo(output));
  // A run stands for the list of the outputs that have it.
  #runsIn = remembered((text) => this.#findRuns(text));
  #originators = remembered((run) => run.filter((output) => !this.#wasGiven(output, run)));

  constructor(texts, outputs) {
    this.#texts = texts;
    this.#outputs = outputs;
  }

  /** Only on need: a panel with one prompt for all has nothing to search. */
  #index() {
    const [brief, short, long, letters] = [OF_A_BRIEF_PART, SHORT, LONG, LETTERS].map((length) => new RunIndex(length));
    for (const output of this.#outputs) {
      for (const part of partsOf(output).flatMap(formsOf)) {
        const words = wordsOf(part);
        short.add(words, output);
        long.add(words, output);
        letters.add(lettersOf(part), output);
        if (words.length >= LONG) continue;
        brief.add(words, output);
        this.#briefParts.push({ output, skeleton: words.join(""), isShort: words.length < SHORT });
      }
    }
    return { ofWords: [brief, short, long], letters };
  }

  #findRuns(text) {
    this.#indexes ??= this.#index();
    const runsOf = (form) => {
      const words = wordsOf(form);
      const ofWords = this.#indexes.ofWords.flatMap((index) => [...index.sharedWith(words)]);
      return [...ofWords, ...this.#indexes.letters.sharedWith(lettersOf(form))];
    };
    return new Set(formsOf(text).flatMap(runsOf));
  }

  /** What an output's author had been sent, and so may have repeated. */
  #givenTo(output) {
    const question = this.#texts.chain.opening.content.question ?? "";
    return new Set([question, ...this.#texts.readBefore(output).map(({ content }) => content)]);
  }

  #wasGiven(output, run) {
    return [...this.#given(output)].some((given) => this.#runsIn(given).has(run));
  }

  /** Another seat's output that shares wording with a message, unless it is plain that both were given that. */
  repeatedIn({ content, record }, seat) {
    const lackedIt = (output) => output.seat !== seat && !this.#given(output).has(content);
    const isEarlier = (output) => output.number < record.number;
    if (!this.#outputs.some(lackedIt)) return undefined;
    for (const run of this.#runsIn(content)) {
      const repeated = run.filter(isEarlier).find(lackedIt) ?? this.#originators(run).find(lackedIt);
      if (repeated) return repeated;
    }
    const isHeldWhole = ({ output, skeleton, isShort }) => {
      const holds = (text) => this.#skeletons(text).some((one) => one.includes(skeleton));
      if (isEarlier(output)) return lackedIt(output) && holds(content);
      return !isShort && lackedIt(output) && holds(content) && ![...this.#given(output)].some(holds);
    };
    return this.#briefParts.find(isHeldWhole)?.output;
  }
}
