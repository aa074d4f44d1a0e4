// What an `open` must say, and when two names are one.

import { require } from "./errors.js";

export const STRUCTURES = ["ensemble", "chain", "debate", "graph", "custom"];

export const isBlank = (text) => /^[\p{White_Space}\x1c-\x1f]*$/u.test(text);

/** Unicode's full case folding, as far as it decides which strings are equal. */
export function foldCase(text) {
  return text.replace(/[^ı]/gu, (letter) => letter.toLowerCase().toUpperCase().toLowerCase());
}

/** What is left of a voice's name without case, spacing, quotes, hyphens and Markdown's emphasis. */
export function foldVoice(name) {
  return foldCase(name.normalize("NFKC")).replace(/[\p{White_Space}\x1c-\x1f*_`"'“”‘’\u2010\u2011-]/gu, "");
}

export function requireName(name) {
  const fits = !isBlank(name) && name.length <= 400 && [...name].length <= 200;
  require(fits, "a name is blank, or longer than 200 characters");
}

export const nameFields = ({ content = {} }) => Object.keys(content).filter((field) => field.startsWith("name"));

function hasCycle(edges, seatCount) {
  const children = Array.from({ length: seatCount }, () => []);
  const parentsLeft = Array(seatCount).fill(0);
  for (const [parent, child] of edges) {
    children[parent].push(child);
    parentsLeft[child]++;
  }
  const freed = [...parentsLeft.keys()].filter((seat) => parentsLeft[seat] === 0);
  for (const seat of freed) {
    for (const child of children[seat]) {
      if (--parentsLeft[child] === 0) freed.push(child);
    }
  }
  return freed.length < seatCount;
}

export function requireOpening({ kind, statement, content }) {
  require(kind === "open" && content.roster, "a deliberation starts with an `open` and its roster");
  const { protocol } = statement;
  const { seats, edges = [] } = content.roster;
  const stream = protocol === "parallel-voice";
  const structure = STRUCTURES.includes(protocol);
  require(!statement.id.includes("\0"), "its id holds a NUL");

  const named = nameFields(statement);
  const eachOnce = named.length === seats.length && named.every((field) => Number(field.slice(4)) < seats.length);
  require(eachOnce, "it does not name each seat once");
  for (const name of named.filter((field) => field in content).map((field) => content[field])) {
    requireName(name);
    require(!stream || (foldVoice(name) && !/[[\]\r\n]/.test(name)), "a voice cannot be written in a tag");
  }

  const fits = { last_n: structure, blind_first: structure, window: stream, continues: stream, order: !stream };
  for (const [field, allowed] of Object.entries(fits)) {
    require(allowed || !(field in statement), `"${field}" is foreign to its protocol`);
  }
  require((stream ? "window" : "order") in statement, "it lacks its window, or its reveal order");
  require("continues" in statement === "continues_head" in statement, "it does not say where the last stream ended");
  require(seats.length || protocol === "observed", "it has no seats");
  require(protocol !== "debate" || seats.filter((seat) => !seat.role).length === 2, "a debate has exactly two sides");

  require(!edges.length || protocol === "graph" || protocol === "custom", "edges are foreign to its protocol");
  require(edges.flat().every((seat) => seat < seats.length), "an edge names a seat that does not exist");
  require(protocol !== "graph" || !hasCycle(edges, seats.length), "its graph has a cycle");
}
