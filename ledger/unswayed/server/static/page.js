// What both pages share: elements, the one queue of work, and the parts of a panel that everyone sees.
// Users' text only ever becomes text nodes.

import { Unavailable, pause } from "./client.js";
import { Damage } from "./format.js";

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Show or hide elements, by id. */
export function show(wanted) {
  for (const [id, shown] of Object.entries(wanted)) $(id).hidden = !shown;
}

export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

/** Replace a list's items. Those that look the same are left alone, so that focus and typing survive. */
export function fill(id, wanted) {
  const [list, items] = [$(id), wanted.filter(Boolean)];
  const focused = list.contains(document.activeElement);
  items.forEach((item, place) => {
    const old = list.children[place];
    if (!old) list.append(item);
    else if (!old.isEqualNode(item)) old.replaceWith(item);
  });
  while (list.children.length > items.length) list.lastChild.remove();
  if (focused && !list.contains(document.activeElement)) (list.querySelector("button") ?? $("status")).focus();
}

export function complain(error) {
  const { message } = error;
  const damage = `The server's reply does not check out: ${message}. This page has stopped. Tell the facilitator.`;
  write("problem", error instanceof Damage ? damage : message[0].toUpperCase() + message.slice(1));
  show({ problem: true });
}

let queue = Promise.resolve();
let stopped = false;

/** Polls and actions take turns, and none runs after a reply has failed its checks. */
export function inTurn(work) {
  const done = queue.then(() => stopped || work());
  queue = done.catch((error) => (stopped ||= error instanceof Damage));
  return done;
}

/** A handler for a button or a form, which runs once however often it is pressed. */
export function action(work) {
  return async (event) => {
    event.preventDefault();
    const pressed = event.submitter ?? event.currentTarget;
    if (pressed.ariaDisabled) return;
    pressed.ariaDisabled = "true";
    if (!stopped) show({ problem: false });
    try {
      await work(event.target.elements);
    } catch (error) {
      complain(error);
    }
    pressed.ariaDisabled = null;
  };
}

export const button = (label, work, properties = {}) =>
  element("button", { className: "plain", onclick: action(work), ...properties }, label);

export async function poll(work) {
  while (!stopped) {
    try {
      await inTurn(work);
      if (!$("offline").hidden) show({ offline: false, problem: false });
    } catch (error) {
      if (error instanceof Unavailable) show({ offline: true });
      else complain(error);
    }
    await pause(1);
  }
}

/** Ask before something that cannot be undone. Resolves to false, or to true or the reason that was asked for. */
export function confirm(question, label, { reason = false } = {}) {
  const [dialog, input] = [$("confirm"), $("confirm-reason").control];
  write("confirm-text", question);
  write("confirm-yes", label);
  show({ "confirm-reason": reason });
  [input.disabled, input.value, dialog.returnValue] = [!reason, "", ""];
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" && (input.value || true));
  });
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

export const names = (seats) => new Intl.ListFormat("en-GB").format(seats.map((seat) => seat.name));

function card(title, note, ...paragraphs) {
  const body = paragraphs.map((text) => element("p", { dir: "auto" }, text ?? "(not at hand)"));
  const head = [title && element("h3", { dir: "auto" }, title), note && element("small", {}, note)];
  return element("article", { className: "card" }, ...head, ...body);
}

export function answerCard(name, { text, stance, confidence }) {
  const notes = [stance && `Stance: ${stance}`, confidence >= 0 && `Confidence: ${Math.round(confidence * 100)}%`];
  return card(name, notes.filter(Boolean).join(" · "), text);
}

/** Draw what facilitator and participants alike see. `extra` gives what follows a seat's name and standing. */
export function drawPanel(panel, extra = () => null) {
  write("question", panel.question);
  [...$("steps").children].forEach((step, place) => (step.ariaCurrent = place === panel.step ? "step" : null));
  const seats = panel.seats.map((seat) => {
    const [standing, tone] = panel.standing(seat);
    const kind = seat.kind === "model" && element("small", {}, "model");
    const badge = element("span", { className: `badge ${tone}` }, standing);
    return element("li", {}, element("div", {}, element("bdi", {}, seat.name), kind), badge, extra(seat));
  });
  const said = panel.records
    .filter(({ kind, content }) => content.text && (kind === "remark" || (kind === "notice" && !content.details && !content.run)))
    .map(({ seat, content }) => element("li", {}, `${panel.seats[seat]?.name ?? "Notice"}: ${content.text}`));
  const divergences = panel.all("divergence").map(({ statement, content }) => {
    return card(content.key, `Between ${names(statement.of.map((seat) => panel.seats[seat]))}`, content.text);
  });
  const syntheses = panel.all("synthesis").map(({ content: { text, outcome, addresses = {} } }) => {
    const settled = Object.entries(addresses).map(([key, how]) => `${key}: ${how}`);
    return card(outcome && `Outcome: ${outcome}`, null, text, ...settled);
  });
  fill("seats", seats);
  fill("answers", panel.revealed.map((seat) => answerCard(seat.name, seat.answer.content)));
  fill("said-list", said);
  fill("divergences", divergences);
  fill("conclusion", syntheses);
  show({ panel: true, revealed: panel.revealed.length, said: said.length });
  show({ diverging: divergences.length, concluding: syntheses.length });
}
