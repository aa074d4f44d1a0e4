// What each participant was sent, and what each one wrote.

import { lacks } from "../modules/entries.js";
import { isBlank } from "../modules/roster.js";
import { wordsOf } from "./words.js";

const OUTPUT_KINDS = ["answer", "attempt", "step"];
const ENDS_A_CALL = /tool|action|function|draft/i; // in a step's kind
const BETWEEN_PARTS = [/<\/?\w{1,40}>|\[\/THINK\]/i, /(?<!\\)"/, /(?<![\\\p{L}])'|'(?!\p{L})/u];

export const isOutput = (record) => OUTPUT_KINDS.includes(record.kind);

/** Whether a message may be a model's own turn. */
export const isTurn = ({ role }) => !["user", "human", "system", "developer", "tool", "tools"].includes(role);

/** The first of each set of equal messages. */
export function distinct(messages) {
  const seen = new Set();
  return messages.filter(({ identity }) => !seen.has(identity) && seen.add(identity));
}

const identityOf = (role, name, content) => JSON.stringify([role, name, content]);

/** A record's prompt, or a notice's text, as messages. Equal messages have equal `identity`. */
function messagesOf(record) {
  const prompt = (record.kind === "notice" ? record.content.text : record.content.prompt) ?? [];
  const messages = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
  return messages.map(({ role, name = "", content }) => {
    return { role, name, content, record, identity: identityOf(role, name, content) };
  });
}

/** All that an output says: its text, its stance and its reasoning. */
export function textsOf({ content }) {
  return [content.text, content.stance, content.details?.reasoning].filter((text) => typeof text === "string");
}

/** Those texts, and each part that may be passed on alone: what stands between tags, or between quotes as in JSON. */
export function partsOf(output) {
  const parts = textsOf(output).flatMap((text) => [text, ...BETWEEN_PARTS.flatMap((mark) => text.split(mark))]);
  return [...new Set(parts)].filter((part) => !isBlank(part));
}

/** The outputs, and each call whose reply may have been passed on without being recorded. */
function writingsOf({ records }) {
  const callOf = ({ seat, content }) => `${seat} ${content.call}`;
  const ended = new Set(records.filter(isOutput).map(callOf));
  const isUnended = (ask) => lacks(ask, "call") || ("call" in ask.content && !ended.has(callOf(ask)));
  return records.filter((record) => isOutput(record) || (record.kind === "ask" && isUnended(record)));
}

export class Texts {
  #messages = new Map(); // by record
  #ofSeat = new Map(); // the records that hold a seat's prompts and outputs
  #firstLogged = new Map(); // by a message's identity, or an opaque thing's hash: the number of its first entry
  #issuers = new Map(); // by an opaque thing's hash: the outputs that gave it out
  #firstWritings; // the first entry that may have been passed on, and the first that is somebody else's

  constructor(chain) {
    this.chain = chain;
    this.#firstLogged.set(identityOf("user", "", chain.opening.content.question), 0);
    this.outputs = chain.records.filter(isOutput);
    this.notices = chain.all("notice");
    for (const record of chain.records) {
      const messages = messagesOf(record);
      this.#messages.set(record, messages);
      const hashes = (record.content.opaque ?? []).map(({ hash }) => hash);
      for (const key of [...messages.map(({ identity }) => identity), ...hashes]) {
        if (!this.#firstLogged.has(key)) this.#firstLogged.set(key, record.number);
      }
      if (record.kind === "ask" || isOutput(record)) {
        if (!this.#ofSeat.has(record.seat)) this.#ofSeat.set(record.seat, []);
        this.#ofSeat.get(record.seat).push(record);
      }
      for (const hash of record.content.issued ?? []) this.#issuers.set(hash, [...this.issuers(hash), record]);
    }
    const writings = writingsOf(chain);
    this.#firstWritings = [writings[0], writings.find(({ seat }) => seat !== writings[0].seat)].filter(Boolean);
  }

  issuers(hash) {
    return this.#issuers.get(hash) ?? [];
  }

  messages(record) {
    return this.#messages.get(record);
  }

  /** An output, and its author's asks and outputs before it. */
  leadingTo(output) {
    return this.#ofSeat.get(output.seat).filter(({ number }) => number <= output.number);
  }

  /** The prompts and notices that an output's author had been sent by then. */
  readBefore(output) {
    const notices = this.notices.filter(({ number }) => number < output.number);
    return [...notices, ...this.leadingTo(output)].flatMap((record) => this.messages(record));
  }

  /** The texts of a seat's outputs before one of its records. */
  writtenBefore(record) {
    const earlier = this.leadingTo(record).filter((other) => isOutput(other) && other !== record);
    return earlier.flatMap(textsOf);
  }

  /** A model's turn that is on record only in a prompt, and is not a worked example that all of these answers had. */
  strayTurn(answers) {
    const prompted = answers.filter(({ seat }) => this.chain.seats[seat].kind === "model");
    const had = prompted.map((answer) => new Set(this.readBefore(answer).map(({ identity }) => identity)));
    const question = wordsOf(this.chain.opening.content.question ?? "").join("");
    const isStray = (message, place, messages) => {
      if (!isTurn(message) || this.writtenBefore(message.record).includes(message.content)) return false;
      const answersTheQuestion =
        place > 0 &&
        wordsOf(messages[place - 1].content)
          .join("")
          .includes(question);
      return answersTheQuestion || !had.every((identities) => identities.has(message.identity));
    };
    const upToLast = this.chain.records.slice(0, (answers.at(-1)?.number ?? 0) + 1);
    return upToLast.map((record) => this.messages(record).find(isStray)).find(Boolean);
  }

  /** A tool call or a draft, after which the model was called again with a prompt that is not on record. */
  stepWithoutSequel(answer) {
    const records = this.leadingTo(answer);
    const prompted = records.filter((record) => this.hasPrompt(record));
    if (answer.content.call && prompted.some(({ content }) => content.call === answer.content.call)) return undefined;
    const endsACall = (step) => lacks(step, "kind") || ENDS_A_CALL.test(step.content.kind ?? "");
    const since = records.filter(({ number }) => number >= (prompted.at(-1)?.number ?? 0));
    return since.find((record) => record.kind === "step" && endsACall(record));
  }

  hasPrompt(record) {
    return this.messages(record).some(({ content }) => /[\p{L}\p{N}]/u.test(content));
  }

  /** Whether a record may have had a prompt that is not blank. */
  mayHavePrompt(record) {
    if (lacks(record, "prompt") || record.statement.content.opaque) return true;
    return this.messages(record).some(({ content }) => !isBlank(content));
  }

  /** Whether a message or a hash was logged before any output of someone else. A prompt is before its own answer. */
  precedesPeers(key, seat) {
    const first = this.#firstWritings.find((writing) => writing.seat !== seat);
    return !first || this.#firstLogged.get(key) <= first.number;
  }
}
