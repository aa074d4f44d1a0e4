// The server's verdict in words. It arrives as codes and seats, so that it can hold no sealed text.

import { $, badge, element, fill, sentence, show, write } from "./page.js";

const GATES = { G1: "Independence", G2: "Locked before contact", G3: "Reveal order", G4: "Divergence surfaced" };
const TONES = { pass: "done", fail: "missed", damaged: "missed", unproven: "doubt" };
const HEADLINES = {
  pass: "Pass: the record shows that this panel kept to its rules.",
  fail: "Fail: the record shows that this panel broke a rule.",
  unproven: "Unproven: the record cannot show that this panel kept to its rules.",
};
const GROUNDS = {
  contaminated: (who) => `${who} saw another's answer before answering.`,
  unknown: (who) => `The answer of ${who} cannot be shown to be independent.`,
  "too-few": () => "Fewer than two answered by the lock.",
  late: (who) => `${who} answered after the lock.`,
  twice: (who) => `${who} answered twice.`,
  unaccounted: (who) => `At the lock, ${who} had neither answered nor been marked absent.`,
  contact: () => "Something was revealed or said before the lock.",
  unranked: (who) => `The place of ${who} in the order is not on record.`,
  "out-of-order": (who) => `${who} revealed out of order.`,
  unrevealed: (who) => `The answer of ${who} was not revealed before the synthesis.`,
  unaddressed: () => "The synthesis does not address a divergence.",
  "no-stance": (who) => `${who} gave no stance, and no divergence names them.`,
  "dropped-dissent": (who, severity) =>
    severity === "fail"
      ? `No divergence names anyone who holds the stance of ${who}.`
      : "The record cannot show that all agree, and not every stance is in a divergence.",
  "missing-text": () => "Some text has been erased or withheld.",
  incomplete: () => "The panel was closed before this could be shown.",
};

export const verdictBadge = (verdict) => badge(verdict, TONES[verdict]);

/** A sentence for each of some grounds. */
export function sentences(panel, grounds) {
  const who = (seat) => panel.seats[seat]?.shown ?? "someone";
  const told = ({ code, seat, severity }) => GROUNDS[code]?.(who(seat), severity) ?? "The report says why.";
  return [...new Set(grounds.map(told))];
}

/** At the end, and before it once the panel has failed. `judged` is null while the server has not said. */
export function drawVerdict(panel, judged) {
  const verdict = judged?.verdict ?? "";
  $("verdict").dataset.verdict = verdict;
  if (panel.closed) Object.assign($("verdict").dataset, { news: "the verdict", number: panel.closed.number });
  show({ verdict: panel.closed || verdict === "fail" });
  write("verdict-text", headline(panel, verdict));
  const row = ([gate, result]) => {
    const grounds = judged.grounds.filter((ground) => ground.gate === gate && ground.severity === result);
    const why = element("small", {}, ...sentence(sentences(panel, grounds).join(" ")));
    return element("li", {}, element("div", {}, `${gate} ${GATES[gate] ?? ""}`, why), verdictBadge(result));
  };
  const gates = Object.entries(judged?.gates ?? {});
  fill("gates", gates.filter(([, result]) => result === "fail" || (panel.closed && !panel.cancelled)).map(row));
}

function headline(panel, verdict) {
  if (!verdict) return "Asking the server for the verdict.";
  if (panel.cancelled) return `Cancelled, so it does not pass. Its verdict is ${verdict}.`;
  return panel.closed ? (HEADLINES[verdict] ?? verdict) : "This panel has broken a rule, and can no longer pass.";
}
