// A result in plain words: the verdict, with why and what was not checked, and then the details.

import { counted, element, facts, list, oneLine, quotation, section } from "./elements.js";
import { FAILS, UNPROVEN, gravestFirst, nameOf, verdictOf } from "./findings.js";

const GATES = {
  G1: "First answers were independent",
  G2: "They were locked before any contact",
  G3: "They were revealed in the declared order",
  G4: "Disagreements were listed and addressed",
  S1: "Nobody saw more than the structure allows",
  V1: "Each tick has two or more candidates",
  V2: "Each tick selects one, with a reason",
  V3: "Losing candidates stay out of later prompts",
  V4: "Voices are retired by the rules",
};
const HEADLINES = {
  pass: "Pass: the record shows independent answers",
  fail: "Fail: the record shows a breach",
  unproven: "Unproven: the record does not show enough",
  undecided: "Undecided: intact, but beyond this checker",
};
const NEXT_STEPS = {
  unproven: "This accuses nobody. Ask the sender for what is missing.",
  undecided: "This is neither a pass nor a fail. For the full rules, run “unswayed verify” on the same file.",
};
const WITHOUT_VERDICT = {
  damage: ["Damaged: rely on none of it", "It was cut short, altered or forged. Keep the file, and ask for it again."],
  foreign: ["This file cannot be read as evidence"],
  refusal: ["Not checked"],
};
const WHOSE_LEDGER = "Whose ledger this is. Anyone can make one, so paste its key, as you got it from its owner.";
const LEADING_REASONS = 3;
const LEADING_QUOTE = 300; // characters

/** `{verdict, details}`, each a list of elements. */
export function draw(result) {
  if (result.kind === "bundle") return { verdict: bundleVerdict(result), details: bundleDetails(result) };
  if (result.kind === "receipt") return { verdict: receiptVerdict(result), details: receiptDetails(result) };
  const [headline, advice] = WITHOUT_VERDICT[result.kind];
  const message = oneLine(result.message.replace(/`([^`]*)`/g, "“$1”")).replace(/^./, (first) => first.toUpperCase());
  const lines = [message.replace(/(?<![.…])$/, "."), advice].filter(Boolean);
  return { verdict: [element("h2", headline), ...lines.map((line) => element("p", line))], details: [] };
}

function reasons({ findings }) {
  const distinct = [...new Map(gravestFirst(findings).map((one) => [one.message, one])).values()];
  const failures = distinct.filter(({ level }) => level === FAILS);
  const drawReason = ({ message, quote }) => [oneLine(message), quote && quotation(quote, LEADING_QUOTE)];
  return list(failures.length ? failures : distinct, drawReason, LEADING_REASONS);
}

function trustLines({ grants }, unchecked) {
  const granted = grants.filter((grant) => grant.granted).map(({ why }) => element("p", why));
  const denied = grants.filter((grant) => !grant.granted && !grant.foreign).map(({ why }) => oneLine(why));
  const hasLedgerKey = grants.some(({ kind }) => kind === "ledger-key");
  const all = [...(hasLedgerKey ? [] : [WHOSE_LEDGER]), ...denied, ...unchecked.filter(Boolean)];
  return [...granted, element("h3", "Not checked"), list(all, (line) => line)];
}

// A bundle

function bundleVerdict(result) {
  const { verdict, chain, assessed, findings, anchors, grants } = result;
  const cannotPass = verdict === "undecided" && findings.some(({ level }) => level === UNPROVEN);
  const passed =
    `${counted(assessed.length, "first answer was", "first answers were")} judged. None came after any recorded ` +
    "contact, and what each author was sent was logged before any peer wrote, or is their own.";
  const unchecked = [
    !chain.stream && !grants.some(({ kind }) => kind === "participant-keys") && "Who holds each participant's key.",
    anchors.some(({ timestamps }) => timestamps) && "Who signed its timestamps, which “unswayed verify” can check.",
    chain.seats.some(({ kind }) => kind === "model") && "Whether the recorded prompts are what the models read.",
    "Whether there was talk outside the ledger, a rehearsal, or another try at the same question.",
  ];
  return [
    element("h2", HEADLINES[verdict]),
    element("p.subject", element("bdi", oneLine(chain.opening.content.question ?? chain.opening.statement.id, 200))),
    verdict === "pass" && element("p", passed),
    reasons(result),
    cannotPass && element("p", "Some evidence is missing, so it cannot pass."),
    verdict in NEXT_STEPS && element("p", NEXT_STEPS[verdict]),
    ...trustLines(result, unchecked),
  ];
}

function bundleDetails(result) {
  const { chain, gates, findings, assessed } = result;
  const gateLine = (gate) => {
    const verdict = verdictOf(findings.filter((one) => one.gate === gate));
    return [element(`span.${verdict}`, verdict), `${gate}: ${GATES[gate]}`];
  };
  const withNewText = assessed.filter(({ newText }) => newText.length);
  const advice = "It was first logged after a peer had written. Read it for signs of their answers, in any words.";
  return [
    withNewText.length && section("New text in the prompts", element("p", advice), list(withNewText, newTextOf(chain))),
    gates.length && section("Gates", element("div.badges", list(gates, gateLine))),
    assessed.length && section("Answers", list(assessed, answerOf(chain))),
    section("The evidence is intact", evidenceFacts(result)),
  ];
}

function newTextOf(chain) {
  const drawMessage = ({ role, content, record }) => [
    element("span.quiet", `Entry ${record.index}, ${record.kind === "notice" ? "a notice" : oneLine(role, 40)}`),
    quotation(content, 2000),
  ];
  return ({ answer, newText }) => [
    element("h3", "Sent to ", element("bdi", oneLine(nameOf(chain.seats[answer.seat])))),
    list(newText, drawMessage, 5),
  ];
}

function answerOf(chain) {
  const standing = { pass: "independent", fail: "contaminated", unproven: "unknown", undecided: "undecided" };
  return ({ answer, findings }) => {
    const seat = chain.seats[answer.seat];
    const isLate = chain.lock && answer.number > chain.lock.number && verdictOf(findings) !== "fail";
    const verdict = isLate ? "fail" : verdictOf(findings);
    const { text, stance } = chain.blind && !seat.revealed ? {} : answer.content;
    return [
      element(`span.${verdict}`, isLate ? "late" : standing[verdict]),
      element("strong", element("bdi", oneLine(nameOf(seat)))),
      element("span.quiet", ` ${seat.kind}, entry ${answer.index}`),
      stance && element("p", "Stance: ", element("bdi", oneLine(stance, 200))),
      text === undefined ? element("p.quiet", "Its text is sealed, erased or withheld.") : quotation(text, 400),
      !chain.imported && element("code.quiet", seat.key),
    ];
  };
}

function evidenceFacts({ chain, history, checkpoint }) {
  const erasures = chain.all("erasure").length;
  const withheld = chain.records.filter((record) => record.withheld.length).length;
  return facts([
    ["Deliberation", element("bdi", oneLine(chain.opening.statement.id))],
    ["Protocol", chain.protocol && `${chain.protocol}, ${chain.imported ? "imported" : "recorded live"}`],
    ["Checked", `${counted(chain.records.length, "entry", "entries")}: each signature, link, text and proof`],
    ["Left out", withheld && `text of ${counted(withheld, "entry", "entries")}, after ${counted(erasures, "erasure")}`],
    ["Ledger's key", [element("code", history.current.vkey), element("p.quiet", "As the file gives it.")]],
    ["Checkpoint", element("code", `size ${checkpoint.size}, root ${checkpoint.root}`)],
  ]);
}

// A receipt

function receiptVerdict(result) {
  const holds = result.verdict === "pass";
  const count = counted(result.receipts.length, "statement");
  const unchecked = [
    "Whether the panel passed. A receipt holds no text and no other entry: check the bundle for that.",
    "That the ledger still holds these entries.",
  ];
  return [
    element("h2", holds ? "Pass: the receipt is genuine" : "Unproven: the receipt does not show enough"),
    holds && element("p", `The ledger signed that it holds ${count} by this participant's key.`),
    reasons(result),
    ...trustLines(result, unchecked),
  ];
}

function receiptDetails({ name, key, history, receipts }) {
  const receiptLine = ({ record, checkpoint }) => [
    `Entry ${record.index}: ${oneLine(record.kind, 40)} in `,
    element("bdi", oneLine(record.statement.id ?? "the ledger")),
    checkpoint && `, in a log of ${counted(checkpoint.size, "entry", "entries")}`,
  ];
  const rows = [
    [
      "Name",
      name && [element("bdi", oneLine(name)), element("p.quiet", "As the file gives it: the name is not signed.")],
    ],
    ["Key", element("code", oneLine(key))],
    ["Ledger's key", [element("code", history.current.vkey), element("p.quiet", "As the file gives it.")]],
  ];
  return [section("The receipt", facts(rows), list(receipts, receiptLine))];
}
