// From text as it was recorded to text as it reads: entities and escapes undone, invisible characters dropped, NFKC.

import { ENTITIES } from "./entities.js";

const ENTITY = /&(?:amp;)*(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|([a-zA-Z]{2,8}));/g;
// HTML reads the numbers from 0x80 to 0x9f as Windows-1252 does.
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const NOT_FOR_HTML = /[\x01-\x08\x0b\x0e-\x1f\x7f\p{Noncharacter_Code_Point}]/u;
// Any number of backslashes is one escape, so that text reads the same however often it was put into JSON.
const ESCAPES = [
  /u([dD][89abAB][0-9a-fA-F]{2})\\+u([dD][c-fC-F][0-9a-fA-F]{2})/,
  /(x[c-f][0-9a-f](?:\\+x[89ab][0-9a-f]){1,3})/, // as Python shows UTF-8
  /(u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|x[0-9a-fA-F]{2})/,
  /([nrtbfNRTBF])/,
];
const ESCAPE = new RegExp(String.raw`\\+(?:${ESCAPES.map(({ source }) => source).join("|")})?`, "g");
const INVISIBLE = /\x1b\[[0-9;]{0,40}[A-Za-z]|[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]/g;
const LENIENT_UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

const fromHex = (digits) => parseInt(digits, 16);
const characterOf = (code) => (code > 0x10ffff ? "\ufffd" : String.fromCodePoint(code).toWellFormed());

function numberedEntity(code) {
  if (code === 0) return "\ufffd";
  if (0x80 <= code && code <= 0x9f) return WINDOWS_1252[code - 0x80];
  return characterOf(code).replace(NOT_FOR_HTML, "");
}

function namedEntity(name) {
  if (ENTITIES.has(name)) return ENTITIES.get(name).text;
  for (let length = name.length - 1; length > 1; length--) {
    const entity = ENTITIES.get(name.slice(0, length));
    if (entity?.isPrefix) return `${entity.text}${name.slice(length)};`;
  }
  return `&${name};`;
}

function undoEntity(_, decimal, hexadecimal, name) {
  if (name) return namedEntity(name);
  return numberedEntity(decimal ? Number(decimal) : fromHex(hexadecimal));
}

function undoEscape(_, high, low, bytes, code, letter) {
  if (high) return String.fromCharCode(fromHex(high), fromHex(low));
  if (bytes) return LENIENT_UTF8.decode(Uint8Array.from(bytes.match(/[0-9a-f]{2}/g), fromHex));
  if (code) return characterOf(fromHex(code.slice(1)));
  if (letter) return letter === "n" ? "\n" : " ";
  return "";
}

export const unescaped = (raw) => raw.replace(ENTITY, undoEntity).replace(ESCAPE, undoEscape);

export const readable = (raw) => unescaped(raw).replace(INVISIBLE, "").normalize("NFKC");
