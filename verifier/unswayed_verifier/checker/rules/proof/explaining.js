// Goes through a deliberation in order, and says of each prompt and notice whether it is explained.
//
// One that was logged before its reader's horizon is. Any other must match (matching.js), and none may have a gap.

import { FilledMap, addAll, mapOfLists } from "../collections.js";
import { approvalInForce } from "./approval.js";
import { cachedAnswers, cutPrompt, loggedTooEarly, lostPrompt, missingPrompt } from "./gaps.js";
import { Horizon, isSpoken } from "./horizon.js";
import { linesOf } from "./lines.js";
import { Matching } from "./matching.js";
import { Opaques } from "./opaque.js";
import { Openings, isATurn } from "./openings.js";
import { Reader } from "./readers.js";
import { Reading } from "./readings.js";
import { Seeing } from "./seeing.js";
import { isACall, toolsOfferedIn } from "./tool-results.js";

const CALL_TO_REVEAL = "Next reveal."; // the server's notice

export class Proof {
  readings = mapOfLists(); // by the entry at which they were taken in. A notice is read with one's next output
  #view;
  #openings;
  #opaques;
  #matching;
  #readers = new FilledMap(() => new Reader()); // by seat
  #latestAnswers = new Map(); // by seat

  /**
   * `settled` gives, by seat, an entry after which their prompts no longer matter. A stream has `ticks`, and may have a
   * `previous` one.
   */
  constructor(view, permission, { settled = new Map(), ticks = [], previous = null }) {
    this.approval = approvalInForce(view);
    this.seeing = new Seeing(view, permission, ticks);
    this.#view = view;
    this.horizon = new Horizon(view);
    this.#openings = new Openings(view, previous, this.horizon);
    this.#opaques = new Opaques(this.horizon, this.approval?.fields ?? []);
    const { approval, seeing } = this;
    this.#matching = new Matching(view, { approval, seeing, horizon: this.horizon, openings: this.#openings });

    for (const entry of view.entries) {
      if (entry.kind === "answer") this.#latestAnswers.set(entry.seat, entry);
      if (entry.kind === "blocked") this.#readers.get(entry.seat).calls.blocked = entry;
      if (entry.kind === "expose") this.#takeExposure(entry);
      if (isATurn(view, entry) && entry.number <= (settled.get(entry.seat) ?? entry).number) this.#takeTurn(entry);
    }
    this.#matching.requireEveryOpening([...this.readings.values()].flat());
    for (const { answer, gap } of [...cachedAnswers(view), ...loggedTooEarly(view)]) {
      this.readings.get(answer).push(new Reading(answer, answer.seat, gap));
    }
  }

  #takeExposure({ seat, statement }) {
    this.#noteShown(seat, statement.of.map((source) => this.#latestAnswers.get(source)).filter(Boolean));
  }

  #takeTurn(turn) {
    const reader = this.#readers.get(turn.seat);
    const notices = turn.isOutput ? this.#view.all("notice") : [];
    while (reader.noticesRead < notices.length && notices[reader.noticesRead].number < turn.number) {
      this.#add(turn, this.#read(notices[reader.noticesRead++], turn));
    }
    if (turn.hasPrompt) {
      this.#add(turn, this.#read(turn, turn));
      reader.calls.prompted(turn);
      reader.steps = [];
    } else if (lostPrompt(turn)) {
      this.#add(turn, new Reading(turn, turn.seat, lostPrompt(turn)));
    }
    if (turn.kind !== "ask") this.#wrote(turn, reader);
  }

  #add(turn, reading) {
    const reader = this.#readers.get(turn.seat);
    this.readings.get(turn).push(reading);
    reader.isClean &&= reading.isExplained;
    reader.approved ||= reading.isApproved;
    this.#noteShown(turn.seat, reading.shown);
  }

  #noteShown(seat, outputs) {
    for (const output of outputs)
      addAll(this.#readers.get(seat).shown, this.seeing.summaries.get(output)?.sources ?? [output]);
  }

  #wrote(output, reader) {
    const [view, { seat, kind }, { calls }] = [this.#view, output, reader];
    const isEarly = this.horizon.isEarly(output, seat);
    const isAPerson = !view.stream && view.seats[seat].kind === "person";
    const isPrompted = view.stream ? output.hasPrompt : calls.hasPrompt(output) && !calls.unfollowedStep(output);
    const hidden = isSpoken(output) && calls.gapAfterBlocked(output);
    const gap = hidden || (kind === "answer" && !isAPerson && missingPrompt(calls, output, isEarly));
    if (gap) this.#add(output, new Reading(output, seat, gap));
    // A person who moderates may have read anything, and nothing on record would show it.
    if (view.isModerator(seat) && (isEarly || (reader.isClean && isPrompted))) {
      this.seeing.summaries.set(output, { sources: [...reader.shown], approved: reader.approved });
    }
    if (kind === "tick") {
      reader.forgetOwn(); // a reply may be shown back for a retry, and never after
    } else if (isEarly || isPrompted || isAPerson) {
      reader.addOwn(output);
      this.seeing.own.add(output);
    }
    if (isACall(output)) reader.steps.push(output);
    calls.wrote(output);
    this.#opaques.wrote(output);
  }

  /** `entry` has a prompt or is a notice, and `turn` is the reader's entry at which they take it in. */
  #read(entry, turn) {
    const [reader, lines] = [this.#readers.get(turn.seat), linesOf(entry)];
    const isANotice = entry.kind === "notice";
    const isOpening = !isANotice && !reader.frames.length;
    const isEarly = this.horizon.isEarly(entry, turn.seat);
    const reading = new Reading(entry, turn.seat, lostPrompt(entry));
    const prompt = { entry, turn, reader, lines, isEarly };
    if (isOpening) {
      reader.frames.push(lines);
      this.#matching.opening(reading, prompt);
    } else if (!isEarly && !(isANotice && entry.content.text === CALL_TO_REVEAL)) {
      const isOnlyResults = lines.every(({ role }) => role === "tool");
      this.#matching.laterPrompt(reading, prompt, isANotice || isOnlyResults || this.#opaques.continuesOwnReply(entry));
    }
    if (!isEarly) {
      reading.isUntimed = this.horizon.isUntimed(entry);
      reading.gap ??= cutPrompt(entry);
    }
    const first = this.#openings.firstStands(turn.seat) ? this.#openings.first : undefined;
    const opaqueGap = this.#opaques.gapIn(reading, first, { isEarly, isOpening });
    reading.gap ??= opaqueGap;
    // A stream's message is explained anew each time: a reply that was shown back for a retry must not stay.
    if (isOpening || !this.#view.stream) reader.addKnown(lines);
    addAll(reader.offered, toolsOfferedIn(entry));
    return reading;
  }
}
