// The checks on Ed25519 that WebCrypto leaves out, and that browsers therefore differ on (RFC 8032, section 5.1).
//
// Under a key of small order, one signature fits every message. A key with a small component lets one secret stand
// behind eight public keys, and so take eight seats.

import { littleEndian } from "./bytes.js";

const PRIME = 2n ** 255n - 19n;
const ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;

function mod(number) {
  const rest = number % PRIME;
  return rest < 0n ? rest + PRIME : rest;
}

function power(base, exponent) {
  let result = 1n;
  for (const bit of exponent.toString(2)) result = mod(result * result * (bit === "1" ? base : 1n));
  return result;
}

const CURVE_D = mod(-121665n * power(121666n, PRIME - 2n));
const ROOT_OF_MINUS_ONE = power(2n, (PRIME - 1n) / 4n);

/** The y of an encoded point. The top bit is the sign of x, on which the point's order does not depend. */
const yOf = (encoded) => littleEndian(encoded) % 2n ** 255n;

/** An x of the point with this y, or null where the curve has none (5.1.3). */
function xOf(y) {
  const square = mod((y * y - 1n) * power(mod(CURVE_D * y * y + 1n), PRIME - 2n));
  const root = power(square, (PRIME + 3n) / 8n);
  return [root, mod(root * ROOT_OF_MINUS_ONE)].find((x) => mod(x * x) === square) ?? null;
}

/** The sum of two points in extended coordinates (5.1.4). It also doubles. */
function addPoints([x1, y1, z1, t1], [x2, y2, z2, t2]) {
  const a = mod((y1 - x1) * (y2 - x2));
  const b = mod((y1 + x1) * (y2 + x2));
  const c = mod(2n * CURVE_D * t1 * t2);
  const d = mod(2n * z1 * z2);
  const [e, f, g, h] = [b - a, d - c, d + c, b + a];
  return [mod(e * f), mod(g * h), mod(f * g), mod(e * h)];
}

/** Whether 32 bytes are the one spelling of a point of the prime-order subgroup, other than the identity. */
export function isInSubgroup(encoded) {
  const y = yOf(encoded);
  const x = y < PRIME ? xOf(y) : null;
  if (x === null || x === 0n) return false;
  const point = [x, y, 1n, mod(x * y)];
  let multiple = [0n, 1n, 1n, 0n];
  for (const bit of ORDER.toString(2)) {
    multiple = addPoints(multiple, multiple);
    if (bit === "1") multiple = addPoints(multiple, point);
  }
  const [lastX, lastY, lastZ] = multiple;
  return lastX === 0n && lastY === lastZ;
}

/** Whether R and S have their one spelling, and R is not the identity. The equation rules out other small orders. */
export function isWellFormedSignature(signature) {
  if (signature.length !== 64) return false;
  const y = yOf(signature.subarray(0, 32));
  return y < PRIME && y !== 1n && littleEndian(signature.subarray(32)) < ORDER;
}
