// A deliberation's state, from entries that are known to be in the log. No I/O.

import { keyAt, require } from "./format.js";

const BY_PARTICIPANT = ["answer", "attempt", "remark", "reveal", "synthesis"];

export class Panel {
  constructor(records, ledger) {
    const [opening] = records;
    this.records = records;
    this.id = opening.statement.id;
    this.question = opening.content.question ?? "(erased)";
    this.order = opening.statement.order;
    this.blind = opening.statement.protocol === "silent-start" || Boolean(opening.statement.blind_first);
    this.seats = [];
    this.revealed = []; // seats, in the order of their reveals
    this.calls = []; // seats, in the order that they were called on
    for (const record of records) this.#take(record, ledger);
    [this.lock, this.synthesis, this.closed] = ["lock", "synthesis", "close"].map((kind) => this.all(kind)[0]);
  }

  #take(record, ledger) {
    const { kind, statement, content } = record;
    for (const listed of content.roster?.seats ?? []) {
      const number = this.seats.length;
      this.seats.push({ kind: "model", ...listed, number, name: content[`name${number}`] ?? `(erased ${number + 1})` });
    }
    const seat = this.seats[record.seat];
    const opening = this.records[0].statement;
    require(kind === "open" || statement.open === this.records[0].hash, "an entry belongs to another panel");
    if (seat && BY_PARTICIPANT.includes(kind) && opening.capture === "live") {
      seat.key ??= statement.author;
      require(seat.key === statement.author, `an entry of ${seat.name} is not signed with their key`);
    } else if (kind !== "review") {
      const signers = [opening.author, keyAt(ledger, record.index).key];
      require(signers.includes(statement.author), "an entry is not signed by the facilitator");
    }
    if (kind === "join" && statement.key) seat.key ??= statement.key;
    if (kind === "answer") seat.answer ??= record;
    if (kind === "absent") seat.absent = record;
    if (kind === "reveal" && !this.revealed.includes(seat)) this.revealed.push(seat);
    if (kind === "notice" && this.seats[content.details?.turn]) this.calls.push(this.seats[content.details.turn]);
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

  /** Those whose answers the lock covers, in the order that `open` fixed. A missing value comes last. */
  get locked() {
    const ranks = {
      status: (seat) => seat.status,
      joined: (seat) => -seat.number,
      confidence: (seat) => seat.answer.content.confidence,
    };
    const rank = (seat) => ranks[this.order](seat) ?? Number.MAX_VALUE;
    const covered = ({ answer }) => answer?.number < this.lock?.number && answer.statement.round === 1;
    return this.panellists.filter(covered).sort((a, b) => rank(a) - rank(b) || a.answer.number - b.answer.number);
  }

  get unrevealed() {
    return this.locked.filter((seat) => !this.revealed.includes(seat));
  }

  /** Those whose confidence is due, and is still on their own device. */
  get lackingConfidence() {
    const lacks = ({ statement, content }) => "confidence" in statement.content && !("confidence" in content);
    return this.unrevealed.filter((seat) => lacks(seat.answer));
  }

  /** Whose turn it is, if they have yet to reveal. */
  get called() {
    return this.closed ? undefined : this.unrevealed.find((seat) => seat === this.calls.at(-1));
  }

  /** Who is to be called on next. */
  get next() {
    return this.unrevealed.find((seat) => !this.calls.includes(seat));
  }

  /** 0 answering, 1 revealing, 2 discussing, 3 done. */
  get step() {
    if (this.closed) return 3;
    if (!this.lock) return 0;
    return this.synthesis || this.all("divergence").length || !(this.next || this.called) ? 2 : 1;
  }

  /** Where a seat stands, in a word, and the tone to show it in. */
  standing(seat) {
    if (this.revealed.includes(seat)) return ["revealed", "done"];
    if (seat === this.called && this.step === 1) return ["called on", ""];
    const overdue = this.closed || this.calls.includes(seat);
    if (overdue && this.unrevealed.includes(seat)) return ["did not reveal", "missed"];
    if (seat.role) return [seat.role, ""];
    if (seat.answer) return this.lock?.number < seat.answer.number ? ["late", "missed"] : ["committed", "done"];
    if (seat.absent) return ["absent", "missed"];
    return this.lock || this.closed ? ["no answer", "missed"] : ["waiting", ""];
  }

  /** One holder's name for each stance that no divergence names, where stances differ. Gate G4 wants none. */
  get unsurfaced() {
    const named = new Set(this.all("divergence").flatMap((record) => record.statement.of));
    const stated = this.revealed.filter((seat) => seat.answer.content.stance?.trim());
    // As the verifier folds: by way of capitals, ß and ss come out the same.
    const fold = ({ answer }) => answer.content.stance.normalize("NFKC").toUpperCase().toLowerCase().replace(/\s/g, "");
    const stances = new Set(stated.map(fold));
    const holders = [...stances].map((stance) => stated.filter((seat) => fold(seat) === stance));
    const left = holders.filter((seats) => !seats.some((seat) => named.has(seat.number)));
    return stances.size > 1 ? left.map(([seat]) => seat.name) : [];
  }
}
