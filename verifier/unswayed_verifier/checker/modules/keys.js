// Public keys and their signatures.
//
//     key    = "ed25519:" base64(32 bytes)
//     vkey   = name "+" hex(key id) "+" base64(type || 32 bytes)
//     key id = SHA-256(name LF type || 32 bytes)[:4]

import { b64, concat, hex, sha256, unb64, utf8 } from "./bytes.js";
import { isInSubgroup, isWellFormedSignature } from "./curve.js";
import { require } from "./errors.js";

export const LOG_KEY = 0x01;
export const WITNESS_KEY = 0x04;
export const KEY_NAME = /^[^\p{White_Space}+\x00-\x1f]+$/u;
export const KEY_PREFIX = "ed25519:";
const usableKeys = new Map();
const importedKeys = new Map();

/** The 32 bytes of a public key. An error never repeats the text, which may be a secret. */
export function keyBytes(key) {
  if (!usableKeys.has(key)) {
    require(key.startsWith(KEY_PREFIX), `a key does not start with "${KEY_PREFIX}"`);
    const bytes = unb64(key.slice(KEY_PREFIX.length), 32);
    require(isInSubgroup(bytes), "a key is not in the curve's prime-order subgroup");
    usableKeys.set(key, bytes);
  }
  return usableKeys.get(key);
}

/** `message` is text or bytes, and `signature` is bytes. */
export async function verifySignature(key, message, signature) {
  if (!importedKeys.has(key)) {
    importedKeys.set(key, crypto.subtle.importKey("raw", keyBytes(key), "Ed25519", false, ["verify"]));
  }
  const imported = await importedKeys.get(key);
  require(isWellFormedSignature(signature), "the signature is malformed");
  require(await crypto.subtle.verify("Ed25519", imported, signature, concat(message)), "the signature does not match");
}

/** A key under a name: `{name, key, type, id, vkey}`. */
export async function verifierKey(name, key, type = LOG_KEY) {
  require(KEY_NAME.test(name) && utf8(name).length <= 255, "a key's name is malformed");
  const typed = concat([type], keyBytes(key));
  const id = hex((await sha256(name, "\n", typed)).subarray(0, 4));
  return { name, key, type, id, vkey: `${name}+${id}+${b64(typed)}` };
}

export async function parseVerifierKey(vkey, type = LOG_KEY) {
  const parts = /^(?<name>[^+]*)\+[^+]*\+(?<typed>.{44})$/s.exec(vkey);
  require(parts, "a verifier key is not a whole NAME+KEYID+BASE64 for Ed25519");
  const key = KEY_PREFIX + b64(unb64(parts.groups.typed, 33).subarray(1));
  const parsed = await verifierKey(parts.groups.name, key, type);
  require(parsed.vkey === vkey, "a verifier key's id or type does not fit the rest of it");
  return parsed;
}
