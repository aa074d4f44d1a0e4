// The facilitator's two forms: a divergence, and the synthesis.

import { Draft } from "./draft.js";
import { drawUnsent } from "./drawing.js";
import { $, element, fill, ignoreEnter, show } from "./page.js";
import { isBlank, listed, names, words } from "./values.js";
import { sentences } from "./verdict.js";

const FIELDS = { key: "Topic", text: "Text", outcome: "Outcome" };
const tick = (seat) => `Between ${seat.number}`;
const settling = (topic) => `How “${topic}” was settled`;

export class Discussion {
  constructor(following) {
    const scope = [following.client.history.id, following.id];
    this.following = following;
    this.drafts = { divergence: new Draft($("divergence"), ...scope), synthesis: new Draft($("synthesis"), ...scope) };
    ignoreEnter($("divergence"));
    $("clear-divergence").onclick = () => this.drafts.divergence.discard();
  }

  get panel() {
    return this.following.panel;
  }

  /** Once a letter is in the log, its form is emptied. */
  discard({ event, typed }) {
    this.drafts[event.event]?.discard(typed);
  }

  divergence() {
    const typed = this.drafts.divergence.values;
    const key = words(typed.key, "Give the topic a short name first.");
    const between = this.panel.revealed.filter((seat) => typed[tick(seat)]);
    if (!between.length) throw new Error("Tick those who disagree.");
    if (this.panel.topics.includes(key)) throw new Error("That topic is listed already. Give this one another name.");
    const text = words(typed.text, "Say what they disagree on.");
    const question = {
      text: "Record this divergence? It cannot be changed or removed, and the synthesis must address it.",
      values: [["Topic", key], ["Between", names(between)], ["What they disagree on", text]],
      yes: "Record the divergence",
    };
    return { typed, ask: () => question, fields: { key, between: between.map((seat) => seat.name), text } };
  }

  synthesis() {
    const { topics } = this.panel;
    const [unadded, typed] = [this.drafts.divergence.values, this.drafts.synthesis.values];
    if (!isBlank(unadded.key + unadded.text)) {
      throw new Error("A divergence is typed above, but not added. Add it, or clear it, first.");
    }
    const how = (topic) => words(typed[settling(topic)], `Say how “${topic}” was settled, or why it stays open.`);
    const settled = topics.map((topic) => [topic, how(topic)]);
    const text = words(typed.text, "Write the conclusion first.");
    const outcome = isBlank(typed.outcome) ? null : words(typed.outcome);
    this.#requireDissentListed();
    const values = [["Outcome", outcome ?? "(none)"], ["Conclusion", text], ...settled];
    const question = { text: "Record this synthesis, and close the panel for good?", values, yes: "Record and close" };
    const ask = () => this.panel.topics.length === topics.length && { ...question, warning: this.#cost() };
    return { typed, ask, fields: { text, outcome, addresses: Object.fromEntries(settled) } };
  }

  /** Which stances differ is the rules' to say. Only the message is shortened here, to one holder of each. */
  #requireDissentListed() {
    const grounds = this.following.verdicts?.if_concluded?.grounds ?? [];
    // Without someone's stance the rules may only doubt that all agree. The confirmation says what that costs.
    const allStated = this.panel.revealed.every((seat) => seat.answer.content.stance);
    const isCertain = ({ code, severity }) => code === "dropped-dissent" && (allStated || severity === "fail");
    const dropped = grounds.filter(isCertain).map(({ seat }) => seat);
    const holders = this.panel.revealed.filter((seat) => dropped.includes(seat.number));
    if (!holders.length) return;
    const { compare } = new Intl.Collator("en", { sensitivity: "accent" });
    const agree = (a, b) => compare(a.answer.content.stance, b.answer.content.stance) === 0;
    const firsts = holders.filter((seat) => holders.find((other) => agree(seat, other)) === seat);
    throw new Error(`The stances differ, and no divergence names ${names(firsts, "disjunction")}. List one first.`);
  }

  #cost() {
    const foretold = this.following.verdicts?.if_concluded;
    if (!foretold) return "The server has not said which verdict the panel will get. It may fail.";
    if (foretold.verdict === "pass") return undefined;
    const gates = listed(Object.keys(foretold.gates).filter((gate) => foretold.gates[gate] === foretold.verdict));
    const result = foretold.verdict === "fail" ? `will fail ${gates}` : `will not pass: ${gates} will be unproven`;
    return [`The panel ${result}.`, ...sentences(this.panel, foretold.grounds)].join(" ");
  }

  draw(shown) {
    const box = (seat) => element("label", {}, element("input", { type: "checkbox", name: tick(seat) }), seat.name);
    const address = (topic) => {
      const hint = element("small", {}, "How it was settled, or why it stays open");
      const field = element("textarea", { name: settling(topic), rows: 2, dir: "auto", required: true });
      return element("label", {}, element("bdi", {}, topic), hint, field);
    };
    const drafts = Object.values(this.drafts);
    show({ divergence: shown, synthesis: shown });
    fill("between", this.panel.revealed.map(box));
    fill("addresses", this.panel.topics.map(address));
    for (const draft of drafts) draft.draw();
    drawUnsent(drafts, FIELDS);
  }
}
