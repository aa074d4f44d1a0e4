// A check that fails throws, since a returned `false` is too easy to drop.

/** The evidence is not what was signed, or is not what a ledger writes. */
export class Damage extends Error {}

/** The evidence is signed with `vkey`, which is no key that the reader gave. More often than not, theirs is wrong. */
export class OtherKey extends Damage {
  constructor(vkey) {
    super("it is not signed with a key that you gave");
    this.vkey = vkey;
  }
}

/** The input cannot be checked here. That says nothing against it. */
export class Refusal extends Error {}

export function require(holds, otherwise) {
  if (!holds) throw new Damage(otherwise);
}

/** Do some checks, and put their place before the message of any damage. */
export async function at(place, checks) {
  try {
    return await checks();
  } catch (error) {
    throw error.constructor === Damage ? new Damage(`${place}: ${error.message}`) : error;
  }
}
