// One entry: its spelling, its fields, its author's signature and its content.
//
//     signature = Ed25519("unswayed statement v1" LF || canonical JSON of the statement)

import { unb64, utf8 } from "./bytes.js";
import { aName, anIndex, decodeContent, verifyContent } from "./content.js";
import { require } from "./errors.js";
import { aString, anInteger, anything, canonical, listOf, mapOf, objectOf, oneOf, parseJson } from "./json.js";
import { KEY_PREFIX, verifySignature } from "./keys.js";
import { leafHash } from "./merkle.js";
import { KINDS, LATEST_VERSION, NAME_FIELD, shapeOf } from "./shapes.js";

export const STATEMENT_PREFIX = "unswayed statement v1\n";
const ENTRY_BYTES = 65_535;
const aCount = anInteger(1, 1_000_000);
const aTime = anInteger(-Number.MAX_SAFE_INTEGER);

// What a statement of any version has, where it has it. With these alone an entry can be signed, linked and opened.
const ENVELOPE = ["v", "kind", "author", "id", "ledger", "open", "seen", "after", "content"];
const anEntry = objectOf(
  {
    index: anIndex,
    number: anIndex,
    time: aTime,
    signature: aString,
    statement: objectOf(
      { v: aCount, kind: aString, author: aString },
      { id: aName, ledger: aString, open: aString, seen: aString, after: anIndex, content: mapOf(aString) },
      anything,
    ),
  },
  { prev: aString },
);

// The other fields of formats 1 to 3.
const FIELD_TYPES = {
  at: aTime,
  seat: anIndex,
  of: listOf(anIndex),
  round: aCount,
  anchor: aString,
  decision: aString,
  key: aString,
  consent: aString,
  rules: aCount,
  protocol: aString,
  capture: aString,
  order: aString,
  last_n: anInteger(0, 1_000_000),
  blind_first: oneOf(1),
  window: aCount,
  continues: aName,
  continues_head: aString,
  inferred_rounds: oneOf(1),
  keep_until: aTime,
  tick: aCount,
};
const FIXED_WORDS = {
  decision: ["retire", "keep"],
  protocol: ["silent-start", "parallel-voice", "ensemble", "chain", "debate", "graph", "custom", "observed"],
  capture: ["live", "import"],
  order: ["status", "joined", "confidence"],
};

/** Whether a statement has a version, a kind, a field or a fixed word that none of these formats has anywhere. */
function isOfALaterFormat(statement) {
  const isNewField = (field) => !Object.hasOwn(FIELD_TYPES, field) && !ENVELOPE.includes(field);
  const isNewWord = ([field, words]) => typeof statement[field] === "string" && !words.includes(statement[field]);
  const fixed = Object.entries({ ...FIXED_WORDS, kind: KINDS });
  return statement.v > LATEST_VERSION || Object.keys(statement).some(isNewField) || fixed.some(isNewWord);
}

/** Whether its version defines the statement. One that breaks that definition is damage. */
function isKnown(statement) {
  if (isOfALaterFormat(statement)) return false;
  const fields = Object.keys(statement);
  const content = Object.keys(statement.content ?? {});
  require(!statement.content || content.length, "it is not canonical JSON");
  for (const field of fields.filter((field) => !ENVELOPE.includes(field))) FIELD_TYPES[field](statement[field]);

  const shape = shapeOf(statement);
  const takesNames = statement.kind === "open" || statement.kind === "join";
  const hasField = (field) => shape.fields.allowed.includes(field);
  const hasContent = (field) => shape.content.allowed.includes(field) || (takesNames && NAME_FIELD.test(field));
  if (!shape || !fields.every(hasField) || !content.every(hasContent)) return false;
  const lacking = [
    ...shape.fields.required.filter((field) => !fields.includes(field)),
    ...shape.content.required.filter((field) => !content.includes(field)),
  ];
  require(!lacking.length, `it lacks "${lacking[0]}", which each ${statement.kind} has`);
  return true;
}

/**
 * An entry that its author signed, with content that it commits to. Whether it is in a log is not checked here.
 *
 * `data` is the entry's text, and `openings` maps fields to bytes. The record has the entry's fields, `kind`, `seat`,
 * `hash`, the decoded `content`, and `known`, which is false where a later format wrote it.
 */
export async function readEntry(data, openings = {}) {
  require(data.length <= ENTRY_BYTES && utf8(data).length <= ENTRY_BYTES, "it is longer than an entry may be");
  const entry = anEntry(parseJson(data));
  const { statement } = entry;
  require(canonical(entry) === data, "it is not canonical JSON");
  const known = isKnown(statement);
  // A later version may sign with another algorithm. Nothing rests on an entry that is not known.
  if (statement.v <= LATEST_VERSION || statement.author.startsWith(KEY_PREFIX)) {
    await verifySignature(statement.author, STATEMENT_PREFIX + canonical(statement), unb64(entry.signature));
  }
  await verifyContent(statement, openings);
  const content = decodeContent(known ? openings : {});
  return { ...entry, kind: statement.kind, seat: statement.seat, hash: await leafHash(data), content, known };
}

/** Whether a record commits to a field that is not at hand: sealed, erased or withheld. */
export const lacks = (record, field) => field in (record.statement.content ?? {}) && !(field in record.content);
