// An audit pack, verified by the numbered steps of "A pack" in docs/format.md.

import { verifyBundle } from "./bundles.js";
import { b64, fromUtf8, hex, sha256 } from "./bytes.js";
import { chosenIn, verifyCensus } from "./census.js";
import { OtherKey, Refusal, at, require } from "./errors.js";
import { aFlag, aString, anInteger, listOf, mapOf, objectOf, optional, parseJson } from "./json.js";
import { parseCheckpoint, verifyCheckpoint, verifyNote } from "./notes.js";
import { KeyHistory } from "./rotations.js";

export const MANIFEST = "pack.json";
export const SIGNATURE = "pack.sig";
export const MOST_BYTES = 256 * 2 ** 20;
const SNIFFED_BYTES = 2 ** 16;
const someStrings = listOf(aString);
const aTime = optional(anInteger(-Number.MAX_SAFE_INTEGER));
const aVersion = objectOf({ unswayed_pack: anInteger(1) }, {}, () => null);
const aManifest = objectOf({
  unswayed_pack: anInteger(1),
  signed: aFlag,
  vkey: aString,
  rotations: someStrings,
  checkpoint: aString,
  filter: objectOf({
    ids: someStrings,
    id_patterns: someStrings,
    subjects: someStrings,
    labels: mapOf(aString),
    start: aTime,
    end: aTime,
  }),
  deliberations: listOf(objectOf({ id: aString, head: aString, bundle: optional(aString) })),
  may_match: someStrings,
  census: optional(aString),
  files: mapOf(aString),
});

/**
 * Returns `{manifest, history, checkpoint, unaccounted, notCovered, kept}`, or throws.
 *
 * `files` maps each name in the folder to a Blob. `keep` makes something small of each verified bundle. With a census,
 * `unaccounted` counts the others that have the filter's ids and dates. `progress` takes what is done, and the total.
 */
export async function verifyPack(files, trust, keep, progress = () => {}) {
  // Step 1.
  const { manifest, history, checkpoint } = await verifyManifest(files, trust);

  // Step 2. A bundle is hashed as it is read, in step 4.
  const listed = manifest.deliberations.filter(({ bundle }) => bundle !== undefined);
  const bundles = new Set(listed.map(({ bundle }) => bundle));
  require(bundles.size === listed.length, "the manifest gives one bundle to two deliberations");
  const others = Object.keys(manifest.files).filter((name) => !bundles.has(name));
  for (const [done, name] of others.entries()) {
    await unaltered(files, name, manifest);
    await progress(done, others.length, "reports");
  }
  const isOwn = (name) => name in manifest.files || [MANIFEST, SIGNATURE, manifest.census].includes(name);
  const notCovered = [...files.keys()].filter((name) => !isOwn(name)).sort();
  for (const name of notCovered) {
    require(!(await isBundle(name, files.get(name))), `${name} is a bundle that the manifest does not list`);
  }

  // Step 3.
  let unaccounted;
  if (manifest.census !== undefined) {
    unaccounted = compare(manifest, await verifyCensus(present(files, manifest.census), checkpoint, progress));
  }

  // Step 4.
  const kept = [];
  for (const { id, head, bundle } of listed) {
    const bytes = await unaltered(files, bundle, manifest);
    const evidence = await at(bundle, () => verifyBundle(parseJson(fromUtf8(bytes)), trust));
    const { records, opening } = evidence.chain;
    const isOfThisLog = evidence.history.first === manifest.vkey && evidence.checkpoint.note === manifest.checkpoint;
    const isWhole = opening.statement.id === id && records.at(-1).hash === head;
    require(isOfThisLog && isWhole, `${bundle} is not the whole of its deliberation at the pack's checkpoint`);
    kept.push({ id, bundle, ...keep(evidence) });
    await progress(kept.length, listed.length, "bundles");
  }
  return { manifest, history, checkpoint, unaccounted, notCovered, kept };
}

async function verifyManifest(files, trust) {
  const bytes = await read(files, MANIFEST);
  const text = fromUtf8(bytes);
  require(!/^\ufeff|^[^\n]*\r\n/.test(text), "the pack was saved again with CRLF line ends or a byte order mark");
  const json = await at("the manifest", () => parseJson(text));
  const version = (await at("the manifest", () => aVersion(json))).unswayed_pack;
  if (version > 1) throw new Refusal(`This pack's layout is version ${version}. Get a newer checker.`);
  const manifest = await at("the manifest", () => aManifest(json));
  const history = await KeyHistory.of(manifest.vkey, manifest.rotations);
  const checkpoint = parseCheckpoint(manifest.checkpoint);
  await at("the checkpoint", () => verifyCheckpoint(checkpoint, history.current));
  if (manifest.signed || files.has(SIGNATURE)) {
    const note = fromUtf8(await read(files, SIGNATURE));
    const signed = await at("the manifest's signature", () => verifyNote(note, history.current));
    const expected = `unswayed pack v1\n${b64(await sha256(bytes))}\n`;
    require(signed === expected, "the manifest is not the one that was signed");
  }
  if (trust.ledgerKeys.length && !history.hasAny(trust.ledgerKeys)) throw new OtherKey(history.current.vkey);
  return { manifest, history, checkpoint };
}

/** How many the filter's ids and dates choose in the census, though the manifest does not list them. */
function compare({ deliberations, filter }, census) {
  for (const { id, head } of deliberations) {
    require(census.get(id)?.head === head, `in the census, “${id}” does not end where the manifest says`);
  }
  const listed = new Set(deliberations.map(({ id }) => id));
  const others = chosenIn(census, filter).filter((id) => !listed.has(id));
  require(!others.length || turnsOnContent(filter), `the pack leaves out “${others[0]}”, which its filter chooses`);
  return others.length;
}

export const turnsOnContent = ({ subjects, labels }) => subjects.length + Object.keys(labels).length > 0;

function present(files, name) {
  require(files.has(name), `${name} belongs to the pack, and is missing`);
  return files.get(name);
}

async function read(files, name) {
  const file = present(files, name);
  if (file.size > MOST_BYTES) {
    throw new Refusal(`${name} is over this checker's limit of ${MOST_BYTES >> 20} MiB. Use \`unswayed verify\`.`);
  }
  return new Uint8Array(await file.arrayBuffer());
}

async function unaltered(files, name, manifest) {
  const bytes = await read(files, name);
  require(hex(await sha256(bytes)) === manifest.files[name], `${name} is not the file that was packed`);
  return bytes;
}

/** A name that starts with "._" is the record that macOS keeps beside a file on another kind of disk. */
async function isBundle(name, file) {
  if (name.startsWith("._")) return false;
  return name.endsWith(".bundle.json") || (await file.slice(0, SNIFFED_BYTES).text()).includes('"unswayed_bundle"');
}
