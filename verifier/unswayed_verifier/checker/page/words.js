// Text reduced to what survives copying. It is coarser than the rules' matching, and errs towards finding more.

import { foldCase } from "../modules/roster.js";

const UNSPACED =
  "\\u0e00-\\u109f\\u1780-\\u17ff\\u3005-\\u3007\\u3040-\\u30ff\\u3400-\\u9fff\\ua000-\\ua4cf\\u{20000}-\\u{323af}";
const UNSPACED_LETTER = new RegExp(`[${UNSPACED}]`, "gu");
const CODE_ESCAPE = /\\+(?:u([0-9a-f]{4})|x([0-9a-f]{2})|[nrtbf])?/gi;
const BYTES = /\\+x[c-f][0-9a-f](?:\\+x[89ab][0-9a-f]){1,3}/g; // as Python shows UTF-8
const COLOUR = /\x1b\[[0-9;]{0,40}[A-Za-z]/g;
const ENTITY =
  /&(?:amp;)*(?:#([0-9]{1,6})|#x([0-9a-f]{1,5})|([a-z])(?:acute|grave|circ|uml|tilde|cedil)|[a-z]{2,8});/gi;
const CUT = "trunca|tronqu|gekürzt|omitted|elided|trimmed|clipped|snip|redacted|cut off|截断|省略|以下略";
const CUT_WORDS = new RegExp(`${CUT}|(?:[0-9]|more) (?:char|byte|token)`, "gi");

function unescaped(text) {
  const fromCode = (_, wide, narrow) => (wide || narrow ? String.fromCharCode(parseInt(wide ?? narrow, 16)) : " ");
  const fromEntity = (_, decimal, hexadecimal, letter = " ") =>
    decimal || hexadecimal ? String.fromCodePoint(decimal ? Number(decimal) : parseInt(hexadecimal, 16)) : letter;
  const fromBytes = (bytes) =>
    new TextDecoder().decode(Uint8Array.from(bytes.match(/x../g), (byte) => parseInt(byte.slice(1), 16)));
  return text.replace(ENTITY, fromEntity).replace(BYTES, fromBytes).replace(CODE_ESCAPE, fromCode).replace(COLOUR, "");
}

/** Runs of letters and digits, without case or accents. In a script without spaces, each character is one. */
export function wordsOf(text) {
  const bare = unescaped(text)
    .normalize("NFKD")
    .replace(/[\p{M}\p{Cf}]/gu, "");
  const folded = bare
    .toLowerCase()
    .replace(/[^\0-\x7f]+/g, foldCase)
    .replaceAll("ı", "i");
  return folded.replace(UNSPACED_LETTER, " $& ").match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Only the letters, so that spacing, line numbers and markup tags hide nothing. */
export function lettersOf(text) {
  return wordsOf(unescaped(text).replace(/<\/?[a-z][^<>]{0,200}>/gi, ""))
    .join("")
    .replace(/\p{N}/gu, "");
}

/** Whether a text has what may be a logger's mark of a cut. */
export function mayBeCut(text) {
  const readable = unescaped(text)
    .replace(/\p{Cf}/gu, "")
    .normalize("NFKC");
  const isMarked = ({ index }) => /[[<(【]|\.\.\.|---/.test(readable.slice(Math.max(index - 120, 0), index));
  return /\.\.\.\]?$/.test(readable.trimEnd()) || [...readable.matchAll(CUT_WORDS)].some(isMarked);
}

/** How many words a text has at least. Two characters of a script without spaces count as one. */
export function leastWords(text) {
  const unspaced = (text.match(UNSPACED_LETTER) ?? []).filter((letter) => /\p{L}/u.test(letter)).length;
  const spaced = text.replace(UNSPACED_LETTER, "").split(/\s+/);
  return Math.floor(unspaced / 2) + spaced.filter((word) => /\p{L}/u.test(word) && !/[<>\\&]|:\/\//.test(word)).length;
}

/** A function that is worked out once for each argument. */
export function remembered(work) {
  const results = new Map();
  return (text) => {
    if (!results.has(text)) results.set(text, work(text));
    return results.get(text);
  };
}
