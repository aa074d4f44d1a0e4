// Findings, and the verdict that they add up to.
//
// This checker repeats only some of the rules, so a finding also says how sure it is:
//
//     FAILS        `unswayed verify` fails too
//     MAY_FAIL     it may say anything
//     UNPROVEN     it does not pass
//     MAY_DOUBT    it passes, or finds this unproven

export const FAILS = "fails";
export const MAY_FAIL = "may fail";
export const UNPROVEN = "unproven";
export const MAY_DOUBT = "may doubt";

// Gravest first.
const VERDICT_OF = new Map([
  [FAILS, "fail"],
  [MAY_FAIL, "undecided"],
  [UNPROVEN, "unproven"],
  [MAY_DOUBT, "undecided"],
]);
const LEVELS = [...VERDICT_OF.keys()];

/** `quote` is text from the evidence, to be shown with it. */
export const finding = (gate, level, message, quote = undefined) => ({ gate, level, message, quote });

export const gravestFirst = (findings) =>
  findings.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));

export const verdictOf = (findings) => VERDICT_OF.get(gravestFirst(findings)[0]?.level) ?? "pass";

export function nameOf(seat) {
  if (!seat) return "the facilitator";
  return seat.name ?? `(erased ${seat.number + 1})`;
}
