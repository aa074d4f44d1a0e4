// Gate S1: nobody was directly shown more than `open` allows, and all else that they read is explained.

import { FilledMap, addAll, sortedBy } from "../collections.js";
import { toldOf } from "../evidence/sightings.js";
import { doubt, failure, verdictOf } from "../findings.js";

export class StructureGate {
  #latestAnswers = new Map(); // by seat
  #seen = new FilledMap(() => new Set()); // by moderator, outputs
  #drewOn = new Map(); // by a moderator's output, the outputs that it had seen
  #revealsHeard = new Map(); // by seat, how many

  constructor(view, { permission, evidence, proof, standing }) {
    Object.assign(this, { view, permission, evidence, proof, standing });
  }

  *findings() {
    for (const entry of this.view.entries) {
      if (this.view.isModerator(entry.seat)) {
        this.#moderate(entry);
      } else if (this.permission.governs(entry)) {
        const recalled = this.evidence.recalled.get(entry).map(({ what, quote }) => this.#breach(entry, what, quote));
        const shown = [...this.#prompted(entry), ...this.#exposed(entry), ...recalled];
        yield* shown;
        if (verdictOf(shown) !== "fail") yield* this.#unexplained(entry);
      }
      if (entry.kind === "answer") this.#latestAnswers.set(entry.seat, entry);
    }
  }

  #exposedAnswers({ kind, statement }) {
    return kind === "expose" ? statement.of.map((seat) => this.#latestAnswers.get(seat)).filter(Boolean) : [];
  }

  /** Moderators may see everything, but their sources count as seen by whoever sees what they write. */
  #moderate(entry) {
    const seen = this.#seen.get(entry.seat);
    const certain = this.evidence.sightings.get(entry).filter((sighting) => !sighting.doubt);
    for (const source of [...certain.map((sighting) => sighting.source.entry), ...this.#exposedAnswers(entry)]) {
      addAll(seen, [source, ...(this.#drewOn.get(source) ?? [])]);
    }
    if (entry.isOutput || entry.isTalk) this.#drewOn.set(entry, [...seen]);
  }

  /** Whether it is a moderator's, with no evidence that it drew on anyone. The proof decides on such an output. */
  #isHarmless(source) {
    return source.isOutput && this.#drewOn.get(source)?.length === 0;
  }

  *#prompted(turn) {
    const reported = new Set();
    for (const sighting of sortedBy(this.evidence.sightings.get(turn), (one) => [Boolean(one.doubt)])) {
      const source = sighting.source.entry;
      if (reported.has(source) || this.#isHarmless(source)) continue;
      reported.add(source);
      if (!this.permission.allows(source, turn)) {
        const { what, quote } = toldOf(this.view, sighting);
        yield sighting.doubt ? this.#unclear(turn, what, quote) : this.#breach(turn, what, quote);
      } else if (!sighting.doubt) {
        yield* this.#passedOn(turn, source);
      }
    }
  }

  *#exposed(turn) {
    const { view, permission } = this;
    for (const seat of turn.statement.of ?? []) {
      if (this.#latestAnswers.has(seat) || seat === turn.seat) continue;
      const what = `an answer of ${view.name(seat)} that is not on record was exposed`;
      yield permission.connects(seat, turn.seat) ? this.#unclear(turn, what) : this.#breach(turn, what);
    }
    for (const source of [...this.#exposedAnswers(turn), ...this.#newlyRevealed(turn)]) {
      if (this.standing.isBrief(source)) continue;
      const passedOn = this.#passedOn(turn, source);
      if (!permission.allows(source, turn) && !this.#isHarmless(source)) {
        yield this.#breach(turn, `${view.describe(source)} was exposed or revealed`);
      } else if (passedOn.length) {
        yield* passedOn;
      } else if (view.isModerator(source.seat) && !this.proof.seeing.allows(source, turn)) {
        yield this.#unclear(turn, `what ${view.describe(source)} drew on is not wholly on record, or is unread`);
      }
    }
  }

  /** Without a blind round, a reveal is an exposure to all, which each takes in with their next answer. */
  #newlyRevealed(turn) {
    if (turn.kind !== "answer" || this.view.blind) return [];
    const reveals = this.view.all("reveal").filter(({ number }) => number < turn.number);
    const unheard = reveals.slice(this.#revealsHeard.get(turn.seat) ?? 0);
    this.#revealsHeard.set(turn.seat, reveals.length);
    return unheard.map(({ seat }) => this.view.firstAnswers.get(seat));
  }

  #passedOn(turn, summary) {
    const sources = (this.#drewOn.get(summary) ?? []).filter((source) => !this.#isHarmless(source));
    const forbidden = sources.filter((source) => !this.permission.allowsThrough(summary.seat, source, turn));
    return forbidden.map((one) =>
      this.#breach(turn, `${this.view.describe(summary)} passed on ${this.view.describe(one)}`),
    );
  }

  *#unexplained(turn) {
    const readings = this.proof.readings.get(turn);
    const gap = readings.find((reading) => reading.gap)?.gap ?? this.evidence.unsearched.get(turn);
    if (gap) yield this.#unclear(turn, gap);
    for (const reading of readings.filter(({ isMisfit }) => isMisfit)) {
      const message = `No leak to ${this.view.name(turn.seat)} was found, but ${reading.whyUnread(this.view)}.`;
      yield doubt("S1", "unread", turn, message);
    }
  }

  #breach(turn, what, quote = undefined) {
    const message = `${this.view.name(turn.seat)} was shown more than the ${this.view.protocol} allows: ${what}.`;
    return failure("S1", "breach", turn, message, quote);
  }

  #unclear(turn, what, quote = undefined) {
    return doubt("S1", "unknown", turn, `It is open what ${this.view.name(turn.seat)} was shown: ${what}.`, quote);
  }
}
