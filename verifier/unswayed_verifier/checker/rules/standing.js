// Each answer's status: contaminated if there is evidence, else independent if there is proof, else unknown.
//
// An exposure is `{source, entry, what, quote, isInherited}`: the first evidence that someone saw the seat `source`.

import { keepFirst, sortedBy } from "./collections.js";
import { toldOf } from "./evidence/sightings.js";
import { FACILITATOR } from "./view.js";

/** What one participant has taken in so far. */
class Mind {
  seen = new Map(); // exposures, by seat
  doubt; // `{what, quote}`, which no approval removes
  unread = []; // readings
  heard = 0; // how many of the public exposures
  lastPrompt;
  isApproved = false;

  noteDoubt(what, quote = undefined) {
    if (what) this.doubt ??= { what, quote };
  }
}

export class Standing {
  assessed = []; // each `{answer, status, basis, exposures, doubt, unread}`, with moderators left out
  #view;
  #evidence;
  #proof;
  #minds;
  #public = []; // exposures to everyone
  #publicSources = new Set();
  #knew = new Map(); // by entry: the seats that its author had seen by then
  #latestAnswers = new Map(); // by seat

  constructor(view, evidence, proof) {
    this.#view = view;
    this.#evidence = evidence;
    this.#proof = proof;
    this.#minds = view.seats.map(() => new Mind());
    // What comes after the last answer reaches nobody in time to matter.
    const last = view.all("answer").at(-1) ?? view.opening;
    for (const entry of view.entries.slice(0, last.number + 1)) this.#take(entry);
  }

  /** A moderator's output from before it saw any panellist. It counts like a notice. */
  isBrief(output) {
    return this.#proof.seeing.isProvedBrief(output) && !this.#knownAt(output).length;
  }

  #knownAt(entry) {
    return this.#knew.get(entry) ?? [];
  }

  #take(entry) {
    const [view, { kind, seat }] = [this.#view, entry];
    if ((entry.isRead || entry.isTalk) && seat >= 0) {
      this.#read(entry, this.#minds[seat]);
      this.#catchUp(seat);
      this.#knew.set(entry, [...this.#minds[seat].seen.keys()]);
    }
    if (kind === "answer") {
      this.#latestAnswers.set(seat, entry);
      if (!view.isModerator(seat)) this.assessed.push(this.#assess(entry, this.#minds[seat]));
    } else if (kind === "expose") {
      this.#expose(entry);
    } else if (kind === "reveal") {
      const what = `${view.name(seat)}'s answer was revealed (entry ${entry.index})`;
      this.#announce({ source: seat, entry, what }, view.firstAnswers.get(seat));
    } else if (entry.isTalk) {
      this.#talk(entry);
    }
  }

  #read(turn, mind) {
    if (turn.hasPrompt) mind.lastPrompt = turn;
    for (const sighting of this.#evidence.sightings.get(turn)) this.#sight(turn.seat, sighting);
    for (const { peer, entry, what, quote } of this.#evidence.recalled.get(turn)) {
      this.#see(turn.seat, { source: peer, entry, what, quote });
    }
    for (const reading of this.#proof.readings.get(turn)) {
      mind.noteDoubt(reading.gap);
      mind.isApproved ||= reading.isApproved;
      if (reading.isMisfit) mind.unread.push(reading);
      for (const output of reading.shown.filter((one) => !this.isBrief(one) && one.seat !== turn.seat)) {
        const what = `${reading.entry.place} holds ${this.#view.describe(output)}`;
        this.#see(turn.seat, { source: output.seat, entry: reading.entry, what }, output);
      }
    }
    mind.noteDoubt(this.#evidence.unsearched.get(turn));
  }

  #sight(viewer, sighting) {
    const output = sighting.source.entry;
    // There is no evidence that the moderator had seen anyone, so the proof decides.
    if (this.#view.isModerator(output.seat) && output.isOutput && !this.#knownAt(output).length) return;
    const { what, quote } = toldOf(this.#view, sighting);
    if (sighting.doubt) this.#minds[viewer].noteDoubt(what, quote);
    else this.#see(viewer, { source: output.seat, entry: sighting.entry, what, quote }, output);
  }

  #expose(entry) {
    const [view, viewer] = [this.#view, entry.seat];
    for (const source of entry.statement.of) {
      const answer = this.#latestAnswers.get(source);
      if (answer && this.isBrief(answer)) {
        this.#minds[viewer].isApproved ||= this.#proof.seeing.summaries.get(answer).approved;
      } else if (answer && view.isModerator(source) && !this.#knownAt(answer).length) {
        this.#minds[viewer].noteDoubt(`${view.describe(answer)} was shown, and what it drew on is missing or unread`);
      } else {
        const what = `${view.name(source)}'s answer was shown to ${view.name(viewer)} (entry ${entry.index})`;
        this.#see(viewer, { source, entry, what }, answer);
      }
    }
  }

  #talk(entry) {
    const [view, { kind, seat, index }] = [this.#view, entry];
    if (view.isModerator(seat) && this.#proof.horizon.isEarly(entry, null)) return; // there is nothing to pass on yet
    this.#announce({ source: seat, entry, what: `${view.name(seat)} made a ${kind} (entry ${index})` }, entry);
    if (seat !== FACILITATOR) return;
    // One that the facilitator signs passes on the answers that it is about.
    for (const source of entry.statement.of ?? this.#latestAnswers.keys()) {
      const what = `a ${kind} passed on ${view.name(source)}'s position (entry ${index})`;
      this.#announce({ source, entry, what }, this.#latestAnswers.get(source));
    }
  }

  /** An exposure, and one for each seat that the author of the output `through` had seen. */
  #withInherited(exposure, through) {
    const inherited = this.#knownAt(through).map((source) => {
      const what = `${this.#view.describe(through)} came after seeing ${this.#view.name(source)}, and was seen in turn`;
      return { source, entry: exposure.entry, what, isInherited: true };
    });
    return [exposure, ...inherited];
  }

  #see(viewer, exposure, through) {
    const { seen } = this.#minds[viewer];
    if (seen.get(exposure.source)?.isInherited) seen.set(exposure.source, exposure);
    for (const found of this.#withInherited(exposure, through)) {
      if (found.source !== viewer) keepFirst(seen, found.source, found);
    }
  }

  #announce(exposure, through) {
    for (const found of this.#withInherited(exposure, through)) {
      if (!this.#publicSources.has(found.source)) this.#public.push(found);
      this.#publicSources.add(found.source);
    }
  }

  #catchUp(seat) {
    const mind = this.#minds[seat];
    for (const exposure of this.#public.slice(mind.heard)) {
      if (exposure.source !== seat) keepFirst(mind.seen, exposure.source, exposure);
    }
    mind.heard = this.#public.length;
  }

  #assess(answer, mind) {
    const view = this.#view;
    const everyExposure = sortedBy([...mind.seen.values()], ({ source }) => [source]);
    const ofSeats = everyExposure.filter(({ source }) => source !== FACILITATOR);
    const exposures = ofSeats.length ? ofSeats : everyExposure;
    const isLost = answer.lacks("text") && !view.isSealed(answer);
    const doubt = mind.doubt ?? (isLost ? { what: "its text is erased or withheld" } : undefined);
    const assessed = { answer, exposures, unread: [] };
    if (exposures.length) return { ...assessed, status: "contaminated" };
    if (!view.isBeforeLock(answer)) return { ...assessed, status: "late" };
    if (doubt || mind.unread.length) return { ...assessed, status: "unknown", doubt, unread: [...mind.unread] };
    return { ...assessed, status: "independent", basis: this.#basis(mind) };
  }

  #basis({ isApproved, lastPrompt }) {
    if (isApproved) return "approved";
    if (!lastPrompt) return "order";
    return lastPrompt.number < this.#view.all("answer")[0].number ? "prompt-first" : "prompt";
  }
}
