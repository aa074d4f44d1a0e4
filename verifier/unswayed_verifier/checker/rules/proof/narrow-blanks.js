// What may fill `{{time}}`, `{{id}}` and `{{own}}`. A day is a count of days since 1970, and texts are squeezed.

import { squeezed } from "../text/characters.js";
import { unescaped } from "../text/readable.js";

export const LONGEST_FILL = 80; // characters of a time or an id
const MILLISECONDS_A_DAY = 86_400_000;

/** A pattern's words in any letter case. The flag for that would also apply to a zone's capitals. */
const anyCase = (words) => words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

const MONTHS = "january february march april may june july august september october november december".split(" ");
const MONTH = `(?<month>${anyCase(MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|"))})[.]?`;
const WEEKDAY = anyCase("(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)?,?");
const DAY = `(?<day>[0-3]?[0-9])${anyCase("(?:st|nd|rd|th)?")}`;
const YEAR = "(?<year>[12][0-9]{3})";
const DATES = [
  `${YEAR}[-/.年](?<month>[01]?[0-9])[-/.月](?<day>[0-3][0-9]|[1-9])日?`, // 2026-12-31
  `${WEEKDAY}${MONTH}${DAY},?${YEAR}`, // Thursday, December 31, 2026
  `${WEEKDAY}${DAY}[-.]?${MONTH}[-,]?${YEAR}`, // Thu, 31 Dec 2026
  `${WEEKDAY}${MONTH}${DAY}[0-2][0-9]:[0-5][0-9]:[0-6][0-9](?:${anyCase("utc")})?${YEAR}`, // Thu Dec 31 07:00:00 2026
  `(?<day>[0-3]?[0-9])[-/.](?<month>[01]?[0-9])[-/.]${YEAR}`, // 31/12/2026
  `(?<month>[01]?[0-9])[-/.](?<day>[0-3]?[0-9])[-/.]${YEAR}`, // 12/31/2026
];
const ZONE = `(?:${anyCase("z|utc|gmt")}|[A-Z]{1,3}T)?(?:[-+][01][0-9]:?[0-5][0-9])?`;
const CLOCK = `[0-2]?[0-9]:[0-5][0-9](?::[0-6][0-9](?:[.,][0-9]{1,9})?)?(?:${anyCase("am|pm")})?${ZONE}`;
const MOMENTS = DATES.map((date) => `${date}(?:(?:${anyCase("t|,|at")})?${CLOCK})?`);
const MOMENTS_ANYWHERE = MOMENTS.map((moment) => new RegExp(moment, "g"));
const MOMENTS_ALONE = MOMENTS.map((moment) => new RegExp(`^${moment}$`));
const CLOCK_ALONE = new RegExp(`^${CLOCK}$`);

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const ID_PREFIX = /^(?:call|toolu|tooluse|fc|req|msg|resp|chatcmpl|run|trace|span|thread|session)[_-]/;
const HEXADECIMAL = /^(?:[0-9a-f]{8,64}|[0-9A-F]{8,64})$/;
const MIXED = /^[0-9A-Za-z]{16,64}$/;
const DIGITS_APART = /[0-9][A-Za-z]+[0-9]/;

const PYTHON_WORDS = /(?<=[:,[])(?:True|False|None)(?=[,\]}])/g;
const AS_JSON = { True: "true", False: "false", None: "null" };

export const dayAt = (microseconds) => Math.floor(microseconds / (1000 * MILLISECONDS_A_DAY));

/** Those of the matches that are days of the calendar. */
function daysOf(matches) {
  return matches.filter(Boolean).flatMap(({ groups: { year, month, day } }) => {
    const named = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase()));
    const monthIndex = named < 0 ? Number(month) - 1 : named;
    const date = new Date(Date.UTC(Number(year), monthIndex, Number(day)));
    return date.getUTCMonth() === monthIndex ? [date.getTime() / MILLISECONDS_A_DAY] : [];
  });
}

/** Each date that stands anywhere in a text. */
export const daysIn = (text) => daysOf(MOMENTS_ANYWHERE.flatMap((moment) => [...text.matchAll(moment)]));

/** Whether the whole text is a time of day, or a date within a day of a known one. 01/02/2026 can mean two. */
export function isTimeNear(text, knownDays) {
  const days = daysOf(MOMENTS_ALONE.map((moment) => moment.exec(text)));
  if (!days.length) return CLOCK_ALONE.test(text);
  return days.some((day) => knownDays.some((known) => Math.abs(day - known) <= 1));
}

/** Never a plain number, and never a word. */
export function isRandomId(text) {
  const body = text.replace(ID_PREFIX, "");
  if (/^[0-9]+$/.test(body)) return false;
  return UUID.test(body) || HEXADECIMAL.test(body) || (MIXED.test(body) && (body !== text || DIGITS_APART.test(body)));
}

/** What stays the same whether a text is bare, in JSON or in Python's notation, with its keys in any order. */
export function unserialised(text) {
  const plain = squeezed(unescaped(text)).replace(/["'\\]/g, "");
  if (!plain.startsWith("{") || !plain.endsWith("}")) return plain;
  const members = plain.replace(PYTHON_WORDS, (word) => AS_JSON[word]).split(/[,{}]/);
  return `{${members.sort().join(",")}}`;
}
