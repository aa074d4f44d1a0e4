// Messages as the proof compares them: without white space, and with a developer's role as the system's.

import { areEqual, keyOf } from "../collections.js";
import { squeezed } from "../text/characters.js";

export const roleOf = (role) => (role === "developer" ? "system" : role);

/** Two messages are the same if their lines have one `key`. `text` is squeezed. */
export const lineOf = (role, name, text) => ({ role, name, text, key: keyOf(role, name) + text });

/** The lines of a prompt or a notice, each with its `message` as it was recorded. */
export function linesOf(entry) {
  return entry.messages.map((message) => {
    return { ...lineOf(roleOf(message.role), message.name, squeezed(message.content)), message };
  });
}

export const keysOf = (lines) => lines.map(({ key }) => key);
export const areTheSame = (lines, others) => areEqual(keysOf(lines), keysOf(others));

/** Frameworks force a call on the first turn alone, so a later prompt need not keep this. */
export const isToolChoice = ({ role, name }) => role === "tools" && name !== undefined;
