// Signs that a prompt was cut on its way to the log. Any of the rules' marks is one of these.

const CUT = /truncat|omitted|redacted|elided|snipped|clipped|\[\s*(?:\.\.\.|…)\s*\]|(?:\.\.\.|…)\s*$/i;

export const mayBeCut = (text) => CUT.test(text);
