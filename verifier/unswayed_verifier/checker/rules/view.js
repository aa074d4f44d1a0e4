// One deliberation as the rules see it: what each entry is, and who is who.

import { lacks } from "../modules/entries.js";
import { isHeldBack } from "../modules/missing.js";
import { STRUCTURES, isBlank } from "../modules/roster.js";
import { FilledMap, keepFirst, keyOf, mapOfLists } from "./collections.js";
import { Text } from "./text/words.js";

export const FACILITATOR = -1; // the seat of an entry that has none
const OUTPUTS = ["answer", "attempt", "step"];
const TALK = ["remark", "divergence", "synthesis"];

class Entry {
  constructor(record) {
    const { index, number, kind, time, statement, content } = record;
    Object.assign(this, { index, number, kind, time, statement, content });
    this.seat = statement.seat ?? FACILITATOR;
    this.round = statement.round ?? 1;
    this.isOutput = OUTPUTS.includes(kind);
    this.isTalk = TALK.includes(kind);
    this.isRead = this.isOutput || kind === "ask"; // its participant may have read something here
    // Nobody read a prompt that was blocked.
    this.messages = kind === "blocked" ? [] : messagesOf(kind === "notice" ? content.text : content.prompt);
  }

  /** Whether it commits to a field, which need not be at hand. */
  has(field) {
    return field in (this.statement.content ?? {});
  }

  lacks(field) {
    return lacks(this, field);
  }

  /** Whether its participant read something at this entry, even if that is not at hand. */
  get hasPrompt() {
    return this.has("opaque") || (this.has("prompt") && (this.lacksWhatWasRead || this.messages.length > 0));
  }

  get lacksWhatWasRead() {
    return this.kind !== "blocked" && this.lacks(this.kind === "notice" ? "text" : "prompt");
  }

  /** Whether a recorder's note in `run` is there, and neither false, zero nor empty. */
  isNoted(name) {
    const value = this.content.run?.[name];
    return Boolean(value) && (typeof value !== "object" || Object.keys(value).length > 0);
  }

  /** Where something was read, in words. */
  get place() {
    return `${this.kind === "notice" ? "a notice" : "the prompt"} (entry ${this.index})`;
  }
}

/** A notice, and a prompt that is one string, are a user's message. Two messages are equal if their keys are. */
function messagesOf(prompt = []) {
  const messages = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
  return messages
    .filter(({ content }) => !isBlank(content))
    .map(({ role, name, content }) => ({ role, name, content, key: keyOf(role, name) + content }));
}

export const nameOf = (seat) => seat.name ?? `(erased ${seat.number + 1})`;

export class View {
  mayApprove = () => true; // whether the reader accepts the key of an approval
  #kinds = mapOfLists();
  #texts = new FilledMap((raw) => new Text(raw));

  /** `chain` is verified. Only its first `length` entries count, as of a stream that another continues. */
  constructor(chain, length = chain.records.length) {
    const { protocol, stream, blind, imported, seats } = chain;
    Object.assign(this, { chain, protocol, stream, blind, imported, seats });
    this.isStructure = STRUCTURES.includes(protocol);
    this.names = seats.map(nameOf);
    this.lacksNames = seats.some(({ name }) => name === undefined);
    this.panellists = seats.filter(({ role }) => !role).map(({ number }) => number);
    this.entries = chain.records.slice(0, length).map((record) => new Entry(record));
    this.opening = this.entries[0];
    this.firstAnswers = new Map(); // by seat
    for (const entry of this.entries) {
      this.#kinds.get(entry.kind).push(entry);
      if (entry.kind === "answer") keepFirst(this.firstAnswers, entry.seat, entry);
    }
    this.lock = this.all("lock")[0];
    this.close = this.all("close")[0];
  }

  all(kind) {
    return this.#kinds.get(kind);
  }

  isModerator(seat) {
    return this.seats[seat]?.role === "moderator";
  }

  isBeforeLock(entry) {
    return !this.lock || entry.number < this.lock.number;
  }

  /** Whether an output may not be shown yet. Someone who never answered has no reveal to wait for. */
  isSealed(entry) {
    const isGivenUp = this.close && entry.kind !== "answer" && !this.firstAnswers.has(entry.seat);
    return isHeldBack(this.chain, entry, "text") && !isGivenUp;
  }

  name(seat) {
    return this.names[seat] ?? "the facilitator";
  }

  describe(output) {
    return `${this.name(output.seat)}'s ${output.kind} (entry ${output.index})`;
  }

  /** Each distinct text is prepared once. */
  text(raw) {
    return this.#texts.get(raw);
  }
}
