// Explains one prompt: its frame, which is an opening or a template, and then each further message.
//
// A `setting` is all that a prompt is held against: the `reader` and their `name`, the `approval` and its `templates`
// for their opening, the `fills` of the blanks, and `first`, the panel's first opening if the reader may get that.
//
// An account is one way to explain a prompt. It has the allowed `pieces`, the lines that it leaves `unread`, and those
// that are `approved`, each with what they rest `on`. `onOpening` says that an approved opening frames it.

import { countsOf, sortedBy } from "../collections.js";
import { lengthOf } from "../text/characters.js";
import { fitMessage, keepsLines, keepsPatterns, onlyPieces } from "./frames.js";
import { areTheSame, isToolChoice, keysOf, lineOf } from "./lines.js";
import { Awaited } from "./tool-results.js";

const emptyAccount = () => ({ pieces: [], unread: [], approved: [], onOpening: false });

/** Rule 2. `briefs` are those that the first opening may hold, in whose place others may stand. Adds `frame`. */
export function asTheFirstOpening(lines, { first, fills }, briefs) {
  if (!first) return null;
  if (areTheSame(lines, first)) return { ...emptyAccount(), frame: first };
  for (const frame of [first, withoutBriefs(first, briefs)]) {
    const kept = keepsLines(lines, frame, fills.allowed);
    const pieces = kept && piecesAlone(kept, fills.allowed);
    if (pieces?.length) return { ...emptyAccount(), pieces, frame };
  }
  return null;
}

function withoutBriefs(frame, briefs) {
  const longestFirst = sortedBy(briefs, (brief) => [-lengthOf(brief)]);
  const without = (text) => longestFirst.reduce((rest, brief) => rest.replace(brief, ""), text);
  return frame.map(({ role, name, text }) => lineOf(role, name, without(text))).filter(({ text }) => text);
}

/** Rule 3. Adds `same`. */
export function asAnApprovedOpening(lines, setting, candidates) {
  for (const kept of approvedFrames(lines, setting, candidates, { isLater: false })) {
    const pieces = piecesAlone(kept, setting.fills.allowed);
    if (pieces) return { ...emptyAccount(), ...onOpening(kept), pieces, same: kept.same };
  }
  return null;
}

const onOpening = ({ framed }) => ({ onOpening: true, approved: framed.map((line) => ({ line, on: "opening" })) });

/** All the pieces of an opening, or null unless its further messages hold nothing else. */
function piecesAlone({ pieces, further }, allowed) {
  const more = further.map((line) => onlyPieces(line, allowed));
  return more.includes(null) ? null : [...pieces, ...more.flat()];
}

/** An approval that lists no tools at all leaves them to rule 2: they must be those of the panel's first opening. */
function* approvedFrames(lines, { approval, first, fills }, candidates, { isLater }) {
  if (!approval) return;
  const isKept = (line) => !(isLater && isToolChoice(line));
  const toolsIn = (some) => some.filter((line) => line.role === "tools" && isKept(line));
  if (!approval.listsTools && !areTheSame(toolsIn(lines), toolsIn(first ?? []))) return;
  for (const { patterns } of candidates) {
    const kept = keepsPatterns(lines, patterns.filter(isKept), fills);
    if (!kept) continue;
    if (!approval.listsTools && !isLater) kept.further = kept.further.filter(({ role }) => role !== "tools");
    yield kept;
  }
}

/** The first account that leaves nothing unread, or else the one that leaves least. Null if it keeps no frame. */
export function asALaterPrompt(lines, setting) {
  let best = null;
  for (const account of laterAccounts(lines, setting)) {
    if (!account.unread.length) return account;
    if (!best || account.unread.length < best.unread.length) best = account;
  }
  return best;
}

function* laterAccounts(lines, setting) {
  const { reader, fills, templates } = setting;
  for (const opening of reader.frames) {
    const frame = opening.filter((line) => !isToolChoice(line));
    const kept = keepsLines(lines, frame) ?? keepsLines(lines, frame, fills.allowed);
    if (kept) yield withFurtherMessages(kept, setting);
  }
  for (const kept of approvedFrames(lines, setting, templates, { isLater: true })) {
    yield withFurtherMessages(kept, setting, onOpening(kept));
  }
}

/** For what only adds to the conversation so far, as a notice does, and so needs no frame. */
export const asFurtherMessages = (lines, setting) => withFurtherMessages({ framed: [], further: lines }, setting);

/** One more copy of a message is a new message. Otherwise a peer could point at one, by having it repeated. */
function withFurtherMessages({ framed, further, pieces = [] }, setting, ofTheFrame = {}) {
  const account = { ...emptyAccount(), ...ofTheFrame, pieces };
  const awaited = new Awaited(setting.reader, setting.approval?.sources ?? new Set());
  const copies = countsOf(keysOf(framed));
  for (const line of further) {
    copies.set(line.key, (copies.get(line.key) ?? 0) + 1);
    if (copies.get(line.key) <= (setting.reader.known.get(line.key) ?? 0)) continue;
    const explained = explain(line, setting, awaited);
    if (!explained) account.unread.push(line);
    if (explained?.pieces) account.pieces = account.pieces.concat(explained.pieces);
    if (explained?.on) account.approved.push({ line, on: explained.on });
  }
  return account;
}

/** For a new message: the `pieces` that it holds, and what of the approval it rests `on`. Null if it is unread. */
function explain(line, { name, fills, approval }, awaited) {
  if (line.role === "assistant" && [undefined, name].includes(line.name) && fills.isOwn(line.text)) return {};
  const pieces = onlyPieces(line, fills.allowed);
  if (pieces) return { pieces };
  if (line.role === "tool" && awaited.take(line.name)) return { on: "source" };
  for (const pattern of approval?.messages ?? []) {
    const fit = fitMessage(pattern, line, { ...fills, awaitsResult: awaited.onlySources });
    if (!fit) continue;
    if (fit.hasResult) awaited.take(undefined);
    return { pieces: fit.pieces, on: fit.hasResult ? "source" : "message" };
  }
  return null;
}

/** Of a prompt that keeps no frame, the lines that the nearest frame lacks, so that a person reads only those. */
export function beyondTheNearestFrame(lines, opening, { approval, templates, fills }) {
  const isInOpening = (line) => opening.some(({ key }) => key === line.key);
  const leftByEach = templates.map(({ patterns }) => {
    const isLeftToRule2 = (line) => line.role === "tools" && !approval.listsTools && isInOpening(line);
    return lines.filter((line) => !isLeftToRule2(line) && !patterns.some((one) => fitMessage(one, line, fills)));
  });
  leftByEach.push(lines.filter((line) => !isInOpening(line)));
  return sortedBy(leftByEach, (left) => [left.length])[0];
}
