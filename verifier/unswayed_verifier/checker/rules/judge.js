// From a verified deliberation to its verdict, by docs/rules.md. Warnings change no verdict, and are left out.

import { STRUCTURES } from "../modules/roster.js";
import { Evidence } from "./evidence/panels.js";
import { doubt, verdictOf } from "./findings.js";
import { missingPanellists, roundsWereInferred, wasCaptured } from "./gates/attendance.js";
import { divergenceSurfaced } from "./gates/divergence.js";
import { independence } from "./gates/independence.js";
import { losersStayOut } from "./gates/losers.js";
import { lockedAnswers, lockedBeforeContact, revealOrder, tooFew } from "./gates/silent-start.js";
import { freshStarts, secondTries } from "./gates/stages.js";
import { StructureGate } from "./gates/structures.js";
import { Stream } from "./gates/voices.js";
import { Permission } from "./permission.js";
import { Proof } from "./proof/explaining.js";
import { Standing } from "./standing.js";
import { View } from "./view.js";

/**
 * `previous` is `{chain, length}` of the stream that this one continues, or null. `earlier` is the run that it
 * repeats, as the bundle has it, or null. `mayApprove` says whether the reader accepts the key of an approval. The
 * judgement has:
 *
 *     gates      each one's verdict, by name
 *     findings   all that keeps a gate from passing
 *     assessed   each panellist's answer, with its status; `blind` are those that G1 judges
 *     readings   the prompts and notices that a gate rests on
 *     moderated  the moderators' prompts, on which their briefs and summaries rest
 *     approval   the one that some of this rests on, or null
 */
export function judge(chain, previous, earlier, mayApprove = () => true) {
  const names = gateNames(chain);
  const unknown = chain.unknown ?? (previous?.chain.unknown?.number < previous?.length ? previous.chain.unknown : null);
  const judged = unknown ? unreadable(names, unknown) : readable(names, chain, previous, earlier, mayApprove);
  const verdictOfGate = (name) => verdictOf(judged.findings.filter(({ gate }) => gate === name));
  return { ...judged, gates: Object.fromEntries(names.map((name) => [name, verdictOfGate(name)])) };
}

function gateNames({ protocol, stream, blind, imported }) {
  if (stream) return ["V1", "V2", "V3", "V4"];
  if (protocol === "observed") return imported ? ["G1", "G2"] : ["G1"];
  const ofABlindRound = blind || protocol === undefined ? ["G1", "G2", "G3", "G4"] : [];
  return STRUCTURES.includes(protocol) ? [...ofABlindRound, "S1"] : ofABlindRound;
}

/** What cannot be read could change the meaning of all the rest, so nothing passes and nobody is accused. */
function unreadable(names, entry) {
  const message = `Entry ${entry.index} is signed, but in a later format than this checker knows. Get a newer one.`;
  const findings = names.map((gate) => doubt(gate, "unknown-entry", entry, message));
  return { view: null, findings, assessed: [], blind: [], readings: [], moderated: [], approval: null };
}

function readable(names, chain, previous, earlier, mayApprove) {
  const view = new View(chain);
  view.mayApprove = mayApprove;
  const judged = view.stream
    ? judgeStream(view, previous && new View(previous.chain, previous.length))
    : judgePanel(view, earlier);
  const { findings, awaited, assessed = [], blind = [], readings, proof } = judged;
  if (view.imported && names.includes("G2")) {
    const message = "It was imported from a transcript, which cannot show that answers were locked before contact.";
    findings.push(doubt("G2", "import", view.opening, message));
  }
  const failed = new Set(findings.filter(({ severity }) => severity === "fail").map(({ gate }) => gate));
  const endings = names.filter((gate) => !failed.has(gate)).flatMap((gate) => unfinished(view, gate, awaited[gate]));
  const restsOnApproval =
    readings.some((reading) => reading.isApproved && reading.isExplained) ||
    blind.some(({ basis }) => basis === "approved");
  const approval = restsOnApproval ? proof.approval : null;
  const moderated = view.entries.filter(({ seat }) => view.isModerator(seat)).flatMap((one) => proof.readings.get(one));
  return { view, findings: [...findings, ...endings], assessed, blind, readings, moderated, approval };
}

/** A failure stands, but anything else depends on how the deliberation ends. `awaited` is what the gate still lacks. */
function unfinished(view, gate, awaited) {
  const [{ close, entries }, [gap]] = [view, view.all("gap")];
  if (gap) return [doubt(gate, "gap", gap, "Its recorder has signed that the record is incomplete.")];
  if (!close) {
    return [doubt(gate, "no-close", entries.at(-1), "The bundle ends before the close. Ask for a later one.")];
  }
  if (close.has("cancelled")) return [doubt(gate, "cancelled", close, "It was cancelled.")];
  return awaited ? [doubt(gate, "incomplete", close, `It was closed without ${awaited}.`)] : [];
}

function judgeStream(view, previous) {
  const stream = new Stream(view, previous && new Stream(previous, null));
  const proof = new Proof(view, new Permission(view), { ticks: stream.ticksWithThePrevious, previous });
  const tick = !stream.ticks.length && "a tick";
  return {
    proof,
    findings: [...stream.findings, ...losersStayOut(stream, proof)],
    awaited: { V1: tick, V2: tick, V3: tick, V4: tick },
    readings: view.entries.flatMap((turn) => proof.readings.get(turn)),
  };
}

function judgePanel(view, earlier) {
  const permission = new Permission(view);
  const evidence = new Evidence(view, permission, earlier);
  const proof = new Proof(view, permission, view.isStructure ? {} : { settled: evidence.firstContacts() });
  const standing = new Standing(view, evidence, proof);
  const { assessed } = standing;
  let judged = { blind: [], findings: [], awaited: {} };
  if (view.blind) judged = judgeBlindRound(view, assessed);
  if (view.protocol === "observed") judged = judgeObserved(view, assessed);
  if (view.isStructure) {
    const breaches = [...new StructureGate(view, { permission, evidence, proof, standing }).findings()];
    judged.findings = judged.findings.concat(breaches);
    judged.awaited.S1 = !assessed.length && !breaches.length && "an answer";
    // A structure may end before everyone's turn. But where calls are captured, a silent member may have been missed.
    if (!view.blind && wasCaptured(view)) judged.awaited.S1 = missingPanellists(view);
  }
  const judgedUntil = new Map(judged.blind.map(({ answer }) => [answer.seat, answer.number]));
  const turns = view.entries.filter(
    (turn) => turn.number <= (judgedUntil.get(turn.seat) ?? -1) || permission.governs(turn),
  );
  return { ...judged, proof, assessed, readings: turns.flatMap((turn) => proof.readings.get(turn)) };
}

function judgeBlindRound(view, assessed) {
  const blind = assessed.filter(({ answer }) => answer.round === 1);
  const locked = lockedAnswers(view, blind);
  const findings = [
    ...independence(view, blind),
    ...tooFew(view, locked),
    ...lockedBeforeContact(view, locked),
    ...revealOrder(view, locked),
    ...divergenceSurfaced(view, locked),
  ];
  const lock = !view.lock && "a lock";
  const synthesis = !view.all("synthesis").length && "a synthesis";
  return { blind, findings, awaited: { G1: lock, G2: lock, G3: synthesis, G4: synthesis } };
}

function judgeObserved(view, assessed) {
  const blind = assessed.filter(({ answer }) => answer === view.firstAnswers.get(answer.seat));
  const findings = [...independence(view, blind)];
  if (roundsWereInferred(view)) {
    const afresh = [...freshStarts(view, blind)];
    findings.push(...(afresh.length ? afresh : secondTries(view, assessed)));
  }
  // Otherwise leaving out the one answer that was contaminated would earn a pass.
  const missing = missingPanellists(view);
  const isAlone = blind.length < 2 && !blind.some(({ status }) => status === "unknown");
  return { blind, findings, awaited: { G1: missing || (isAlone && "answers from two participants to compare") } };
}
