// What a structure lets each panellist see, at each moment. Both the proof and the evidence ask this.

import { FilledMap, countLeading, keepFirst, mapOfLists } from "./collections.js";

export class Permission {
  #view;
  #parents = new FilledMap(() => new Set());
  #answers; // the panellists'
  #revealed = new Map(); // by answer, the first reveal
  #windows = mapOfLists(); // by seat. At the entry numbered `turn`, they may see those from `start` on

  constructor(view) {
    this.#view = view;
    for (const [parent, child] of view.opening.content.roster.edges ?? []) this.#parents.get(child).add(parent);
    this.#answers = view.all("answer").filter(({ seat }) => !view.isModerator(seat));
    for (const reveal of view.all("reveal")) keepFirst(this.#revealed, view.firstAnswers.get(reveal.seat), reveal);
    for (const turn of view.entries.filter((entry) => this.governs(entry))) {
      this.#windows.get(turn.seat).push({ start: this.#windowStart(turn), turn: turn.number });
    }
  }

  /** Whether an entry is a panellist's turn in the structure. A blind round is no part of that. */
  governs(entry) {
    const isATurn = entry.isRead || entry.kind === "expose";
    const isAPanellists = entry.seat >= 0 && !this.#view.isModerator(entry.seat);
    return this.#view.isStructure && isATurn && isAPanellists && !this.#isInBlindRound(entry);
  }

  #isInBlindRound(entry) {
    if (!this.#view.blind || entry.round > 1) return false;
    const first = this.#view.firstAnswers.get(entry.seat);
    if (first?.round === 1) return entry.kind === "answer" || entry.number < first.number;
    return this.#view.isBeforeLock(entry);
  }

  get #isALine() {
    return this.#view.protocol === "chain" || this.#view.protocol === "debate";
  }

  #windowStart(turn) {
    const lastN = this.#view.opening.statement.last_n;
    if (lastN === undefined) return 0;
    if (lastN === 0) return turn.number;
    const parents = this.#parents.get(turn.seat);
    const answers = this.#isALine ? this.#answers : this.#view.all("answer").filter(({ seat }) => parents.has(seat));
    const earlier = countLeading(answers, ({ number }) => number < turn.number);
    return answers[earlier - lastN]?.number ?? 0;
  }

  connects(sourceSeat, viewerSeat) {
    return this.#isALine || this.#parents.get(viewerSeat).has(sourceSeat);
  }

  /** Whether the one whose turn it is may see an output. What they might see at an earlier turn stays allowed. */
  allows(source, turn) {
    if (source.number >= turn.number || !this.governs(turn)) return false;
    if (source.seat === turn.seat) return true;
    const isRevealed = (this.#revealed.get(source) ?? turn).number < turn.number;
    if (this.#view.blind && (source.kind === "divergence" || isRevealed)) return true;
    const isPrivate = source.kind === "attempt" || (source.kind === "step" && !this.#view.isModerator(source.seat));
    if (isPrivate || !this.connects(source.seat, turn.seat)) return false;
    // Both ends of the windows only move forwards, so the first that ends after the source starts earliest.
    const windows = this.#windows.get(turn.seat);
    const { start } = windows[countLeading(windows, (window) => window.turn <= source.number)];
    if (source.seat >= 0) return start <= source.number;
    // What the facilitator writes may draw on any answer, so it fits only where all are allowed.
    return start <= Math.min(source.number, this.#answers[0]?.number ?? Infinity);
  }

  /** Whether a moderator may pass on what it made of an output. An edge to the moderator says that it may. */
  allowsThrough(moderator, source, turn) {
    return (source.kind === "answer" && this.#parents.get(moderator).has(source.seat)) || this.allows(source, turn);
  }
}
