// Elements, made so that text from the evidence stays text. The page's content policy forbids any other way.

const SHOWN_CHARACTERS = 20_000;
const SHOWN_ITEMS = 50;
// Control characters, and those that reorder the text around them.
const HIDDEN_CHARACTERS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const visible = (text) => text.replace(HIDDEN_CHARACTERS, "\ufffd");

/** `tag` may end in a class, as in `p.quiet`. Children are elements or strings; a false one is left out. */
export function element(tag, ...children) {
  const [name, className] = tag.split(".");
  const made = document.createElement(name);
  if (className) made.className = className;
  for (const child of children.flat().filter(Boolean)) made.append(typeof child === "string" ? visible(child) : child);
  return made;
}

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** One line, of bounded length, so that a name cannot pose as a sentence of the checker's on a line of its own. */
export function oneLine(text, most = 600) {
  const line = text.slice(0, most).toWellFormed().replace(/\s+/g, " ");
  return text.length > most ? `${line}…` : line;
}

/** A long text shows its start, and the rest a piece at a time. What lies from `start` to `stop` is marked. */
export function quotation(text, most = SHOWN_CHARACTERS, { start = 0, stop = 0 } = {}) {
  const quote = element("blockquote");
  quote.dir = "auto";
  let shown = 0;
  const more = element("button");
  const show = (count) => {
    const [from, to] = [shown, (shown += count)];
    const part = (low, high) => visible(text.slice(Math.max(low, from), Math.min(high, to)));
    quote.append(part(0, start), part(start, stop) && element("mark", part(start, stop)), part(stop, text.length));
    more.textContent = `Show more (${counted(text.length - shown, "character")} left)`;
    if (shown >= text.length) more.remove();
  };
  more.onclick = () => show(SHOWN_CHARACTERS);
  const whole = element("div", quote, more);
  show(most);
  return whole;
}

/** A long list shows its first items, and the rest some at a time. `draw` makes an item's children. */
export function list(items, draw, first = SHOWN_ITEMS) {
  if (!items.length) return null;
  const drawn = element("ul");
  const more = element("button");
  const show = (count) => {
    const shown = drawn.children.length;
    drawn.append(...items.slice(shown, shown + count).map((item) => element("li", draw(item))));
    more.textContent = `Show more (${items.length - drawn.children.length} left)`;
    if (drawn.children.length === items.length) more.remove();
  };
  more.onclick = () => show(SHOWN_ITEMS);
  const whole = element("div", drawn, more);
  show(first);
  return whole;
}

export const section = (title, ...children) => element("section", element("h2", title), ...children);

/** `rows` are pairs of a term and its description. */
export function facts(rows) {
  const shown = rows.filter(([, description]) => description);
  return element(
    "dl",
    shown.flatMap(([term, description]) => [element("dt", term), element("dd", description)]),
  );
}
