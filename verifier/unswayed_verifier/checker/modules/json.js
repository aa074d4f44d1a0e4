// JSON, read by type. `JSON.parse` alone hides what another verifier would refuse: `1.0` for an integer, half a
// surrogate pair, and the first value of a repeated name.
//
// A type is a function from a parsed value to a plain one, and throws Damage where the value does not fit.

import { Damage, Refusal, require } from "./errors.js";

const NESTING = 200;
const SPACE = /[ \t\n\r]*/y;
const SCALAR = /true|false|null|-?(?:0|[1-9][0-9]*)(?<fraction>(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)/y;
const QUOTE_OR_ESCAPE = /"|\\./gs;

/** An object, with every member in the order written. */
class Members {
  pairs = [];
}

/** A number that was written with a point or an exponent. */
class Fraction {
  constructor(value) {
    require(Number.isFinite(value), "a number is out of range");
    this.value = value;
  }
}

class JsonParser {
  constructor(source) {
    this.source = source;
    this.place = 0;
  }

  /** The next character that is no white space. */
  peek() {
    SPACE.lastIndex = this.place;
    SPACE.test(this.source);
    this.place = SPACE.lastIndex;
    return this.source[this.place];
  }

  takes(mark) {
    if (this.peek() !== mark) return false;
    this.place++;
    return true;
  }

  malformed() {
    const ended = this.place >= this.source.length;
    return new Damage(
      ended ? "it ends too soon, in the middle of its JSON" : `its JSON is malformed at character ${this.place + 1}`,
    );
  }

  value(depth) {
    if (depth > NESTING)
      throw new Refusal(`It holds JSON that is nested over ${NESTING} deep, which no ledger writes.`);
    if (this.takes("[")) return this.items("]", () => this.value(depth + 1));
    if (this.takes("{")) {
      const members = new Members();
      members.pairs = this.items("}", () => this.member(depth + 1));
      return members;
    }
    return this.peek() === '"' ? this.string() : this.scalar();
  }

  items(closing, read) {
    const items = [];
    if (this.takes(closing)) return items;
    do items.push(read());
    while (this.takes(","));
    if (!this.takes(closing)) throw this.malformed();
    return items;
  }

  member(depth) {
    if (this.peek() !== '"') throw this.malformed();
    const name = this.string();
    if (!this.takes(":")) throw this.malformed();
    return [name, this.value(depth)];
  }

  string() {
    let mark;
    QUOTE_OR_ESCAPE.lastIndex = this.place + 1;
    do mark = QUOTE_OR_ESCAPE.exec(this.source);
    while (mark && mark[0] !== '"');
    if (!mark) {
      this.place = this.source.length;
      throw this.malformed();
    }
    let string;
    try {
      string = JSON.parse(this.source.slice(this.place, mark.index + 1));
    } catch {
      throw this.malformed();
    }
    if (!string.isWellFormed()) throw this.malformed();
    this.place = mark.index + 1;
    return string;
  }

  scalar() {
    SCALAR.lastIndex = this.place;
    const match = SCALAR.exec(this.source);
    if (!match) throw this.malformed();
    this.place = SCALAR.lastIndex;
    return match.groups.fraction ? new Fraction(Number(match[0])) : JSON.parse(match[0]);
  }
}

/** The value, for a type to read. */
export function parseJson(source) {
  const parser = new JsonParser(source);
  const value = parser.value(0);
  if (parser.peek() !== undefined) throw parser.malformed();
  return value;
}

/** RFC 8785, for the plain values that are signed: ASCII names, and integers for numbers. */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (typeof value === "number") require(Number.isSafeInteger(value), "it is not canonical JSON");
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const names = Object.keys(value).filter((name) => value[name] !== undefined);
  require(!/[^\0-\x7f]/.test(names.join("")), "it is not canonical JSON");
  return `{${names.sort().map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`)}}`;
}

// Types

function typeWhere(fits, expected) {
  return (value) => {
    require(fits(value), `${expected} was expected`);
    return value;
  };
}

export const aString = typeWhere((value) => typeof value === "string", "a string");
export const aFlag = typeWhere((value) => typeof value === "boolean", "true or false");
export const oneOf = (...words) => typeWhere((value) => words.includes(value), words.join(" or "));
export const optional = (type) => (value) => (value === null ? undefined : type(value));

export function anInteger(least, most = Number.MAX_SAFE_INTEGER) {
  const fits = (value) => Number.isInteger(value) && least <= value && value <= most;
  return typeWhere(fits, `an integer from ${least} to ${most}`);
}

export function aNumber(least, most) {
  const fits = (value) => typeof value === "number" && least <= value && value <= most;
  const type = typeWhere(fits, `a number from ${least} to ${most}`);
  return (value) => type(value instanceof Fraction ? value.value : value);
}

export function listOf(type, least = 0, most = Infinity) {
  return (value) => {
    require(Array.isArray(value), "a list was expected");
    require(least <= value.length && value.length <= most, "a list has too few or too many items");
    return value.map((item) => type(item));
  };
}

export function pairOf(first, second) {
  return (value) => {
    require(Array.isArray(value) && value.length === 2, "a list of two was expected");
    return [first(value[0]), second(value[1])];
  };
}

/** The result has no prototype, so `constructor` is a name like any other. Of a repeated name, the last counts. */
function readMembers(value, typeOf) {
  require(value instanceof Members, "an object was expected");
  const object = Object.create(null);
  for (const [name, member] of value.pairs) {
    try {
      object[name] = typeOf(name)(member);
    } catch (error) {
      throw error instanceof Damage ? new Damage(`${JSON.stringify(name.slice(0, 40))}: ${error.message}`) : error;
    }
  }
  return object;
}

export const mapOf = (type) => (value) => readMembers(value, () => type);

/** An object with these fields and, unless `others` gives their type, no more. */
export function objectOf(required, allowed = {}, others = () => require(false, "there is no such field")) {
  const types = new Map(Object.entries({ ...required, ...allowed }));
  return (value) => {
    const object = readMembers(value, (name) => types.get(name) ?? others);
    for (const name of Object.keys(required)) require(name in object, `the field "${name}" is missing`);
    return object;
  };
}

export function anything(value) {
  if (value instanceof Fraction) return value.value;
  if (value instanceof Members) return readMembers(value, () => anything);
  return Array.isArray(value) ? value.map(anything) : value;
}
