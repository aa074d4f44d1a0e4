// From the files of an audit pack to a result. Nothing here touches the page.

import { turnsOnContent, verifyPack } from "../modules/packs.js";
import { gistOf } from "../rules/evidence/reruns.js";
import { ledgerGrant } from "./grants.js";

const WORST_FIRST = ["fail", "unproven", "pass"];

/** `files` maps names to Blobs. `judged` gives the result of a verified bundle. */
export async function checkPack(files, trust, judged, progress) {
  const keep = (evidence) => {
    const { chain } = evidence;
    const { verdict, findings, approval } = judged(evidence, trust);
    return {
      verdict,
      reason: findings.find(({ severity }) => severity === verdict)?.message,
      approver: verdict === "pass" ? approval?.by : undefined,
      entry: chain.opening.index,
      gists: gistsOf(chain),
      repeats: repeated(evidence),
      isErased: chain.all("erasure").length > 0,
    };
  };
  const pack = await verifyPack(files, trust, keep, progress);
  const [complete, why] = completeness(pack);
  const verdicts = new Set(pack.kept.map(({ verdict }) => verdict));
  if (complete === "unproven" || !verdicts.size) verdicts.add("unproven");
  return {
    kind: "pack",
    ...pack,
    kept: WORST_FIRST.flatMap((verdict) => pack.kept.filter((one) => one.verdict === verdict)),
    verdict: WORST_FIRST.find((verdict) => verdicts.has(verdict)),
    complete,
    why,
    reruns: reruns(pack.kept),
    grants: [ledgerGrant(trust)].filter(Boolean),
  };
}

function completeness({ manifest, unaccounted }) {
  if (!manifest.signed) {
    return ["unproven", "Its manifest is not signed, so anyone could have removed a bundle. Ask for a signed pack."];
  }
  if (manifest.may_match.length) {
    return ["unproven", "Its filter could not read some labels or subjects. Ask for a pack by dates or ids."];
  }
  if (absentFrom(manifest).length) {
    return ["unproven", "The manifest names deliberations that the pack does not hold. Ask for an export."];
  }
  if (unaccounted === undefined) {
    const proof = turnsOnContent(manifest.filter) ? "" : " A pack that is made with --census would prove it.";
    return ["owners-word", `The ledger's owner signed that the filter chooses these and no others.${proof}`];
  }
  if (unaccounted) {
    const only = "It holds no labels or subjects, so only the ledger's owner says that those do not match.";
    return ["owners-word", `The census has ${unaccounted} more with such ids and dates. ${only}`];
  }
  return ["proved", "The census of the whole log has no other deliberation that the filter chooses."];
}

/** The ids of those that may match the filter, or were too large for a bundle. */
export function absentFrom({ deliberations, may_match: mayMatch }) {
  return [...mayMatch, ...deliberations.filter(({ bundle }) => bundle === undefined).map(({ id }) => id)];
}

/** A panel's subject and question, as they are compared. A stream repeats nothing. */
function gistsOf({ opening: { content }, stream }) {
  const given = stream ? [] : ["subject", "question"].filter((field) => gistOf(content[field]));
  return given.map((field) => `${field} ${gistOf(content[field])}`);
}

/** The id of the earlier run that a bundle names. It may lie outside the pack. */
function repeated({ chain, earlier }) {
  return earlier && gistsOf(earlier.chain).includes(gistsOf(chain)[0]) ? earlier.id : undefined;
}

/** Pairs of an id and the one that it repeats: the latest earlier panel with its subject or, without one, its question. */
function reruns(kept) {
  const latest = new Map();
  const found = [];
  for (const { id, gists, repeats } of kept.toSorted((one, other) => one.entry - other.entry)) {
    const earlier = repeats ?? latest.get(gists[0]);
    if (earlier !== undefined) found.push([id, earlier]);
    for (const gist of gists) latest.set(gist, id);
  }
  return found;
}
