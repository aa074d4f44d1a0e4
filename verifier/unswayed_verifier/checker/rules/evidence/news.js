// The text of a prompt that its reader has not had before. An agent's prompt repeats its whole history.

import { alikeAtTheEnds, lengthOf, moved } from "../text/characters.js";

const LONG_MESSAGE = 4096; // characters above which a message may be the previous one with something added
const MARGIN = 512; // characters that are read again on each side, so that no label or passage is cut

export class News {
  #read = new Set();
  #latest = new Map(); // by role, the latest long message

  /** Each new message of an entry, with the part of it to read. */
  *in(entry) {
    for (const message of entry.messages) {
      if (this.#read.has(message.key)) continue;
      this.#read.add(message.key);
      yield { message, raw: lengthOf(message.content) > LONG_MESSAGE ? this.#newPart(message) : message.content };
    }
  }

  #newPart({ role, content: text }) {
    const { head, tail } = alikeAtTheEnds(text, this.#latest.get(role) ?? "");
    this.#latest.set(role, text);
    const start = text.slice(0, moved(text, head, -MARGIN)).lastIndexOf("\n") + 1;
    const stop = text.indexOf("\n", moved(text, text.length - tail, MARGIN));
    return text.slice(start, stop < 0 ? text.length : stop);
  }
}
