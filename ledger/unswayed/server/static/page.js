// Making and changing elements. Users' text only ever becomes text nodes.

export const $ = (id) => document.getElementById(id);
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Each line of a text runs in its own direction. */
export const lines = (text) =>
  text.split(/(?<=\n)/).map((line) => element("span", { dir: "auto", className: "line" }, line));

export const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);

/** Show or hide elements, by id. */
export function show(wanted) {
  for (const [id, shown] of Object.entries(wanted)) $(id).hidden = !shown;
}

/** A sentence's parts, with each name that `isolated` has marked in an element of its own. */
export const sentence = (text) =>
  text.split(/\u2068(.*?)\u2069/s).map((part, place) => (place % 2 ? element("bdi", {}, part) : part));

const written = new WeakMap();

export function write(id, text) {
  if (written.get($(id)) === text) return;
  written.set($(id), text);
  $(id).replaceChildren(...sentence(text));
}

const drawnAs = new WeakMap();

/**
 * Replace a list's items. One that would be drawn as it was before is left alone, so that focus and typing survive.
 * Its handlers stay too, so they must look at the state when they run.
 */
export function fill(id, wanted) {
  const [list, items] = [$(id), wanted.filter(Boolean)];
  const focused = list.contains(document.activeElement);
  items.forEach((item, place) => {
    const old = list.children[place];
    drawnAs.set(item, item.outerHTML);
    if (!old) list.append(item);
    else if (drawnAs.get(old) !== drawnAs.get(item)) old.replaceWith(item);
  });
  while (list.children.length > items.length) list.lastChild.remove();
  if (focused && !list.contains(document.activeElement)) $("status").focus({ preventScroll: true });
}

/** Make a box as tall as its text. */
export function grow(box) {
  const shape = `${box.clientWidth} ${box.value}`;
  if (drawnAs.get(box) === shape) return;
  drawnAs.set(box, shape);
  const { scrollY } = window;
  box.style.height = "";
  if (box.scrollHeight > box.clientHeight) box.style.height = `${box.scrollHeight + 2}px`;
  if (window.scrollY !== scrollY) scrollTo({ top: scrollY });
}

/** In a form of several parts, Enter in a field is too easy a slip. */
export function ignoreEnter(form) {
  form.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
  };
}

export async function copy(text, pressed) {
  await navigator.clipboard.writeText(text);
  const label = pressed.textContent;
  pressed.textContent = "Copied";
  await pause(1);
  pressed.textContent = label;
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name.replace(/[^\p{L}\p{N}._-]+/gu, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
