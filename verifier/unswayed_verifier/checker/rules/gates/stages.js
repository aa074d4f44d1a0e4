// The part of G1 that asks whether a first answer is the one that matters, where nobody said what the rounds are.
//
// In a debate, an agent goes on with its own answer in hand. One that starts afresh was perhaps only preparing before,
// or is on another case. Then its blind first answer proves nothing.

import { doubt } from "../findings.js";
import { unserialised } from "../proof/narrow-blanks.js";
import { lengthOf, squeezed, trimmed } from "../text/characters.js";
import { readable } from "../text/readable.js";
import { replyIn } from "../text/words.js";

const TELLING = 24; // characters from which a text is recalled by a message that holds it

const unquoted = (text) => squeezed(readable(text)).replace(/["']/g, "");

/** Whether it may have been a call to a tool. Withholding the recorder's note must not earn a pass. */
const isUnsure = (answer) => answer.lacks("run") || answer.isNoted("unsure");

export function* freshStarts(view, firstAnswers) {
  for (const { answer } of firstAnswers.filter(({ status }) => status !== "contaminated")) {
    const prompt = freshStart(view.entries.filter(({ seat }) => seat === answer.seat));
    if (!prompt) continue;
    const what = `${view.name(answer.seat)} answered, then got a prompt (entry ${prompt.index})`;
    const why = isUnsure(answer)
      ? ". That answer may have been a call to a tool."
      : " that does not recall that answer. It may have been a stage of the work, or for another case.";
    yield doubt("G1", "stages", prompt, what + why);
  }
}

/** A second answer cannot be of a second round while someone has yet to answer. It may be a retry. */
export function* secondTries(view, assessed) {
  const bySeat = new Map();
  for (const one of assessed) {
    if (!bySeat.has(one.answer.seat)) bySeat.set(one.answer.seat, []);
    bySeat.get(one.answer.seat).push(one);
  }
  const again = [...bySeat.values()].filter((answers) => answers.length > 1);
  const lastFirst = Math.max(...[...bySeat.values()].map(([first]) => first.answer.number));
  for (const [first, second] of again) {
    const isOfARound = second.answer.number > lastFirst;
    if (second.status !== "contaminated" || first.status === "contaminated" || isOfARound) continue;
    const what = `${view.name(first.answer.seat)} answered blind, and again after seeing a peer`;
    yield doubt("G1", "stages", second.answer, `${what}, while others had yet to answer. It may be a retry.`);
  }
}

/** Among one panellist's entries, the first prompt after an answer that recalls neither that answer nor their first. */
function freshStart(entries) {
  let outputs = []; // since their latest answer
  let first; // their first answer, after the outputs that led to it
  let latest; // the same for their latest, until a prompt has followed it
  for (const entry of entries) {
    if (entry.hasPrompt) {
      if (latest && isUnsure(first.at(-1))) return entry;
      if (latest && !recalls(entry, latest) && !recalls(entry, first)) return entry;
      latest = undefined;
    }
    if (entry.isOutput) outputs.push(entry);
    if (entry.kind === "answer") {
      latest = outputs;
      first ??= outputs;
      outputs = [];
    }
  }
  return undefined;
}

/** By an id that a reply gave out, or by the words of the answer or of a step of the same call. */
function recalls(prompt, outputs) {
  const issued = new Set(outputs.flatMap(({ content }) => content.issued ?? []));
  if (prompt.content.opaque?.some(({ hash }) => issued.has(hash))) return true;
  const answer = outputs.at(-1);
  const ofTheCall = outputs.filter(
    (one) => one === answer || (one.content.call && one.content.call === answer.content.call),
  );
  const texts = ofTheCall.map(({ content }) => trimmed(replyIn(content.text ?? ""))).filter(Boolean);
  return texts.some((text) => prompt.messages.some(({ content }) => isRecalledIn(content, text)));
}

function isRecalledIn(message, text) {
  const holds = (whole, part) => lengthOf(part) >= TELLING && whole.includes(part);
  return (
    holds(message, text) || holds(unquoted(message), unquoted(text)) || unserialised(message) === unserialised(text)
  );
}
