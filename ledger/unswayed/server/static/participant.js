// A participant's page. The answer is signed and kept here, and only its commitments are sent. Its confidence follows
// once the lock is proven to be in the log and to cover it, and its text once the facilitator has called on this seat.

import { action, forgive } from "./banners.js";
import { Refused } from "./client.js";
import { keep, once, recall, update } from "./device.js";
import { confirm } from "./dialog.js";
import { drawPanel } from "./drawing.js";
import { Following } from "./following.js";
import { Kept } from "./kept.js";
import { catchUp } from "./loop.js";
import { drawNews } from "./news.js";
import { $, copy, download, element, show, write } from "./page.js";
import { generateKey, sign, signStatement } from "./signing.js";
import { participantsStatus, seatTaken } from "./status.js";
import { percent, readConfidence, readStance, words } from "./values.js";
import { drawVerdict } from "./verdict.js";

const [NOT_YOURS, TOO_LATE] = [403, 409];

/** The log will show that the panel went on. */
function unlessTooLate(error) {
  if (error.status !== TOO_LATE) throw error;
}

export class Participant {
  /** `claim` has the ledger's id, which the invitation pins, and the panel's id and the seat. */
  constructor(client, claim) {
    this.kept = new Kept(client, claim);
    Object.assign(this, { client, ledger: claim.ledger, outbox: this.kept.outbox, draft: this.kept.draft });
    $("answer").onsubmit = action(() => this.commit());
    $("copy-key").onclick = action(() => copy(this.signer.key, $("copy-key")));
    $("receipt").onclick = action(() => this.offerReceipts());
  }

  get panel() {
    return this.following?.panel;
  }

  get me() {
    return this.panel.seats[this.invited.seat];
  }

  get seconds() {
    return this.panel?.closed ? 10 : 1;
  }

  get mayAnswer() {
    return !(this.taken || this.me.answer || this.panel.lock || this.panel.closed);
  }

  // Talking to the server

  async sync() {
    if (!this.following) await this.sitDown();
    try {
      await this.read();
      await this.draw();
      if (await this.send()) await this.read();
    } catch (error) {
      if (!(error instanceof Refused && error.status === NOT_YOURS)) throw error;
      const { key } = await this.client.call("seat");
      this.taken = Boolean(key) && key !== this.signer.key;
      throw this.taken ? new Error(seatTaken(this.invited.name)) : error;
    }
    for (const kind of ["answer", "reveal"]) await this.outbox.collect(kind, this.panel.records);
    if (this.panel.closed) await this.following.readVerdicts();
  }

  async sitDown() {
    const { client } = this;
    await client.loadKeys(this.ledger);
    const { id, name } = (this.invited = await client.call("seat"));
    this.signer = await once(["key", name], generateKey);
    client.proof = await sign(this.signer, `unswayed access v1\n${client.token}`);
    client.latest = await recall(this.outbox.slot("checkpoint"));
    // Version 1.0 kept a draft beside the outbox.
    await update(this.outbox.slot("draft"), (older) => older && this.draft.save(older));
    this.following = new Following(client, id);
    write("who", `You are ${name}`);
    write("key", this.signer.key);
  }

  async read() {
    if (await this.following.read()) await keep(this.outbox.slot("checkpoint"), this.client.latest);
  }

  /** Send whatever the log now calls for. Returns whether that was anything. */
  async send() {
    const { panel, me, outbox, client } = this;
    const mine = await outbox.get("answer");
    if (!mine || panel.closed) return false;
    if (this.mayAnswer) {
      if (!me.key) await client.call("seat", {}, { key: this.signer.key });
      await outbox.send("answer", { content: panel.blind && !me.role ? {} : mine.openings }).catch(unlessTooLate);
      return true;
    }
    if (me.answer?.signature !== mine.signature) return false;
    if (panel.called === me) {
      const anchor = panel.all("anchor").findLast(({ number }) => number > panel.lock.number)?.hash;
      const fields = { kind: "reveal", seat: me.number, anchor, ...panel.place };
      await outbox.put("reveal", () => signStatement(this.signer, fields));
      await outbox.send("reveal", { earlier: { [me.answer.number]: mine.openings } }).catch(unlessTooLate);
      return true;
    }
    if (panel.lackingConfidence.includes(me) && !this.confided) {
      const earlier = { [me.answer.number]: { confidence: mine.openings.confidence } };
      this.confided = await client.call("openings", {}, { id: panel.id, earlier });
    }
    return false;
  }

  // What the participant does. None of it needs the server.

  async commit() {
    const typed = this.draft.values;
    const text = words(typed.text, "Write your answer first.");
    const stance = readStance(typed.stance, this.panel.stances);
    const confidence = readConfidence(typed.confidence);
    const question = {
      text: `Commit this as ${this.me.shown}? It cannot be changed afterwards.`,
      values: [["Stance", stance], ["Confidence", percent(confidence)], ["Answer", text]],
      yes: "Commit",
    };
    if (!(await confirm(() => !$("answer").hidden && question))) return;
    const fields = { kind: "answer", seat: this.me.number, round: 1, ...this.panel.place };
    const signed = await signStatement(this.signer, fields, { text, stance, confidence: String(confidence) });
    const kept = await this.outbox.put("answer", () => signed);
    if (kept.signature === signed.signature) this.draft.discard(typed); // or another tab was first
    navigator.storage?.persist?.();
    await this.draw();
    $("status").focus();
    catchUp();
  }

  async offerReceipts() {
    const { client, outbox, invited } = this;
    await catchUp();
    const receipts = (await Promise.all(["answer", "reveal"].map((kind) => outbox.receipt(kind)))).filter(Boolean);
    const { first: vkey } = client.history;
    const file = { vkey, rotations: client.rotations, name: invited.name, key: this.signer.key, receipts };
    download(`${invited.id}-receipt.json`, new Blob([JSON.stringify(file, null, 2)], { type: "application/json" }));
  }

  // Drawing

  async draw() {
    const [mine, receipt] = await Promise.all([this.outbox.get("answer"), this.outbox.receipt("answer")]);
    $("panel").classList.toggle("unread", !this.panel);
    if (!this.panel) {
      show({ panel: this.kept.draw(mine) });
      return;
    }
    const { panel, me, taken } = this;
    const recorded = mine && me.answer?.signature === mine.signature;
    const held = mine && !(recorded && (me.revealed || me.role || !panel.blind));
    const answering = !mine && this.mayAnswer;
    if (!answering && !$("answer").hidden) forgive(); // the form that it was about is going
    show({ answer: answering, proof: recorded && receipt });
    this.drawForm();
    this.kept.draw(held && mine);
    write("status", taken ? "You cannot answer from this browser." : participantsStatus(panel, me, Boolean(mine)));
    drawVerdict(panel, this.following.verdicts?.now);
    drawPanel(panel);
    drawNews();
  }

  drawForm() {
    const { stances, blind } = this.panel;
    const field = $("answer").elements.stance;
    if (Array.isArray(stances) && field.matches("input")) {
      const options = stances.map((choice) => element("option", { value: choice }, choice));
      const prompt = element("option", { value: "" }, "Choose one");
      field.replaceWith(element("select", { name: "stance", required: true }, prompt, ...options));
    }
    if (stances) write("stance-hint", stances === "number" ? "A number, with no units" : "One of the panel's choices");
    write("not-you", `Not ${this.me.shown}? Then do not commit: ask the facilitator for your own link.`);
    show({ "stays-here": blind && !this.me.role });
    this.draft.draw();
  }
}
