// What a panel's prompts hold of the earlier run that it repeats.
//
// A bundle lacks that run's prompts, which could excuse a copy. So only the copies that its maker lists count, and each
// is contact only if the bundle shows it. A recollection is `{turn, entry, what, quote, peer}`, with a seat in `peer`
// if it is contact.

import { countLeading, keepFirst, keyOf, mapOfLists } from "../collections.js";
import { Permission } from "../permission.js";
import { caseFolded, singlySpaced } from "../text/characters.js";
import { View } from "../view.js";
import { copiesIn } from "./copied.js";
import { underNames } from "./named.js";
import { Stock } from "./stock.js";

const NEWCOMER = -2; // the seat there of a reader who was not in it

/** In NFKC, without its letters' case or the width of its spaces. */
export const gistOf = (text = "") => singlySpaced(caseFolded(text.normalize("NFKC")));

/** `stock` is this run's, and `earlier` is the bundle's `{id, chain, copies}`. */
export function recollectionsOf(stock, earlier) {
  const turns = new Map(stock.view.entries.filter((one) => one.isRead && one.seat >= 0).map((one) => [one.index, one]));
  const listed = earlier.copies.filter(({ entry }) => turns.has(entry));
  const past = listed.length && earlier.chain.unknown?.number !== 0 ? new Past(stock, earlier) : null;
  const recollections = listed.map(({ entry, of, contact }) => {
    const turn = turns.get(entry);
    const shown = past?.found(turn, of);
    if (shown && (contact || shown.peer === undefined)) return shown;
    const what = `what was read (entry ${entry}) may hold an output of the earlier run "${earlier.id}"`;
    return { turn, what };
  });
  return [...recollections, ...passedOn(stock.view, recollections)];
}

/** A moderator may see everything. But once one has recalled something, all that they write may pass it on. */
function* passedOn(view, recollections) {
  for (const seat of new Set(recollections.map(({ turn }) => turn.seat).filter((one) => view.isModerator(one)))) {
    const numbers = new Set(recollections.filter(({ turn }) => turn.seat === seat).map(({ turn }) => turn.number));
    const first = view.entries.find(({ number }) => numbers.has(number));
    const output = view.entries.slice(first.number).find((one) => one.seat === seat && one.isOutput);
    for (const turn of output ? view.entries.slice(output.number) : []) {
      if (!turn.isRead || turn.seat < 0 || view.isModerator(turn.seat)) continue;
      yield { turn, what: `${view.name(seat)} had written by then, and may have read an output of the earlier run` };
    }
  }
}

/** Searches each message as if it were one more prompt of the earlier run. */
class Past {
  #here;
  #there;
  #id;
  #seats; // there, by an entry's index
  #found = new Map(); // by the turn's number here and the author's seat there

  constructor(stock, { id, chain }) {
    [this.#here, this.#there, this.#id] = [stock.view, new View(chain, chain.unknown?.number), id];
    this.#there.isStructure = false; // what a structure let its members see is not allowed in another run
    this.#seats = new Map(this.#there.entries.map(({ index, seat }) => [index, seat]));
    this.#searchMessages(stock.reads);
    this.#searchOpaqueItems();
  }

  /** What was read at a turn of the author of the entry `of`. */
  found(turn, of) {
    return this.#found.get(keyOf(turn.number, this.#seats.get(of)));
  }

  #searchMessages(reads) {
    const there = this.#there;
    const stock = new Stock(there, new Permission(there));
    const firstOutput = there.entries.findIndex(({ isOutput }) => isOutput);
    const early = firstOutput < 0 ? there.entries : there.entries.slice(0, firstOutput + 1);
    const given = new Set(early.flatMap(({ messages }) => messages.map(({ content }) => content)));
    given.add(there.opening.content.question);
    for (const read of reads.filter(({ message }) => !given.has(message.content))) {
      const seat = there.names.indexOf(this.#here.names[read.turn.seat]);
      const number = countLeading(there.entries, ({ index }) => index < read.entry.index);
      const standIn = Object.assign(Object.create(read.entry), { number, seat: seat < 0 ? NEWCOMER : seat });
      const moved = { ...read, entry: standIn, turn: standIn };
      for (const sighting of [...underNames(stock, moved), ...copiesIn(stock, moved)]) {
        if (sighting.source.entry.index < read.entry.index) this.#note(read.turn, { ...sighting, entry: read.entry });
      }
    }
  }

  /** What a reply there gave out to a peer alone, and no reply here gave out again. */
  #searchOpaqueItems() {
    const issuers = mapOfLists();
    for (const output of this.#there.entries) {
      for (const hash of output.content.issued ?? []) issuers.get(hash).push(output);
    }
    for (const entry of this.#here.entries) {
      for (const { hash, what } of entry.content.opaque ?? []) {
        const outputs = issuers.get(hash).filter(({ index }) => index < entry.index);
        const isOwn = outputs.some(({ seat }) => this.#there.names[seat] === this.#here.names[entry.seat]);
        if (!outputs.length || isOwn || entry.seat < 0) continue;
        this.#note(entry, { entry, source: { entry: outputs[0] }, what: `${what}, which was issued with` });
      }
      for (const hash of entry.content.issued ?? []) issuers.delete(hash);
    }
  }

  #note(turn, { entry, source, what, quote, doubt }) {
    const [here, there, output] = [this.#here, this.#there, source.entry];
    const peer = here.names.indexOf(there.names[output.seat]);
    const subject = gistOf(here.opening.content.subject);
    if (!subject || subject !== gistOf(there.opening.content.subject)) doubt ??= "that run may be about something else";
    if (peer < 0 || here.isModerator(peer) || there.isModerator(output.seat)) doubt ??= "its author is no peer here";
    const held = `${entry.place} holds ${what} ${there.describe(output)} in the earlier run "${this.#id}"`;
    const found = doubt ? { turn, what: `${held}, but ${doubt}` } : { turn, entry, what: held, quote, peer };
    const key = keyOf(turn.number, output.seat);
    if (keepFirst(this.#found, key, found).peer === undefined && !doubt) this.#found.set(key, found);
  }
}
