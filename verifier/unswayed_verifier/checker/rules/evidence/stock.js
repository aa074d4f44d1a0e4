// A panel's outputs and new messages, and since when each participant has had which wording.

import { FilledMap, addAll, mapOfLists } from "../collections.js";
import { FEWEST_GRAMS, Source } from "./copies.js";
import { Names, labelled } from "./labels.js";
import { mayPredateItsEntry } from "./losses.js";
import { News } from "./news.js";

/** Since which entry some texts have had each mark: a gram, or a value under a name. */
class Wording {
  #since = new Map();

  add(number, marks) {
    for (const mark of marks) this.#since.set(mark, Math.min(number, this.#since.get(mark) ?? number));
  }

  /** By the entry with that number, and including it. */
  had(mark, number) {
    return (this.#since.get(mark) ?? Infinity) <= number;
  }
}

export class Stock {
  sources = [];
  byAuthor = mapOfLists();
  owners = new Map(); // by mark, the sources that have it
  sampledGrams = new Set(); // every third of each source, so that any copy has one
  given = new FilledMap(() => new Wording()); // by seat
  wrote = new FilledMap(() => new Wording());
  turns = []; // each `{entry, turn}`: a prompt or a notice, and the entry at which someone takes it in
  reads = []; // the same for each new `message`, with its `text`, and whether it `followsAStep`
  #readers = new FilledMap(() => ({ news: new News(), noticesRead: 0, got: new Map(), latestTurn: null }));

  constructor(view, permission) {
    Object.assign(this, { view, permission, names: new Names(view.names) });
    for (const entry of view.entries) {
      if (entry.isRead && entry.seat >= 0) this.#takeTurn(entry);
      // Elsewhere talk is contact for all. A structure judges what prompts show, so there it is looked for.
      if (entry.isOutput || (entry.isTalk && view.isStructure)) {
        this.#addSource(entry, entry.content.details?.reasoning, { isReasoning: true });
        this.#addSource(entry, entry.content.text, { isReasoning: false });
      }
    }
  }

  #takeTurn(turn) {
    const [view, reader] = [this.view, this.#readers.get(turn.seat)];
    const question = view.text(view.opening.content.question ?? "");
    if (!reader.latestTurn) this.given.get(turn.seat).add(0, this.#marksOf(question));
    const notices = turn.isOutput ? view.all("notice") : [];
    while (reader.noticesRead < notices.length && notices[reader.noticesRead].number < turn.number) {
      this.#read(notices[reader.noticesRead++], turn, reader);
    }
    if (turn.has("prompt")) this.#read(turn, turn, reader);
    reader.latestTurn = turn;
  }

  #read(entry, turn, reader) {
    this.turns.push({ entry, turn });
    // Then it may be a tool's result, which some frameworks put into a user's message.
    const followsAStep = entry === turn && reader.latestTurn?.kind === "step";
    for (const { message, raw } of reader.news.in(entry)) {
      const text = this.view.text(raw);
      this.reads.push({ entry, turn, message, text, followsAStep });
      reader.got.set(message.key, entry.number);
      // An assistant's turn may be its reader's own draft, which nobody gave them.
      if (message.role !== "assistant") this.given.get(turn.seat).add(entry.number, this.#marksOf(text));
    }
  }

  #marksOf(text) {
    const labels = this.names.labelsIn(text);
    const positions = labels.flatMap(({ seat, values }) => [...values.keys()].map((key) => labelled(seat, key)));
    return [...text.gramSet, ...positions];
  }

  #addSource(entry, raw, kind) {
    if (!raw || typeof raw !== "string") return;
    const source = new Source(entry, this.view.text(raw), kind);
    this.sources.push(source);
    this.byAuthor.get(entry.seat).push(source);
    this.wrote.get(entry.seat).add(entry.number, source.text.gramSet);
    const sampled = source.text.grams.filter((_, place) => place % FEWEST_GRAMS === 0);
    addAll(this.sampledGrams, sampled);
    for (const mark of this.#marksOf(source.text)) {
      if (!this.owners.has(mark)) this.owners.set(mark, []);
      this.owners.get(mark).push(source);
    }
  }

  /** Whether it is a peer's, may have existed by then, and its author did not get this very message too. */
  mayBeIn({ entry, turn, message }, { entry: output }) {
    const hasExisted = output.number < entry.number || mayPredateItsEntry(this.view, output);
    const isShared = (this.#readers.get(output.seat).got.get(message.key) ?? Infinity) <= output.number;
    return output.seat !== turn.seat && hasExisted && !isShared;
  }

  /** Whether the one whose turn it is had written this gram before. */
  isOwn(gram, turn) {
    return this.wrote.get(turn.seat).had(gram, turn.number - 1);
  }
}

/** Of one source in one message, the wording that was given: to the author, to the reader, or in an allowed output. */
export class Given {
  #stock;
  #holders; // each `{wording, until}`
  #isAllowed; // whether the reader may see another source, in which the same words would be a quotation

  constructor(stock, { entry, turn }, { entry: output }) {
    const { permission, given } = stock;
    this.#stock = stock;
    this.#holders = [
      { wording: given.get(output.seat), until: output.number },
      { wording: given.get(turn.seat), until: Math.min(output.number, entry.number) - 1 },
    ];
    const mayBeQuoted = permission.governs(turn) && !permission.allows(output, turn);
    this.#isAllowed = (source) => mayBeQuoted && permission.allows(source.entry, turn);
  }

  has(mark) {
    const wasGiven = this.#holders.some(({ wording, until }) => wording.had(mark, until));
    return wasGiven || (this.#stock.owners.get(mark) ?? []).some(this.#isAllowed);
  }
}
