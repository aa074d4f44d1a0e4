// The approval that a deliberation uses, with its templates ready to be matched.

import { isBlank } from "../../modules/roster.js";
import { folded } from "../text/characters.js";
import { patternOf } from "./templates.js";

function openingOf({ of, messages }) {
  const patterns = messages.filter(({ text }) => !isBlank(text)).map(patternOf);
  const sameBlanks = patterns.flatMap(({ blanks }) => blanks).filter(({ kind }) => kind === "same");
  return { of, patterns, sameNames: new Set(sameBlanks.map(({ name }) => name)) };
}

class Approval {
  constructor(entry) {
    const { sources = [], opening = [], message = [], fields = [] } = entry.content.templates;
    this.entry = entry;
    this.by = entry.content.by;
    this.sources = new Set(sources);
    this.fields = fields;
    this.openings = opening.map(openingOf);
    this.messages = message.map(patternOf);
    this.listsTools = this.openings.some(({ patterns }) => patterns.some(({ role }) => role === "tools"));
  }

  /** Those with this name, then those for anyone. A stream's reader has no name. */
  openingsFor(name) {
    const named = this.openings.filter(({ of }) => of !== undefined && of === name);
    return [...named, ...this.openings.filter(({ of }) => of === undefined)];
  }
}

/** By its name, whatever the letter case, or by its key. A stream's voices are one model's, and have no say. */
function isAPanellists(view, { content, statement }) {
  const isNamed = (seat) => !view.stream && folded(view.names[seat]) === folded(content.by ?? "");
  return view.panellists.some((seat) => isNamed(seat) || view.seats[seat].key === statement.author);
}

/**
 * The latest that is no panellist's, and has a key that the reader accepts; or null. If that one is erased, the one that
 * it replaced does not come back.
 */
export function approvalInForce(view) {
  const entry = view.all("approval").findLast((one) => !isAPanellists(view, one) && view.mayApprove(one));
  return entry && !entry.lacks("by") && !entry.lacks("templates") ? new Approval(entry) : null;
}
