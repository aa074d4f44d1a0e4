// An index of short runs of words, or of letters, for finding those that a long text shares with some others.

const SIEVE_BITS = 20;

function hashOf(item) {
  let hash = 0;
  for (let place = 0; place < item.length; place++) hash = Math.imul(hash ^ item.charCodeAt(place), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1);
}

/** Each run of one length, with its owners. `items` are a list of words, or a string of letters. */
export class RunIndex {
  #length;
  #owners = new Map();
  #sieve = new Uint8Array(2 ** SIEVE_BITS); // spares making a string of each run that nobody has

  constructor(length) {
    this.#length = length;
  }

  /** Call `visit` with the start of each run, and its place in the sieve. */
  #eachRun(items, visit) {
    let sum = 0;
    for (let end = 0; end < items.length; end++) {
      const start = end - this.#length + 1;
      sum = (sum + hashOf(items[end])) | 0;
      if (start < 0) continue;
      visit(start, sum >>> (32 - SIEVE_BITS));
      sum = (sum - hashOf(items[start])) | 0;
    }
  }

  #runAt(items, start) {
    const run = items.slice(start, start + this.#length);
    return Array.isArray(run) ? run.join(" ") : run;
  }

  add(items, owner) {
    this.#eachRun(items, (start, place) => {
      const run = this.#runAt(items, start);
      const owners = this.#owners.get(run);
      if (!owners) this.#owners.set(run, [owner]);
      else if (owners.at(-1) !== owner) owners.push(owner);
      this.#sieve[place] = 1;
    });
  }

  /** The owners of each run that these items have too. One run always gives the very same list. */
  sharedWith(items) {
    const shared = new Set();
    if (!this.#owners.size) return shared;
    this.#eachRun(items, (start, place) => {
      const owners = this.#sieve[place] && this.#owners.get(this.#runAt(items, start));
      if (owners) shared.add(owners);
    });
    return shared;
  }
}
