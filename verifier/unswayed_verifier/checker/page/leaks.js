// The one kind of leak that is beyond doubt: a peer's whole answer, word for word, in a prompt that came after it.

import { lacks } from "../modules/entries.js";
import { RunIndex } from "./runs.js";
import { distinct, isTurn, textsOf } from "./texts.js";
import { leastWords, remembered, wordsOf } from "./words.js";

const IN_A_USERS_MESSAGE = 6; // words
const IN_ANY_MESSAGE = 12;
const OWN_WORDS = 6; // that nothing earlier accounts for
const MAY_BE_OWN_WORDS = /(?:\byou|draft|assistant)[^:\n]{0,80}:/i; // as in "Your draft:"
const AS_A_RESULT = /Observation|tool_res/i; // of a tool
const EVIDENCE = ["question", "prompt", "text", "details"];

export class Leaks {
  #texts;
  #firstHole;
  #sources;
  #words = remembered(wordsOf);
  #spaced = remembered((text) => ` ${this.#words(text).join(" ")} `);
  // The same whether or not it was indented, wrapped or put into JSON.
  #plain = remembered((text) =>
    text
      .replace(/\\[nrt]/g, " ")
      .replaceAll('\\"', '"')
      .replace(/\s+/g, " ")
      .trim(),
  );
  #length = remembered(leastWords);

  constructor(texts) {
    this.#texts = texts;
    // Leaving evidence out must not make an accusation: what is missing could explain a passage.
    const isHole = (record) => EVIDENCE.some((field) => lacks(record, field)) || "prompt_gap" in record.content;
    this.#firstHole = texts.chain.records.find(isHole)?.number ?? Infinity;
    this.#sources = texts.outputs.filter((output) => this.#isSource(output));
  }

  /** `{source, message}`, for the first such answer in the prompts that led to this one. */
  into(answer) {
    // An agent's history comes again with each call, and what its first copy does not prove, no later one does.
    const read = this.#texts.readBefore(answer).filter(({ record }) => record.number < this.#firstHole);
    const messages = distinct(read);
    for (const source of this.#sources.filter(({ seat }) => seat !== answer.seat)) {
      const message = messages.find((message) => this.#holds(message, source));
      if (message && this.#isOwnWording(source, answer)) return { source, message };
    }
    return undefined;
  }

  #isSource(output) {
    if (output.kind !== "answer") return false;
    const seat = this.#texts.chain.seats[output.seat];
    const isPrompted = () => this.#texts.leadingTo(output).some((record) => this.#texts.hasPrompt(record));
    return (
      !seat.role && seat.name !== undefined && "text" in output.content && (seat.kind === "person" || isPrompted())
    );
  }

  #holds(message, { number, content: { text } }) {
    const { role, content, record } = message;
    if (record.number < number || !this.#plain(content).includes(this.#plain(text))) return false;
    if (isTurn(message) && this.#isAnothersTurn(text, record.seat)) return false;
    const hasOtherSource = MAY_BE_OWN_WORDS.test(content) || AS_A_RESULT.test(content);
    const isUsers = role === "user" && record.kind !== "notice" && !hasOtherSource;
    const enough = isUsers ? IN_A_USERS_MESSAGE : IN_ANY_MESSAGE;
    return this.#length(text) >= enough && this.#spaced(content).includes(this.#spaced(text));
  }

  /** Where two have a text as a turn of their own, the record does not show who wrote it. */
  #isAnothersTurn(text, seat) {
    const others = this.#texts.chain.records.filter((record) => record.seat !== seat);
    const turns = others.flatMap((record) => this.#texts.messages(record)).filter(isTurn);
    return turns.some(({ content }) => this.#spaced(content).includes(this.#spaced(text)));
  }

  /** Whether enough words of an answer are in no run of three that the viewer could have had by another way. */
  #isOwnWording(source, answer) {
    const { chain, outputs } = this.#texts;
    const earlier = chain.records.slice(0, source.number + 1).flatMap((record) => this.#texts.messages(record));
    const isPeers = ({ seat }) => seat !== undefined && seat !== answer.seat && !chain.seats[seat].role;
    const others = outputs.filter((output) => output.number < answer.number && !isPeers(output)).flatMap(textsOf);
    const known = [chain.opening.content.question, ...earlier.map(({ content }) => content), ...others];

    const words = this.#words(source.content.text);
    const index = new RunIndex(3);
    for (let start = 0; start < words.length; start++) index.add(words.slice(start, start + 3), start);
    const starts = new Set([...new Set(known)].flatMap((text) => [...index.sharedWith(this.#words(text))].flat()));
    const isCovered = (place) => [place - 2, place - 1, place].some((start) => starts.has(start));
    return leastWords(words.filter((_, place) => !isCovered(place)).join(" ")) >= OWN_WORDS;
  }
}
