// What may be seen: briefs in any panel; in a structure also allowed outputs and one's own; in a stream, winners.

import { coreOf } from "../text/characters.js";
import { replyIn } from "../text/words.js";
import { Allowed, Shelf } from "./pieces.js";

function winnersOf(ticks) {
  const decided = ticks.filter(({ completion }) => completion?.selected);
  return decided.map(({ entry, completion: { selected, candidates } }) => {
    return { entry, text: candidates.get(selected), names: [coreOf(selected), coreOf(`voice:${selected}`)] };
  });
}

function outputsOf(view) {
  const written = view.entries.filter((entry) => entry.isOutput || entry.isTalk);
  const showable = written.filter(({ seat }) => view.isStructure || view.isModerator(seat));
  return showable.flatMap((entry) => {
    const { text = "", stance, key = "" } = entry.content;
    const names = [coreOf(view.names[entry.seat] ?? key)];
    return [...new Set([text, replyIn(text), stance])].filter(Boolean).map((part) => ({ entry, text: part, names }));
  });
}

/** The proof fills `summaries` and `own` in the order of the log. */
export class Seeing {
  // By a moderator's output whose prompts are all explained: `{sources, approved}`, the panellists' outputs that those
  // held and whether that rests on the approval. Without sources it is a brief.
  summaries = new Map();
  own = new Set(); // the outputs that can have come only from their authors' recorded prompts
  #view;
  #permission;
  #shelf;

  /** `ticks` are a stream's, after those of the stream that it continues. */
  constructor(view, permission, ticks) {
    this.#view = view;
    this.#permission = permission;
    this.#shelf = new Shelf(view.stream ? winnersOf(ticks) : outputsOf(view));
  }

  at(turn) {
    return new Allowed(this.#shelf, ({ entry }) => entry.index < turn.index && this.allows(entry, turn));
  }

  isProvedBrief(output) {
    return output.isOutput && this.summaries.get(output)?.sources.length === 0;
  }

  allows(output, turn) {
    const view = this.#view;
    if (view.stream || this.isProvedBrief(output)) return true;
    if (view.isModerator(output.seat) && !this.summaries.has(output)) return false;
    if (output.seat === turn.seat && output.kind !== "answer" && !this.own.has(output)) return false;
    if (view.isModerator(turn.seat)) return view.isStructure;
    const passedOn = this.summaries.get(output)?.sources ?? [];
    const mayPassOn = (source) => this.#permission.allowsThrough(output.seat, source, turn);
    return this.#permission.allows(output, turn) && passedOn.every(mayPassOn);
  }
}
