// What the rules need of maps and lists, and JavaScript lacks.

/** A map that makes the value of a key when it is first asked for. */
export class FilledMap extends Map {
  #make;

  constructor(make) {
    super();
    this.#make = make;
  }

  get(key) {
    if (!this.has(key)) this.set(key, this.#make(key));
    return super.get(key);
  }
}

export const mapOfLists = () => new FilledMap(() => []);

/** Sets a key unless it has a value. Returns the value that it has now. */
export function keepFirst(map, key, value) {
  if (!map.has(key)) map.set(key, value);
  return map.get(key);
}

export function addAll(set, items) {
  for (const item of items) set.add(item);
}

export const subsetOf = (items, passes) => new Set([...items].filter(passes));

/** By item, how often it occurs. */
export function countsOf(items) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** How many items stand at the start of a list and pass a test, which none of the others passes. */
export function countLeading(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `rankOf` gives a list of numbers or booleans, of which the first that differs decides. Lowest first, and stable. */
export function sortedBy(items, rankOf) {
  const ranked = items.map((item) => ({ item, rank: rankOf(item) }));
  ranked.sort((one, other) => {
    const place = one.rank.findIndex((value, at) => value !== other.rank[at]);
    return place < 0 ? 0 : one.rank[place] - other.rank[place];
  });
  return ranked.map(({ item }) => item);
}

export const areEqual = (some, others) =>
  some.length === others.length && some.every((item, place) => item === others[place]);

/** One key for several strings, numbers or missing values. */
export const keyOf = (...parts) => JSON.stringify(parts);
