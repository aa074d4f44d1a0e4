// A page's copy of one panel, and the server's verdict on that same copy.

import { require } from "./modules/errors.js";
import { Panel } from "./panel.js";

export class Following {
  panel = null;
  #verdicts = null;

  constructor(client, id) {
    Object.assign(this, { client, id });
  }

  /** Returns whether there are new entries. `evenIfNoneAre` is for content that arrives without one. */
  async read(evenIfNoneAre = false) {
    const { client, id } = this;
    const before = this.panel?.records.length ?? 0;
    if (before && !evenIfNoneAre && before === (await client.length(id))) return false;
    const records = await client.records(id);
    require(records.length >= before, "the panel has lost entries");
    this.panel = new Panel(records, client.history);
    return records.length > before;
  }

  async readVerdicts() {
    if (!this.verdicts) this.#verdicts = await this.client.call("verdict", { id: this.id });
  }

  /** `{now, if_concluded}`, or null while the server has not judged the entries that this page has. */
  get verdicts() {
    return this.#verdicts?.length === this.panel.records.length ? this.#verdicts : null;
  }
}
