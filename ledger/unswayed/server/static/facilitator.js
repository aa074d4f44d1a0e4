// The facilitator's page for one panel. The ledger's key signs for it, so any device with the token can pick it up.

import { action, complain, forgive } from "./banners.js";
import { confirm } from "./dialog.js";
import { Discussion } from "./discussion.js";
import { drawPanel } from "./drawing.js";
import { Following } from "./following.js";
import { againLink, invitationLink, linksWorkOnlyHere } from "./links.js";
import { catchUp } from "./loop.js";
import { drawNews } from "./news.js";
import { StepOutbox } from "./outbox.js";
import { $, copy, download, element, fill, show, write } from "./page.js";
import { ANSWERING } from "./panel.js";
import { facilitatorsStatus } from "./status.js";
import { CLOSE, LABELS, stepOf, stepsOf } from "./steps.js";
import { drawVerdict } from "./verdict.js";

const button = (label, work, properties = {}) =>
  element("button", { className: "plain", onclick: action(work), ...properties }, label);

export class Facilitator {
  constructor(client, id) {
    Object.assign(this, { client, id });
    this.following = new Following(client, id);
    this.outbox = new StepOutbox(client, id);
    this.discussion = new Discussion(this.following);
    const offer = (route, name) => action(async () => download(name, await client.fetch(route, { id })));
    $("report").onclick = offer("report", `${id}.html`);
    $("bundle").onclick = offer("bundle", `${id}.bundle.json`);
    $("cancel").onclick = action(() => this.take(LABELS.cancel));
    $("again").onclick = () => (location.hash = againLink(id));
    $("divergence").onsubmit = action(() => this.take(LABELS.diverge, () => this.discussion.divergence()));
    $("synthesis").onsubmit = action(() => this.take(LABELS.conclude, () => this.discussion.synthesis()));
    show({ back: true });
  }

  get panel() {
    return this.following.panel;
  }

  get seconds() {
    return this.panel?.closed ? 10 : 1;
  }

  // Talking to the server

  async sync() {
    const { client, id } = this;
    await this.read();
    for (let letter; (letter = await this.outbox.get()); ) await this.deliver(letter);
    // Links derive from the token, which may have been replaced.
    if (this.panel.runsHere && this.invitedWith !== client.token) {
      this.invitations = await client.call("invitations", { id });
      this.invitedWith = client.token;
    }
    await this.draw();
    await this.following.readVerdicts();
  }

  async read() {
    const confidencesAreDue = this.panel && !this.panel.concluded && this.panel.lackingConfidence.length > 0;
    if (await this.following.read(confidencesAreDue)) forgive(); // what was said may no longer be true
  }

  /** Send a step, unless the log holds it already or the panel has moved on since it was agreed to. */
  async deliver(letter) {
    const { panel, outbox } = this;
    if (!panel.records.some((record) => record.signature === letter.signed?.signature)) {
      if (JSON.stringify(stepOf(panel, letter.step.label)) !== JSON.stringify(letter.step)) {
        await this.withdraw(letter);
        return;
      }
      const { refusal } = await outbox.send(letter);
      await this.read();
      if (refusal) return complain(refusal);
    }
    this.discussion.discard(letter);
    const closing = { step: CLOSE, event: { ...CLOSE.event, id: this.id } };
    await outbox.remove(letter, letter.step.label === LABELS.conclude && !this.panel.closed ? closing : undefined);
  }

  async withdraw(letter) {
    await this.outbox.remove(letter);
    if (letter.step.label === CLOSE.label) return;
    complain(new Error(`“${letter.step.label}” was not recorded, because the panel changed first. Look again.`));
  }

  // What the facilitator does

  /**
   * Put a step in the outbox, once it is agreed to. `fromForm` gives what a form adds to it:
   * `{fields, typed, ask?}`, where `ask` gives the question in the step's stead.
   */
  async take(label, fromForm = () => ({})) {
    await catchUp();
    let step = stepOf(this.panel, label);
    if (!step) return; // the screen shows what happened meanwhile
    if (step.obstacle) throw new Error(step.obstacle);
    const { fields = {}, typed, ask } = fromForm();
    if (ask || step.question) {
      const agreed = await confirm(() => {
        const current = stepOf(this.panel, label);
        const question = current && (ask ? ask() : current.question);
        return question && { ...question, step: current };
      });
      if (!agreed) return;
      step = agreed.step;
      if (step.reasonAs) fields[step.reasonAs] = agreed.reason;
    }
    await this.outbox.put({ step, typed, event: { ...step.event, ...fields, id: this.id } });
    await this.draw();
    await catchUp();
    if (this.panel.closed) $("status").focus();
  }

  // Drawing

  async draw() {
    const sending = await this.outbox.get();
    const { panel } = this;
    if (!panel) return;
    const steps = new Map(stepsOf(panel).map((step) => [step.label, step]));
    const control = ({ label, main }) => button(label, () => this.take(label), main ? { className: "" } : {});
    const controls = [...steps.values()].filter((step) => step.main || step.aside);
    const onItsWay = sending && `“${sending.step.label}” is saved here, and is on its way to the server.`;
    write("status", onItsWay || facilitatorsStatus(panel));
    fill("controls", sending ? [] : controls.map(control));
    show({ mending: panel.runsHere, cancel: steps.has(LABELS.cancel), "mending-advice": !panel.closed });
    show({ evidence: panel.stage !== ANSWERING || !panel.runsHere });
    show({ "only-here": linksWorkOnlyHere && this.invitations && !panel.concluded });
    write("mending-title", panel.closed ? "Another panel" : "If something is wrong");
    this.discussion.draw(steps.has(LABELS.diverge));
    drawVerdict(panel, this.following.verdicts?.now);
    drawPanel(panel, (seat) => this.seatControls(seat, steps));
    drawNews();
  }

  /** A link is always at hand. It is spelled out for as long as the panel needs its owner's page. */
  seatControls(seat, steps) {
    const invitation = this.invitations?.[seat.name];
    if (!invitation) return null;
    const link = invitationLink(invitation);
    const needed = !this.panel.concluded && !seat.revealed;
    const field = element("input", { readOnly: true, defaultValue: link, ariaLabel: `Link for ${seat.name}` });
    const copier = button("Copy link", () => copy(invitationLink(this.invitations[seat.name]), copier));
    copier.ariaLabel = `Copy link: ${seat.name}`;
    const offer = (text, label) => steps.has(label) && button(text, () => this.take(label), { ariaLabel: label });
    const offers = [offer("Mark absent", LABELS.absent(seat)), offer("Call again", LABELS.again(seat))];
    return element("div", { className: needed ? "buttons" : "buttons slight" }, needed && field, copier, ...offers);
  }
}
