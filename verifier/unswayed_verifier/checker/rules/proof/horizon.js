// A reader's horizon: the first moment at which something that they may not see could have left a model or a person.

import { keepFirst, keyOf, sortedBy } from "../collections.js";

/** All that is written or said, but for the empty step or attempt that only ends a failed call. */
export function isSpoken(entry) {
  if ((entry.kind === "step" || entry.kind === "attempt") && entry.content.text === "") {
    return ["issued", "details", "tool"].some((field) => entry.has(field));
  }
  return entry.isOutput || entry.isTalk || entry.kind === "streaming" || entry.kind === "tick";
}

/** Until a panellist has spoken, there is nothing that a moderator could pass on. */
function momentsOf(view) {
  const callOf = ({ seat, content }) => keyOf(seat, content.call);
  const ended = new Set(view.entries.filter(({ isOutput }) => isOutput).map(callOf));
  // Its reply may have been passed on without being recorded.
  const isUnended = (ask) => ask.has("call") && (ask.lacks("call") || !ended.has(callOf(ask)));
  const moments = view.entries.filter((entry) => isSpoken(entry) || (entry.kind === "ask" && isUnended(entry)));
  const begin = moments.findIndex(({ seat }) => !view.isModerator(seat));
  return begin < 0 ? [] : moments.slice(begin);
}

export class Horizon {
  #view;
  #hasPassed;
  #goesByTimes;
  #firstLogged; // the first two speakers, each with the number of their first moment
  #firstClaimed; // the two speakers with the earliest times, each with that time

  constructor(view) {
    this.#view = view;
    this.#hasPassed = "continues" in view.opening.statement; // such a stream begins after the other's replies
    // Another tool's file has no order of its own, unless the user vouches for it. Otherwise only its times count.
    const { format, in_order: isInOrder } = view.opening.content.imported ?? {};
    this.#goesByTimes = view.imported && format !== "events" && !isInOrder;
    const untimed = this.#goesByTimes ? -Infinity : Infinity;
    const [numbers, times] = [new Map(), new Map()];
    for (const moment of momentsOf(view)) {
      const speaker = view.stream ? moment.number : moment.seat; // each call of a stream is another's
      keepFirst(numbers, speaker, moment.number);
      times.set(speaker, Math.min(moment.statement.at ?? untimed, times.get(speaker) ?? Infinity));
    }
    this.#firstLogged = [...numbers].slice(0, 2);
    this.#firstClaimed = sortedBy([...times], ([, time]) => [time]).slice(0, 2);
  }

  /** The number of the entry with a peer's first moment. */
  numberFor(reader) {
    return this.#hasPassed ? -1 : ofAnother(this.#firstLogged, reader);
  }

  /** Whether an entry was logged before the reader's horizon. A prompt comes before the output that it is with. */
  isEarly(entry, reader) {
    if (entry.number > this.numberFor(reader)) return false;
    const spoken = ofAnother(this.#firstClaimed, this.#view.stream ? entry.number : reader);
    if (spoken === Infinity) return true;
    const time = this.claimedTime(entry);
    if (time === undefined) return !this.#goesByTimes;
    return this.#goesByTimes ? time < spoken : time <= spoken;
  }

  isUntimed(entry) {
    return this.#goesByTimes && this.claimedTime(entry) === undefined;
  }

  /** A row of another tool's file has one time, its answer's, which its prompt cannot have come after. */
  claimedTime(entry) {
    const next = this.#view.entries[entry.number + 1];
    const isARow = this.#goesByTimes && entry.kind === "ask" && next?.seat === entry.seat;
    return entry.statement.at ?? (isARow ? next.statement.at : undefined);
  }
}

function ofAnother(valuesBySpeaker, reader) {
  return valuesBySpeaker.find(([speaker]) => speaker !== reader)?.[1] ?? Infinity;
}
