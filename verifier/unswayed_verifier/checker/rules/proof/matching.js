// Holds a prompt against the openings and the approval, and notes in its reading what it rests on or leaves unread.
//
// An opening is explained if
//   1. it was logged before its reader's horizon;
//   2. or it is, whole, the panel's first opening, and rule 1 explains that one;
//   3. or it fits an approved template, as every panellist's opening then must.
// A later prompt keeps the opening or fits a template, and each further message is explained by itself (prompts.js).

import { coreOf } from "../text/characters.js";
import { areTheSame } from "./lines.js";
import { dayAt, daysIn, isRandomId, isTimeNear } from "./narrow-blanks.js";
import { Origins } from "./origins.js";
import { asALaterPrompt, asAnApprovedOpening, asFurtherMessages } from "./prompts.js";
import { asTheFirstOpening, beyondTheNearestFrame } from "./prompts.js";
import { Reader } from "./readers.js";

/** Give it the prompts in the order of the log. Each comes as `{entry, turn, reader, lines, isEarly}`. */
export class Matching {
  #firstDays; // the dates in the first opening
  #origins;
  #same = new Map(); // the text of each `same` blank, by name
  #unfitOpening; // the first panellist's opening that fits no template

  constructor(view, { approval, horizon, openings, seeing }) {
    Object.assign(this, { view, approval, horizon, openings, seeing });
    this.#origins = new Origins(view);
    const { first, firstLines, isInherited } = openings;
    this.#firstDays = firstLines.filter(({ role }) => role !== "tools").flatMap(({ text }) => daysIn(text));
    if (isInherited) {
      const setting = this.#setting({ entry: first, turn: first, reader: new Reader() });
      this.#same = asAnApprovedOpening(firstLines, setting, setting.templates)?.same ?? this.#same;
    }
  }

  opening(reading, prompt) {
    const { entry, turn, reader, lines, isEarly } = prompt;
    const [{ first }, setting] = [this.openings, this.#setting(prompt)];
    const candidates = this.#candidates(setting, turn.seat);
    const approved = asAnApprovedOpening(lines, setting, candidates);
    if (approved && setting.fills.bindsSame) this.#same = approved.same;
    if (!approved && !this.view.isModerator(turn.seat)) this.#unfitOpening ??= entry;
    if (isEarly) return;
    const given = this.openings.firstStands(turn.seat) ? asTheFirstOpening(lines, setting, this.#briefs()) : null;
    if (given && !areTheSame(given.frame, lines)) reader.frames.push(given.frame);
    if (given || approved) {
      this.#restOn(given ?? approved, reading);
    } else if (first?.lacks("prompt")) {
      reading.gap ??= `${entry.place} cannot be compared with the first, which is erased or withheld`;
    } else {
      this.#noteUnread(reading, lines, setting.first && entry !== first ? setting.first : [], setting);
      // With nothing to say what each `same` is, this one could not have fitted.
      if (this.#unfitOpening === first && setting.templates.length && !candidates.length) reading.blamed = first;
    }
  }

  /** One that `addsOn` to the conversation so far needs no frame. */
  laterPrompt(reading, prompt, addsOn) {
    const [{ lines, reader }, setting] = [prompt, this.#setting(prompt)];
    const account = addsOn ? asFurtherMessages(lines, setting) : asALaterPrompt(lines, setting);
    if (account) this.#restOn(account, reading);
    else this.#noteUnread(reading, asFurtherMessages(lines, setting).unread, reader.frames[0], setting);
  }

  /** Otherwise a peer could choose which of two harmless prompts someone gets, and the approver would see one. */
  requireEveryOpening(readings) {
    if (!this.#unfitOpening) return;
    for (const reading of readings) {
      if (!reading.onOpening || reading.isMisfit || this.view.isModerator(reading.reader)) continue;
      reading.isMisfit = true;
      reading.blamed = this.#unfitOpening;
    }
  }

  #setting({ entry, turn, reader }) {
    const { view, approval, openings } = this;
    const isShared = openings.firstIsShared(turn.seat);
    const time = view.imported ? this.horizon.claimedTime(entry) : (entry.statement.at ?? entry.time);
    const knownDays = time === undefined ? this.#firstDays : [dayAt(time), ...this.#firstDays];
    const fills = {
      allowed: this.seeing.at(turn),
      isOwn: (text) => reader.isOwn(text),
      isTime: (text) => isTimeNear(text, knownDays) && !this.#origins.isAPeers(text, turn),
      isId: (text) => isRandomId(text) && !this.#origins.isAPeers(text, turn),
      same: isShared ? this.#same : new Map(),
      bindsSame: isShared && entry === openings.first,
    };
    const name = view.names[turn.seat];
    const first = openings.first && isShared ? openings.firstLines : null;
    return { reader, name, approval, templates: approval?.openingsFor(name) ?? [], fills, first };
  }

  /** A `same` blank is one text in the openings of all, so a panellist's template has those of the first's. */
  #candidates({ templates, fills }, seat) {
    if (fills.bindsSame || this.view.isModerator(seat)) return templates;
    const bound = [...this.#same.keys()];
    return templates.filter(
      ({ sameNames }) => sameNames.size === bound.length && bound.every((one) => sameNames.has(one)),
    );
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

  #noteUnread(reading, lines, opening, setting) {
    reading.isMisfit = true;
    reading.expected = opening.map(({ message }) => message);
    reading.unread = beyondTheNearestFrame(lines, opening, setting).map(({ message }) => message);
  }

  /** The moderators' texts that the first opening may hold. */
  #briefs() {
    const earlier = [...this.seeing.summaries.keys()].filter(({ number }) => number < this.openings.first.number);
    return earlier.map(({ content }) => coreOf(content.text ?? "")).filter(Boolean);
  }
}
