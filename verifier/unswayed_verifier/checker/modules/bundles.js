// A bundle, verified by the numbered steps of docs/format.md.

import { concat, unb64 } from "./bytes.js";
import { Chain } from "./chain.js";
import { SALT_BYTES, anIndex } from "./content.js";
import { lacks, readEntry } from "./entries.js";
import { OtherKey, Refusal, at, require } from "./errors.js";
import { aFlag, aString, anInteger, listOf, mapOf, objectOf, pairOf } from "./json.js";
import { EMPTY_ROOT, leafHash, verifyConsistency, verifyInclusion } from "./merkle.js";
import { settleContent } from "./missing.js";
import { parseCheckpoint, verifyCheckpoint, verifyCosignature } from "./notes.js";
import { KeyHistory } from "./rotations.js";
import { requireTimestampOver } from "./timestamps.js";

const AT_ONCE = 64; // entries whose hashes and signatures are with WebCrypto together
const someHashes = listOf(aString, 0, 64);
const someItems = listOf(
  objectOf(
    { index: anIndex, entry: aString, proof: someHashes },
    { content: mapOf(objectOf({ salt: aString, value: aString })), withheld: listOf(aString) },
  ),
);
const aVersion = objectOf({ unswayed_bundle: anInteger(1) }, {}, () => null);
const LAYOUT_1 = {
  unswayed_bundle: anInteger(1),
  id: aString,
  vkey: aString,
  checkpoint: aString,
  entries: someItems,
  previous: someItems,
  ledger: someItems,
  consistency: mapOf(pairOf(aString, someHashes)),
};
const someCopies = listOf(objectOf({ entry: anIndex, of: anIndex, contact: aFlag }));
const anEarlierRun = objectOf({ id: aString, entries: someItems, copies: someCopies });
const LAYOUTS = new Map().set(1, objectOf(LAYOUT_1)).set(3, objectOf(LAYOUT_1, { earlier: anEarlierRun }));

/**
 * Returns `{chain, previous, earlier, history, checkpoint, anchors}`, or throws.
 *
 * `json` is from `parseJson`. `trust` has the reader's `ledgerKeys` and `witnesses`. `progress` is awaited with the
 * number of entries done, and their total.
 */
export async function verifyBundle(json, trust, progress = () => {}) {
  const version = aVersion(json).unswayed_bundle;
  if (!LAYOUTS.has(version)) throw new Refusal(`This bundle's layout is version ${version}. Get a newer checker.`);
  const bundle = LAYOUTS.get(version)(json);
  const checkpoint = parseCheckpoint(bundle.checkpoint);
  const roots = await earlierRoots(bundle, checkpoint);

  // Step 1, and the parts of steps 4 and 6 that need only the entry itself.
  const earlierItems = bundle.earlier?.entries ?? [];
  const items = [...bundle.ledger, ...bundle.previous, ...earlierItems, ...bundle.entries];
  const records = await inBatches(items, (item) => readItem(item, checkpoint, roots), progress);
  const ledgerRecords = records.splice(0, bundle.ledger.length);
  const previousRecords = records.splice(0, bundle.previous.length);
  const earlierRecords = records.splice(0, earlierItems.length);

  // Step 2.
  const history = await at("the ledger's key", () => KeyHistory.of(bundle.vkey));
  for (const record of ledgerRecords) await at(`entry ${record.index}`, () => applyToLedger(history, record));
  await at("the checkpoint", () => verifyCheckpoint(checkpoint, history.current));
  if (trust.ledgerKeys.length && !history.hasAny(trust.ledgerKeys)) throw new OtherKey(history.current.vkey);

  // Steps 3 to 6.
  const chain = await verifyChain(bundle.id, records, history);
  const previous = await verifyPrevious(chain, previousRecords, history);
  const earlier = bundle.earlier ? await verifyEarlier(chain, bundle, earlierRecords, history) : null;

  // Step 7.
  const anchors = [];
  const isAReceipt = ({ kind, known }) => known && kind === "anchor";
  for (const record of [...ledgerRecords, ...earlierRecords, ...records].filter(isAReceipt)) {
    const anchor = await at(`entry ${record.index}`, () => verifyAnchor(record, history, roots, trust));
    if (!earlierRecords.includes(record)) anchors.push(anchor);
  }
  return { chain, previous, earlier, history, checkpoint, anchors };
}

/** The roots that the signed tree is shown to have had, by size. */
async function earlierRoots(bundle, checkpoint) {
  const roots = new Map().set(0, EMPTY_ROOT).set(checkpoint.size, checkpoint.root);
  for (const [digits, [root, path]] of Object.entries(bundle.consistency)) {
    require(/^[1-9][0-9]{0,15}$/.test(digits), "a consistency proof is not filed under a size");
    const size = Number(digits);
    await at(`the proof from size ${size}`, () => verifyConsistency({ size, root }, checkpoint, path));
    roots.set(size, root);
  }
  return roots;
}

/** Of several faults, the first in order is thrown, whichever was found first. */
async function inBatches(items, read, progress) {
  const results = [];
  for (let start = 0; start < items.length; start += AT_ONCE) {
    for (const outcome of await Promise.allSettled(items.slice(start, start + AT_ONCE).map(read))) {
      if (outcome.status === "rejected") throw outcome.reason;
      results.push(outcome.value);
    }
    await progress(results.length, items.length);
  }
  return results;
}

function readItem({ index, entry, proof, content = {}, withheld = [] }, checkpoint, roots) {
  return at(`entry ${index}`, async () => {
    roots.set(index + 1, await verifyInclusion(index, await leafHash(entry), proof, checkpoint));
    const openings = Object.create(null);
    for (const [field, { salt, value }] of Object.entries(content)) {
      openings[field] = concat(unb64(salt, SALT_BYTES), value);
    }
    const record = await readEntry(entry, openings);
    require(record.index === index, `it says that it is entry ${record.index}`);
    const signed = record.statement.content ?? {};
    require(withheld.every((field) =>
      Object.hasOwn(signed, field),
    ), "it is said to withhold a field that it does not have");
    return { ...record, withheld };
  });
}

function applyToLedger(history, record) {
  const fields = Object.keys(record.statement.content ?? {});
  require(!record.known || !fields.some((field) => lacks(record, field)), "its content is missing");
  return history.apply(record);
}

async function verifyChain(id, records, history) {
  require(records.length, "the entries of a deliberation are missing");
  require(records[0].statement.id ===
    id, `entry ${records[0].index}: it does not open the deliberation that it should`);
  const chain = new Chain(history);
  for (const record of records) await at(`entry ${record.index}`, () => chain.admit(record));
  settleContent(chain);
  return chain;
}

/** `{chain, length}`: the stream that this one continues, and how many of its entries the `open` names. Or null. */
async function verifyPrevious({ opening }, records, history) {
  const { continues, continues_head: head } = opening.statement;
  if (continues === undefined) {
    require(!records.length, "it continues no stream, yet the bundle holds one");
    return null;
  }
  const previous = await verifyChain(continues, records, history);
  const named = records.find(({ hash, index }) => hash === head && index < opening.index);
  const isStream = previous.stream || previous.unknown;
  require(isStream && named, "the stream that it continues does not hold the entry that it names");
  return { chain: previous, length: named.number + 1 };
}

/** `{id, chain, copies}`: the start of the run that this panel is said to repeat, and what was copied from it. */
async function verifyEarlier({ opening, stream }, { id: ownId, earlier: { id, copies } }, records, history) {
  const chain = await verifyChain(id, records, history);
  const isAnEarlierPanel = id !== ownId && !chain.stream && chain.opening.index < opening.index;
  require(isAnEarlierPanel && !stream, `entry ${opening.index}: it cannot repeat the run that the bundle holds`);
  return { id, chain, copies };
}

/** `{record, size, cosigned, timestamps}`: how many of the reader's witnesses cosigned, and how many stamps it has. */
async function verifyAnchor(record, history, roots, { witnesses }) {
  require(record.content.receipt, "its receipt is missing");
  const { checkpoint: note, timestamps = [] } = record.content.receipt;
  const checkpoint = parseCheckpoint(note);
  require(checkpoint.size <= record.index, "its checkpoint is later than the entry that holds it");
  await at("its checkpoint", () => verifyCheckpoint(checkpoint, history.at(checkpoint.size)));
  require(roots.has(checkpoint.size), "the proof that the log extends its checkpoint is missing");
  require(roots.get(checkpoint.size) ===
    checkpoint.root, "its checkpoint is of another history, so the log has forked");
  for (const reply of timestamps) await requireTimestampOver(reply, checkpoint.text);
  let cosigned = 0;
  for (const witness of witnesses) {
    if (await at(`the witness ${witness.name}`, () => verifyCosignature(checkpoint, witness))) cosigned++;
  }
  return { record, size: checkpoint.size, cosigned, timestamps: timestamps.length };
}
