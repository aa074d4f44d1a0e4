// Characters as the rules count them. A length is in code points, while a place in a string is in UTF-16 units.

import { foldCase } from "../../modules/roster.js";

export const SPACE = String.raw`\p{White_Space}\x1c-\x1f`; // for use inside a pattern's brackets
const SPACES = new RegExp(`[${SPACE}]+`, "gu");
const A_SPACE = new RegExp(`[${SPACE}]`, "u");
const PUNCTUATION = /[\p{P}$+<=>^`|~]/uy;
const PAIRS = /[\ud800-\udbff][\udc00-\udfff]/g;

/** A pattern from a template literal, in which a backslash needs no second one. */
export function pattern(flags) {
  return (source, ...parts) => new RegExp(String.raw(source, ...parts), flags);
}

/** The match of a sticky pattern at a place, or null. */
export function matchAt(sticky, text, place) {
  sticky.lastIndex = place;
  return sticky.exec(text);
}

export const lengthOf = (text) => text.length - (text.match(PAIRS)?.length ?? 0);

export const isInsideCharacter = (text, place) => (text.charCodeAt(place) & 0xfc00) === 0xdc00;

/** The place that is so many characters further, or further back if `count` is negative. It stops at the ends. */
export function moved(text, place, count) {
  const step = Math.sign(count);
  for (let left = Math.abs(count); left > 0 && 0 <= place + step && place + step <= text.length; left--) {
    place += isInsideCharacter(text, place + step) ? 2 * step : step;
  }
  return place;
}

export const isSpace = (character) => A_SPACE.test(character);
export const squeezed = (text) => text.replace(SPACES, "");
export const singlySpaced = (text) => trimmed(text.replace(SPACES, " "));

export function trimmedStart(text, isEdge = isSpace) {
  let start = 0;
  while (start < text.length && isEdge(text[start])) start++;
  return text.slice(start);
}

export function trimmedEnd(text, isEdge = isSpace) {
  let stop = text.length;
  while (stop > 0 && isEdge(text[stop - 1])) stop--;
  return text.slice(0, stop);
}

export const trimmed = (text, isEdge = isSpace) => trimmedEnd(trimmedStart(text, isEdge), isEdge);

/** Only ASCII's letters change, so that each character keeps its place. */
export const lowered = (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

export const caseFolded = (text) => lowered(text).replace(/[^\0-\x7f]+/g, foldCase);

/** Case and spacing aside, as two names or stances are compared. */
export const folded = (text) => squeezed(caseFolded(text.normalize("NFKC")));

export const isPunctuationAt = (text, place) => matchAt(PUNCTUATION, text, place) !== null;

export function pastPunctuation(text, place) {
  while (isPunctuationAt(text, place)) place = moved(text, place, 1);
  return place;
}

/** Squeezed, and without the punctuation at its ends. */
export function coreOf(spaced) {
  const text = squeezed(spaced);
  const start = pastPunctuation(text, 0);
  let stop = text.length;
  while (stop > start && isPunctuationAt(text, moved(text, stop, -1))) stop = moved(text, stop, -1);
  return text.slice(start, stop);
}

/** How many units are the same from these places on, in whole characters. */
export function alikeFrom(one, start, other, otherStart) {
  let size = 0;
  while (start + size < one.length && one[start + size] === other[otherStart + size]) size++;
  return size > 0 && isInsideCharacter(one, start + size) ? size - 1 : size;
}

/** How many units are the same at the start and, of the rest, at the end. */
export function alikeAtTheEnds(one, other) {
  const head = alikeFrom(one, 0, other, 0);
  const most = Math.min(one.length, other.length) - head;
  let tail = 0;
  while (tail < most && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return { head, tail: isInsideCharacter(one, one.length - tail) ? tail - 1 : tail };
}
