// The completion of one tick: tagged candidates, then a selection.
//
//     [voice: world-model] The backup finished at two.
//     [voice: critic] Nobody has tried restoring it.
//     selected: critic - An untested backup is no backup.

import { foldVoice } from "../../modules/roster.js";
import { SPACE, moved, pattern, trimmed, trimmedEnd, trimmedStart } from "./characters.js";
import { replyIn } from "./words.js";

const EMPHASIS = "*_`";
const PAD = `[${SPACE}${EMPHASIS}]{0,20}`;
const VOICE = "vo[iİı]ce";
const LINE_PAD = `(?:(?!\n)[${SPACE}${EMPHASIS}]){0,20}`;
const BULLET = `(?:(?!\n)[${SPACE}${EMPHASIS}>#+-]|[0-9]{1,2}[.)]){0,20}`;
const TAG = String.raw`\[${PAD}${VOICE}${PAD}[:：](?<voice>[^\[\]\n]{1,240})\]`;
const MARK = pattern("giu")`${TAG}|(?<![^\n])${BULLET}selected${LINE_PAD}[:：](?<selection>[^\n]*)`;
const LAST_BULLET = pattern("u")`\n${BULLET}$`;
const SEPARATOR = pattern("gu")`[-‐‑‒–—―−:,;.(：，。${SPACE}]|$`;
const LONGEST_NAME = 260; // characters, with emphasis
const TAGGED_NAME = pattern("iu")`^${PAD}\[(?:${PAD}${VOICE}${PAD}:)?([^\]]{1,240})\]`;
const GAP = `[${SPACE}]*`;
const NAME = `([^${SPACE},:.]+)`;
const SECOND_NAME = pattern("iu")`^(?:${GAP}(?:and|or|&|/|\+)${GAP}${NAME}|,${GAP}${NAME}${GAP}(?:$|[-–—:,.]))`;
const REST_OF_A_NAME = pattern("u")`^(?:-[\p{L}\p{N}_]+){1,9}${GAP}(?:$|[–—:,]|-[${SPACE}])`;
const REASON_LABEL = pattern("iu")`^${PAD}(?:[-–—][${SPACE}]{0,5})?(?:reason${PAD}:)?`;
const MARKUP_LINE = pattern("u")`^${GAP}<[^<>]*>${GAP}$`;

const isEdge = (character) => ` \t\n${EMPHASIS}`.includes(character);
const isBeforeReason = (character) => isEdge(character) || "-‐‑‒–—―−:,;.：，。".includes(character);
const bare = (text) => trimmed(text, isEdge);
const isTag = (mark) => mark.groups.voice !== undefined;

/**
 * `{candidates, selected, tooFew, unselected}`. The candidates are by voice, in the roster's spelling where it has the
 * voice. The last two say what breaks V1 and V2, if anything. Without `quoting`, every `selected:` line is a selection.
 */
export function parseCompletion(raw, roster, { quoting = true } = {}) {
  const text = replyIn(raw).replace(/\r\n?/g, "\n");
  const spelling = new Map(roster.map((voice) => [foldVoice(voice), voice]));
  const everyMark = [...text.matchAll(MARK)];
  const marks = quoting ? withoutQuoted(everyMark, spelling) : everyMark;
  const candidates = new Map();
  const selections = [];
  for (const [place, mark] of marks.entries()) {
    const body = text.slice(mark.index + mark[0].length, marks[place + 1]?.index);
    if (isTag(mark)) addCandidate(candidates, bare(mark.groups.voice), body, spelling);
    else selections.push({ line: mark.groups.selection, following: body });
  }
  const listed = [...spelling.values()].filter((voice) => candidates.has(voice));
  const tooFew = listed.length < 2 && `it has ${listed.length} of the two candidates needed from the roster`;
  const completion = { candidates, tooFew, selected: null };
  if (selections.length !== 1) return { ...completion, unselected: `it has ${selections.length} selections, not one` };
  const { voice, reason } = selectionIn(selections[0], spelling);
  if (!listed.includes(voice)) return { ...completion, unselected: "its selection names no candidate" };
  const unselected = !/[\p{L}\p{N}]/u.test(reason) && "its selection gives no reason";
  return { ...completion, selected: voice, unselected };
}

/** Without the emphasis around its tag, or the list marker that belongs to the next tag. An empty one is none. */
function addCandidate(candidates, written, body, spelling) {
  const text = bare(bare(body.replace(LAST_BULLET, "")).replace(/^:/, ""));
  if (!/[\p{L}\p{N}\p{So}]/u.test(text)) return;
  const voice = spelling.get(foldVoice(written)) ?? written;
  candidates.set(voice, candidates.has(voice) ? `${candidates.get(voice)}\n${text}` : text);
}

/** Leaves out the `selected:` lines that stand in a candidate and name no voice, unless no line names one. */
function withoutQuoted(marks, spelling) {
  const isForeign = (mark) => bare(mark.groups.selection) && !voiceAtStart(mark.groups.selection, spelling).voice;
  if (marks.filter((mark) => !isTag(mark)).every(isForeign)) return marks;
  const kept = [];
  for (const mark of marks) {
    const isInACandidate = kept.length > 0 && isTag(kept.at(-1));
    if (isTag(mark) || !isInACandidate || !isForeign(mark)) kept.push(mark);
  }
  return kept;
}

function selectionIn({ line, following }, spelling) {
  const laterLines = following.split("\n").filter((one) => bare(one) && !MARKUP_LINE.test(one));
  const { voice, rest } = voiceAtStart(!bare(line) && laterLines.length ? laterLines.shift() : line, spelling);
  // "critic and prediction" names two voices, and "critic-in-chief" another one.
  const second = SECOND_NAME.exec(rest);
  if ((second && spelling.has(foldVoice(second[1] ?? second[2]))) || REST_OF_A_NAME.test(rest)) return {};
  const reason = trimmedEnd(trimmedStart(rest, isBeforeReason), isEdge) || (laterLines[0] ?? "");
  return { voice, reason: reason.replace(REASON_LABEL, "") };
}

/** The voice that a line starts with, and the rest of the line. `critic-2` wins over `critic`. */
function voiceAtStart(written, spelling) {
  const line = written.replace(TAGGED_NAME, "$1 ");
  const furthest = moved(line, 0, LONGEST_NAME);
  let found = { rest: "" };
  for (const { index } of line.matchAll(SEPARATOR)) {
    if (index > furthest) break;
    const voice = spelling.get(foldVoice(line.slice(0, index)));
    if (voice) found = { voice, rest: line.slice(index) };
  }
  return found;
}
