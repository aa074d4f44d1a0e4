// The text that a reviewer should read: what nothing explains, and what only an approval does.

import { keyOf } from "../rules/collections.js";
import { roleOf } from "../rules/proof/lines.js";
import { alikeAtTheEnds } from "../rules/text/characters.js";
import { counted, element, list, oneLine, quotation, section } from "./elements.js";

const FIRST_PASSAGES = 10;
const FIRST_CHARACTERS = 1500;
const CONTEXT = 300; // characters before a difference
const SEALED = "It is not shown while an answer is sealed, since it could give that answer away.";
const ROLES = new Map([
  ["user", "a user's message"],
  ["system", "a system message"],
  ["assistant", "an assistant's turn"],
  ["tool", "a tool's result"],
  ["tools", "a tool on offer"],
]);
const GROUNDS = {
  opening: "It fits an approved opening.",
  message: "It fits an approved message.",
  source: "It is the result of a tool that is approved as a source.",
};

export const isAnythingSealed = (view) => view.entries.some((entry) => view.isSealed(entry));

export function unreadText({ view, readings }) {
  const passages = readings.flatMap((reading) => reading.unread.map((message) => ({ reading, message })));
  if (!passages.length) return null;
  const after = view.stream ? "the first reply" : "a peer had spoken";
  const advice =
    `This text came after ${after}, or may have, and nobody has approved it. Read it for signs of what others said, ` +
    "in any words. Where a message is nearly one of the first prompt, the difference is underlined.";
  const draw = (passage) => [heading(view, "unread", passage), difference(passage.message, passage.reading.expected)];
  return section("Unread text", element("p", advice), passageList(view, passages, draw));
}

export function approvedText({ view, readings, moderated, approval }) {
  if (!approval) return null;
  const explained = [...readings, ...moderated].filter(({ isExplained }) => isExplained);
  const passages = explained.flatMap((reading) => reading.approvedMessages.map((one) => ({ reading, ...one })));
  const { by, templates } = approval.entry.content;
  const signed = `in entry ${approval.entry.index}. The name is the signer's own word, and the signer's key is `;
  const draw = (passage) => [
    heading(view, "approved", passage),
    element("p.quiet", GROUNDS[passage.on]),
    quotation(passage.message.content, FIRST_CHARACTERS),
  ];
  return section(
    "Approved text",
    element(
      "p",
      "Approved by ",
      element("bdi", oneLine(by, 60)),
      " ",
      signed,
      element("code", approval.entry.statement.author),
    ),
    passageList(view, passages, draw),
    element("details", element("summary", "The approval itself"), quotation(JSON.stringify(templates, null, 2))),
  );
}

/** Each distinct message once for each reader, with how often they got it. */
function passageList(view, passages, draw) {
  if (isAnythingSealed(view)) return element("p.quiet", SEALED);
  const distinct = new Map();
  for (const passage of passages) {
    const key = keyOf(passage.reading.reader) + passage.message.key;
    if (!distinct.has(key)) distinct.set(key, { ...passage, times: 0 });
    distinct.get(key).times++;
  }
  return list([...distinct.values()], draw, FIRST_PASSAGES);
}

function heading(view, mark, { reading: { entry, reader }, message: { role }, times }) {
  const what = entry.kind === "notice" ? "a notice" : (ROLES.get(roleOf(role)) ?? oneLine(role, 40));
  return element(
    "p",
    element(`span.${mark}`, mark),
    !view.stream && element("strong", "Sent to ", element("bdi", oneLine(view.name(reader), 60))),
    element("span.quiet", ` ${what}, entry ${entry.index}`, times > 1 && `, ${counted(times, "time")} in all`),
  );
}

/** A message, with what the nearest of the expected ones lacks marked. Much text before that is folded away. */
function difference({ role, content }, expected) {
  const rivals = expected.filter((one) => roleOf(one.role) === roleOf(role));
  const likenesses = rivals.map((one) => alikeAtTheEnds(content, one.content));
  const [nearest] = likenesses.sort((one, other) => other.head + other.tail - one.head - one.tail);
  const isNear = nearest && 4 * (nearest.head + nearest.tail) >= content.length;
  if (!isNear) return quotation(content, FIRST_CHARACTERS);
  const skipped = nearest.head > FIRST_CHARACTERS - CONTEXT ? nearest.head - CONTEXT : 0;
  const marked = { start: nearest.head - skipped, stop: content.length - nearest.tail - skipped };
  const summary = element("summary", "Its start, which the first prompt has too");
  return element(
    "div",
    skipped && element("details", summary, quotation(content.slice(0, skipped))),
    quotation(content.slice(skipped), FIRST_CHARACTERS, marked),
  );
}
