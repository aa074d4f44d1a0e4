// Each reader's whole first prompt, and whether the panel's first one may stand for the others.

import { areEqual, keepFirst } from "../collections.js";
import { squeezed } from "../text/characters.js";
import { Horizon, isSpoken } from "./horizon.js";
import { areTheSame, lineOf, linesOf } from "./lines.js";
import { itemKeys } from "./opaque.js";

/** Whether someone takes something in at this entry. */
export function isATurn(view, entry) {
  if (view.stream) return entry.kind === "attempt" || entry.kind === "tick";
  return entry.seat >= 0 && (entry.isRead || entry.isTalk);
}

const promptsOf = (view) => view.entries.filter((entry) => isATurn(view, entry) && entry.hasPrompt);

/** A person who answered before any prompt was logged had read the question alone, which `open` fixed. */
function isWhatPeopleRead(view, first) {
  const { imported, question } = view.opening.content;
  if (view.imported && imported?.format !== "events") return false; // the question may be taken from this very prompt
  const [earliest] = view.all("answer");
  if (!earliest || earliest.number >= first.number || view.seats[earliest.seat].kind !== "person") return false;
  return areTheSame(linesOf(first), [lineOf("user", undefined, squeezed(question ?? ""))]) && !first.has("opaque");
}

export class Openings {
  bySeat = new Map(); // the panellists', in the order of the log
  #horizon;
  #inheritedIsEarly;
  #firstIsWhatPeopleRead;

  /** A stream that continues another has the first opening of that `previous` one. */
  constructor(view, previous, horizon) {
    this.#horizon = horizon;
    const prompts = promptsOf(view).filter(({ seat }) => !view.isModerator(seat));
    for (const prompt of prompts) keepFirst(this.bySeat, prompt.seat, prompt);
    const inherited = previous ? promptsOf(previous)[0] : undefined;
    this.isInherited = inherited !== undefined;
    this.#inheritedIsEarly = this.isInherited && new Horizon(previous).isEarly(inherited, inherited.seat);
    this.first = inherited ?? prompts[0];
    this.firstLines = this.first ? linesOf(this.first) : [];
    this.#firstIsWhatPeopleRead = this.first !== undefined && isWhatPeopleRead(view, this.first);
    // Then one of them came first of all, so what they have in common is nobody's answer.
    this.areAllThere = !view.stream && this.#allPrecedeTheirReaders(view);
    this.areAllAlike = this.areAllThere && prompts.length > 0 && [...this.bySeat.values()].every(this.#isLikeFirst);
  }

  /** For its own reader, and for this one, who must not get what its reader had drafted. */
  firstIsEarly(reader) {
    if (!this.first || this.isInherited) return this.#inheritedIsEarly;
    if (this.#firstIsWhatPeopleRead) return true;
    return this.#horizon.isEarly(this.first, this.first.seat) && this.first.number <= this.#horizon.numberFor(reader);
  }

  /** Whether the reader may get the first opening whole. */
  firstStands(reader) {
    return this.firstIsEarly(reader) || this.areAllAlike;
  }

  /** Whether the reader may get parts of it: its tools, and the text of a `same` blank. */
  firstIsShared(reader) {
    return this.firstIsEarly(reader) || this.areAllThere;
  }

  #allPrecedeTheirReaders(view) {
    const spoke = new Map();
    for (const { seat, number } of view.entries.filter(isSpoken)) keepFirst(spoke, seat, number);
    const absent = new Set(view.all("absent").map(({ seat }) => seat));
    const present = view.panellists.filter((seat) => spoke.has(seat) || !absent.has(seat));
    return present.every(
      (seat) => this.bySeat.has(seat) && this.bySeat.get(seat).number <= (spoke.get(seat) ?? Infinity),
    );
  }

  #isLikeFirst = (opening) =>
    areTheSame(linesOf(opening), this.firstLines) && areEqual(itemKeys(opening), itemKeys(this.first));
}
