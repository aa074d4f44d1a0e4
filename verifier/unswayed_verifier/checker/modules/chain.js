// One deliberation: how its entries link up, and what it may hold next.

import { MOST_SEATS } from "./content.js";
import { require } from "./errors.js";
import { keyBytes } from "./keys.js";
import { foldVoice, nameFields, requireName, requireOpening } from "./roster.js";

const AFTER_CLOSE = ["review", "approval", "hold", "release", "hindsight", "gap", "erasure", "anchor"];
const IN_A_STREAM = ["tick", "attempt", "retirement", "close", ...AFTER_CLOSE];
const ONLY_IN_A_STREAM = ["tick", "retirement"];
const BY_A_SEAT = ["answer", "attempt", "step", "remark", "reveal", "synthesis"];

/**
 * `admit` each record in order, from the `open` on. After Damage, the chain is of no further use.
 *
 * A seat is `{number, name, kind, status, role, key, answer, revealed}`; its name is undefined where that is not at
 * hand. `unknown` is the first record of a later format: from there on, only the links are checked.
 */
export class Chain {
  records = [];
  seats = [];
  lock = null;
  close = null;
  unknown = null;
  #history;
  #facilitator = null; // null: whichever key the ledger has at the time
  #signatures = new Set();
  #names = new Set();
  #keys = new Set();
  #anchors = new Set(); // the hashes of those after the lock

  constructor(history) {
    this.#history = history;
  }

  get opening() {
    return this.records[0];
  }

  all(kind) {
    return this.records.filter((record) => record.kind === kind);
  }

  admit(record) {
    this.#requireLinks(record);
    this.records.push(record);
    if (!record.known) this.unknown ??= record;
    if (this.unknown) return;
    const ledgerKey = this.#history.at(record.index).key;
    if (record.number === 0) {
      this.#open(record, ledgerKey);
    } else {
      this.#requireKind(record);
      this.#requireSeats(record);
      this.#requireAuthor(record, ledgerKey);
      this.#apply(record, ledgerKey);
    }
  }

  #requireLinks(record) {
    const { statement, number } = record;
    const before = this.records.at(-1);
    require(number === this.records.length, `it is number ${number}, where number ${this.records.length} should be`);
    require(record.prev === before?.hash && record.index > (before?.index ?? -1), "it does not follow the one before");
    if (!before) {
      require(statement.id && statement.ledger === this.#history.id, "it does not open a deliberation in this ledger");
      return;
    }
    const isOurs = statement.open === this.opening.hash && statement.id === this.opening.statement.id;
    require(isOurs, "it was signed for another deliberation");
    const seen = this.records[statement.after];
    require(seen && seen.hash === statement.seen, "its author had seen an entry that does not come before it");
    // Otherwise the log could repeat an answer, and so accuse its author of answering twice.
    require(!this.#signatures.has(record.signature), "it repeats an earlier statement");
    this.#signatures.add(record.signature);
  }

  #open(record, ledgerKey) {
    requireOpening(record);
    const { statement, content } = record;
    this.id = statement.id;
    this.protocol = statement.protocol;
    this.stream = this.protocol === "parallel-voice";
    this.blind = this.protocol === "silent-start" || "blind_first" in statement;
    this.imported = statement.capture === "import";
    if (statement.author !== ledgerKey) this.#facilitator = statement.author;
    for (const listed of content.roster.seats) this.#add(listed, content, ledgerKey);
  }

  #requireKind({ kind }) {
    require(kind !== "open", "the deliberation is already open");
    require(!this.close || AFTER_CLOSE.includes(kind), "it comes after the close");
    const fits = this.stream ? IN_A_STREAM.includes(kind) : !ONLY_IN_A_STREAM.includes(kind);
    require(fits, `its kind, ${kind}, is foreign to the protocol ${this.protocol}`);
    require(kind !== "lock" || (this.blind && !this.lock), "there is no blind round left to lock");
  }

  #requireSeats({ kind, seat, statement }) {
    if (kind === "join") return;
    const named = [seat ?? -1, ...(statement.of ?? [])];
    const exist = named.every((number) => number < this.seats.length) && statement.of?.length !== 0;
    require(exist, "it names no seat, or one that does not exist");
    require(!(this.stream && kind === "attempt" && seat !== undefined), "an attempt in a stream has no seat");
    if (kind !== "reveal") return;
    require(this.seats[seat].answer, "it reveals someone who has not answered");
    require(!("anchor" in statement) || this.#anchors.has(statement.anchor), "it names no anchor of the lock");
  }

  #requireAuthor({ kind, seat: number, statement: { author } }, ledgerKey) {
    // Nobody in an imported transcript signed anything, so the facilitator signs it all.
    if (number !== undefined && BY_A_SEAT.includes(kind) && !this.imported) {
      const seat = this.seats[number];
      if (!seat.key) this.#bind(seat, author, ledgerKey);
      require(author === seat.key, `the ${kind} is not signed with its seat's key`);
    } else if (kind === "erasure" || kind === "anchor") {
      require(author === ledgerKey, `the ${kind} is not signed with the ledger's key`);
    } else if (kind !== "review" && kind !== "approval") {
      require(author === ledgerKey || author === this.#facilitator, `the ${kind} is not signed by the facilitator`);
    }
  }

  #apply(record, ledgerKey) {
    const seat = this.seats[record.seat];
    if (record.kind === "join") this.#join(record, ledgerKey);
    if (record.kind === "answer") seat.answer ??= record;
    if (record.kind === "reveal") seat.revealed = true;
    if (record.kind === "lock") this.lock = record;
    if (record.kind === "close") this.close = record;
    if (record.kind === "anchor" && this.lock) this.#anchors.add(record.hash);
  }

  #join({ statement, content, seat: number }, ledgerKey) {
    const named = nameFields(statement);
    if (!content.roster) {
      const seat = this.seats[number];
      require(seat && "key" in statement && !named.length, "a join adds a seat, or binds a listed one's key");
      require(!seat.key, "it binds a second key to a seat");
      this.#bind(seat, statement.key, ledgerKey);
      return;
    }
    require(this.protocol === "observed", "only an observed run takes new participants");
    const { seats, edges = [] } = content.roster;
    const isNext = number === this.seats.length && number < MOST_SEATS && named.join() === `name${number}`;
    require(isNext && seats.length === 1 && !edges.length && !statement.key, "a join adds one seat, the next");
    if (named[0] in content) requireName(content[named[0]]);
    this.#add(seats[0], content, ledgerKey);
  }

  #add({ kind = "model", status, role, key }, content, ledgerKey) {
    const number = this.seats.length;
    const seat = { number, name: content[`name${number}`], kind, status, role, answer: null, revealed: false };
    if (seat.name !== undefined) {
      const name = this.stream ? foldVoice(seat.name) : seat.name;
      require(!this.#names.has(name), "a name is listed twice");
      this.#names.add(name);
    }
    this.seats.push(seat);
    if (key !== undefined) this.#bind(seat, key, ledgerKey);
  }

  #bind(seat, key, ledgerKey) {
    keyBytes(key);
    // One key for two seats would let one party pass as two independent ones.
    const isFree = !this.#keys.has(key) && key !== ledgerKey && key !== this.#facilitator;
    require(isFree, "its key already signs for someone else");
    this.#keys.add(key);
    seat.key = key;
  }
}
