// What cannot be read, and is known by its hash: an image, encrypted reasoning, a reply's id, an unknown field.

import { FilledMap, addAll, areEqual, keepFirst, keyOf } from "../collections.js";

const EARLIER_REPLY = "the id of an earlier reply"; // by which a provider recalls a conversation

const itemsOf = (entry) => entry.content.opaque ?? [];
const itemKey = ({ hash, what, unknown = false }) => keyOf(hash, what, unknown);
export const itemKeys = (entry) => itemsOf(entry).map(itemKey);
const contentsOf = (items) => items.filter(({ unknown }) => !unknown).map(({ hash }) => hash);

/** Tell it of each prompt and each output, in the order of the log. */
export class Opaques {
  #horizon;
  #harmless; // the `what` of each approved field
  #issued = new FilledMap(() => new Set()); // by seat, the hashes that replies gave out
  #had = new FilledMap(() => new Set()); // by seat, those in explained prompts
  #firstSent = new Map(); // by hash

  /** `fields` are those that are approved. */
  constructor(horizon, fields) {
    this.#horizon = horizon;
    this.#harmless = new Set(fields.map((name) => `the field \`${name}\``));
  }

  wrote(output) {
    addAll(this.#issued.get(output.seat), output.content.issued ?? []);
  }

  /** Whether the provider puts the reader's conversation so far in front of this prompt. */
  continuesOwnReply(prompt) {
    return itemsOf(prompt).some(({ what, hash }) => what === EARLIER_REPLY && this.#issued.get(prompt.seat).has(hash));
  }

  /** `first` is the panel's first opening, if others may repeat that. A choice among its items is no repeat. */
  gapIn(reading, first, { isEarly, isOpening }) {
    const prompt = reading.entry;
    const items = itemsOf(prompt).filter(({ hash }) => !this.#issued.get(prompt.seat).has(hash));
    for (const { hash } of items) keepFirst(this.#firstSent, hash, prompt);
    if (!isEarly) {
      const fresh = items.filter((item) => !this.#isGiven(item, prompt.seat, first));
      const stray = fresh.find(({ what, unknown }) => !(unknown && this.#harmless.has(what)));
      if (stray) return `${prompt.place} holds ${stray.what}, which cannot be read and may have come from a peer`;
      if (isOpening && first && !areEqual(contentsOf(items), contentsOf(itemsOf(first)))) {
        return `${prompt.place} does not have the images or files of the first prompt, and they cannot be read`;
      }
      reading.isApproved ||= fresh.length > 0;
    }
    for (const { hash } of items) this.#had.get(prompt.seat).add(hash);
    return undefined;
  }

  #isGiven(item, seat, first) {
    if (this.#had.get(seat).has(item.hash) || (first && itemKeys(first).includes(itemKey(item)))) return true;
    return item.unknown && this.#horizon.isEarly(this.#firstSent.get(item.hash), seat);
  }
}
