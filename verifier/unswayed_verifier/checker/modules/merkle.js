// Proofs in the tree of RFC 6962. Hashes come and go in base64, and a tree is `{size, root}`.
//
//     leaf = SHA-256(0x00 || entry)
//     node = SHA-256(0x01 || left || right)

import { b64, sha256, unb64 } from "./bytes.js";
import { require } from "./errors.js";

export const EMPTY_ROOT = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=";

export const leafHash = async (entry) => b64(await sha256([0], entry));

// JavaScript's shifts have 32 bits, and an index has up to 53.
const half = (number) => Math.floor(number / 2);
const isOdd = (number) => number % 2 === 1;

// The proofs of neighbouring entries share most of their nodes.
const recentNodes = new Map();
const MOST_RECENT_NODES = 4096;

function nodeHash(left, right) {
  const pair = `${left} ${right}`;
  if (recentNodes.size > MOST_RECENT_NODES) recentNodes.clear();
  if (!recentNodes.has(pair)) recentNodes.set(pair, sha256([1], unb64(left, 32), unb64(right, 32)).then(b64));
  return recentNodes.get(pair);
}

/** The right edge of a tree: the root of one perfect subtree for each 1 bit of its size. */
export class Frontier {
  size = 0;
  #peaks = [];

  async append(leaf) {
    let top = leaf;
    for (let bits = this.size++; isOdd(bits); bits = half(bits)) top = await nodeHash(this.#peaks.pop(), top);
    this.#peaks.push(top);
  }

  async root() {
    let root = this.#peaks.at(-1) ?? EMPTY_ROOT;
    for (const peak of this.#peaks.slice(0, -1).reverse()) root = await nodeHash(peak, root);
    return root;
  }
}

/** Fold a path upwards (RFC 9162, 2.1.3.2). `earlier` hashes the left siblings only, and `now` all. */
async function climb(position, last, seed, path) {
  unb64(seed, 32);
  let [earlier, now] = [seed, seed];
  for (const sibling of path) {
    require(last > 0, "the proof has hashes left over");
    if (isOdd(position) || position === last) {
      [earlier, now] = await Promise.all([nodeHash(sibling, earlier), nodeHash(sibling, now)]);
      while (position > 0 && !isOdd(position)) [position, last] = [half(position), half(last)];
    } else {
      now = await nodeHash(now, sibling);
    }
    [position, last] = [half(position), half(last)];
  }
  require(last === 0, "the proof is too short");
  return { earlier, now };
}

/** Returns what the proof also shows: the root that the tree had when this leaf was its last. */
export async function verifyInclusion(index, leaf, path, tree) {
  require(0 <= index && index < tree.size, "it lies outside the signed tree");
  const roots = await climb(index, tree.size - 1, leaf, path);
  require(roots.now === tree.root, "it is not in the signed tree, so it or its proof was altered");
  return roots.earlier;
}

/** Require that `tree` extends `old` (RFC 9162, 2.1.4.2). */
export async function verifyConsistency(old, tree, path) {
  require(0 < old.size && old.size <= tree.size, `a tree of ${tree.size} cannot extend one of ${old.size}`);
  if (old.size === tree.size) {
    require(path.length === 0 && old.root === tree.root, "two trees of one size differ");
    return;
  }
  require(path.length > 0, "the proof is empty");
  let [position, last] = [old.size - 1, tree.size - 1];
  while (isOdd(position)) [position, last] = [half(position), half(last)];
  // The root of a perfect tree is a node of the larger one, and the proof leaves it out.
  const [seed, ...rest] = position === 0 ? [old.root, ...path] : path;
  const roots = await climb(position, last, seed, rest);
  require(roots.earlier === old.root && roots.now === tree.root, "the log was rolled back or rewritten");
}
