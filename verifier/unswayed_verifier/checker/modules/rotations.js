// Which key signs for the ledger at each index, and who handed over to whom.
//
//     ledger id = SHA-256("unswayed ledger v1" LF || the first verifier key)
//     consent   = the new key's signature over "unswayed rotation v1" LF ledger id LF old key LF

import { b64, sha256, unb64 } from "./bytes.js";
import { readEntry } from "./entries.js";
import { at, require } from "./errors.js";
import { parseVerifierKey, verifierKey, verifySignature } from "./keys.js";

export class KeyHistory {
  #latestIndex = -1;

  /** From the ledger's first verifier key, and the text of each rotation's entry, in order. */
  static async of(vkey, rotations = []) {
    const history = new KeyHistory();
    history.first = vkey;
    history.id = b64(await sha256("unswayed ledger v1\n", vkey));
    history.keys = [{ ...(await parseVerifierKey(vkey)), from: 0 }];
    history.successors = new Map(); // of participants' keys
    for (const data of rotations) await at("a rotation", async () => history.apply(await readEntry(data)));
    return history;
  }

  get current() {
    return this.keys.at(-1);
  }

  /** A key that the ledger has rotated away from still counts, since it signed the handover. */
  hasAny(verifierKeys) {
    return this.keys.some(({ vkey }) => verifierKeys.some((other) => other.vkey === vkey));
  }

  /** The key that signs the entry with this index, and the checkpoint of this size. */
  at(index) {
    return this.keys.findLast((key) => key.from <= index);
  }

  /** Take the next statement about the ledger itself. One of a later format changes nothing. */
  async apply(record) {
    const { statement } = record;
    const inPlace = statement.id === undefined && record.index > this.#latestIndex;
    require(inPlace, "it is out of place among the statements about the ledger");
    this.#latestIndex = record.index;
    require(statement.ledger === this.id, "it was signed for another ledger");
    if (!record.known) return;
    const byTheLedger = statement.author === this.current.key;
    if (record.kind !== "rotation") {
      require(byTheLedger, "it is not signed with the ledger's key");
      return;
    }
    // Without consent, anyone could claim another's key as their successor.
    const consent = `unswayed rotation v1\n${this.id}\n${statement.author}\n`;
    await at("the new key's consent", () => verifySignature(statement.key, consent, unb64(statement.consent)));
    if (byTheLedger) {
      this.keys.push({ ...(await verifierKey(this.current.name, statement.key)), from: record.index + 1 });
    } else if (!this.successors.has(statement.author)) {
      // Only a key's first handover counts: a retired key that leaks cannot name a second successor.
      this.successors.set(statement.author, statement.key);
    }
  }

  /** A participant's key, and each that it handed over to. */
  line(key) {
    const line = new Set();
    for (; key !== undefined && !line.has(key); key = this.successors.get(key)) line.add(key);
    return line;
  }
}
