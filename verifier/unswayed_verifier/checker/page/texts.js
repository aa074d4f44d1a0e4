// What each participant was sent, and what each one wrote.

import { lacks } from "../modules/entries.js";
import { isBlank } from "../modules/roster.js";

const OUTPUT_KINDS = ["answer", "attempt", "step"];
const BETWEEN_PARTS = [/<\/?\w{1,40}>|\[\/THINK\]/i, /(?<!\\)"/, /(?<![\\\p{L}])'|'(?!\p{L})/u];

export const isOutput = (record) => OUTPUT_KINDS.includes(record.kind);

/** A record's prompt, or a notice's text, as messages. Equal messages have equal `identity`. */
function messagesOf(record) {
  const prompt = (record.kind === "notice" ? record.content.text : record.content.prompt) ?? [];
  const messages = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
  return messages.map(({ role, name = "", content }) => {
    return { role, name, content, record, identity: JSON.stringify([role, name, content]) };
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

export class Texts {
  #messages = new Map(); // by record
  #ofSeat = new Map(); // the records that hold a seat's prompts and outputs
  #firstLogged = new Map(); // by a message's identity, or an opaque thing's hash: the number of its first entry

  constructor(chain) {
    this.chain = chain;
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
    }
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

  hasPrompt(record) {
    return this.messages(record).some(({ content }) => /[\p{L}\p{N}]/u.test(content));
  }

  /** Whether a record may have had a prompt that is not blank. */
  mayHavePrompt(record) {
    return lacks(record, "prompt") || this.messages(record).some(({ content }) => !isBlank(content));
  }

  /** Whether a message or a hash was logged before any output of someone else. A prompt is before its own answer. */
  precedesPeers(key, seat) {
    const first = this.outputs.find((output) => output.seat !== seat);
    return !first || this.#firstLogged.get(key) <= first.number;
  }
}
