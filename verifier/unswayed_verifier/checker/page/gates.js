// From a verified deliberation to its findings. docs/rules.md gives the gates.

import { lacks } from "../modules/entries.js";
import { STRUCTURES } from "../modules/roster.js";
import { FAILS, MAY_DOUBT, MAY_FAIL, UNPROVEN, finding, nameOf } from "./findings.js";
import { Independence } from "./independence.js";
import { divergenceSurfaced, lockedBeforeContact, revealOrder } from "./order.js";

const STREAM_GATES = ["V1", "V2", "V3", "V4"];
const BLIND_GATES = ["G1", "G2", "G3", "G4"];

/** `{gates, findings, assessed}`: the gates that apply, and an assessment of each answer that G1 judges. */
export function judge({ chain, previous }) {
  const unknown = chain.unknown ?? previous?.unknown;
  if (unknown) {
    const message = `Entry ${unknown.index} is signed, but in a later format than this checker knows. Get a newer one.`;
    return { gates: [], findings: [finding(null, UNPROVEN, message)], assessed: [] };
  }
  const judgement = chain.stream ? judgeStream() : judgePanel(chain);
  if (chain.imported && (chain.blind || chain.protocol === "observed")) {
    const message = "It was imported from a transcript, which cannot show that answers were locked before contact.";
    judgement.gates = [...new Set([...judgement.gates, "G2"])];
    judgement.findings.push(finding("G2", UNPROVEN, message));
  }
  const unfinished = whyUnfinished(chain);
  if (unfinished) judgement.findings.unshift(...judgement.gates.map((gate) => finding(gate, UNPROVEN, unfinished)));
  return judgement;
}

function whyUnfinished({ close }) {
  if (!close) return "The bundle ends before the close, so later entries may change the result.";
  return close.statement.content?.cancelled && "It was cancelled.";
}

function judgeStream() {
  const message = "This checker does not read the candidates of a stream of voices.";
  return { gates: STREAM_GATES, findings: STREAM_GATES.map((gate) => finding(gate, MAY_FAIL, message)), assessed: [] };
}

function judgePanel(chain) {
  let judgement = { gates: [], findings: [], assessed: [] };
  if (chain.blind) judgement = judgeBlindRound(chain);
  if (chain.protocol === "observed") judgement = judgeObserved(chain);
  if (STRUCTURES.includes(chain.protocol)) {
    const message = `This checker does not trace who saw what in a structure (${chain.protocol}).`;
    judgement.gates = [...judgement.gates, "S1"];
    judgement.findings.push(finding("S1", MAY_FAIL, message));
  }
  return judgement;
}

function assessAll(chain, isJudged) {
  const judged = chain.all("answer").filter((answer) => !chain.seats[answer.seat].role && isJudged(answer));
  const independence = new Independence(chain, judged);
  return judged.map((answer) => independence.assess(answer));
}

function judgeBlindRound(chain) {
  const assessed = assessAll(chain, ({ statement }) => statement.round === 1);
  const inTime = assessed.filter(({ answer }) => !chain.lock || answer.number < chain.lock.number);
  const locked = inTime.filter((one) => one === inTime.find(({ answer }) => answer.seat === one.answer.seat));
  const findings = [
    ...assessed.flatMap((one) => one.findings),
    ...lockedBeforeContact(chain),
    ...revealOrder(chain, locked),
    ...divergenceSurfaced(chain, locked),
  ];
  if (chain.lock && locked.length < 2) {
    findings.push(finding("G1", FAILS, `${locked.length} answered by the lock, and a panel needs two.`));
  }
  const closedWithout = (what, gates) => gates.map((gate) => finding(gate, UNPROVEN, `It was closed without ${what}.`));
  if (chain.close && !chain.lock) findings.push(...closedWithout("a lock", ["G1", "G2"]));
  if (chain.close && !chain.all("synthesis").length) findings.push(...closedWithout("a synthesis", ["G3", "G4"]));
  return { gates: BLIND_GATES, findings, assessed };
}

function judgeObserved(chain) {
  const assessed = assessAll(chain, (answer) => chain.seats[answer.seat].answer === answer);
  const findings = assessed.flatMap((one) => one.findings);
  // Where a trace names no agents, one who saw the others may be the aggregator that was meant to.
  if (chain.imported && (lacks(chain.opening, "run") || chain.opening.content.run?.unnamed)) {
    for (const failure of findings.filter(({ level }) => level === FAILS)) failure.level = MAY_FAIL;
  }
  if (assessed.length < 2) findings.push(finding("G1", UNPROVEN, "Fewer than two participants answered."));
  const absent = new Set(chain.all("absent").map(({ seat }) => seat));
  for (const seat of chain.seats.filter(({ answer, role, number }) => !answer && !role && !absent.has(number))) {
    findings.push(finding("G1", UNPROVEN, `${nameOf(seat)} neither answered nor was marked absent.`));
  }
  const answers = chain.all("answer").filter(({ seat }) => !chain.seats[seat].role);
  const wasCaptured = chain.all("answer").some(({ statement }) => statement.content.call);
  if ((chain.opening.statement.inferred_rounds || wasCaptured) && answers.length > assessed.length) {
    findings.push(finding("G1", MAY_DOUBT, "Its rounds were inferred, so a later answer may be the one to judge."));
  }
  return { gates: ["G1"], findings, assessed };
}
