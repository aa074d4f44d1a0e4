// What a viewer or a log adds to a text. A copy may keep it or lose it, so texts are compared in both forms.

const TAG = /<\/?[a-z][a-z0-9:_-]*(?:\s[^<>]{0,300})?\/?>|(?<=\])\(https?:\/\/[^\s()]{1,500}\)/gi;
const LINE_NUMBER = /^[ \t>+|[-]{0,12}(?:[^\s:]{1,200}[:-]|L|[Ll]ine )?[0-9]{1,7}(?=[\s|:.)\]→│-]|$)/gm;
const LINE_END = /\n|\\+n/;
const LONGEST_PREFIX = 120;

/** A line of a log begins as the one before it does, but for the digits. */
function withoutPrefix(line, above = "") {
  const [ours, theirs] = [line, above].map((one) => one.slice(0, LONGEST_PREFIX).replace(/[0-9]/g, "0"));
  let common = 0;
  while (common < ours.length && ours[common] === theirs[common]) common++;
  return line.slice(ours.slice(0, common).lastIndexOf(" ") + 1);
}

/** The text, and the same without tags, line numbers and a log's prefixes. */
export function formsOf(text) {
  const lines = text.replace(TAG, " ").split(LINE_END);
  const unlogged = lines.map((line, place) => withoutPrefix(line, lines[place - 1]));
  const bare = [lines, unlogged].map((some) => some.join("\n"));
  return [...new Set([text, ...bare, ...bare.map((one) => one.replace(LINE_NUMBER, " "))])];
}
