// Gate G1, as far as it can be decided without the rules' search for passages.
//
// An answer passes if it is accounted: each message that its author was sent is their own output, or was logged before
// any peer wrote anything. Such a message cannot hold a peer's answer, in any wording.

import { lacks } from "../modules/entries.js";
import { Echoes } from "./echoes.js";
import { FAILS, MAY_DOUBT, MAY_FAIL, UNPROVEN, finding, nameOf } from "./findings.js";
import { Leaks } from "./leaks.js";
import { Names } from "./names.js";
import { Texts, distinct, isOutput, textsOf } from "./texts.js";
import { mayBeCut } from "./words.js";

export const TALK = ["remark", "divergence", "synthesis"];

const hasLoss = (record) => ["question", "text", "stance", "details", "issued"].some((field) => lacks(record, field));

export class Independence {
  #chain;
  #texts;
  #echoes;
  #names;
  #leaks;
  #firstLoss;
  #contacts;
  #strayTurn;

  /** `judged` are the answers that should be blind. */
  constructor(chain, judged) {
    this.#chain = chain;
    this.#texts = new Texts(chain);
    const last = judged.at(-1)?.number ?? 0;
    const isFirstAnswer = (output) => chain.seats[output.seat]?.answer === output;
    const mayBeSource = (output) => output.number <= last || output.kind !== "answer" || isFirstAnswer(output);
    const sources = this.#texts.outputs.filter(mayBeSource);
    this.#echoes = new Echoes(this.#texts, sources);
    this.#names = new Names(chain.seats);
    this.#firstLoss = [chain.opening, ...this.#texts.notices, ...sources].find(hasLoss);
    this.#leaks = new Leaks(this.#texts);
    this.#contacts = chain.records.filter(({ kind }) => ["reveal", "expose", ...TALK].includes(kind));
    this.#strayTurn = this.#texts.strayTurn(judged);
  }

  /** `{answer, findings, newText}`. The answer is independent and accounted if there is no finding. */
  assess(answer) {
    const own = new Set(this.#texts.writtenBefore(answer));
    const read = this.#texts.readBefore(answer);
    const isOwn = ({ name, content }) => own.has(content) && ["", this.#name(answer)].includes(name);
    const isNew = (message) => !isOwn(message) && !this.#texts.precedesPeers(message.identity, answer.seat);
    const newText = distinct(read.filter(isNew));
    const seen = this.#contact(answer) ?? this.#leak(answer) ?? this.#suspicion(answer, read, newText);
    const doubt = this.#hole(answer) ?? this.#doubt(answer, read);
    return { answer, findings: [seen, doubt].filter(Boolean), newText };
  }

  #name(record) {
    return nameOf(this.#chain.seats[record.seat]);
  }

  // What the author saw, or may have.

  #contact(answer) {
    const sourcesOf = ({ kind, seat, statement }) => {
      if (kind !== "expose") return [seat];
      return seat === answer.seat ? statement.of : [];
    };
    const earlier = this.#contacts.filter((record) => record.number < answer.number && sourcesOf(record).length);
    // What a moderator says before seeing anyone may be only a brief.
    const isPeer = (seat) => seat !== answer.seat && !this.#chain.seats[seat]?.role;
    const certain = earlier.find((record) => sourcesOf(record).some(isPeer));
    const name = this.#name(answer);
    if (certain) {
      const source = nameOf(this.#chain.seats[sourcesOf(certain).find(isPeer)]);
      const what = { reveal: "revealed answer", expose: "answer" }[certain.kind] ?? certain.kind;
      return finding("G1", FAILS, `${name} saw ${source}'s ${what} before answering (entry ${certain.index}).`);
    }
    return (
      earlier[0] &&
      finding("G1", MAY_FAIL, `${name} answered after the ${earlier[0].kind} at entry ${earlier[0].index}.`)
    );
  }

  #leak(answer) {
    const leak = this.#leaks.into(answer);
    if (!leak) return undefined;
    const { source, message } = leak;
    const holder = `the ${message.record.kind === "notice" ? "notice" : "prompt"} at entry ${message.record.index}`;
    const what = `${this.#name(answer)} saw ${this.#name(source)}'s answer before answering`;
    return finding("G1", FAILS, `${what}: ${holder} holds all of it.`, source.content.text);
  }

  #suspicion(answer, read, newText) {
    const suspect = (why, quote) =>
      finding("G1", MAY_FAIL, `A prompt or notice for ${this.#name(answer)} ${why}.`, quote);
    if (newText.length) return suspect("holds text that was first logged after a peer wrote");
    for (const message of read) {
      const { role, name, content } = message;
      const named = this.#names.peerIn([role, name, content], answer.seat);
      if (named) return suspect(`names ${nameOf(named)}`, content);
      const source = this.#echoes.repeatedIn(message, answer.seat);
      if (source) return suspect(`shares wording with entry ${source.index}, by ${this.#name(source)}`, content);
    }
    const records = this.#texts.leadingTo(answer);
    const hasTwins = (messages) => new Set(messages.map(({ content }) => content)).size < messages.length;
    if (records.some((record) => hasTwins(this.#texts.messages(record)))) return suspect("holds one message twice");
    const turn = read.length ? this.#strayTurn : undefined;
    if (turn) return suspect(`may hold what a model wrote in entry ${turn.record.index}'s prompt`, turn.content);
    const [opaque] = records.flatMap((record) => (record.content.opaque ?? []).filter(this.#isForeignIn(record)));
    return opaque && suspect("holds something that cannot be searched", opaque.what);
  }

  /** An image or a reply's id is harmless if it came of one's own earlier reply, or was sent before any peer wrote. */
  #isForeignIn({ seat, number }) {
    return ({ hash }) => {
      const issuers = this.#texts.issuers(hash);
      if (issuers.some((issuer) => issuer.seat !== seat)) return true;
      return !(issuers[0]?.number < number || this.#texts.precedesPeers(hash, seat));
    };
  }

  // What is missing, or may be.

  #hole(answer) {
    const hole = (why) =>
      finding("G1", UNPROVEN, `${this.#name(answer)}'s answer cannot be shown independent: ${why}.`);
    const records = this.#texts.leadingTo(answer);
    const lost = records.find((record) => lacks(record, "prompt"));
    if (lost) return hole(`its prompt (entry ${lost.index}) is erased or withheld`);
    const cut = records.find(({ statement }) => statement.content.prompt_gap);
    if (cut) return hole(`its prompt (entry ${cut.index}) was not recorded whole`);
    const seat = this.#chain.seats[answer.seat];
    if (seat.kind === "model" && !records.some((record) => this.#texts.mayHavePrompt(record))) {
      return hole("no prompt was recorded for it");
    }
    const isSealed = this.#chain.blind && !seat.revealed;
    return lacks(answer, "text") && !isSealed ? hole("its text is erased or withheld") : undefined;
  }

  #doubt(answer, read) {
    const doubt = (why) => finding("G1", MAY_DOUBT, `${this.#name(answer)}'s answer ${why}.`);
    const records = this.#texts.leadingTo(answer);
    const outputs = records.filter(isOutput);
    const isModel = this.#chain.seats[answer.seat].kind === "model";
    if (isModel && !records.some((record) => record.number <= outputs[0].number && this.#texts.hasPrompt(record))) {
      return doubt("comes of a call whose prompt is not on record");
    }
    const step = isModel && this.#texts.stepWithoutSequel(answer);
    if (step) return doubt(`has no prompt after the step at entry ${step.index}`);
    const wasSent = read.length > 0 || this.#texts.notices.some(({ number }) => number < answer.number);
    const missing = wasSent ? this.#firstLoss : outputs.find(hasLoss);
    if (missing) return doubt(`may depend on entry ${missing.index}, of which some is sealed, erased or withheld`);
    if (wasSent && this.#chain.seats.some(({ name }) => name === undefined)) return doubt("has a peer without a name");
    if (records.some((record) => lacks(record, "opaque"))) return doubt("had attachments that are withheld");
    if (distinct(read).some(({ content }) => mayBeCut(content)))
      return doubt("has a prompt that may have been cut short");
    const named = this.#names.peerIn(outputs.flatMap(textsOf), answer.seat);
    return named && doubt(`names ${nameOf(named)}`);
  }
}
