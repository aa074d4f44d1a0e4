// What one reader has read and written so far.

import { countsOf, keepFirst } from "../collections.js";
import { replyIn } from "../text/words.js";
import { Calls } from "./gaps.js";
import { keysOf } from "./lines.js";
import { unserialised } from "./narrow-blanks.js";

export class Reader {
  frames = []; // the lines of their opening; and of the panel's first, if it explained theirs
  known = new Map(); // by the key of each line that they have read, how often at most in one prompt
  calls = new Calls();
  steps = []; // their calls to tools since their latest prompt
  offered = new Set(); // the tools of all their prompts
  noticesRead = 0;
  isClean = true; // all their prompts are explained
  shown = new Set(); // the panellists' outputs that those held
  approved = false; // one of them rests on the approval
  #own = new Map(); // by unserialised text, the first output with it

  addKnown(lines) {
    for (const [key, count] of countsOf(keysOf(lines))) this.known.set(key, Math.max(count, this.known.get(key) ?? 0));
  }

  addOwn(output) {
    const { text = "" } = output.content;
    for (const part of new Set([text, replyIn(text)])) keepFirst(this.#own, unserialised(part), output);
  }

  forgetOwn() {
    this.#own.clear();
  }

  /** Whether a text is one of their outputs so far, in any serialisation. */
  isOwn(text) {
    const plain = unserialised(text);
    return plain !== "" && this.#own.has(plain);
  }
}
