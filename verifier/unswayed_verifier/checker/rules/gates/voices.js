// Gates V1, V2 and V4 of a stream of parallel voices. V3 is in losers.js.

import { foldVoice } from "../../modules/roster.js";
import { doubt, failure } from "../findings.js";
import { parseCompletion } from "../text/completion.js";

// Counts of the latest ticks in a row. `perhapsWinless` runs on through ticks whose text is not at hand.
const NO_STREAKS = { winless: 0, perhapsWinless: 0, missing: 0 };

/** Plays a stream's entries through, after those of the `previous` one, which it continues. */
export class Stream {
  ticks = []; // each `{entry, completion}`, whose completion is null where the text is not at hand
  active = new Map(); // by voice, its streaks

  constructor(view, previous) {
    Object.assign(this, { view, previous, window: view.opening.statement.window });
    // A voice that was active keeps its streaks. One that was retired stays so, unless it is listed again.
    const carried = new Map(Array.from(previous?.active ?? [], ([voice, streaks]) => [foldVoice(voice), streaks]));
    for (const voice of view.names) this.active.set(voice, { ...(carried.get(foldVoice(voice)) ?? NO_STREAKS) });
    const listed = new Set(view.names.map(foldVoice));
    this.retired = new Set([...(previous?.retired ?? [])].filter((voice) => !listed.has(foldVoice(voice))));
    this.findings = [...this.#play()];
  }

  get ticksWithThePrevious() {
    return [...(this.previous?.ticks ?? []), ...this.ticks];
  }

  *#play() {
    if (this.previous?.ticks.slice(-this.window).some(({ completion }) => !completion)) {
      const message = "The end of the stream that this one continues is erased or withheld.";
      yield doubt("V4", "missing-text", this.view.opening, message);
    }
    for (const entry of this.view.entries) {
      if (entry.kind === "tick") yield* this.#tick(entry);
      if (entry.kind === "attempt") yield* this.#attempt(entry);
      if (entry.kind === "retirement" && entry.statement.decision === "retire") yield* this.#retirement(entry);
    }
  }

  #parse(raw, options = undefined) {
    return raw === undefined || this.view.lacksNames ? null : parseCompletion(raw, this.view.names, options);
  }

  #retiredSpeakers({ candidates }) {
    const speaking = new Set([...candidates.keys()].map(foldVoice));
    return [...this.retired].filter((voice) => speaking.has(foldVoice(voice)));
  }

  #count(completion) {
    for (const [voice, streaks] of this.active) {
      const hasWon = completion?.selected === voice;
      streaks.perhapsWinless = hasWon ? 0 : streaks.perhapsWinless + 1;
      streaks.winless = hasWon || !completion ? 0 : streaks.winless + 1;
      streaks.missing = !completion || completion.candidates.has(voice) ? 0 : streaks.missing + 1;
    }
  }

  *#tick(entry) {
    const completion = this.#parse(entry.content.completion);
    const number = this.ticks.push({ entry, completion });
    this.#count(completion);
    if (!completion) {
      yield* ["V1", "V2", "V4"].map((gate) =>
        doubt(gate, "missing-text", entry, `Tick ${number} is erased or withheld.`),
      );
      return;
    }
    if (completion.tooFew) yield failure("V1", "too-few", entry, `Tick ${number}: ${completion.tooFew}.`);
    if (completion.unselected) yield failure("V2", "no-selection", entry, `Tick ${number}: ${completion.unselected}.`);
    for (const voice of this.#retiredSpeakers(completion)) {
      yield failure("V4", "retired", entry, `${voice} is retired, but speaks in tick ${number}.`);
    }
    for (const [voice, { missing }] of this.active) {
      const isCarriedIn = number === 1 && missing > this.window;
      if (missing === this.window || isCarriedIn) {
        yield failure(
          "V4",
          "silent",
          entry,
          `${voice} is active, but at tick ${number} has been missing for ${missing}.`,
        );
      }
    }
  }

  *#attempt(entry) {
    // A second `selected:` line is reason enough to ask again, even if it may be a quotation.
    const completion = this.#parse(entry.content.text, { quoting: false });
    const attempt = `An attempt at tick ${this.ticks.length + 1}`;
    if (!completion) {
      yield doubt("V2", "missing-text", entry, `${attempt} is erased or withheld.`);
    } else if (!completion.tooFew && !completion.unselected && !this.#retiredSpeakers(completion).length) {
      yield failure("V2", "discarded", entry, `${attempt} was well-formed, but was discarded.`);
    }
  }

  *#retirement(entry) {
    const voice = this.view.names[entry.seat];
    const streaks = this.active.get(voice);
    const retired = `After tick ${this.ticks.length}, ${voice} was retired`;
    if (!streaks) {
      yield failure("V4", "ineligible", entry, `${retired} a second time.`);
    } else if (streaks.winless < this.window) {
      const lacksNames = this.view.lacksNames || this.previous?.view.lacksNames;
      const found = streaks.perhapsWinless < this.window && !lacksNames ? failure : doubt;
      yield found(
        "V4",
        "ineligible",
        entry,
        `${retired}, with ${streaks.winless} of ${this.window} ticks without a win.`,
      );
    }
    this.active.delete(voice);
    this.retired.add(voice);
  }
}
