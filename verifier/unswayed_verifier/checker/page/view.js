// A result in plain words: the verdict, with why and what was not checked, and then the details.

import { counted, element, facts, list, oneLine, quotation, section } from "./elements.js";
import { BEYOND_A_PACK, packDetails, packVerdict } from "./pack-view.js";
import { approvedText, isAnythingSealed, unreadText } from "./passages.js";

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
  fail: "Fail: the record shows a breach",
  unproven: "Unproven: the record does not show enough",
  unread: "Unproven: no leak was found, but some text is unread",
};
const PASSES = {
  panel: {
    headline: "Pass: the record shows independent answers",
    claim: "No first answer came after recorded contact with a peer, and all that its author was sent is explained.",
  },
  structure: {
    headline: "Pass: nobody saw more than the structure allows",
    claim: "Each recorded prompt holds only what the structure allows, and text that is explained.",
  },
  stream: {
    headline: "Pass: the stream kept its rules",
    claim: "Each tick chose among candidates, no loser came back, and each recorded prompt is explained.",
  },
};
const TO_APPROVE =
  "This accuses nobody. The ledger's owner can read the text and, if no participant can have steered it, run " +
  "“unswayed approve” and send you a new bundle.";
const TO_ASK = "This accuses nobody. Ask the sender for what is missing.";
const CHECK_THE_KEY =
  "Check the key that you pasted: it may belong to another ledger. If it is right, then this file is not " +
  "from that ledger, so do not rely on it. The file names this key:";
const STATUS_TONES = { independent: "pass", contaminated: "fail", late: "fail", unknown: "unproven" };
const WITHOUT_VERDICT = {
  damage: ["Damaged: rely on none of it", "It was cut short or altered. Keep the file, and ask for it again."],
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
  if (result.kind === "pack") {
    return { verdict: [...packVerdict(result), ...trustLines(result, BEYOND_A_PACK)], details: packDetails(result) };
  }
  if (result.kind === "other-key") return { verdict: otherKeyVerdict(result), details: [] };
  const [headline, advice] = WITHOUT_VERDICT[result.kind];
  const message = oneLine(result.message.replace(/`([^`]*)`/g, "“$1”")).replace(/^./, (first) => first.toUpperCase());
  const lines = [message.replace(/(?<![.…])$/, "."), advice].filter(Boolean);
  return { verdict: [element("h2", headline), ...lines.map((line) => element("p", line))], details: [] };
}

function otherKeyVerdict({ vkey }) {
  return [
    element("h2", "This file is not signed with the key that you gave"),
    element("p", CHECK_THE_KEY),
    element("code", vkey),
    element("p.quiet", "Compare it with the one that the owner gives you. A key from the file itself proves nothing."),
  ];
}

/** A failure is reason enough, so the doubts beside it are left out. */
function reasons({ findings, view }) {
  const distinct = [...new Map(findings.map((one) => [one.message, one])).values()];
  const failures = distinct.filter(({ severity }) => severity === "fail");
  const mayQuote = !view || !isAnythingSealed(view);
  const drawReason = ({ message, quote }) => [oneLine(message), mayQuote && quote && quotation(quote, LEADING_QUOTE)];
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
  const { verdict, chain, anchors, grants } = result;
  const unchecked = [
    !chain.stream && !grants.some(({ kind }) => kind === "participant-keys") && "Who holds each participant's key.",
    anchors.some(({ timestamps }) => timestamps) && "Who signed its timestamps, which “unswayed verify” can check.",
    chain.seats.some(({ kind }) => kind === "model") && "Whether the recorded prompts are what the models read.",
    "Anything beyond this deliberation: talk outside the ledger, a rehearsal, or an earlier run's answers in a prompt.",
  ];
  const [headline, ...lines] = verdict === "pass" ? passLines(result) : shortfallLines(result);
  return [
    element("h2", headline),
    element("p.subject", element("bdi", oneLine(chain.opening.content.question ?? chain.opening.statement.id, 200))),
    ...lines,
    ...trustLines(result, unchecked),
  ];
}

function passLines({ view, approval }) {
  const { headline, claim } = PASSES[(view.stream && "stream") || (view.isStructure && "structure") || "panel"];
  if (!approval) return [headline, element("p", claim)];
  const approver = element("strong", element("bdi", oneLine(approval.by, 60)));
  const word = ", who vouches that no participant can have steered the text that is marked as approved below.";
  return [headline, element("p", claim), element("p", "This pass rests on the approval of ", approver, word)];
}

function shortfallLines(result) {
  if (result.verdict === "fail") return [HEADLINES.fail, reasons(result)];
  const unread = result.findings.filter(({ code }) => code === "unread");
  const isOnlyUnread = unread.length === result.findings.length;
  return [
    isOnlyUnread ? HEADLINES.unread : HEADLINES.unproven,
    reasons(result),
    element("p", unread.length ? TO_APPROVE : TO_ASK),
  ];
}

function bundleDetails(result) {
  const { view, gates, blind, assessed } = result;
  const gateLine = ([gate, verdict]) => [element(`span.${verdict}`, verdict), `${gate}: ${GATES[gate]}`];
  const answers = view?.isStructure ? assessed : blind;
  return [
    unreadText(result),
    approvedText(result),
    section("Gates", element("div.badges", list(Object.entries(gates), gateLine))),
    answers.length &&
      section(
        "Answers",
        list(answers, (one) => answerLines(view, one, blind.includes(one))),
      ),
    section("The evidence is intact", evidenceFacts(result)),
  ];
}

/** A structure shows people each other's answers by design, so outside its blind round contact is no fault. */
function answerLines(view, { answer, status, basis, exposures }, isBlind) {
  const seat = view.seats[answer.seat];
  const { text, stance } = view.isSealed(answer) ? {} : answer.content;
  const saw = exposures.map(({ source }) => view.name(source)).join(", ");
  return [
    isBlind && element(`span.${STATUS_TONES[status]}`, basis === "approved" ? "independent, as approved" : status),
    element("strong", element("bdi", oneLine(view.name(answer.seat)))),
    element("span.quiet", ` ${seat.kind}, round ${answer.round}, entry ${answer.index}`),
    saw && element("p", "Saw: ", element("bdi", oneLine(saw))),
    stance && element("p", "Stance: ", element("bdi", oneLine(stance, 200))),
    text === undefined ? element("p.quiet", "Its text is sealed, erased or withheld.") : quotation(text, 400),
    !view.imported && element("code.quiet", seat.key),
  ];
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
