// From what people type to what is recorded, and back. A value that could mean two things is refused, with the cause.

const LONGEST_TEXT = 1_000_000;
const ZEROS = [0x660, 0x6f0, 0x966]; // of the Arabic, Persian and Devanagari digits that a phone's keypad may give
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\u202a-\u202e\u2066-\u2069\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const DIRECTING = /[\u202a-\u202e\u2066-\u2069]/g;
const UNNOTICED = /[\u0300-\u036f\p{Z}\p{Cc}\p{Cf}\p{P}]/gu;

export const isBlank = (text) => /^[\p{Z}\p{Cc}\p{Cf}]*$/u.test(text);
export const listed = (names, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(names);
export const names = (seats, type = undefined) => listed(seats.map((seat) => seat.shown), type);

/** A name, to stand in a sentence. Unless they are isolated, two right-to-left ones swap places around a comma. */
export function isolated(name) {
  return RIGHT_TO_LEFT.test(name) ? `\u2068${name.replace(DIRECTING, "")}\u2069` : name;
}

/** The first two names that differ only in case, accents, spacing or punctuation; or undefined. */
export function lookAlikes(all) {
  const seen = new Map();
  for (const name of all) {
    const bare = name.normalize("NFKD").toUpperCase().toLowerCase().replace(UNNOTICED, "");
    if (seen.has(bare)) return [seen.get(bare), name];
    seen.set(bare, name);
  }
  return undefined;
}

/** Never rounded: 0.996 is not certainty. */
export const percent = (share) => `${Number((share * 100).toPrecision(12))}%`;

/** A text that must say something, without the space around it. */
export function words(typed, ifBlank) {
  if (isBlank(typed)) throw new Error(ifBlank);
  if (typed.length > LONGEST_TEXT) throw new Error("A text has at most a million characters. Shorten it.");
  return typed.trim().toWellFormed();
}

/** The lines of a list, without the empty ones. */
export function items(typed) {
  const lines = typed.toWellFormed().split("\n");
  return lines.filter((line) => !isBlank(line)).map((line) => line.trim());
}

function plainDigit(digit) {
  const code = digit.codePointAt(0);
  const zero = ZEROS.find((first) => code >= first && code <= first + 9);
  return zero ? String(code - zero) : digit;
}

/** A number's digits, with a point for a decimal comma; or null. */
function numeral(typed) {
  const text = typed.normalize("NFKC").trim().replace(/\p{Nd}/gu, plainDigit).replace("−", "-").replace("٫", ".");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new Error(`“${text}” can be read in two ways. Write ${text.replace(",", "")} or ${text.replace(",", ".")}.`);
  }
  const parts = /^(?<sign>[+-]?)(?<whole>\d*)(?:[.,](?<fraction>\d*))?$/.exec(text)?.groups;
  if (!parts?.whole && !parts?.fraction) return null;
  return `${parts.sign === "-" ? "-" : ""}${parts.whole || "0"}${parts.fraction ? `.${parts.fraction}` : ""}`;
}

/** Per cent, as a share of 1. */
export function readConfidence(typed) {
  const digits = typed.replace(/[%％٪]\s*$/, "");
  const number = Number(numeral(digits) ?? NaN);
  if (!(number >= 0 && number <= 100)) throw new Error("Your confidence is a number from 0 to 100, in per cent.");
  if (number > 0 && number <= 1 && digits === typed) {
    const meant = percent(number);
    const ways = `For ${meant}, write ${parseFloat(meant)}. For ${number}%, add the % sign.`;
    throw new Error(`Confidence is in per cent. ${ways}`);
  }
  return Number((number / 100).toPrecision(12));
}

/** `offered` is a list of choices, "number", or undefined for free text. */
export function readStance(typed, offered) {
  if (Array.isArray(offered)) {
    if (!offered.includes(typed)) throw new Error("Choose your stance first.");
    return typed;
  }
  const stance = offered === "number" ? numeral(typed) : words(typed, "Write your stance first.");
  if (stance === null) throw new Error("Your stance is a number, such as 12 or 0.5, with no units or separators.");
  return stance;
}
