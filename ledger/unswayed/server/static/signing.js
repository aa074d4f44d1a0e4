// Making keys and statements on WebCrypto. Checking them is the work of the modules that the checker shares.

import { b64, concat, utf8 } from "./modules/bytes.js";
import { SALT_BYTES, commitment } from "./modules/content.js";
import { STATEMENT_PREFIX } from "./modules/entries.js";
import { canonical } from "./modules/json.js";

export async function generateKey() {
  const pair = await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  return { secret: pair.privateKey, key: `ed25519:${b64(await crypto.subtle.exportKey("raw", pair.publicKey))}` };
}

export const sign = async (signer, message) => b64(await crypto.subtle.sign("Ed25519", signer.secret, utf8(message)));

/** Salt each text, commit to it and sign. The openings are returned beside the statement, for the caller to keep. */
export async function signStatement(signer, fields, texts = {}) {
  const statement = { v: 3, author: signer.key, ...fields };
  const openings = {};
  for (const [field, text] of Object.entries(texts)) {
    const opening = concat(crypto.getRandomValues(new Uint8Array(SALT_BYTES)), text);
    statement.content = { ...statement.content, [field]: await commitment(statement, field, opening) };
    openings[field] = b64(opening);
  }
  const bytes = canonical(statement);
  return { statement: bytes, signature: await sign(signer, STATEMENT_PREFIX + bytes), openings };
}
