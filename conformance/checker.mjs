// The checker's code as a command, for run.py: node checker.mjs FILE [--trust FILE] [--require KIND]

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { check } from "../verifier/unswayed_verifier/checker/page/check.js";

const STATUSES = { pass: 0, fail: 1, refused: 2, damaged: 3, unproven: 4 };
const options = { trust: { type: "string" }, require: { type: "string", multiple: true, default: [] } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });

const file = new Blob([readFileSync(positionals[0])]);
const keys = values.trust ? readFileSync(values.trust, "utf8") : "";
const { verdict, message, findings = [], grants = [] } = await check(file, keys);
const isGranted = (required) => grants.some((grant) => grant.kind === required && grant.granted);

const result = verdict === "pass" && !values.require.every(isGranted) ? "unproven" : verdict;
console.log([result, message, ...findings.map((finding) => finding.message)].filter(Boolean).join("\n"));
process.exitCode = STATUSES[result];
