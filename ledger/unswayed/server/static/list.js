// The facilitator's list of panels, a page at a time.

import { panelLink } from "./links.js";
import { catchUp } from "./loop.js";
import { $, badge, element, fill, show, write } from "./page.js";
import { verdictBadge } from "./verdict.js";

const PAGE = 10;

export class List {
  #wanted = { search: "", starts: [undefined] }; // where each page up to the one on screen begins
  #shown = null; // `{wanted, panels, next}`

  constructor(client) {
    this.client = client;
    $("search").oninput = () => this.#turnTo([undefined]);
    $("older").onclick = () => this.#turnTo([...this.#shown.wanted.starts, this.#shown.next]);
    $("newer").onclick = () => this.#turnTo(this.#shown.wanted.starts.slice(0, -1));
    $("new-panel").onclick = () => $("create").elements.question.focus();
  }

  async #turnTo(starts) {
    this.#wanted = { search: $("search").value.trim(), starts };
    await catchUp();
    if ($("earlier").getBoundingClientRect().top < 0) $("earlier").scrollIntoView();
  }

  /** In a large ledger, a search takes several requests to fill a page. */
  async sync() {
    const wanted = this.#wanted;
    const panels = [];
    let next = wanted.starts.at(-1);
    do {
      const page = await this.client.call("panels", { search: wanted.search, ...(next && { before: next }) });
      panels.push(...page.panels);
      next = page.next;
    } while (next && panels.length < PAGE && wanted === this.#wanted);
    if (wanted === this.#wanted) this.#shown = { wanted, panels, next };
  }

  /** A search can be long, so its result is not asked for again and again. */
  get isSettled() {
    return this.#shown?.wanted === this.#wanted && this.#wanted.search !== "";
  }

  draw() {
    if (!this.#shown) return;
    const { wanted, panels, next } = this.#shown;
    fill("earlier-list", panels.map(row));
    write("none-found", panels.length ? "" : "No panel has those words in its id, its question or its names.");
    show({ earlier: panels.length || wanted.search || wanted.starts.length > 1, "none-found": !panels.length });
    show({ older: next, newer: wanted.starts.length > 1 });
  }
}

function row({ id, question, opened, state, outcome, verdict }) {
  const day = new Date(opened / 1000).toLocaleDateString(undefined, { dateStyle: "medium" });
  const link = element("a", { href: panelLink(id), dir: "auto" }, question || id);
  const result = outcome && element("div", {}, "Outcome: ", element("bdi", {}, outcome));
  const about = element("div", { className: "about" }, link, result, element("small", {}, `${day} · ${id}`));
  return element("li", {}, about, badge(state), verdict && verdict !== "pending" && verdictBadge(verdict));
}
