// Whether a time or an id came from a peer, as when one names a commit or proposes a slot.

import { squeezed } from "../text/characters.js";

export class Origins {
  #view;
  #written; // a panel's outputs with their texts, squeezed. They are prepared only once somebody asks

  constructor(view) {
    this.#view = view;
  }

  /** Whether another panellist was the first to write it, and nobody had read it before. */
  isAPeers(fill, turn) {
    this.#written ??= this.#view.stream ? [] : this.#outputs();
    const first = this.#written.find(({ texts }) => texts.some((text) => text.includes(fill)))?.entry ?? turn;
    if (first.number >= turn.number || first.seat === turn.seat) return false;
    const earlier = this.#view.entries.slice(0, first.number + 1);
    return !earlier.some(({ messages }) => messages.some(({ content }) => squeezed(content).includes(fill)));
  }

  #outputs() {
    const view = this.#view;
    const outputs = view.entries.filter((entry) => (entry.isOutput || entry.isTalk) && !view.isModerator(entry.seat));
    const textsOf = ({ text, stance }) => [text, stance].filter(Boolean).map(squeezed);
    return outputs.map((entry) => ({ entry, texts: textsOf(entry.content) }));
  }
}
