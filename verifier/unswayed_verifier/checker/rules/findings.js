// Findings, and the verdict that they add up to. docs/rules.md lists the codes.

/** `entry` is the one that it is about, and `quote` is text from the evidence, to be shown with it. */
function finding(severity, gate, code, entry, message, quote = undefined) {
  return { gate, severity, code, entry: entry?.index, message, quote };
}

export const failure = (...parts) => finding("fail", ...parts);
export const doubt = (...parts) => finding("unproven", ...parts);

/** Nothing in a bundle is pending: without its `close` it is unproven, and so is what a `close` leaves undone. */
export function verdictOf(findings) {
  if (findings.some(({ severity }) => severity === "fail")) return "fail";
  return findings.length ? "unproven" : "pass";
}
