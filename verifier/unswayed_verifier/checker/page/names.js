// Whose names a text has, in any case and with any marks between their words.

import { remembered, wordsOf } from "./words.js";

export class Names {
  #seats = new Map(); // by a name's letters and digits
  #starts = new Set(); // each beginning of those
  #runOn = []; // the seats whose name need not be a word: it has no letter, or takes a Korean particle
  #declined = []; // and those whose name takes Russian endings
  #namedIn = remembered((text) => this.#find(text));

  constructor(seats) {
    for (const seat of seats.filter(({ name }) => name !== undefined)) {
      const skeleton = wordsOf(seat.name).join("");
      this.#seats.set(skeleton, [...(this.#seats.get(skeleton) ?? []), seat]);
      for (let length = 1; length <= skeleton.length; length++) this.#starts.add(skeleton.slice(0, length));
      if (!skeleton || /\p{Script=Hangul}/u.test(skeleton)) this.#runOn.push(seat);
      if (/[а-я]$/.test(skeleton)) this.#declined.push({ seat, stem: skeleton.replace(/[аяиь]$/, "") });
    }
  }

  #find(text) {
    const words = wordsOf(text);
    const found = new Set(this.#runOn.filter(({ name }) => text.includes(name.trim())));
    const letters = this.#declined.length ? words.join("") : "";
    for (const { seat } of this.#declined.filter(({ stem }) => letters.includes(stem))) found.add(seat);
    for (let start = 0; start < words.length; start++) {
      let joined = words[start];
      for (let next = start + 1; this.#starts.has(joined); next++) {
        for (const seat of this.#seats.get(joined) ?? []) found.add(seat);
        joined += words[next] ?? " ";
      }
    }
    return [...found];
  }

  /** Another seat than this one whose name is in one of the texts. */
  peerIn(texts, seat) {
    return texts.flatMap((text) => this.#namedIn(text)).find(({ number }) => number !== seat);
  }
}
