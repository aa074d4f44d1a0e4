// Which messages are results of approved sources. Each of the reader's own calls has one result.

import { trimmed } from "../text/characters.js";

const NO_CALLS = ["reasoning", "commentary", "draft", "failure"]; // kinds of step
const UNNAMED = null;
const ERASED = "";

export const isACall = ({ kind, content }) => kind === "step" && !NO_CALLS.includes(content.kind);

/** A tool's description begins with its name. */
export function toolsOfferedIn({ messages }) {
  const tools = messages.filter(({ role, name }) => role === "tools" && name === undefined);
  return tools.map(({ content }) => trimmed(content.split("\n", 1)[0]));
}

/** The recorders of format 2 noted it in `run`. What is erased may have named any tool, or none. */
function toolOf(step) {
  if (["tool", "kind", "run"].some((field) => step.lacks(field))) return ERASED;
  const tool = step.content.tool || step.content.run?.tool;
  return typeof tool === "string" ? tool : UNNAMED;
}

/** The calls that a reader made since their previous prompt. */
export class Awaited {
  #waiting;
  #sources;
  #areSources;

  constructor({ steps, offered }, sources) {
    this.#waiting = steps.map(toolOf);
    this.#sources = sources;
    // Where the record does not name a call's tool, it may be any that was offered.
    const isNamed = !this.#waiting.includes(UNNAMED);
    const tools = [...this.#waiting.filter((tool) => tool !== UNNAMED), ...(isNamed ? [] : offered)];
    this.#areSources = (isNamed || offered.size > 0) && tools.every((tool) => tool !== ERASED && sources.has(tool));
  }

  /** Whether a result that names no tool is due, and must be a source's. */
  get onlySources() {
    return this.#waiting.length > 0 && this.#areSources;
  }

  /** Counts a result off against its call, if it is a source's. Returns whether it is. */
  take(tool) {
    if (tool === undefined) {
      if (!this.onlySources) return false;
      this.#waiting.pop();
      return true;
    }
    const place = this.#waiting.indexOf(this.#waiting.includes(tool) ? tool : UNNAMED);
    if (!this.#sources.has(tool) || place < 0) return false;
    this.#waiting.splice(place, 1);
    return true;
  }
}
