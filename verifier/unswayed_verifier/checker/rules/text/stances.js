// When two stances are the same. Case, spacing and edge punctuation do not matter, and numbers count by value.
//
// A stance's key is its folded text, which has no space; for a number, `NUMERATOR DENOMINATOR UNIT` in lowest terms.

import { folded, lengthOf, singlySpaced } from "./characters.js";

const LONGEST_NUMBER = 60; // characters
const EDGE = new Set(" .,;:!?¡¿…'\"`_‘’‚“”„«»‹›()[]{}。、，；：！？．（）「」『』【】《》〈〉،؛؟।");
const DASHES = new Set("-‐‑‒–—―•");
const STARTS_A_NUMBER = new Set("0123456789.$€£¥₹");
// Folding would also turn 10⁶ into 106, so a number gets only these replacements.
const FANCY = "−–％＋－．，٪٫٬’０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९";
const PLAIN = "--%+-.,%.,'" + "0123456789".repeat(4);
const DIGITS = [
  /(?<ratio>[0-9]+\/[1-9][0-9]*)/,
  /(?<grouped>[1-9][0-9]{0,2}(?:[, '][0-9]{3})+(?:\.[0-9]+)?)/, // 1,234.5
  /(?<dotted>[1-9][0-9]{0,2}(?:[. ][0-9]{3})+,[0-9]+)/, // 1.234,5
  /(?<plain>(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?)/,
];
const NUMBER = new RegExp(
  `^(?<sign>[-+]?)(?<before>[$€£¥₹]?) ?(?:${DIGITS.map(({ source }) => source).join("|")})` +
    " ?(?:(?<percent>%|per ?cent)|(?<after>[$€£¥₹]))?$",
  "i",
);

const plainly = (text) => Array.from(text, (character) => PLAIN[FANCY.indexOf(character)] ?? character).join("");

/** Equal for stances that are the same, and empty for a blank one. */
export function stanceKey(stance) {
  const bare = withoutEdges(singlySpaced(stance));
  const match = lengthOf(stance) <= LONGEST_NUMBER && NUMBER.exec(plainly(bare));
  return match ? numberKey(quantityFrom(match.groups)) : folded(bare);
}

export const numberKey = ({ numerator, denominator, unit }) => `${numerator} ${denominator} ${unit}`;

/** `{numerator, denominator, unit}`, or null for the key of a text. The unit is a currency's sign, or empty. */
export function quantityOf(key) {
  if (!key.includes(" ")) return null;
  const [numerator, denominator, unit] = key.split(" ");
  return { numerator: BigInt(numerator), denominator: BigInt(denominator), unit };
}

export const isAtMost = (one, other) => one.numerator * other.denominator <= other.numerator * one.denominator;

/** Unless it is nothing else. A mark that may carry meaning stays: `C#`, `A-`, `A*`, `-1`. */
function withoutEdges(text) {
  let [start, stop] = [0, text.length];
  while (start < stop) {
    const [first, last] = [text[start], text[stop - 1]];
    const isBeforeNumber = STARTS_A_NUMBER.has(plainly(text.charAt(start + 1)));
    if (EDGE.has(last) || (DASHES.has(last) && text[stop - 2] === " ")) {
      stop--;
    } else if ((first === "." || DASHES.has(first)) && isBeforeNumber && !text.startsWith("..", start)) {
      break; // a decimal point, or a minus
    } else if (EDGE.has(first) || DASHES.has(first)) {
      start++;
    } else if (first === "*") {
      start++;
      if (last === "*") stop--;
    } else {
      break;
    }
  }
  return text.slice(start, stop) || text;
}

function quantityFrom({ sign, before, ratio, grouped, dotted, plain, percent, after = "" }) {
  const decimal = grouped?.replace(/[, ']/g, "") ?? (dotted?.replace(/[. ]/g, "") ?? plain)?.replace(",", ".");
  let [numerator, denominator] = ratio ? ratio.split("/").map(BigInt) : fractionOf(decimal);
  if (percent) denominator *= 100n;
  const divisor = greatestDivisor(numerator, denominator);
  if (sign === "-") numerator = -numerator;
  return { numerator: numerator / divisor, denominator: denominator / divisor, unit: before + after };
}

function fractionOf(decimal) {
  const [digits, exponent = "0"] = decimal.split(/e/i);
  const [whole, places = ""] = digits.split(".");
  const shift = Number(exponent) - places.length;
  const power = 10n ** BigInt(Math.abs(shift));
  return shift < 0 ? [BigInt(whole + places), power] : [BigInt(whole + places) * power, 1n];
}

function greatestDivisor(one, other) {
  return other === 0n ? one : greatestDivisor(other, one % other);
}
