// A pack's result in plain words.

import { counted, element, facts, list, oneLine, section } from "./elements.js";
import { absentFrom } from "./pack.js";

const HEADLINES = {
  pass: "Pass: the pack is intact, and each deliberation in it passes",
  fail: "Fail: a record in this pack shows a breach",
  unproven: "Unproven: the pack does not show enough",
};
const COMPLETENESS = {
  proved: "It is proved complete. ",
  "owners-word": "It is complete on the owner's word. ",
  unproven: "It may be incomplete. ",
};
export const BEYOND_A_PACK = [
  "Whether the filter is the one that you asked for, and the checkpoint late enough.",
  "Decisions that were never recorded in this ledger, talk outside it, or a rehearsal.",
  "Who holds each participant's key, and the anchors. Check one bundle alone for those.",
];

const name = (text) => element("bdi", oneLine(text, 200));

export function packVerdict({ verdict, kept, manifest, complete, why, reruns }) {
  const counts = ["pass", "unproven", "fail"].map((word) => [kept.filter((one) => one.verdict === word).length, word]);
  const verdicts = counts.filter(([count]) => count).map((pair) => pair.join(" "));
  const approvers = [...new Set(kept.map(({ approver }) => approver).filter(Boolean))];
  const erased = kept.filter(({ isErased }) => isErased).length;
  return [
    element("h2", HEADLINES[verdict]),
    element("p", `${counted(kept.length, "deliberation")}: ${verdicts.join(", ") || "nothing was checked"}.`),
    element("p", "Its filter: ", element("bdi", oneLine(filterText(manifest.filter)))),
    element("p", element("strong", COMPLETENESS[complete]), why),
    approvers.length && element("p", "Some passes rest on the approval of ", name(approvers.join(", ")), "."),
    element("p", `It has ${counted(reruns.length, "rerun")}, and erasures in ${counted(erased, "deliberation")}.`),
  ];
}

function filterText({ ids, id_patterns: patterns, subjects, labels, start, end }) {
  const time = (micros) => new Date(Math.floor(micros / 1000)).toISOString();
  const parts = [
    ids.length + patterns.length && `id ${[...ids, ...patterns].join(" or ")}`,
    subjects.length && `subject ${subjects.join(" or ")}`,
    ...Object.entries(labels).map(([key, value]) => `label ${key}=${value}`),
    start !== undefined && `opened from ${time(start).replace("T00:00:00.000Z", "")}`,
    end !== undefined && `opened until ${time(end).replace("T23:59:59.999Z", "")}`,
  ];
  return parts.filter(Boolean).join("; ") || "none, so it is of the whole ledger";
}

export function packDetails({ kept, reruns, notCovered, manifest, history, checkpoint }) {
  const listed = (title, items, draw) => items.length && section(title, list(items, draw));
  const deliberationLines = ({ id, bundle, verdict, reason, approver }) => [
    element(`span.${verdict}`, verdict),
    element("strong", name(id)),
    element("span.quiet", " ", name(bundle)),
    reason && element("p", oneLine(reason)),
    approver && element("p", "Approved by ", name(approver)),
  ];
  const erased = kept.filter(({ isErased }) => isErased);
  return [
    listed("Deliberations, the worst first", kept, deliberationLines),
    listed("Reruns", reruns, ([id, earlier]) => [name(id), " repeats ", name(earlier)]),
    listed("Erasures", erased, ({ id }) => name(id)),
    listed("Named in the manifest, but not in the pack", absentFrom(manifest), name),
    listed("In the folder, but no part of the pack", notCovered, name),
    section(
      "The evidence is intact",
      facts([
        ["Ledger's key", [element("code", history.current.vkey), element("p.quiet", "As the manifest gives it.")]],
        ["Checkpoint", element("code", `size ${checkpoint.size}, root ${checkpoint.root}`)],
      ]),
    ),
  ];
}
