// What is to be sent is saved first, and signed once. So a reload, a second tab, an outage or a lost reply all lead to
// the same statement, which the log stores once.

import { Refused } from "./client.js";
import { keep, once, recall, update } from "./device.js";

const NEVER_TAKEN = [400, 413];

/** A participant's statements, "answer" and "reveal". Each stays, and is owed its receipt until that is kept too. */
export class SeatOutbox {
  constructor(client, ledger, id, seat) {
    this.client = client;
    this.slot = (what) => [what, ledger, id, seat];
  }

  get(kind) {
    return recall(this.slot(kind));
  }

  put(kind, sign) {
    return once(this.slot(kind), sign);
  }

  receipt(kind) {
    return recall(this.slot(`${kind} receipt`));
  }

  /** `parts` are the openings that go with it. */
  async send(kind, parts) {
    const { statement, signature } = await this.get(kind);
    await keep(this.slot(`${kind} receipt`), await this.client.submit({ statement, signature, ...parts }));
  }

  /** Fetch the receipt of a statement whose reply was lost, if the log holds it. */
  async collect(kind, records) {
    const signed = await this.get(kind);
    const record = signed && records.find(({ signature }) => signature === signed.signature);
    if (!record || (await this.receipt(kind))) return;
    await keep(this.slot(`${kind} receipt`), await this.client.receiptOf(record));
  }
}

/** The one step that a facilitator has under way: `{event, ...}`, with whatever else its sender needs afterwards. */
export class StepOutbox {
  constructor(client, id) {
    this.client = client;
    this.slot = ["step", client.history.id, id];
  }

  get() {
    return recall(this.slot);
  }

  async put(letter) {
    const mark = crypto.randomUUID();
    const kept = await once(this.slot, () => ({ ...letter, mark }));
    if (kept.mark !== mark) throw new Error("Your last step is still on its way to the server. Wait for it.");
  }

  /** Have the ledger's key sign the letter, and send it. One that the log will never take is dropped. */
  async send(letter) {
    try {
      const drafted = letter.signed ?? (await this.client.call("drafts", {}, letter.event));
      const kept = await this.#change(letter, (same) => ({ signed: drafted, ...same }));
      if (kept?.mark === letter.mark) await this.client.submit(kept.signed);
    } catch (error) {
      if (!(error instanceof Refused && NEVER_TAKEN.includes(error.status))) throw error;
      await this.remove(letter);
      return { refusal: error };
    }
    return {};
  }

  /** `next` takes its place, where the step has a second event. */
  remove(letter, next = undefined) {
    return this.#change(letter, () => next && { ...next, mark: crypto.randomUUID() });
  }

  /** Another tab may have dealt with the letter meanwhile. */
  #change(letter, change) {
    return update(this.slot, (kept) => (kept?.mark === letter.mark ? change(kept) : kept));
  }
}
