// RFC 3161 replies: whether one grants a token for a text. Who signed the token is not checked here.

import { hex, unb64, utf8 } from "./bytes.js";
import { require } from "./errors.js";

const [INTEGER, OCTETS, OID, TIME, SEQUENCE, SET, EXPLICIT] = [0x02, 0x04, 0x06, 0x18, 0x30, 0x31, 0xa0];
const CONSTRUCTED = 0x20;
const DER_NESTING = 32;
const SIGNED_DATA = "2a864886f70d010702";
const TOKEN_INFO = "2a864886f70d0109100104";
const DIGESTS = { "608648016503040201": "SHA-256", "608648016503040202": "SHA-384", "608648016503040203": "SHA-512" };
const NO_REPLY = "a timestamp is not an RFC 3161 reply";

/** The DER elements that fill some bytes, each `{tag, body, children}`. */
function derElements(bytes, depth = 0) {
  require(depth < DER_NESTING, NO_REPLY);
  const elements = [];
  for (let place = 0; place < bytes.length;) {
    const tag = bytes[place++];
    let length = bytes[place++];
    if (length >= 0x80) {
      const digits = bytes.subarray(place, (place += length - 0x80));
      length = digits.reduce((sum, digit) => sum * 256 + digit, 0);
      require(length >= 0x80 && digits[0] !== 0, NO_REPLY);
    }
    require(place + length <= bytes.length, NO_REPLY);
    const body = bytes.subarray(place, (place += length));
    elements.push({ tag, body, children: tag & CONSTRUCTED ? derElements(body, depth + 1) : [] });
  }
  return elements;
}

/** The elements, once they are seen to begin with these tags. */
function beginningWith(elements, ...tags) {
  require(tags.every((tag, place) => elements[place]?.tag === tag), NO_REPLY);
  return elements;
}

function onlySequence(elements) {
  require(elements.length === 1, NO_REPLY);
  return beginningWith(elements, SEQUENCE)[0].children;
}

/** `reply` is in base64. */
export async function requireTimestampOver(reply, text) {
  const [status, token] = beginningWith(onlySequence(derElements(unb64(reply))), SEQUENCE, SEQUENCE);
  const [code] = beginningWith(status.children, INTEGER);
  require(["00", "01"].includes(hex(code.body)), "a timestamp's authority refused the request");

  const [tokenType, signedData] = beginningWith(token.children, OID, EXPLICIT);
  const signed = beginningWith(onlySequence(signedData.children), INTEGER, SET, SEQUENCE);
  const [infoType, wrapped] = beginningWith(signed[2].children, OID, EXPLICIT);
  const isToken = hex(tokenType.body) === SIGNED_DATA && hex(infoType.body) === TOKEN_INFO;
  require(isToken && signed.at(-1).tag === SET, NO_REPLY);

  const [info] = beginningWith(wrapped.children, OCTETS);
  const [, , imprint] = beginningWith(onlySequence(derElements(info.body)), INTEGER, OID, SEQUENCE, INTEGER, TIME);
  const [algorithm, digest] = beginningWith(imprint.children, SEQUENCE, OCTETS);
  const name = DIGESTS[hex(beginningWith(algorithm.children, OID)[0].body)];
  const expected = name && hex(new Uint8Array(await crypto.subtle.digest(name, utf8(text))));
  require(expected === hex(digest.body), "a timestamp was issued for another checkpoint");
}
