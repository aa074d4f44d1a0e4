// Format 1 on WebCrypto: commitments, signatures, checkpoints and proofs. docs/format.md gives the bytes.
// Each check throws Damage.

/** A reply that does not check out. */
export class Damage extends Error {}

export function require(holds, otherwise) {
  if (!holds) throw new Damage(otherwise);
}

export const utf8 = (text) => new TextEncoder().encode(text);
export const b64 = (bytes) => btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
export const unb64 = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
export const fromUtf8 = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

function concat(...parts) {
  const pieces = parts.map((part) => (typeof part === "string" ? utf8(part) : part));
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  pieces.reduce((offset, piece) => (whole.set(piece, offset), offset + piece.length), 0);
  return whole;
}

const sha256 = async (...parts) => new Uint8Array(await crypto.subtle.digest("SHA-256", concat(...parts)));

/** RFC 8785, for objects with ASCII keys and integers. */
export const canonical = (value) =>
  JSON.stringify(value, (_, item) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );

// Keys and statements

const STATEMENT = "unswayed statement v1\n";

export async function generateKey() {
  const pair = await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  return { secret: pair.privateKey, key: `ed25519:${b64(await crypto.subtle.exportKey("raw", pair.publicKey))}` };
}

export const sign = async (signer, message) => b64(await crypto.subtle.sign("Ed25519", signer.secret, utf8(message)));

async function verify(key, message, signature) {
  const raw = await crypto.subtle.importKey("raw", unb64(key.slice("ed25519:".length)), "Ed25519", false, ["verify"]);
  require(await crypto.subtle.verify("Ed25519", raw, signature, utf8(message)), "a signature does not match");
}

async function commitment({ id, author }, field, opening) {
  const parts = [utf8(id), utf8(author), utf8(field), opening.slice(0, 32), opening.slice(32)];
  const length = (part) => Uint8Array.of(part.length >> 24, part.length >> 16, part.length >> 8, part.length);
  return b64(await sha256("unswayed commitment v1\n", ...parts.flatMap((part) => [length(part), part])));
}

/** Salt each text, commit to it and sign. The openings are returned beside the statement, for the caller to keep. */
export async function signStatement(signer, fields, texts = {}) {
  const statement = { v: 1, author: signer.key, ...fields };
  const openings = {};
  for (const [field, text] of Object.entries(texts)) {
    const opening = concat(crypto.getRandomValues(new Uint8Array(32)), text);
    statement.content = { ...statement.content, [field]: await commitment(statement, field, opening) };
    openings[field] = b64(opening);
  }
  const bytes = canonical(statement);
  return { statement: bytes, signature: await sign(signer, STATEMENT + bytes), openings };
}

const JSON_FIELDS = ["confidence", "addresses", "roster", "details", "run"]; // of those that the pages read

export const decodeContent = (openings) =>
  Object.fromEntries(
    Object.entries(openings).map(([field, opening]) => {
      const text = fromUtf8(unb64(opening).slice(32));
      return [field, JSON_FIELDS.includes(field) ? JSON.parse(text) : text];
    }),
  );

/** An entry whose author signed it, with content that it commits to. */
export async function signedRecord(data, openings = {}) {
  const entry = JSON.parse(data);
  const { statement } = entry;
  await verify(statement.author, STATEMENT + canonical(statement), unb64(entry.signature));
  for (const [field, opening] of Object.entries(openings)) {
    const signed = statement.content?.[field];
    require((await commitment(statement, field, unb64(opening))) === signed, "some text is not what was signed");
  }
  const hash = b64(await sha256([0], data));
  return { ...entry, kind: statement.kind, seat: statement.seat, hash, content: decodeContent(openings) };
}

// The ledger's keys and its tree

/** The ledger's id, and each of its keys with the size from which it signs. */
export async function keyHistory({ vkey: first, rotations }) {
  const [, origin, encoded] = first.match(/^([^+]+)\+[^+]+\+(.+)$/);
  const id = b64(await sha256("unswayed ledger v1\n", first));
  const keys = [{ key: `ed25519:${b64(unb64(encoded).slice(1))}`, from: 0 }];
  for (const data of rotations) {
    const { statement, index } = await signedRecord(data);
    const own = statement.kind === "rotation" && statement.ledger === id && statement.author === keys.at(-1).key;
    require(own, "the ledger's key was not handed over by the one before it");
    keys.push({ key: statement.key, from: index + 1 });
  }
  return { id, first, origin, keys };
}

/** The key that signs the entry with this index, and the checkpoint of this size. */
export const keyAt = (ledger, index) => ledger.keys.findLast(({ from }) => from <= index);

async function verifyCheckpoint(ledger, text, signatureLines) {
  const [origin, size, root] = text.split("\n");
  const mark = `— ${origin} `;
  const signature = unb64(signatureLines.split("\n").find((line) => line.startsWith(mark))?.slice(mark.length) ?? "");
  const allowed = ledger.keys.slice(ledger.keys.indexOf(keyAt(ledger, Number(size))));
  const checks = await Promise.allSettled(allowed.map(({ key }) => verify(key, `${text}\n`, signature.slice(4))));
  const signed = origin === ledger.origin && checks.some(({ status }) => status === "fulfilled");
  require(signed, "a checkpoint is not signed by the ledger");
  return { size: Number(size), root };
}

/** Fold a path upwards (RFC 9162, 2.1.3.2). Returns the hash over the left siblings only, and over all. */
async function climb(position, last, seed, path) {
  let [left, whole] = [unb64(seed), unb64(seed)];
  const up = () => ([position, last] = [Math.floor(position / 2), Math.floor(last / 2)]);
  for (const sibling of path.map(unb64)) {
    require(last > 0 && sibling.length === 32, "a proof is malformed");
    if (position % 2 || position === last) {
      [left, whole] = [await sha256([1], sibling, left), await sha256([1], sibling, whole)];
      while (position && position % 2 === 0) up();
    } else {
      whole = await sha256([1], whole, sibling);
    }
    up();
  }
  require(last === 0, "a proof is too short");
  return [b64(left), b64(whole)];
}

/** Check that a tlog-proof file puts a record in a checkpoint of this ledger, and return that checkpoint. */
export async function verifyProof(ledger, record, proof) {
  const [head, text = "", signatureLines = ""] = proof.split("\n\n");
  const [, index, ...path] = head.split("\n");
  const checkpoint = await verifyCheckpoint(ledger, text, signatureLines);
  require(index === `index ${record.index}` && record.index < checkpoint.size, "a proof is for another entry");
  const [, root] = await climb(record.index, checkpoint.size - 1, record.hash, path);
  require(root === checkpoint.root, "an entry is not in the signed log");
  return checkpoint;
}

/** The larger of two checkpoints, once it is shown to extend the smaller. */
export async function connect(known, other, consistency = []) {
  if (!known) return other;
  const [old, latest] = [known, other].sort((a, b) => a.size - b.size);
  let roots = [old.root, old.root];
  if (old.size < latest.size) {
    let [position, last] = [old.size - 1, latest.size - 1];
    while (position % 2) [position, last] = [Math.floor(position / 2), Math.floor(last / 2)];
    const [seed = "", ...path] = position ? consistency : [old.root, ...consistency];
    roots = await climb(position, last, seed, path);
  }
  require(roots[0] === old.root && roots[1] === latest.root, "the log was rolled back or rewritten");
  return latest;
}
