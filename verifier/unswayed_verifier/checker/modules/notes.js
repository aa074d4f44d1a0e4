// Checkpoints, which are signed notes (c2sp.org/signed-note, /tlog-checkpoint and /tlog-cosignature).
//
//     text = origin LF size LF base64(root) LF
//     note = text LF (U+2014 SP name SP base64(key id || signature) LF)+

import { bigEndian, hex, unb64, utf8 } from "./bytes.js";
import { require } from "./errors.js";
import { KEY_NAME, verifySignature } from "./keys.js";

const NOTE_BYTES = 1_000_000;
const NOTE_SIGNATURES = 100;
const LATEST_SECOND = 253_402_300_799n; // the end of the year 9999

function parseSignatureLine(line) {
  const [dash, name, encoded, ...more] = line.split(" ");
  require(dash === "\u2014" && encoded && KEY_NAME.test(name) && !more.length, "a signature line is malformed");
  const bytes = unb64(encoded);
  require(bytes.length > 4, "a signature line is malformed");
  return { name, id: hex(bytes.subarray(0, 4)), signature: bytes.subarray(4) };
}

function parseNote(note) {
  require(note.length <= NOTE_BYTES && utf8(note).length <= NOTE_BYTES, "the signed note is too long");
  const gap = note.lastIndexOf("\n\n");
  const isNote = gap >= 0 && note.endsWith("\n") && !/[\x00-\x09\x0b-\x1f]/.test(note);
  require(isNote, "the signed note is not text, an empty line and signature lines, each ending in LF");
  const lines = note.slice(gap + 2, -1).split("\n");
  require(lines.length <= NOTE_SIGNATURES, "the signed note has too many signatures");
  return { text: note.slice(0, gap + 1), signatures: lines.map(parseSignatureLine) };
}

/** `{origin, size, root, note, text, signatures}`. None of it is to be believed until `verifyCheckpoint` returns. */
export function parseCheckpoint(note) {
  const { text, signatures } = parseNote(note);
  const lines = text.slice(0, -1).split("\n");
  const [origin, size, root] = lines;
  const isCheckpoint = lines.length >= 3 && !lines.includes("") && /^(0|[1-9][0-9]*)$/.test(size);
  require(isCheckpoint && Number.isSafeInteger(Number(size)), "the checkpoint lacks an origin, a size or a root");
  unb64(root, 32);
  return { origin, size: Number(size), root, note, text, signatures };
}

/** The signatures that claim to be by a key. Lines by other keys mean nothing. */
export function signaturesBy(checkpoint, { name, id }) {
  return checkpoint.signatures.filter((line) => line.name === name && line.id === id).map((line) => line.signature);
}

export async function verifyCheckpoint(checkpoint, logKey) {
  const signatures = signaturesBy(checkpoint, logKey);
  require(signatures.length, "it is not signed by the ledger's key of that time, or the one that you gave");
  require(checkpoint.origin === logKey.name, "it is for another log");
  for (const signature of signatures) await verifySignature(logKey.key, checkpoint.text, signature);
}

/** Another note than a checkpoint. Returns its text. */
export async function verifyNote(note, logKey) {
  const parsed = parseNote(note);
  const signatures = signaturesBy(parsed, logKey);
  require(signatures.length, "it is not by the ledger's key");
  for (const signature of signatures) await verifySignature(logKey.key, parsed.text, signature);
  return parsed.text;
}

/** Whether a witness cosigned. A cosignature that is in its name and does not hold is damage. */
export async function verifyCosignature(checkpoint, witness) {
  const signatures = signaturesBy(checkpoint, witness);
  for (const timed of signatures) {
    const seconds = bigEndian(timed.subarray(0, 8));
    await verifySignature(witness.key, `cosignature/v1\ntime ${seconds}\n${checkpoint.text}`, timed.subarray(8));
    require(seconds <= LATEST_SECOND, "a witness's time is out of range");
  }
  return signatures.length > 0;
}
