// Content: the text beside the log, and the commitments that tie it to a statement.
//
//     commitment = SHA-256("unswayed commitment v1" LF || lp(id) || lp(author) || lp(field) || lp(salt) || lp(bytes))
//     lp(x)      = the length of x as 4 big-endian bytes || x
//     opening    = salt (32 bytes) || bytes

import { b64, fromUtf8, sha256, utf8 } from "./bytes.js";
import { Damage, require } from "./errors.js";
import { aFlag, aNumber, aString, anInteger, anything, listOf, mapOf } from "./json.js";
import { objectOf, oneOf, optional, pairOf, parseJson } from "./json.js";

export const SALT_BYTES = 32;
export const MOST_SEATS = 1000;
export const anIndex = anInteger(0);

export function aName(value) {
  const fits = aString(value).length > 0 && value.length <= 400 && [...value].length <= 200;
  require(fits, "a name of 1 to 200 characters was expected");
  return value;
}

const aMessage = objectOf({ role: aString, content: aString }, { name: optional(aString) });
const aSeat = objectOf(
  {},
  {
    kind: oneOf("model", "person"),
    status: optional(aNumber(-1e15, 1e15)),
    role: optional(oneOf("moderator")),
    key: optional(aString),
  },
);
const aTemplate = objectOf({ role: aString, text: aString }, { name: optional(aString) });
const anOpeningTemplate = objectOf({ messages: listOf(aTemplate) }, { of: optional(aString) });
const someTemplates = objectOf(
  {},
  { sources: listOf(aString), opening: listOf(anOpeningTemplate), message: listOf(aTemplate), fields: listOf(aString) },
);

// Every other field is UTF-8 text.
const JSON_CONTENT = {
  __proto__: null,
  prompt: (value) => (typeof value === "string" ? value : listOf(aMessage)(value)),
  confidence: aNumber(0, 1),
  labels: mapOf(aString),
  addresses: mapOf(aString),
  roster: objectOf({ seats: listOf(aSeat, 0, MOST_SEATS) }, { edges: listOf(pairOf(anIndex, anIndex)) }),
  imported: objectOf({ format: aString, sha256: aString, file: aString }, { in_order: aFlag }),
  erased: listOf(pairOf(anIndex, aString)),
  receipt: objectOf({ checkpoint: aString }, { timestamps: listOf(aString) }),
  details: mapOf(anything),
  run: mapOf(anything),
  opaque: listOf(objectOf({ hash: aString, what: aString }, { unknown: aFlag })),
  issued: listOf(aString),
  stances: (value) => (value === "number" ? value : listOf(aName, 2, 100)(value)),
  templates: someTemplates,
};

function lengthPrefix({ length }) {
  return [length >>> 24, length >>> 16, length >>> 8, length];
}

/** `opening` is bytes. */
export async function commitment({ id = "", author }, field, opening) {
  const parts = [utf8(id), utf8(author), utf8(field), opening.subarray(0, SALT_BYTES), opening.subarray(SALT_BYTES)];
  return b64(await sha256("unswayed commitment v1\n", ...parts.flatMap((part) => [lengthPrefix(part), part])));
}

/** `openings` maps each field that is at hand to its bytes. */
export async function verifyContent(statement, openings) {
  for (const [field, opening] of Object.entries(openings)) {
    const signed = statement.content?.[field];
    const matches = opening.length >= SALT_BYTES && (await commitment(statement, field, opening)) === signed;
    require(matches, `its ${JSON.stringify(field.slice(0, 40))} is not what was signed`);
  }
}

export function decodeContent(openings) {
  const content = Object.create(null);
  for (const [field, opening] of Object.entries(openings)) {
    try {
      const text = fromUtf8(opening.subarray(SALT_BYTES));
      content[field] = field in JSON_CONTENT ? JSON_CONTENT[field](parseJson(text)) : text;
    } catch (error) {
      throw error instanceof Damage ? new Damage(`its "${field}" is malformed: ${error.message}`) : error;
    }
  }
  return content;
}
