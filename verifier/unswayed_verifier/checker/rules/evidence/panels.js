// Looks through a panel's prompts and notices for the outputs of each reader's peers.

import { FilledMap, addAll, keepFirst, mapOfLists } from "../collections.js";
import { copiesIn } from "./copied.js";
import { Losses } from "./losses.js";
import { underNames } from "./named.js";
import { quotationIn } from "./quotations.js";
import { recollectionsOf } from "./reruns.js";
import { LOGGED_FIRST, NOT_AT_HAND } from "./sightings.js";
import { Stock } from "./stock.js";

export class Evidence {
  sightings = mapOfLists(); // by the reader's entry
  unsearched = new Map(); // the same: why something that they read could not be searched
  recalled = mapOfLists(); // the same: the peers' outputs of the earlier run that they certainly read
  #view;

  constructor(view, permission, earlier) {
    this.#view = view;
    const [stock, losses] = [new Stock(view, permission), new Losses(view)];
    for (const read of stock.reads) this.#searchMessage(stock, losses, read);
    this.#searchOpaqueItems();
    for (const source of stock.sources.filter(({ entry }) => entry.kind === "answer")) {
      const quotation = quotationIn(stock, source);
      if (quotation) this.sightings.get(source.entry).push(quotation);
    }
    for (const { entry, turn } of stock.turns) {
      const reason = losses.hides(entry, turn);
      if (reason) keepFirst(this.unsearched, turn, reason);
    }
    for (const one of earlier ? recollectionsOf(stock, earlier) : []) {
      if (one.peer === undefined || view.isModerator(one.turn.seat)) keepFirst(this.unsearched, one.turn, one.what);
      else this.recalled.get(one.turn).push(one);
    }
  }

  /** By seat, the first entry at which they certainly read a panellist's output. */
  firstContacts() {
    const isContact = ({ doubt, source }) => !doubt && !this.#view.isModerator(source.entry.seat);
    const contacts = new Map();
    for (const turn of this.#view.entries) {
      if (this.sightings.get(turn).some(isContact)) keepFirst(contacts, turn.seat, turn);
    }
    return contacts;
  }

  #searchMessage(stock, losses, read) {
    const named = underNames(stock, read);
    const isNamed = ({ source }) => named.some((one) => one.source === source && !one.doubt);
    for (const sighting of [...named, ...[...copiesIn(stock, read)].filter((copy) => !isNamed(copy))]) {
      if (losses.mayExplain(sighting.source.entry, read.turn)) sighting.doubt ??= NOT_AT_HAND;
      this.sightings.get(read.turn).push(sighting);
    }
  }

  /** What a reply gave out to a peer alone. Servers reuse ids, so the reader may have been given it too. */
  #searchOpaqueItems() {
    const issuers = new Map(); // by hash, the first
    for (const entry of this.#view.entries) {
      for (const hash of entry.content.issued ?? []) keepFirst(issuers, hash, entry);
    }
    const own = new FilledMap(() => new Set()); // by seat, the ids that they were given so far
    const unsure = new Set(); // the seats whose own ids are not all at hand
    for (const entry of this.#view.entries) {
      for (const { hash, what } of entry.content.opaque ?? []) {
        const output = issuers.get(hash);
        if (!output || output.seat === entry.seat || own.get(entry.seat).has(hash)) continue;
        const sighting = { entry, source: { entry: output }, what: `${what}, which was issued with` };
        if (output.number > entry.number) sighting.doubt = LOGGED_FIRST;
        else if (unsure.has(entry.seat)) sighting.doubt = NOT_AT_HAND;
        this.sightings.get(entry).push(sighting);
      }
      addAll(own.get(entry.seat), entry.content.issued ?? []);
      if (entry.lacks("issued")) unsure.add(entry.seat);
    }
  }
}
