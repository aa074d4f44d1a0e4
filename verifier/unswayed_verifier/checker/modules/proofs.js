// What a server hands over to show that an entry is in its log (c2sp.org/tlog-proof).
//
//     proof file = "c2sp.org/tlog-proof@v1" LF "index " i LF (base64(hash) LF)* LF signed checkpoint

import { at, require } from "./errors.js";
import { verifyConsistency, verifyInclusion } from "./merkle.js";
import { parseCheckpoint, signaturesBy, verifyCheckpoint } from "./notes.js";

const PROOF_FILE =
  /^c2sp\.org\/tlog-proof@v1\n(?:extra [^\n]*\n)?index (?<index>0|[1-9][0-9]{0,17})\n(?<path>(?:[^\n]{44}\n){0,63})\n/;

/** `{index, path, checkpoint}`, none of it checked. */
export function parseProof(proof) {
  const head = PROOF_FILE.exec(proof);
  require(head, "the proof is not a tlog-proof file");
  const path = head.groups.path.split("\n").slice(0, -1);
  return { index: Number(head.groups.index), path, checkpoint: parseCheckpoint(proof.slice(head[0].length)) };
}

/** Require that a proof file puts a record in a checkpoint of this ledger, and return that checkpoint. */
export async function verifyProof(history, record, proof) {
  // A key vouches for no tree that includes its own rotation. Its successors vouch for all.
  const { keys } = history;
  return verifyProofUnder(keys.slice(keys.indexOf(history.at(parseProof(proof).checkpoint.size))), record, proof);
}

/** The same, where the checkpoint may be signed by any of these verifier keys. */
export async function verifyProofUnder(logKeys, record, proof) {
  const { index, path, checkpoint } = parseProof(proof);
  const signer = logKeys.find((key) => signaturesBy(checkpoint, key).length) ?? logKeys[0];
  require(index === record.index, "the proof is for another entry");
  await at("the checkpoint", () => verifyCheckpoint(checkpoint, signer));
  await verifyInclusion(index, record.hash, path, checkpoint);
  return checkpoint;
}

/** Whether a proof's checkpoint claims to be by none of the ledger's known keys, as after a rotation. */
export function isByAnotherKey(history, proof) {
  const { checkpoint } = parseProof(proof);
  return history.keys.every((key) => !signaturesBy(checkpoint, key).length);
}

/** The larger of two checkpoints, once it is shown to extend the smaller. `known` may be null. */
export async function connect(known, other, consistency = []) {
  if (!known) return other;
  const [old, latest] = known.size <= other.size ? [known, other] : [other, known];
  if (old.size > 0) await verifyConsistency(old, latest, consistency);
  return latest;
}
