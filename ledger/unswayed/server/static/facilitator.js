// The facilitator's page. The ledger's key signs for it, so a panel can be picked up on any device with the token.

import { Client } from "./client.js";
import { $, action, button, confirm, copy, download, drawPanel, element, fill } from "./page.js";
import { inTurn, names, poll, show, write } from "./page.js";
import { Panel } from "./panel.js";

export async function facilitate(token) {
  const client = new Client(token);
  const earlier = await client.call("deliberations");
  await client.loadKeys();
  sessionStorage.setItem("token", token);
  write("who", "Facilitator");
  show({ "sign-in": false, problem: false });
  const id = decodeURIComponent(location.hash.slice(2));
  if (id) await new Facilitator(client, id).start();
  else home(client, earlier);
}

const drafts = new Map();

/** Record an event. Until it is acknowledged, trying again sends the same statement, which is stored once. */
async function record(client, event) {
  const key = JSON.stringify(event);
  if (!drafts.has(key)) drafts.set(key, await client.call("drafts", {}, event));
  await client.submit(drafts.get(key));
  drafts.delete(key);
}

const link = (id) => `#/${encodeURIComponent(id)}`;

function home(client, earlier) {
  const row = ({ id, question }) => element("a", { href: link(id) }, question?.slice(0, 200) || id);
  fill("earlier-list", earlier.map((one) => element("li", {}, row(one), element("small", {}, one.id))));
  show({ home: true, earlier: earlier.length });
  const suffix = crypto.randomUUID().slice(0, 4);
  $("create").elements.panel.value = `panel-${new Date().toISOString().slice(0, 10)}-${suffix}`;
  $("create").onsubmit = action(async ({ question, people, models, order, panel }) => {
    const listed = (field, kind) => field.value.split("\n").map((name) => ({ name: name.trim(), kind }));
    const members = [...listed(models, "model"), ...listed(people, "person")].filter(({ name }) => name);
    if (members.length < 2) throw new Error("A panel needs at least two names, each on a line of its own.");
    const participants = members.map((member, status) => (order.value === "status" ? { ...member, status } : member));
    const id = panel.value.trim();
    const fields = { protocol: "silent-start", question: question.value.trim(), order: order.value, participants };
    await record(client, { event: "open", id, ...fields });
    location.hash = link(id);
  });
}

class Facilitator {
  constructor(client, id) {
    Object.assign(this, { client, id });
  }

  async start() {
    const { client, id } = this;
    const offer = (route, name) => action(async () => download(name, await client.fetch(route, { id })));
    $("report").onclick = offer("report", `${id}.html`);
    $("bundle").onclick = offer("bundle", `${id}.bundle.json`);
    $("divergence").onsubmit = action((fields) => this.diverge(fields));
    $("synthesis").onsubmit = action((fields) => this.conclude(fields));
    show({ back: true });
    await poll(() => this.read());
  }

  async read() {
    const { client, id, panel } = this;
    const settled = panel && (panel.closed || !panel.lackingConfidence.length); // a confidence adds no entry
    if (settled && panel.records.length === (await client.length(id))) return;
    this.panel = new Panel(await client.records(id), client.ledger);
    if (this.panel.records.length !== panel?.records.length) show({ problem: false }); // it may no longer be true
    if (this.panel.blind && !this.panel.closed) this.invitations ??= await client.call("invitations", { id });
    this.draw();
  }

  record(event, fields = {}) {
    return inTurn(async () => {
      await record(this.client, { event, id: this.id, ...fields });
      await this.read();
    });
  }

  // Steps

  async markAbsent(seat) {
    const reason = await confirm(`Record that ${seat.name} will not answer?`, "Mark absent", { reason: true });
    if (reason) await this.record("absent", { by: seat.name, reason });
  }

  async lock() {
    await inTurn(() => this.read());
    const waiting = this.panel.panellists.filter((seat) => !seat.answer && !seat.absent);
    if (waiting.length) throw new Error(`No answer yet from ${names(waiting)}. Wait, or mark them absent.`);
    const few = this.panel.panellists.filter((seat) => seat.answer).length < 2;
    if (few && !(await confirm("With fewer than two answers the panel fails its check. Lock it?", "Lock"))) return;
    await this.record("lock");
  }

  async callOn(seat, warning) {
    if (warning && !(await confirm(warning, "Go on"))) return;
    await this.record("notice", { text: "Next reveal.", details: { turn: seat.number } });
  }

  async diverge({ key, text }) {
    const ticked = [...$("between").querySelectorAll(":checked")];
    const topic = key.value.trim();
    if (!ticked.length) throw new Error("Tick those who disagree.");
    if (this.topics.includes(topic)) throw new Error("That topic is listed already. Give this one another name.");
    const between = ticked.map((box) => this.panel.seats[box.value].name);
    await this.record("divergence", { key: topic, between, text: text.value });
    $("divergence").reset();
  }

  get topics() {
    return [...new Set(this.panel.all("divergence").map(({ content }) => content.key ?? "(erased)"))];
  }

  async conclude({ text, outcome }) {
    await inTurn(() => this.read());
    const boxes = $("addresses").querySelectorAll("textarea");
    const settled = this.topics.map((topic, place) => [topic, boxes[place].value.trim()]);
    const blank = settled.find(([, how]) => !how);
    if (blank) throw new Error(`Say how “${blank[0]}” was settled, or why it stays open.`);
    if (!text.value.trim()) throw new Error("Write the conclusion first.");
    const { unsurfaced, synthesis } = this.panel;
    if (unsurfaced.length) {
      throw new Error(`The stances differ, and no divergence names ${unsurfaced.join(" or ")}. List one first.`);
    }
    const fields = { text: text.value, addresses: Object.fromEntries(settled), outcome: outcome.value.trim() || null };
    if (!synthesis) await this.record("synthesis", fields);
    await this.record("close");
    $("report").focus();
  }

  // Drawing

  draw() {
    const { panel } = this;
    const step = panel.step === 1 && this.movedOn ? 2 : panel.step;
    const discussing = step === 2 && !panel.synthesis;
    const [status, ...controls] = this.guidance(step);
    drawPanel(panel, (seat) => this.seatControls(seat, step));
    write("status", status);
    fill("controls", controls);
    const box = (seat) => element("label", {}, element("input", { type: "checkbox", value: seat.number }), seat.name);
    fill("between", panel.revealed.map(box));
    const hint = () => element("small", {}, "How it was settled, or why it stays open");
    const address = (topic) => element("label", {}, topic, hint(), element("textarea", { rows: 2, required: true }));
    fill("addresses", this.topics.map(address));
    show({ divergence: discussing, synthesis: discussing, evidence: step > 1 || !panel.blind });
    if (discussing) show({ diverging: true, concluding: true });
  }

  seatControls(seat, step) {
    const { panel } = this;
    const labelled = (label, work) => button(label, work, { ariaLabel: `${label}: ${seat.name}` });
    const row = (...children) => element("div", { className: "buttons" }, ...children);
    if (step === 2 && !panel.synthesis && panel.unrevealed.includes(seat)) {
      const warning = `If others revealed after the turn of ${seat.name}, the record will show a break in the order.`;
      return row(labelled("Call again", () => this.callOn(seat, warning)));
    }
    if (!panel.blind || panel.closed || panel.revealed.includes(seat)) return null;
    if (step > 0 && seat !== panel.called) return null;
    if (step === 0 && seat.answer) return null;
    const value = new URL(`#${this.invitations[seat.name]}`, location.href).href;
    const field = element("input", { readOnly: true, value, ariaLabel: `Link for ${seat.name}` });
    const copier = labelled("Copy link", () => copy(value, copier));
    const absent = step === 0 && !seat.absent && !seat.role && labelled("Mark absent", () => this.markAbsent(seat));
    return row(field, copier, absent);
  }

  /** What the facilitator should do now, and the buttons for it. */
  guidance(step) {
    const { panel } = this;
    const main = (label, work) => button(label, work, { className: "" });
    if (step === 3) return ["The panel is closed."];
    if (!panel.blind) return ["This deliberation has no blind round. Its report shows all of it."];
    if (step === 0) {
      const count = `${panel.panellists.filter((seat) => seat.answer).length} of ${panel.panellists.length}`;
      const advice = "Send each link to its participant alone. A model takes its link with “unswayed join”.";
      return [`${count} have committed. ${advice}`, main("Lock the answers", () => this.lock())];
    }
    if (panel.synthesis) return ["The synthesis is recorded.", main("Close the panel", () => this.record("close"))];
    if (step === 2) return ["List where the answers diverge, then write a synthesis that addresses each divergence."];
    const { called, next, lackingConfidence } = panel;
    if (called) {
      const warning = `Go on without ${called.name}? The record will show an answer that was never revealed.`;
      const pass = () => (this.panel.next ? this.callOn(this.panel.next, warning) : this.moveOn(warning));
      return [`Waiting for ${called.name}, whose page must be open.`, button(`Go on without ${called.name}`, pass)];
    }
    if (panel.order === "confidence" && lackingConfidence.length && !panel.calls.length) {
      const late = names(lackingConfidence);
      const warning = `Without the confidence of ${late}, the order cannot be shown to be right.`;
      const start = () => this.callOn(this.panel.next, warning);
      return [`Waiting for the confidence of ${late}, whose page must be open.`, button("Go on without it", start)];
    }
    return [`The answers are locked. Next is ${next.name}.`, main(`Reveal ${next.name}`, () => this.callOn(next))];
  }

  async moveOn(warning) {
    this.movedOn = await confirm(warning, "Go on");
    this.draw();
  }
}
