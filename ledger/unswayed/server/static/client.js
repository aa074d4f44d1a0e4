// Requests to the server, whose replies are believed only as far as they check out.
// Nothing is retried here: the page's loop works out again what is due, and any request can be repeated safely.

import { unb64 } from "./modules/bytes.js";
import { readEntry } from "./modules/entries.js";
import { require } from "./modules/errors.js";
import { connect, isByAnotherKey, verifyProof } from "./modules/proofs.js";
import { KeyHistory } from "./modules/rotations.js";

/** A fault that passes: the same request may be sent again. */
export class Unavailable extends Error {
  message = "The server cannot be reached just now. Try again in a moment.";
}

/** The server understood the request, and will not meet it. */
export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const PASSING = [408, 429, 500, 502, 503, 504];
const SECONDS = { slow: 4, glance: 10, request: 90 };

/** Openings travel and are kept in base64. */
export const toBytes = (openings) =>
  Object.fromEntries(Object.entries(openings).map(([field, opening]) => [field, unb64(opening)]));

export class Client {
  proof = null; // of a seat's key
  history = null; // the ledger's keys
  rotations = [];
  latest = null; // the largest checkpoint that was checked

  /** `onSlow` is called when a reply is overdue. */
  constructor(token, onSlow) {
    Object.assign(this, { token, onSlow });
  }

  /** GET, or POST where there is a body. */
  async fetch(route, query = {}, body = undefined, seconds = SECONDS.request) {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" };
    if (this.proof) headers["Unswayed-Key-Proof"] = this.proof;
    const method = body ? "POST" : "GET";
    const request = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(seconds * 1000) };
    const overdue = setTimeout(this.onSlow, SECONDS.slow * 1000);
    let response, reply;
    try {
      response = await fetch(`v1/${route}?${new URLSearchParams(query)}`, request);
      reply = await response.blob();
    } catch {
      throw new Unavailable();
    } finally {
      clearTimeout(overdue);
    }
    if (response.ok) return reply;
    const refusal = await parse(reply);
    if (PASSING.includes(response.status) && refusal?.error !== "integrity") throw new Unavailable();
    const unexplained = `The server replied with HTTP ${response.status}. Tell its operator.`;
    throw new Refused(response.status, refusal?.message ?? unexplained);
  }

  async call(...request) {
    const reply = await parse(await this.fetch(...request));
    if (reply === undefined) throw new Unavailable(); // such as the sign-in page of a hotel's network
    return reply;
  }

  /** Fetch the ledger's keys. They must be those of the ledger with this id, or of the one seen before. */
  async loadKeys(id = this.history?.id) {
    const { vkey, rotations } = await this.call("ledger", {}, undefined, SECONDS.glance);
    const history = await KeyHistory.of(vkey, rotations);
    require(history.id === (id ?? history.id), "this address serves another ledger than it should");
    require(this.rotations.every((known, place) => known === rotations[place]), "a change of key has been undone");
    Object.assign(this, { history, rotations });
  }

  async #accept(known, record, { proof, consistency }) {
    if (isByAnotherKey(this.history, proof)) await this.loadKeys();
    this.latest = await connect(known, await verifyProof(this.history, record, proof), consistency);
  }

  async #receipt(signature, ask) {
    const known = this.latest;
    const receipt = await ask(known?.size ?? 0);
    require(receipt, "a receipt is missing");
    const record = await readEntry(receipt.entry);
    require(record.signature === signature, "the receipt is for another statement");
    await this.#accept(known, record, receipt);
    return { entry: receipt.entry, proof: receipt.proof };
  }

  /** Send a statement, and return its receipt once that is checked. */
  submit(submission) {
    return this.#receipt(submission.signature, (since) => this.call("statements", { since }, submission));
  }

  /** The receipt of an entry that is in the log already. */
  receiptOf({ statement: { id }, number, signature }) {
    const ask = async (since) => (await this.call("entries", { id, start: number, stop: number + 1, since })).receipt;
    return this.#receipt(signature, ask);
  }

  /** How many entries a deliberation has. This is only a hint that there is something new to read. */
  async length(id) {
    return (await this.call("entries", { id, stop: 0 }, undefined, SECONDS.glance)).length;
  }

  /** A deliberation's entries. The last is proven to be in the log, which covers all once they are shown to link up. */
  async records(id) {
    const records = [];
    for (let length = 1; records.length < length; ) {
      const known = this.latest;
      const page = await this.call("entries", { id, start: records.length, since: known?.size ?? 0 });
      require(page.entries.length && page.receipt, "entries are missing");
      records.push(...(await Promise.all(page.entries.map((item) => readEntry(item.entry, toBytes(item.content))))));
      await this.#accept(known, records.at(-1), page.receipt);
      length = page.length;
    }
    require(records[0].statement.id === id, "the entries are another panel's");
    return records;
  }
}

/** Undefined where a reply is not JSON. */
async function parse(reply) {
  try {
    return JSON.parse(await reply.text());
  } catch {
    return undefined;
  }
}
