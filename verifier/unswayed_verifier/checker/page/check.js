// From a file's bytes and the reader's keys to a result. Nothing here touches the page.

import { verifyBundle } from "../modules/bundles.js";
import { fromUtf8 } from "../modules/bytes.js";
import { Damage, OtherKey, Refusal } from "../modules/errors.js";
import { parseJson } from "../modules/json.js";
import { MANIFEST, MOST_BYTES, SIGNATURE } from "../modules/packs.js";
import { verifyReceipts } from "../modules/receipts.js";
import { doubt, verdictOf } from "../rules/findings.js";
import { judge } from "../rules/judge.js";
import { grants, isByAnApprover, isKeyOf, ledgerGrant } from "./grants.js";
import { checkPack } from "./pack.js";
import { readTrust } from "./trust.js";

const SNIFFED_BYTES = 2 ** 16;
const ASK_FOR_A_BUNDLE = "Ask for a bundle, which `unswayed prove` writes.";

/** A file that is no evidence at all. */
export class Foreign extends Refusal {}

/**
 * `file` is a Blob. The result's `verdict` is pass, fail, unproven, damaged or refused. Its `kind` says what it is
 * about: a `bundle`, a `receipt`, `damage`, an `other-key`, a `foreign` file, or a `refusal` to check.
 */
export function check(file, keys, progress = undefined) {
  return resultOf(keys, async (trust) => {
    const { kind, text } = await readEvidence(file);
    const json = parseJson(text);
    return kind === "bundle" ? judged(await verifyBundle(json, trust, progress), trust) : checkReceipts(json, trust);
  });
}

/** The same for the Files of a folder. The result's `kind` may be `pack`. */
export function checkFolder(files, keys, progress = undefined) {
  return resultOf(keys, (trust) => {
    const named = new Map(files.map((file) => [file.name, file]));
    if (!named.has(MANIFEST) && !named.has(SIGNATURE)) {
      throw new Refusal(`Give one file at a time, or a whole pack, which has a manifest called ${MANIFEST}.`);
    }
    return checkPack(named, trust, judged, progress);
  });
}

async function resultOf(keys, checks) {
  try {
    await requireEd25519();
    return await checks(await readTrust(keys));
  } catch (error) {
    if (error instanceof OtherKey) return { kind: "other-key", verdict: "damaged", vkey: error.vkey };
    if (error instanceof Damage) return { kind: "damage", verdict: "damaged", message: error.message };
    if (error instanceof Foreign) return { kind: "foreign", verdict: "refused", message: error.message };
    if (error instanceof Refusal) return { kind: "refusal", verdict: "refused", message: error.message };
    throw error;
  }
}

async function requireEd25519() {
  try {
    await crypto.subtle.generateKey("Ed25519", false, ["sign"]);
  } catch {
    throw new Refusal("This browser cannot check Ed25519 here. Save this page, and open it in a current browser.");
  }
}

async function readEvidence(file) {
  const start = new Uint8Array(await file.slice(0, SNIFFED_BYTES).arrayBuffer());
  const kind = kindOf(new TextDecoder().decode(start));
  if (file.size > MOST_BYTES) {
    throw new Refusal(`The file is over this checker's limit of ${MOST_BYTES >> 20} MiB. Use \`unswayed verify\`.`);
  }
  return { kind, text: fromUtf8(await file.arrayBuffer()).replace(/^\ufeff/, "") };
}

/** From the start of a file, so that one which was cut short is still known for what it is. */
function kindOf(start) {
  const has = (...names) => /^\s*\{/.test(start) && names.some((name) => new RegExp(`"${name}"\\s*:`).test(start));
  if (has("unswayed_export")) throw new Foreign("This is part of an export. Check its folder with `unswayed verify`.");
  if (has("unswayed_pack")) throw new Foreign("This is the manifest of a pack. Choose its whole folder.");
  if (has("unswayed_bundle")) return "bundle";
  if (has("receipts") && has("vkey", "proof")) return "receipt";
  if (has("vkey") || (has("entries") && start.includes('\\"signature\\"'))) return "bundle";
  throw new Foreign(whatElse(start));
}

function whatElse(start) {
  if (!start.trim()) return "The file is empty. Download it again.";
  if (start.replaceAll("\0", "").includes('"vkey"') && start.includes("\0") && start.startsWith("\ufffd")) {
    return "It was saved again as UTF-16. Use the file as it was sent, or save it as UTF-8.";
  }
  if (/^(PK\x03\x04|\x1f\ufffd)/.test(start)) return "This is an archive. Unpack it, and choose the bundle inside.";
  if (/^(%PDF|\s*<)/.test(start))
    return `This is a document. A report is only a picture of evidence. ${ASK_FOR_A_BUNDLE}`;
  if (start.includes("PRIVATE+KEY")) return "This is a private key. Keep it to yourself; it has not left this page.";
  if (/^\s*(\[(participants|approvers|reviewers)\]|ledger_keys)/m.test(start)) return "This is a trust file. Paste its text under the keys.";
  return `It is neither a bundle nor a receipt. ${ASK_FOR_A_BUNDLE}`;
}

function judged(evidence, trust) {
  const mayApprove = (approval) => isByAnApprover(approval, evidence.history, trust);
  const judgement = judge(evidence.chain, evidence.previous, evidence.earlier, mayApprove);
  const granted = grants(evidence, trust);
  const foreignKeys = granted.filter(({ foreign }) => foreign).map(({ why }) => doubt(null, "other-key", null, why));
  const findings = [...foreignKeys, ...judgement.findings];
  return { kind: "bundle", ...evidence, ...judgement, verdict: verdictOf(findings), findings, grants: granted };
}

async function checkReceipts(json, trust) {
  const file = await verifyReceipts(json, trust);
  const reasons = file.receipts.length ? [] : ["The file holds no receipt."];
  if (file.receipts.some(({ checkpoint }) => !checkpoint)) {
    reasons.push("Another key than the file's signed it. If the ledger's key was rotated, paste the new one.");
  }
  if (file.receipts.some(({ record }) => !record.known)) {
    reasons.push("It is signed, but in a later format than this checker knows. Get a newer one.");
  }
  if (trust.participants.has(file.name) && !isKeyOf(file.name, file.key, file.history, trust)) {
    reasons.push(`It is signed by ${file.key}, which is not the key that you gave for ${file.name}. Check yours.`);
  }
  const findings = reasons.map((reason) => doubt(null, "receipt", null, reason));
  return {
    kind: "receipt",
    verdict: verdictOf(findings),
    ...file,
    findings,
    grants: [ledgerGrant(trust)].filter(Boolean),
  };
}
