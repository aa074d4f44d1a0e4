// Whether a prompt keeps a frame: the messages of an opening or of a template, all of them and in order.
//
// A prompt that does gives `{framed, further, pieces}`: its lines in the frame, its other lines, and allowed pieces.

import { coreOf } from "../text/characters.js";
import { fitText } from "./templates.js";

/** Each of the frame's messages takes the first of the prompt's that it can. `piecesIn` is null for a misfit. */
function keeps(lines, frame, piecesIn) {
  const kept = { framed: [], further: [], pieces: [] };
  for (const line of lines) {
    const expected = frame[kept.framed.length];
    const pieces = expected ? piecesIn(line, expected) : null;
    (pieces ? kept.framed : kept.further).push(line);
    if (pieces) kept.pieces = kept.pieces.concat(pieces);
  }
  return kept.framed.length === frame.length ? kept : null;
}

/** With `allowed`, pieces may have been put into the frame's messages. */
export function keepsLines(lines, frame, allowed = null) {
  return keeps(lines, frame, (line, expected) => {
    if (line.key === expected.key) return [];
    const isAlike = line.role === expected.role && line.name === expected.name;
    return allowed && isAlike ? allowed.putInto(expected.text, line.text) : null;
  });
}

/** The result also has `same`, the texts of those blanks. */
export function keepsPatterns(lines, frame, fills) {
  let { same } = fills;
  const kept = keeps(lines, frame, (line, pattern) => {
    const fit = fitMessage(pattern, line, { ...fills, same });
    same = fit?.same ?? same;
    return fit?.pieces;
  });
  return kept && { ...kept, same };
}

const isAnAuthors = (name, pieces) => pieces.some(({ names }) => names.includes(coreOf(name)));

/** A template without a `name` fits a message without one, a tool's result, and a piece under its author's name. */
export function fitMessage(pattern, line, fills) {
  if (line.role !== pattern.role || (pattern.name !== undefined && pattern.name !== line.name)) return null;
  const fit = fitText(pattern, line, fills);
  if (!fit || line.name === pattern.name || line.role === "tool") return fit;
  return isAnAuthors(line.name, fit.pieces) ? fit : null;
}

/** The pieces of a message that holds nothing else, or null. */
export function onlyPieces(line, allowed) {
  const { pieces, ends } = allowed.row(line.text, 0);
  const isAll = pieces.length > 0 && ends.at(-1).high === line.text.length;
  return isAll && (line.name === undefined || isAnAuthors(line.name, pieces)) ? pieces : null;
}
