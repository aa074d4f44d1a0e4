// The checker's judgement of each file that is named on standard input, as one list in JSON.

import { readFileSync } from "node:fs";
import { check } from "../../verifier/unswayed_verifier/checker/page/check.js";

function summaryOf({ kind, verdict, gates, view, assessed, findings, approval }) {
  if (kind !== "bundle") return { verdict };
  if (!view) return { verdict, gates };
  const saw = (exposures) => exposures.map(({ source }) => view.names[source] ?? "(facilitator)");
  return {
    verdict,
    gates,
    approved_by: approval?.by ?? null,
    answers: assessed.map((one) => [one.answer.index, one.status, one.basis ?? null, saw(one.exposures)]),
    findings: [
      ...new Set(findings.map(({ gate, severity, code, entry }) => `${gate} ${severity} ${code} ${entry}`)),
    ].sort(),
  };
}

const summaries = [];
for (const file of JSON.parse(readFileSync(0, "utf8"))) {
  summaries.push(summaryOf(await check(new Blob([readFileSync(file)]), "")));
}
console.log(JSON.stringify(summaries));
