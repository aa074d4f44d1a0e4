// The keys that a reader pasted: bare, one a line, or as a whole trust.toml. Nothing from the evidence gets in here.

import { Damage, Refusal } from "../modules/errors.js";
import { LOG_KEY, WITNESS_KEY, keyBytes, parseVerifierKey } from "../modules/keys.js";

const MOST_CHARACTERS = 2 ** 20;
const LONGEST_WORD = 400;
const LIKE_A_VERIFIER_KEY = /^[^+]+\+[0-9a-f]{8}\+(?<first>.?)/;
const PUBLIC_KEY = /ed25519:[A-Za-z0-9+/=]*/g;
const QUOTED_NAME = /^(?:"(?<basic>(?:[^"\\]|\\.)*)"|'(?<literal>[^']*)'|“(?<curly>[^”]*)”)/;
const CERTIFICATE = /-----(?:BEGIN|END) CERTIFICATE-----/g;

/**
 * Returns `{ledgerKeys, witnesses, quorum, participants, approvers, reviewers}`. The last three map a name to its keys.
 * The last two are null if they are not given, and have their bare keys under "". A message never repeats a line,
 * which may be secret.
 */
export async function readTrust(text) {
  if (text.length > MOST_CHARACTERS) throw new Refusal("The keys are over 1 MiB of text. Paste only the keys.");
  if (/PRIVATE[+ ]KEY/.test(text)) {
    throw new Refusal("That is a private key. Remove it, and paste the public one from `unswayed keys public`.");
  }
  const trust = { ledgerKeys: [], witnesses: [], quorum: null, participants: new Map(), approvers: null, reviewers: null };
  const place = { name: null, table: "participants", list: null, inRoots: false, inCertificate: false };
  const lines = text.replace(/[\ufeff\u200b]/g, "").split(/\r\n?|\n/);
  for (const [number, line] of lines.entries()) {
    try {
      await readTrustLine(withoutComment(line.trim()), trust, place);
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      throw new Refusal(`Line ${number + 1} of the keys cannot be used: ${error.message}.`);
    }
  }
  trust.quorum ??= trust.witnesses.length;
  if (trust.quorum > trust.witnesses.length || (trust.witnesses.length && !trust.quorum)) {
    throw new Refusal(`witness_quorum must be from 1 to the number of witnesses, ${trust.witnesses.length}.`);
  }
  return trust;
}

/** A `#` between the start of a name and its key belongs to the name. */
function withoutComment(line) {
  if (line.startsWith("#")) return "";
  const from = Math.max(line.indexOf("ed25519:"), QUOTED_NAME.exec(line)?.[0].length ?? 0);
  return line.slice(0, from) + line.slice(from).replace(/\s#.*/, "").trimEnd();
}

/** `place` is what earlier lines left open: whose list of keys this is, or a list of roots. */
async function readTrustLine(line, trust, place) {
  if (skipsRoots(line, place) || readsRole(line, trust, place)) return;
  const quorum = /^witness_quorum\s*=\s*([0-9]+)$/.exec(line);
  const words = line.split(/[\s"'`“”‘’,;[\]<>()]+/).filter((word) => word && word.length <= LONGEST_WORD);
  const verifierKeys = words.map((word) => word.replace(/\.$/, "")).filter((word) => LIKE_A_VERIFIER_KEY.test(word));
  if (verifierKeys.length && line.includes("ed25519:"))
    throw new Damage("give each participant's key a line of its own");
  if (quorum) {
    trust.quorum = Number(quorum[1]);
  } else if (verifierKeys.length) {
    for (const vkey of verifierKeys) await addVerifierKey(vkey, trust);
  } else if (line.includes("ed25519:")) {
    addNamedKeys(line, trust, place);
  } else if (/=\s*\[$/.test(line)) {
    place.name = nameBefore(line.slice(0, line.lastIndexOf("=") + 1));
  } else if (!/^(\],?|\w+\s*=\s*\[\s*\]|name\W{1,5}key|)$/i.test(line)) {
    throw new Damage("expected the ledger's key as NAME+KEYID+BASE64, whole, or a participant's as NAME = ed25519:…");
  }
  if (line.includes("]")) place.name = null;
}

/** A heading such as `[approvers]`, or a line of a plain list of approvers' or reviewers' keys. */
function readsRole(line, trust, place) {
  const heading = /^\[\s*["']?(participants|approvers|reviewers)["']?\s*\]$/i.exec(line)?.[1].toLowerCase();
  if (heading) {
    place.table = heading;
    trust[heading] ??= new Map();
    return true;
  }
  const start = /^["']?(?<role>approvers|reviewers)["']?\s*(?<rest>[=.:].*)/i.exec(line)?.groups;
  if (start && /^\.|\{/.test(start.rest)) {
    throw new Damage("list them under the heading [approvers] or [reviewers], one name a line");
  }
  const role = start?.role.toLowerCase() ?? place.list;
  if (!role) return false;
  addKeys((trust[role] ??= new Map()), "", line);
  place.list = (place.list || line.includes("[")) && !line.includes("]") ? role : null;
  return true;
}

/** Certificates are for `unswayed verify`, so their lines are passed over. */
function skipsRoots(line, place) {
  const starts = /^timestamp_roots\s*=/.test(line);
  const marks = line.match(CERTIFICATE) ?? [];
  const skips = starts || place.inRoots || place.inCertificate || marks.length > 0 || /^("""|''')$/.test(line);
  if (starts || place.inRoots) place.inRoots = (place.inRoots || line.includes("[")) && !line.includes("]");
  if (marks.length) place.inCertificate = marks.at(-1).includes("BEGIN");
  return skips;
}

async function addVerifierKey(vkey, trust) {
  const isWitness = LIKE_A_VERIFIER_KEY.exec(vkey).groups.first === "B"; // the start of the type's byte, in base64
  const key = await parseVerifierKey(vkey, isWitness ? WITNESS_KEY : LOG_KEY);
  // A cosignature does not cover the witness's name, so one key under two names would count twice.
  if (isWitness && trust.witnesses.some((witness) => witness.key === key.key)) {
    throw new Damage("that witness is listed twice");
  }
  (isWitness ? trust.witnesses : trust.ledgerKeys).push(key);
}

function addNamedKeys(line, trust, place) {
  const before = line.slice(0, line.indexOf("ed25519:"));
  const name = nameBefore(before) || place.name;
  if (!name) throw new Damage("say whose key it is, as in NAME = ed25519:…");
  if (before.includes("[")) place.name = name;
  addKeys(trust[place.table], name, line);
}

function addKeys(byName, name, line) {
  const keys = line.match(PUBLIC_KEY) ?? [];
  for (const key of keys) keyBytes(key);
  byName.set(name, [...(byName.get(name) ?? []), ...keys]);
}

/** The name in `ana = "`, `"Dr. Ana": `, `ana,` and their like. */
function nameBefore(text) {
  const { basic, literal, curly } = QUOTED_NAME.exec(text)?.groups ?? {};
  if (basic !== undefined) {
    const unescape = (_, code, letter) => (code ? String.fromCharCode(parseInt(code, 16)) : letter);
    return basic.replace(/\\(?:u([0-9a-fA-F]{4})|(.))/g, unescape);
  }
  return literal ?? curly ?? text.slice(0, LONGEST_WORD).replace(/[\s=:,;["'“‘]+$/, "");
}
