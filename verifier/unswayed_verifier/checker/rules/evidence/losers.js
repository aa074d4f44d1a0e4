// Looks through a stream's prompts for the candidates that lost an earlier tick.
//
// Wording belongs to the first candidate that has it without a prompt having had it. What has won may be remembered.
// A saying is a short text under a voice's name.

import { foldVoice } from "../../modules/roster.js";
import { FilledMap, addAll, keepFirst, keyOf } from "../collections.js";
import { lengthOf } from "../text/characters.js";
import { parseCompletion } from "../text/completion.js";
import { stanceKey } from "../text/stances.js";
import { Text } from "../text/words.js";
import { LONG, Source, copyIn, holdsWhole } from "./copies.js";
import { LONGEST_VALUE, Label, Names } from "./labels.js";
import { News } from "./news.js";
import { NOT_AT_HAND, ONE_SOURCE } from "./sightings.js";

const sayingOf = (voice, value) => keyOf(foldVoice(voice), value);
const sayingsUnder = (label, voice) => [...label.values.keys()].map((value) => sayingOf(voice, value));

export class Losers {
  sightings = new Map(); // by tick or attempt
  #voices;
  #names;
  #news = new News();
  #old = { grams: new Set(), sayings: new Set() }; // the grams of prompts and candidates, and the sayings of prompts
  #won = { grams: new Set(), sayings: new Set() };
  #lost = { grams: new Map(), sayings: new Map() }; // each with its source
  #pending = []; // the candidates of the tick at hand, with what in each was fresh
  #isWhole; // no text so far is lacking

  /** `views` are the stream that this one continues, if any, and this one. `ticks` are those of both. */
  constructor(views, ticks) {
    this.#voices = [...new Set(views.flatMap(({ names }) => names))];
    this.#names = new Names(this.#voices);
    this.#isWhole = !views.some(({ opening }) => opening.lacks("question"));
    const completions = new Map(ticks.map(({ entry, completion }) => [entry, completion]));
    for (const { opening, entries, names } of views) {
      addAll(this.#old.grams, new Text(opening.content.question ?? "").grams);
      for (const entry of entries) {
        if (entry.kind === "tick") this.#take(entry, completions.get(entry));
        if (entry.kind === "attempt") this.#take(entry, parseCompletion(entry.content.text ?? "", names));
      }
    }
  }

  #take(entry, completion) {
    const surest = new Map(); // by source
    for (const { message, raw } of this.#news.in(entry)) {
      const text = new Text(raw);
      const labels = this.#names.labelsIn(text, message.name);
      for (const found of [...labels.flatMap((label) => this.#under(label)), ...this.#copiesIn(text, message.role)]) {
        if (!this.#isWhole) found.doubt ??= NOT_AT_HAND;
        if (!surest.has(found.source) || surest.get(found.source).doubt) surest.set(found.source, found);
      }
      addAll(this.#old.grams, text.grams);
      for (const label of labels) addAll(this.#old.sayings, sayingsUnder(label, this.#voices[label.seat]));
    }
    this.sightings.set(entry, [...surest.values()]);
    if (["prompt", "text", "completion"].some((field) => entry.lacks(field))) this.#isWhole = false;
    for (const [voice, candidate] of completion?.candidates ?? []) this.#addCandidate(entry, voice, candidate);
    // A reply that is shown back for a retry is no loser yet.
    if (entry.kind === "tick") this.#decide(completion?.selected);
  }

  #addCandidate(entry, voice, candidate) {
    const source = new Source(entry, new Text(candidate), { voice });
    const sayings = lengthOf(candidate) <= LONGEST_VALUE ? [sayingOf(voice, stanceKey(candidate))] : [];
    const freshGrams = source.text.grams.filter((gram) => !this.#old.grams.has(gram));
    const freshSayings = sayings.filter((saying) => !this.#old.sayings.has(saying));
    this.#pending.push({ source, freshGrams, freshSayings });
    addAll(this.#old.grams, freshGrams);
  }

  #decide(selected) {
    const candidates = this.#pending.splice(0);
    if (!selected) return;
    for (const { source, freshGrams, freshSayings } of candidates) {
      if (source.entry.kind === "tick" && source.voice === selected) {
        addAll(this.#won.grams, source.text.grams);
        // Something may be written after a winner, and its first clause may be all that a loser said.
        addAll(this.#won.sayings, sayingsUnder(new Label(source.text, 0, 0, true), source.voice));
      } else {
        for (const gram of freshGrams) this.#lost.grams.set(gram, source);
        for (const saying of freshSayings) keepFirst(this.#lost.sayings, saying, source);
      }
    }
  }

  #loserOf(gram) {
    return this.#won.grams.has(gram) ? undefined : this.#lost.grams.get(gram);
  }

  #under(label) {
    const [voice, found] = [this.#voices[label.seat], []];
    // The whole line comes first: a winner may begin with all that a loser said.
    for (const [value, quote] of label.values) {
      const saying = sayingOf(voice, value);
      if (this.#won.sayings.has(saying)) break;
      const source = this.#lost.sayings.get(saying);
      if (source) found.push({ source, quote });
      if (source || this.#old.sayings.has(saying)) break;
    }
    const losers = label.firstGrams.map((gram) => this.#loserOf(gram));
    const source = losers.find((loser) => loser && foldVoice(loser.voice) === foldVoice(voice));
    return source ? [...found, { source, quote: label.passageOf(source) }] : found;
  }

  *#copiesIn(text, role) {
    const gramsOf = new FilledMap(() => new Set()); // by loser
    for (const gram of text.grams.filter((one) => this.#loserOf(one))) gramsOf.get(this.#loserOf(gram)).add(gram);
    for (const [source, grams] of gramsOf) {
      const copy = copyIn(text, source, grams);
      if (!copy) continue;
      const isSure = role !== "tool" || (copy.length >= LONG && holdsWhole(text, source.text));
      yield { source, quote: text.passageWith(copy.grams), doubt: isSure ? undefined : ONE_SOURCE };
    }
  }
}
