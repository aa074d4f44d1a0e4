// What erased, withheld or sealed text leaves open. It must neither earn a pass nor make an accusation.

import { keepFirst, keyOf } from "../collections.js";
import { FACILITATOR } from "../view.js";

const LOOKED_FOR = ["text", "stance", "details", "issued"];

/** A first answer may have been formed long before it was logged. An import's order is only its importer's. */
export function mayPredateItsEntry(view, output) {
  if (output.kind === "answer") return output.round === 1 || view.imported;
  return output.isOutput && output.number < (view.firstAnswers.get(output.seat)?.number ?? Infinity);
}

export class Losses {
  #view;
  #outputs = new Map(); // the first lost one by each author, of those that may predate their entry or not
  #texts = new Map(); // by seat, the number of the first entry that lacks its text
  #prompts = new Map(); // by seat, the number of the first prompt that is lacking. Notices are the facilitator's

  constructor(view) {
    this.#view = view;
    for (const entry of view.entries) {
      const { seat, number } = entry;
      const isNameless = seat >= 0 && view.seats[seat].name === undefined;
      if (entry.isOutput && (isNameless || LOOKED_FOR.some((field) => entry.lacks(field)))) {
        keepFirst(this.#outputs, keyOf(seat, mayPredateItsEntry(view, entry)), entry);
      }
      if (entry.lacksWhatWasRead) keepFirst(this.#prompts, seat, number);
      if (entry.kind !== "notice" && entry.lacks("text")) keepFirst(this.#texts, seat, number);
    }
  }

  /** Why a prompt or a notice cannot be searched, if so. Otherwise erasing an answer would hide its leak. */
  hides(entry, turn) {
    const mayBeThere = (output) => output.number < entry.number || mayPredateItsEntry(this.#view, output);
    const lost = [...this.#outputs.values()].find((output) => output.seat !== turn.seat && mayBeThere(output));
    return lost && `${entry.place} cannot be searched for ${this.#view.describe(lost)}, which is not at hand`;
  }

  /** Whether missing text could show that what a prompt shares with an output is given, allowed or one's own. */
  mayExplain(output, turn) {
    const view = this.#view;
    if (output.seat < 0 && output.kind === "attempt") return true; // without an author, it may be the reader's own
    const lacksAPrompt = [output.seat, FACILITATOR].some(
      (seat) => (this.#prompts.get(seat) ?? Infinity) <= output.number,
    );
    const authors = view.isStructure ? [...this.#texts.keys()] : [turn.seat];
    const lacksAText = authors.some((seat) => (this.#texts.get(seat) ?? Infinity) < turn.number);
    return view.opening.lacks("question") || lacksAPrompt || lacksAText;
  }
}
