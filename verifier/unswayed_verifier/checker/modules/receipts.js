// A participant's receipt file: their entries, each with the proof that the server gave for it.

import { readEntry } from "./entries.js";
import { at, require } from "./errors.js";
import { aString, listOf, objectOf } from "./json.js";
import { isByAnotherKey, verifyProof } from "./proofs.js";
import { KeyHistory } from "./rotations.js";

const aReceiptFile = objectOf(
  { vkey: aString, name: aString, key: aString, receipts: listOf(objectOf({ entry: aString, proof: aString })) },
  { rotations: listOf(aString) },
);

/**
 * Returns `{name, key, history, receipts}`, or throws. `json` is from `parseJson`.
 *
 * A receipt is `{record, checkpoint}`. The checkpoint is null where a key signed it that the file cannot account for.
 */
export async function verifyReceipts(json) {
  const file = aReceiptFile(json);
  const history = await at("the ledger's key", () => KeyHistory.of(file.vkey, file.rotations));
  const receipts = [];
  for (const [place, { entry, proof }] of file.receipts.entries()) {
    await at(`receipt ${place + 1}`, async () => {
      const record = await readEntry(entry);
      require(record.statement.author === file.key, "its entry is not signed with the key that the file names");
      const mayBeRotated = !file.rotations && isByAnotherKey(history, proof);
      receipts.push({ record, checkpoint: mayBeRotated ? null : await verifyProof(history, record, proof) });
    });
  }
  return { name: file.name, key: file.key, history, receipts };
}
