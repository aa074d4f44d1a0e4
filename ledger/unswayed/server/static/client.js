// Requests to the server, whose replies are believed only as far as they check out.

import { Damage, connect, keyHistory, require, signedRecord, verifyProof } from "./format.js";

/** A fault that passes: the same request may be sent again. */
export class Unavailable extends Error {}

const PASSING = [408, 429, 502, 503, 504];
const TRIES = 6;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export class Client {
  constructor(token) {
    this.headers = { Authorization: `Bearer ${token}` };
    this.ledger = null;
    this.latest = null; // the largest checkpoint that was checked
  }

  /** GET, or POST where there is a body. Every route can be repeated safely. */
  async fetch(route, query = {}, body = undefined) {
    const url = `v1/${route}?${new URLSearchParams(query)}`;
    const headers = { ...this.headers, "Content-Type": "application/json" };
    const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
    for (let tried = 0; tried < TRIES; tried++) {
      try {
        const response = await fetch(url, { ...request, signal: AbortSignal.timeout(60_000) });
        const reply = await response.blob();
        if (response.ok) return reply;
        if (!PASSING.includes(response.status)) throw new Error(await reason(reply, response.status));
      } catch (error) {
        if (!(error instanceof TypeError || error instanceof DOMException)) throw error;
      }
      await pause(0.1 * 2 ** tried);
    }
    throw new Unavailable("The server cannot be reached just now. Nothing is lost: try again.");
  }

  async call(route, query, body) {
    return JSON.parse(await (await this.fetch(route, query, body)).text());
  }

  /** Fetch the ledger's keys. They must be those of the ledger with this id, or of the one seen before. */
  async loadKeys(id = this.ledger?.id) {
    const ledger = await keyHistory(await this.call("ledger"));
    require(ledger.id === (id ?? ledger.id), "this address serves another ledger than it should");
    this.ledger = ledger;
  }

  async #accept(known, record, { proof, consistency }) {
    const checkpoint = await verifyProof(this.ledger, record, proof).catch(async (error) => {
      if (!(error instanceof Damage)) throw error;
      await this.loadKeys(); // the key may have been rotated
      return verifyProof(this.ledger, record, proof);
    });
    this.latest = await connect(known, checkpoint, consistency);
  }

  /** Send a statement, and return its receipt once that is checked. */
  async submit(submission) {
    const known = this.latest;
    const receipt = await this.call("statements", { since: known?.size ?? 0 }, submission);
    const record = await signedRecord(receipt.entry);
    require(record.signature === submission.signature, "the receipt is for another statement");
    await this.#accept(known, record, receipt);
    return { entry: receipt.entry, proof: receipt.proof };
  }

  /** How many entries a deliberation has. This is only a hint that there is something new to read. */
  async length(id) {
    return (await this.call("entries", { id, stop: 0 })).length;
  }

  /** A deliberation's entries. Each names the hash of the one before, so the proof of the last covers them all. */
  async records(id) {
    const records = [];
    for (let length = 1; records.length < length; ) {
      const known = this.latest;
      const page = await this.call("entries", { id, start: records.length, since: known?.size ?? 0 });
      require(page.entries.length && page.receipt, "entries are missing");
      for (const record of await Promise.all(page.entries.map((item) => signedRecord(item.entry, item.content)))) {
        const follows = record.prev === records.at(-1)?.hash && record.number === records.length;
        require(follows && record.statement.id === id, "the entries do not follow one another");
        records.push(record);
      }
      await this.#accept(known, records.at(-1), page.receipt);
      length = page.length;
    }
    require(records[0].statement.ledger === this.ledger.id, "the panel was opened in another ledger");
    return records;
  }
}

async function reason(reply, status) {
  try {
    return JSON.parse(await reply.text()).message;
  } catch {
    return `The server replied with HTTP ${status}. Tell its operator.`;
  }
}
