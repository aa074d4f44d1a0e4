// Bytes, text and SHA-256. Base64 has exactly one accepted spelling of a value.

import { Damage, require } from "./errors.js";

const ENCODER = new TextEncoder();
const DECODER = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const utf8 = (text) => ENCODER.encode(text);

export function fromUtf8(bytes) {
  try {
    return DECODER.decode(bytes);
  } catch {
    throw new Damage("it is not UTF-8 text");
  }
}

export function b64(bytes) {
  return btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
}

/** Standard, padded base64, of `length` bytes where that is given. */
export function unb64(text, length = undefined) {
  let binary;
  try {
    binary = atob(text);
  } catch {
    throw new Damage("a hash, key or signature is not base64");
  }
  // Spare bits would let two strings stand for one hash or signature.
  require(btoa(binary) === text, "a hash, key or signature is not canonical base64");
  require(length === undefined || binary.length === length, `a hash, key or salt is not ${length} bytes long`);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return bytes;
}

export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Each part is text, bytes, or a list of byte values. */
export function concat(...parts) {
  const pieces = parts.map((part) => (typeof part === "string" ? utf8(part) : part));
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

export const sha256 = async (...parts) => new Uint8Array(await crypto.subtle.digest("SHA-256", concat(...parts)));

export const bigEndian = (bytes) => BigInt(`0x0${hex(bytes)}`);
export const littleEndian = (bytes) => bigEndian(bytes.slice().reverse());
