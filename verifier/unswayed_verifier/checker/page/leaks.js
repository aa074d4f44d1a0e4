// The one kind of leak that is beyond doubt: a peer's whole answer, word for word, in a prompt that came after it.

import { lacks } from "../modules/entries.js";
import { isTurn, textsOf } from "./texts.js";
import { leastWords, remembered, runsOf, wordsOf } from "./words.js";

const IN_A_USERS_MESSAGE = 6; // words
const IN_ANY_MESSAGE = 12;
const OWN_WORDS = 6; // that nothing earlier accounts for
const RUN = 3;
const MAY_BE_OWN_WORDS = /(?:\byou|draft|assistant)[^:\n]{0,80}:/i; // as in "Your draft:"
const EVIDENCE = ["question", "prompt", "text", "details"];

export class Leaks {
  #texts;
  #firstHole;
  #words = remembered(wordsOf);
  #spaced = remembered((text) => ` ${this.#words(text).join(" ")} `);
  #length = remembered(leastWords);

  constructor(texts) {
    this.#texts = texts;
    // Leaving evidence out must not make an accusation: what is missing could explain a passage.
    const isHole = (record) => EVIDENCE.some((field) => lacks(record, field)) || "prompt_gap" in record.content;
    this.#firstHole = texts.chain.records.find(isHole)?.number ?? Infinity;
  }

  /** `{source, message}`, for the first such answer in the prompts that led to this one. */
  into(answer) {
    const messages = this.#texts.readBefore(answer).filter(({ record }) => record.number < this.#firstHole);
    for (const source of this.#texts.outputs.filter((output) => this.#isSource(output, answer))) {
      const message = messages.find((message) => this.#holds(message, source));
      if (message && this.#isOwnWording(source, answer)) return { source, message };
    }
    return undefined;
  }

  #isSource(output, answer) {
    if (output.kind !== "answer" || output.seat === answer.seat || output.number > answer.number) return false;
    const seat = this.#texts.chain.seats[output.seat];
    const isPrompted = () => this.#texts.leadingTo(output).some((record) => this.#texts.hasPrompt(record));
    return (
      !seat.role && seat.name !== undefined && "text" in output.content && (seat.kind === "person" || isPrompted())
    );
  }

  #holds(message, { number, content: { text } }) {
    const { role, content, record } = message;
    if (record.number < number || !content.includes(text.trim())) return false;
    if (isTurn(message) && this.#isAnothersTurn(text, record.seat)) return false;
    const isUsers = role === "user" && record.kind !== "notice" && !MAY_BE_OWN_WORDS.test(content);
    const enough = isUsers ? IN_A_USERS_MESSAGE : IN_ANY_MESSAGE;
    return this.#length(text) >= enough && this.#spaced(content).includes(this.#spaced(text));
  }

  /** Where two have a text as a turn of their own, the record does not show who wrote it. */
  #isAnothersTurn(text, seat) {
    const others = this.#texts.chain.records.filter((record) => record.seat !== seat);
    const turns = others.flatMap((record) => this.#texts.messages(record)).filter(isTurn);
    return turns.some(({ content }) => this.#spaced(content).includes(this.#spaced(text)));
  }

  /** Whether enough of an answer is in no text that could have brought it to the viewer by another way. */
  #isOwnWording(source, answer) {
    const { chain, outputs } = this.#texts;
    const earlier = chain.records.slice(0, source.number + 1).flatMap((record) => this.#texts.messages(record));
    const isPeers = ({ seat }) => seat !== undefined && seat !== answer.seat && !chain.seats[seat].role;
    const others = outputs.filter((output) => output.number < answer.number && !isPeers(output)).flatMap(textsOf);
    const known = [chain.opening.content.question, ...earlier.map(({ content }) => content), ...others];

    const words = this.#words(source.content.text);
    const runs = [...runsOf(words, RUN)];
    const explained = new Set();
    const wanted = new Set(runs);
    for (const text of new Set(known)) {
      for (const run of runsOf(this.#words(text), RUN)) {
        if (wanted.has(run)) explained.add(run);
      }
    }
    const isCovered = (place) => runs.slice(Math.max(place - RUN + 1, 0), place + 1).some((run) => explained.has(run));
    return leastWords(words.filter((_, place) => !isCovered(place)).join(" ")) >= OWN_WORDS;
  }
}
