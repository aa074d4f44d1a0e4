// A participant's page. The answer is signed and kept here, and only its commitments are sent. Its confidence follows
// once the lock is proven to be in the log and to cover it, and its text once the facilitator has called on this seat.

import { Client } from "./client.js";
import { forget, keep, once, recall } from "./device.js";
import { b64, decodeContent, generateKey, require, sign, signStatement, unb64 } from "./format.js";
import { $, action, answerCard, copy, download, drawPanel, fill, inTurn, poll, show, write } from "./page.js";
import { Panel } from "./panel.js";

export async function participate(invitation) {
  if (!/^join\.[\w-]+\.\d+\.[\w-]{43}\.[\w-]{43}$/.test(invitation)) {
    throw new Error("This link is cut short or altered. Copy the whole of it again, or ask the facilitator for it.");
  }
  const client = new Client(invitation);
  await client.loadKeys(b64(unb64(invitation.split(".")[3])));
  const invited = await client.call("seat");
  const signer = await once(["key", invited.name], generateKey);
  client.headers["Unswayed-Key-Proof"] = await sign(signer, `unswayed access v1\n${invitation}`);
  if (invited.key && invited.key !== signer.key) {
    throw new Error(
      `The seat of ${invited.name} was taken in another browser, and this link now works only there. ` +
        "If that was not you, tell the facilitator.",
    );
  }
  await new Participant(client, invited, signer).start();
}

class Participant {
  constructor(client, invited, signer) {
    Object.assign(this, { client, invited, signer });
    this.slot = (what) => [what, client.ledger.id, invited.id, invited.seat];
  }

  get me() {
    return this.panel.seats[this.invited.seat];
  }

  async start() {
    const { invited, signer } = this;
    const fields = $("answer").elements;
    const typed = () => ({ text: fields.text.value, stance: fields.stance.value, confidence: fields.confidence.value });
    for (const [name, value] of Object.entries((await recall(this.slot("draft"))) ?? {})) fields[name].value = value;
    this.client.latest = await recall(this.slot("checkpoint"));
    write("who", `You are ${invited.name}`);
    write("key", signer.key);
    $("answer").oninput = () => keep(this.slot("draft"), typed());
    $("answer").onsubmit = action(() => inTurn(() => this.commit(typed())));
    $("copy-key").onclick = action(() => copy(signer.key, $("copy-key")));
    $("receipt").onclick = action(() => this.offerReceipts());
    await poll(() => this.advance());
  }

  async read() {
    const before = this.panel?.records.length ?? 0;
    if (before && before === (await this.client.length(this.invited.id))) return;
    const records = await this.client.records(this.invited.id);
    require(records.length >= before, "the panel has lost entries");
    this.panel = new Panel(records, this.client.ledger);
    await keep(this.slot("checkpoint"), this.client.latest);
  }

  async commit({ text, stance, confidence }) {
    if (!text.trim() || !stance.trim()) throw new Error("Write your answer and your stance first.");
    await this.read();
    if (this.panel.lock || this.panel.closed) throw new Error("The answers were just locked, so yours was not sent.");
    const texts = { text, stance: stance.trim(), confidence: String(Number((confidence / 100).toPrecision(12))) };
    const fields = { kind: "answer", seat: this.invited.seat, round: 1, ...this.panel.place };
    // Kept before it is sent, and signed once: a reload, a second tab or a lost reply sends the same statement.
    if (!this.me.answer) await once(this.slot("answer"), () => signStatement(this.signer, fields, texts));
    navigator.storage?.persist?.();
    await forget(this.slot("draft"));
    await this.advance();
    $("status").focus();
  }

  /** Do whatever the log now calls for. */
  async advance() {
    await this.read();
    const mine = await recall(this.slot("answer"));
    this.draw(mine);
    if (!mine) return;
    const { panel, me, client } = this;
    const inLog = me.answer?.signature === mine.signature;
    const inTime = !(me.answer || panel.lock || panel.closed);
    if ((inLog || inTime) && !(await recall(this.slot("answer receipt")))) {
      if (!me.key) await client.call("seat", {}, { key: this.signer.key });
      const { statement, signature, openings } = mine;
      const content = panel.blind && !me.role ? {} : openings;
      await keep(this.slot("answer receipt"), await client.submit({ statement, signature, content }));
    } else if (inLog && panel.called === me) {
      await this.reveal(mine);
    } else if (inLog && panel.lackingConfidence.includes(me) && !this.confided) {
      const earlier = { [me.answer.number]: { confidence: mine.openings.confidence } };
      this.confided = await client.call("openings", {}, { id: panel.id, earlier });
    } else {
      return;
    }
    await this.read();
    this.draw(mine);
  }

  async reveal(mine) {
    const { panel, me } = this;
    const anchor = panel.all("anchor").findLast(({ number }) => number > panel.lock.number)?.hash;
    const fields = { kind: "reveal", seat: me.number, anchor, ...panel.place };
    const { statement, signature } = await once(this.slot("reveal"), () => signStatement(this.signer, fields));
    const earlier = { [me.answer.number]: mine.openings };
    await keep(this.slot("reveal receipt"), await this.client.submit({ statement, signature, earlier }));
  }

  async offerReceipts() {
    const kept = await Promise.all(["answer receipt", "reveal receipt"].map((what) => recall(this.slot(what))));
    const { id, name } = this.invited;
    const file = { vkey: this.client.ledger.first, name, key: this.signer.key, receipts: kept.filter(Boolean) };
    download(`${id}-receipt.json`, new Blob([JSON.stringify(file, null, 2)], { type: "application/json" }));
  }

  draw(mine) {
    const { panel, me } = this;
    const held = mine && panel.blind && !me.role && !panel.revealed.includes(me);
    drawPanel(panel);
    fill("mine-card", held ? [answerCard(null, decodeContent(mine.openings))] : []);
    show({ answer: !(mine || me.answer || panel.lock || panel.closed), mine: held, proof: mine && me.answer });
    write("status", this.status(mine));
  }

  status(mine) {
    const { panel, me } = this;
    if (!me.answer) {
      if (panel.lock || panel.closed) return "The answers were locked without yours. You can follow along.";
      if (mine) return "Your answer is kept here, and its commitment is being sent.";
      return panel.blind
        ? "Answer on your own. Nobody can read it, not even the facilitator, until all answers are locked."
        : "This deliberation has no blind round, so your answer is sent as you commit it.";
    }
    if (panel.revealed.includes(me)) return panel.closed ? "The panel is closed." : "Your answer is revealed.";
    if (!panel.blind || me.role) return "Your answer is recorded.";
    if (panel.closed) return "The panel is closed. Your answer was never revealed.";
    if (!mine) return "This browser no longer holds your answer, so it cannot be revealed. Tell the facilitator.";
    if (!panel.lock) return "Your answer is committed. Keep this page open, or come back to it for the reveals.";
    if (!panel.locked.includes(me)) return "Your answer came after the lock, so it will not be revealed.";
    if (panel.called === me) return "It is your turn. Your answer is being revealed.";
    if (panel.calls.includes(me)) return "Your turn came while you were away. The facilitator can call on you again.";
    return "The answers are locked. Keep this page open: yours is revealed when your turn comes.";
  }
}
