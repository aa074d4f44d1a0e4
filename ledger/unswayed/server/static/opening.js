// The form that opens a panel: a new one, or one that starts again from an earlier one.

import { action, complain } from "./banners.js";
import { confirm } from "./dialog.js";
import { Draft } from "./draft.js";
import { Following } from "./following.js";
import { panelLink } from "./links.js";
import { catchUp } from "./loop.js";
import { StepOutbox } from "./outbox.js";
import { $, ignoreEnter, show, write } from "./page.js";
import { isolated, items, lookAlikes, words } from "./values.js";

export class Opening {
  /** `from` is the earlier panel's id, or empty. */
  constructor(client, from) {
    this.earlier = from ? new Following(client, from) : null;
    this.outbox = new StepOutbox(client, [from]);
    this.draft = new Draft($("create"), client.history.id, from);
    const id = `panel-${new Date().toISOString().slice(0, 10)}-${crypto.randomUUID().slice(0, 4)}`;
    this.draft.defaults = { panel: id, order: "status", stances: "text" };
    ignoreEnter($("create"));
    $("create").onsubmit = action(() => this.open());
    $("create").addEventListener("input", () => this.draw());
    if (from) write("create-title", "Start again");
    show({ back: from });
  }

  async sync() {
    if (await this.earlier?.read()) Object.assign(this.draft.defaults, fieldsOf(this.earlier.panel));
    const letter = await this.outbox.get();
    if (!letter) return;
    const { refusal } = await this.outbox.send(letter);
    if (refusal) return complain(refusal);
    this.draft.discard(letter.typed);
    await this.outbox.remove(letter);
    location.hash = panelLink(letter.event.id);
  }

  async open() {
    const typed = this.draft.values;
    const labels = this.earlier && { started_from: this.earlier.id };
    const event = { ...eventOf(typed), labels };
    const alike = lookAlikes(event.participants.map(({ name }) => name));
    if (alike && !(await confirm(() => twoSeatsFor(...alike)))) return;
    await this.outbox.put({ typed, event });
    await this.draw();
    await catchUp();
  }

  async draw() {
    const sending = await this.outbox.get();
    const earlier = this.earlier?.panel;
    if (this.earlier && !earlier) return;
    const cautions = earlier ? cautionsAbout(earlier) : [];
    write("create-caution", cautions.join(" "));
    show({ loading: false, home: true, "create-caution": cautions.length, "create-sending": sending });
    show({ choices: (this.draft.typed.stances ?? this.draft.defaults.stances) === "choices" });
    this.draft.draw();
  }
}

function twoSeatsFor(one, other) {
  if (one === other) throw new Error(`“${isolated(one)}” is listed twice. Give each participant their own name.`);
  return {
    text: `Are “${isolated(one)}” and “${isolated(other)}” two participants? Each gets a seat, for good.`,
    yes: "Open with both",
    no: "Change the names",
  };
}

function eventOf(typed) {
  const seated = (names, kind) => items(names).map((name) => ({ name, kind }));
  const question = words(typed.question, "Write the question first.");
  const members = [...seated(typed.models, "model"), ...seated(typed.people, "person")];
  if (members.length < 2) throw new Error("A panel needs at least two names, each on a line of its own.");
  const participants = members.map((member, status) => (typed.order === "status" ? { ...member, status } : member));
  const stances = { text: undefined, number: "number", choices: [...new Set(items(typed.choices))] }[typed.stances];
  const id = words(typed.panel, "Give the panel an id.");
  return { event: "open", id, protocol: "silent-start", question, order: typed.order, participants, stances };
}

/** The form's fields, as they would have been typed for a panel. */
function fieldsOf({ question, order, stances, panellists }) {
  const seats = order === "status" ? panellists.toSorted((a, b) => a.status - b.status) : panellists;
  const namesOf = (kind) => seats.filter((seat) => seat.kind === kind).map((seat) => seat.name).join("\n");
  const fields = { question, order, people: namesOf("person"), models: namesOf("model") };
  if (Array.isArray(stances)) return { ...fields, stances: "choices", choices: stances.join("\n") };
  return { ...fields, stances: stances ?? "text" };
}

function cautionsAbout(panel) {
  const stillOpen = `“${panel.id}” is still open, and its links still work. If this one replaces it, cancel it too.`;
  const seen = "Answers were revealed there, so those who read them cannot answer the same question blind.";
  return [!panel.closed && stillOpen, panel.revealed.length && seen].filter(Boolean);
}
