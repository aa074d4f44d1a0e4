// Goes through a deliberation in order, and says of each prompt and notice whether it is explained.
//
// An opening is explained if
//   1. it was logged before its reader's horizon;
//   2. or it is, whole, the panel's first opening, and rule 1 explains that one;
//   3. or it fits an approved template, as every panellist's opening then must.
// A later prompt keeps the opening or fits a template, and each further message is explained by itself (prompts.js).

import { FilledMap, addAll, mapOfLists } from "../collections.js";
import { coreOf } from "../text/characters.js";
import { approvalInForce } from "./approval.js";
import { cachedAnswers, cutPrompt, lostPrompt, missingPrompt } from "./gaps.js";
import { Horizon } from "./horizon.js";
import { areTheSame, keysOf, linesOf } from "./lines.js";
import { dayAt, daysIn, isTimeNear } from "./narrow-blanks.js";
import { Opaques } from "./opaque.js";
import { Openings, isATurn } from "./openings.js";
import { asALaterPrompt, asAnApprovedOpening, asFurtherMessages } from "./prompts.js";
import { asTheFirstOpening, beyondTheNearestFrame } from "./prompts.js";
import { Reader } from "./readers.js";
import { Reading } from "./readings.js";
import { Seeing } from "./seeing.js";
import { isACall, toolsOfferedIn } from "./tool-results.js";

export class Proof {
  readings = mapOfLists(); // by the entry at which they were taken in. A notice is read with one's next output
  #view;
  #horizon;
  #openings;
  #opaques;
  #firstDays; // the dates in the first opening
  #readers = new FilledMap(() => new Reader()); // by seat
  #latestAnswers = new Map(); // by seat
  #same = new Map(); // the text of each `same` blank, by name
  #unfitOpening; // the first panellist's opening that fits no template

  /**
   * `settled` gives, by seat, an entry after which their prompts no longer matter. A stream has `ticks`, and may have a
   * `previous` one.
   */
  constructor(view, permission, { settled = new Map(), ticks = [], previous = null }) {
    const hasPassed = previous !== null && previous.all("tick").length + previous.all("attempt").length > 0;
    this.approval = approvalInForce(view);
    this.seeing = new Seeing(view, permission, ticks);
    this.#view = view;
    this.#horizon = new Horizon(view, hasPassed);
    this.#openings = new Openings(view, previous, this.#horizon);
    this.#opaques = new Opaques(this.#horizon);
    const { first, firstLines, isInherited } = this.#openings;
    this.#firstDays = firstLines.filter(({ role }) => role !== "tools").flatMap(({ text }) => daysIn(text));
    if (isInherited) this.#fitTemplate(firstLines, this.#setting(first, first), first.seat);

    for (const entry of view.entries) {
      if (entry.kind === "answer") this.#latestAnswers.set(entry.seat, entry);
      if (entry.kind === "expose") this.#takeExposure(entry);
      if (isATurn(view, entry) && entry.number <= (settled.get(entry.seat) ?? entry).number) this.#takeTurn(entry);
    }
    this.#requireEveryOpening();
    for (const { answer, gap } of cachedAnswers(view)) {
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
    for (const output of outputs) addAll(this.#readers.get(seat).shown, this.seeing.summaries.get(output)?.sources ?? [output]);
  }

  #wrote(output, reader) {
    const [view, { seat, kind }, { calls }] = [this.#view, output, reader];
    const isEarly = this.#horizon.isEarly(output, seat);
    const isAPerson = !view.stream && view.seats[seat].kind === "person";
    const isPrompted = view.stream ? output.hasPrompt : calls.hasPrompt(output) && !calls.unfollowedStep(output);
    const gap = kind === "answer" && !isAPerson && missingPrompt(calls, output, isEarly);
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
    const { seat } = turn;
    const [reader, lines] = [this.#readers.get(seat), linesOf(entry)];
    const isOpening = entry.kind !== "notice" && !reader.frames.length;
    const isEarly = this.#horizon.isEarly(entry, seat);
    const reading = new Reading(entry, seat, lostPrompt(entry));
    if (isOpening) {
      reader.frames.push(lines);
      this.#explainOpening(reading, lines, this.#setting(entry, turn), isEarly);
    } else if (!isEarly) {
      this.#explainLater(reading, lines, this.#setting(entry, turn));
    }
    if (!isEarly) {
      reading.isUntimed = this.#horizon.isUntimed(entry);
      reading.gap ??= cutPrompt(entry);
    }
    const first = this.#openings.firstStands(seat) ? this.#openings.first : undefined;
    const opaqueGap = this.#opaques.gapIn(entry, first, { isEarly, isOpening });
    reading.gap ??= opaqueGap;
    // A stream's message is explained anew each time: a reply that was shown back for a retry must not stay.
    if (isOpening || !this.#view.stream) addAll(reader.known, keysOf(lines));
    addAll(reader.offered, toolsOfferedIn(entry));
    return reading;
  }

  #setting(entry, turn) {
    const reader = this.#readers.get(turn.seat);
    const { first, firstLines } = this.#openings;
    const isShared = this.#openings.firstIsShared(turn.seat);
    const time = this.#view.imported ? this.#horizon.claimedTime(entry) : (entry.statement.at ?? entry.time);
    const knownDays = time === undefined ? this.#firstDays : [dayAt(time), ...this.#firstDays];
    const fills = {
      allowed: this.seeing.at(turn),
      isOwn: (text) => reader.isOwn(text),
      isTime: (text) => isTimeNear(text, knownDays),
      same: isShared ? this.#same : new Map(),
      bindsSame: isShared && entry === first,
    };
    const name = this.#view.names[turn.seat];
    return { reader, name, fills, approval: this.approval, first: first && isShared ? firstLines : null };
  }

  /** A `same` blank is one text in the openings of all, so a panellist's template has those of the first's. */
  #fitTemplate(lines, setting, seat) {
    const hasTheSameBlanks = ({ sameNames }) =>
      sameNames.size === this.#same.size && [...sameNames].every((name) => this.#same.has(name));
    const openings = this.approval?.openingsFor(setting.name) ?? [];
    const mayHaveAny = setting.fills.bindsSame || this.#view.isModerator(seat);
    const account = asAnApprovedOpening(lines, setting, mayHaveAny ? openings : openings.filter(hasTheSameBlanks));
    if (account && setting.fills.bindsSame) this.#same = account.same;
    return account;
  }

  #explainOpening(reading, lines, setting, isEarly) {
    const seat = reading.reader;
    const approved = this.#fitTemplate(lines, setting, seat);
    if (!approved && !this.#view.isModerator(seat)) this.#unfitOpening ??= reading.entry;
    if (isEarly) return;
    const given = this.#openings.firstStands(seat) ? asTheFirstOpening(lines, setting, this.#briefs()) : null;
    if (given && !areTheSame(given.frame, lines)) setting.reader.frames.push(given.frame);
    const account = given ?? approved;
    const isAnothers = setting.first && reading.entry !== this.#openings.first;
    if (account) this.#restOn(account, reading);
    else this.#misfit(reading, lines, isAnothers ? setting.first : [], setting);
  }

  #explainLater(reading, lines, setting) {
    const { entry } = reading;
    const isOnlyResults = lines.every(({ role }) => role === "tool");
    const addsOn = entry.kind === "notice" || isOnlyResults || this.#opaques.continuesOwnReply(entry);
    const account = addsOn ? asFurtherMessages(lines, setting) : asALaterPrompt(lines, setting);
    if (account) this.#restOn(account, reading);
    else this.#misfit(reading, asFurtherMessages(lines, setting).unread, setting.reader.frames[0], setting);
  }

  #restOn({ pieces, unread, approved, onOpening }, reading) {
    reading.shown = [...new Set(pieces.map(({ entry }) => entry))];
    reading.onOpening = onOpening;
    reading.approvedMessages = approved.map(({ line, on }) => ({ message: line.message, on }));
    const showsApproved = reading.shown.some((output) => this.seeing.summaries.get(output)?.approved);
    reading.isApproved = onOpening || approved.length > 0 || showsApproved;
    reading.unread = unread.map(({ message }) => message);
    reading.isMisfit = unread.length > 0;
  }

  #misfit(reading, lines, opening, setting) {
    reading.isMisfit = true;
    reading.expected = opening.map(({ message }) => message);
    reading.unread = beyondTheNearestFrame(lines, opening, setting).map(({ message }) => message);
  }

  /** Otherwise a peer could choose which of two harmless prompts someone gets, and the approver would see one. */
  #requireEveryOpening() {
    if (!this.#unfitOpening) return;
    for (const reading of [...this.readings.values()].flat()) {
      if (!reading.onOpening || reading.isMisfit || this.#view.isModerator(reading.reader)) continue;
      reading.isMisfit = true;
      reading.blamed = this.#unfitOpening;
    }
  }

  /** The moderators' texts that the first opening may hold. */
  #briefs() {
    const earlier = [...this.seeing.summaries.keys()].filter(({ number }) => number < this.#openings.first.number);
    return earlier.map(({ content }) => coreOf(content.text ?? "")).filter(Boolean);
  }
}
