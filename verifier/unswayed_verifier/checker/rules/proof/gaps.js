// Where the record does not hold all that someone read. No approval fills a gap. Each gap is a sentence.

import { keepFirst, keyOf } from "../collections.js";
import { lowered, pattern } from "../text/characters.js";

const PLAIN = String.raw`[^\[\]<>()\n]`;
// [300 chars omitted], anywhere.
const COUNTED_CUT = pattern(
  "u",
)`[\[<(][^\[\]<>()\n0-9]{0,20}[0-9]${PLAIN}{0,20}(?:truncated|omitted)${PLAIN}{0,20}[\]>)]`;
// [truncated], ... truncated or (+300 chars), at the very end.
const CUT_WORD = "(?:truncated|omitted|redacted|[0-9] (?:more )?char(?:acter)?s)";
const CLOSING_CUT = pattern("u")`(?:[\[<(]|\.\.\.|…)${PLAIN}{0,30}${CUT_WORD}${PLAIN}{0,30}[\]>)]?[ \t-\r]*$`;

/** Whether the prompt of the call that gave one participant's output is on record. */
export class Calls {
  #isFresh = false; // a prompt was logged since their previous answer
  #step; // made since their latest prompt
  #rounds = new Set(); // that an `ask` was for
  #ids = new Set(); // of the calls that have a prompt
  #isRunners = false; // `unswayed run` logged their latest prompt. It offers no tools, so no step has a result
  blocked; // a prompt that is said never to have been shown, if none was logged after it

  prompted({ kind, statement, content }) {
    this.#isFresh = true;
    this.#step = undefined;
    this.blocked = undefined;
    this.#isRunners = kind === "ask" && "step" in (content.run ?? {});
    if (kind === "ask" && statement.round) this.#rounds.add(statement.round);
    if (content.call) this.#ids.add(content.call);
  }

  wrote(output) {
    if (output.kind === "answer") {
      this.#isFresh = false;
      this.#step = undefined;
    } else if (output.kind === "step" && output.content.kind !== "failure" && !this.#isRunners) {
      this.#step = output;
    }
  }

  hasPrompt({ kind, round, content }) {
    return this.#isFresh || (kind === "answer" && this.#rounds.has(round)) || this.#ids.has(content.call);
  }

  /** Otherwise the prompt that was really answered could be logged as blocked, behind a harmless one. */
  gapAfterBlocked({ kind, index, content }) {
    if (!this.blocked || this.#ids.has(content.call)) return undefined;
    return `the ${kind} (entry ${index}) follows a blocked prompt (entry ${this.blocked.index}), and no other was logged`;
  }

  /** A step of an earlier call than this output's, whose result no recorded prompt has. */
  unfollowedStep({ content: { call } }) {
    const isSameCall = call !== undefined && (this.#ids.has(call) || this.#step?.content.call === call);
    return isSameCall ? undefined : this.#step;
  }
}

/** For a model's answer. */
export function missingPrompt(calls, answer, isEarly) {
  if (!calls.hasPrompt(answer)) return `no prompt was recorded for the answer (entry ${answer.index})`;
  const step = isEarly ? undefined : calls.unfollowedStep(answer);
  return step && `no prompt was recorded after a step (entry ${step.index})`;
}

/** What the entry itself says is missing. */
export function lostPrompt(entry) {
  if (entry.lacksWhatWasRead || entry.lacks("opaque")) return `${entry.place} is erased or withheld`;
  return entry.has("prompt_gap") ? `${entry.place} was not recorded whole` : undefined;
}

/** A logger's mark of a cut. Two prompts that were cut may look the same and not be. */
export function cutPrompt(entry) {
  if (entry.kind === "notice" || entry.has("call") || entry.has("run")) return undefined;
  const texts = entry.messages.filter(({ role }) => role !== "tool").map(({ content }) => lowered(content));
  const isCut = texts.some((text) => COUNTED_CUT.test(text) || CLOSING_CUT.test(text));
  return isCut ? `${entry.place} has a logger's mark of a cut` : undefined;
}

/** Each answer that was a peer's reply, served again: it has that reply's text, and its id or a cache's mark. */
export function* cachedAnswers(view) {
  const answers = view.all("answer");
  if (!answers.some((answer) => answer.has("call") || answer.has("issued") || answer.has("run"))) return;
  // Or withholding the ids would hide it.
  const isWithheld = view.entries.some((one) => one.isOutput && (one.lacks("issued") || one.lacks("run")));
  const idsOfCall = new Map(); // a reply's first output has them
  for (const { seat, content } of [...view.all("step"), ...view.all("attempt")]) {
    if (content.call && content.issued?.length) keepFirst(idsOfCall, keyOf(seat, content.call), content.issued);
  }
  const firstWith = new Map(); // by text, and by text and id
  for (const answer of answers) {
    const { text, call, issued } = answer.content;
    const ids = issued?.length ? issued : (idsOfCall.get(keyOf(answer.seat, call)) ?? []);
    const originals = ids.map((id) => keepFirst(firstWith, keyOf(text, id), answer));
    const sameText = keepFirst(firstWith, keyOf(text), answer);
    if (isWithheld || answer.isNoted("cached")) originals.push(sameText);
    const original = originals.find(({ seat }) => seat !== answer.seat);
    if (text && original) yield { answer, gap: `the answer may be ${view.describe(original)} again, from a cache` };
  }
}

/** Each answer after which something was logged that, by the claimed times, its author may have read before it. */
export function* loggedTooEarly(view) {
  const earliest = new Map(); // of the later entries, by their reader
  const isEarlier = (one, other) => one !== undefined && one.statement.at < other.statement.at;
  for (const entry of view.entries.filter(({ statement }) => statement.at !== undefined).reverse()) {
    const later = [earliest.get(entry.seat), earliest.get("all")].find((one) => isEarlier(one, entry));
    if (entry.kind === "answer" && later) {
      yield { answer: entry, gap: `entry ${later.index} was logged after the answer, but has an earlier time` };
    }
    const isForAll = entry.isTalk || entry.kind === "notice" || entry.kind === "reveal";
    const reader = isForAll ? "all" : entry.seat;
    const isRead = isForAll || entry.isRead || entry.kind === "expose";
    if (isRead && !isEarlier(earliest.get(reader), entry)) earliest.set(reader, entry);
  }
}
