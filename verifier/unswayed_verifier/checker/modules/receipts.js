// A participant's receipt file: their entries, each with the proof that the server gave for it.

import { readEntry } from "./entries.js";
import { OtherKey, at, require } from "./errors.js";
import { aString, anything, listOf, objectOf, optional } from "./json.js";
import { isByAnotherKey, verifyProof, verifyProofUnder } from "./proofs.js";
import { KeyHistory } from "./rotations.js";

const aReceipt = objectOf({ entry: aString, proof: aString }, {}, anything);
const aReceiptFile = objectOf(
  { vkey: aString, name: optional(aString), key: aString, receipts: listOf(aReceipt) },
  { rotations: listOf(aString) },
  anything,
);

/** Returns `{name, key, history, receipts}`, or throws. Each receipt is `{record, checkpoint}`. */
export async function verifyReceipts(json, { ledgerKeys }) {
  const file = aReceiptFile(json);
  const history = await at("the ledger's key", () => KeyHistory.of(file.vkey, file.rotations));
  const receipts = [];
  for (const [place, { entry, proof }] of file.receipts.entries()) {
    await at(`receipt ${place + 1}`, async () => {
      const record = await readEntry(entry);
      require(record.statement.author === file.key, "its entry is not signed with the key that the file names");
      receipts.push({ record, checkpoint: await provenCheckpoint(record, proof, history, ledgerKeys) });
    });
  }
  return { name: file.name, key: file.key, history, receipts };
}

/** A file need not hold the ledger's rotations, so a later key may have signed: the reader's, or else null. */
function provenCheckpoint(record, proof, history, ledgerKeys) {
  if (ledgerKeys.length && !history.hasAny(ledgerKeys)) {
    if (isByAnotherKey({ keys: ledgerKeys }, proof)) throw new OtherKey(history.current.vkey);
    return verifyProofUnder(ledgerKeys, record, proof);
  }
  if (!ledgerKeys.length && history.keys.length === 1 && isByAnotherKey(history, proof)) return null;
  return verifyProof(history, record, proof);
}
