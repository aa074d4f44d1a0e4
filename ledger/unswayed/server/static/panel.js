// A deliberation's state, from entries that are known to be in the log. No I/O.

import { Chain } from "./modules/chain.js";
import { lacks } from "./modules/entries.js";
import { Refusal } from "./modules/errors.js";
import { isolated } from "./values.js";

// The stages, in the order of the page's progress bar.
export const ANSWERING = 0;
export const REVEALING = 1;
export const DISCUSSING = 2;
const DONE = 3;

// A call is a notice in fixed words. Only the latest counts, and one on NOBODY passes over the last in turn.
export const NOBODY = -1;
export const callOn = (turn) => ({ event: "notice", text: "Next reveal.", run: { turn } });
const turnOf = ({ statement, content }) => (statement.v >= 3 ? content.run : content.details)?.turn;
const isCall = (record) => record.content.text === callOn().text && Number.isInteger(turnOf(record));

export class Panel {
  /** Throws Damage unless the records link up, and a ledger would have taken each. */
  constructor(records, history) {
    const chain = new Chain(history);
    for (const record of records) chain.admit(record);
    if (chain.unknown) throw new Refusal("This panel was written by a later Unswayed. Ask the operator to upgrade.");
    const { statement, content } = chain.opening;
    this.records = records;
    this.id = chain.id;
    this.question = content.question ?? "(erased)";
    this.stances = content.stances;
    this.order = statement.order;
    this.blind = chain.blind;
    this.runsHere = chain.blind && !chain.imported; // whether a facilitator's page has steps for it
    this.seats = chain.seats.map((seat) => ({ ...seat, name: seat.name ?? `(erased ${seat.number + 1})` }));
    for (const seat of this.seats) seat.shown = isolated(seat.name); // as it stands in a sentence
    for (const record of this.all("absent")) this.seats[record.seat].absent = record;
    this.revealed = [...new Set(this.all("reveal").map((record) => this.seats[record.seat]))]; // in that order
    this.turns = this.all("notice").filter(isCall).map(turnOf);
    [this.lock, this.synthesis, this.closed] = ["lock", "synthesis", "close"].map((kind) => this.all(kind)[0]);
    this.cancelled = "cancelled" in (this.closed?.statement.content ?? {});
    /** Those whose answers the lock covers, in the order that `open` fixed. */
    this.locked = this.panellists
      .filter(({ answer }) => this.lock && answer?.number < this.lock.number && answer.statement.round === 1)
      .sort((a, b) => this.rank(a) - this.rank(b) || a.answer.number - b.answer.number);
    this.unrevealed = this.locked.filter((seat) => !seat.revealed);
  }

  all(kind) {
    return this.records.filter((record) => record.kind === kind);
  }

  /** The fields that tie a new statement to the latest entry. */
  get place() {
    const head = this.records.at(-1);
    return { id: this.id, open: this.records[0].hash, seen: head.hash, after: head.number };
  }

  get panellists() {
    return this.seats.filter((seat) => !seat.role);
  }

  /** Those who have neither answered nor been marked absent. */
  get awaited() {
    return this.panellists.filter((seat) => !seat.answer && !seat.absent);
  }

  get topics() {
    return [...new Set(this.all("divergence").map(({ content }) => content.key ?? "(erased)"))];
  }

  /** An answer's place in the order, lowest first. A missing value comes last. */
  rank(seat) {
    const ranks = { status: seat.status, joined: -seat.number, confidence: seat.answer.content.confidence };
    return ranks[this.order] ?? Number.MAX_VALUE;
  }

  /** Those whose confidence is due, and is still on their own device. */
  get lackingConfidence() {
    return this.unrevealed.filter((seat) => lacks(seat.answer, "confidence"));
  }

  /** Whether it is too late for any more reveals. */
  get concluded() {
    return Boolean(this.synthesis || this.closed);
  }

  /** Whose turn it is, if they have yet to reveal. */
  get called() {
    return this.concluded ? undefined : this.unrevealed.find((seat) => seat.number === this.turns.at(-1));
  }

  /** Who is to be called on next. */
  get next() {
    return this.unrevealed.find((seat) => !this.turns.includes(seat.number));
  }

  /** Those whose turn has come and gone. */
  get passedOver() {
    const { called } = this;
    return this.unrevealed.filter((seat) => seat !== called && (this.concluded || this.turns.includes(seat.number)));
  }

  get stage() {
    if (this.closed) return DONE;
    if (!this.lock) return ANSWERING;
    const firstCall = this.called && this.turns.indexOf(this.called.number) === this.turns.length - 1;
    const talking = this.synthesis || this.all("divergence").length;
    return !talking && (this.next || firstCall) ? REVEALING : DISCUSSING;
  }

  /** Where a seat stands, in a word, and the tone to show it in. */
  standing(seat) {
    if (seat.revealed) return ["revealed", "done"];
    if (seat === this.called) return ["called on", ""];
    if (this.passedOver.includes(seat)) return this.cancelled ? ["not revealed", ""] : ["did not reveal", "missed"];
    if (seat.role) return [seat.role, ""];
    if (seat.answer) return this.lock?.number < seat.answer.number ? ["late", "missed"] : ["committed", "done"];
    if (seat.absent) return ["absent", "missed"];
    return this.lock || this.closed ? ["no answer", "missed"] : ["waiting", ""];
  }
}
