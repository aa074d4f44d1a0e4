// The parts of a panel that the facilitator and the participants alike see.

import { action } from "./banners.js";
import { drawDialog } from "./dialog.js";
import { $, badge, copy, element, fill, lines, sentence, show } from "./page.js";
import { isBlank, isolated, names, percent } from "./values.js";

const LONGEST_HEADING = 120; // characters

/** `news` names the card for someone who has not yet scrolled to it. */
function card({ title, note, news, number }, ...paragraphs) {
  const body = paragraphs.map((text) => element("p", {}, ...lines(text ?? "(not at hand)")));
  const head = [title && element("h3", { dir: "auto" }, title), note && element("small", {}, ...sentence(note))];
  return asNews(element("article", { className: "card" }, ...head, ...body), news, number);
}

function asNews(item, news, number) {
  if (news) Object.assign(item.dataset, { news, number });
  return item;
}

export function answerCard({ text, stance, confidence }, heading = {}) {
  const sureness = confidence !== undefined && `Confidence: ${percent(confidence)}`;
  const notes = [stance && `Stance: ${isolated(stance)}`, sureness];
  return card({ ...heading, note: notes.filter(Boolean).join(" · ") }, text);
}

/** `extra` gives what follows a seat's name and standing. */
export function drawPanel(panel, extra = () => null) {
  const seats = panel.seats.map((seat) => {
    const kind = seat.kind === "model" && element("small", {}, "model");
    const name = element("div", {}, element("bdi", {}, seat.name), kind);
    return element("li", {}, name, badge(...panel.standing(seat)), extra(seat));
  });
  const answers = panel.revealed.map(({ name, answer }) =>
    answerCard(answer.content, { title: name, news: `the answer of ${isolated(name)}`, number: answer.number }),
  );
  const said = panel.records.filter(isSaid).map(({ kind, seat, content, number }) => {
    const speaker = element("small", { dir: "auto" }, panel.seats[seat]?.name ?? "Notice");
    return asNews(element("li", {}, element("div", {}, speaker, ...lines(content.text))), `a ${kind}`, number);
  });
  const divergences = panel.all("divergence").map(({ statement, content, number }) => {
    const note = `Between ${names(statement.of.map((seat) => panel.seats[seat]))}`;
    return card({ title: content.key, note, news: "a divergence", number }, content.text);
  });
  const syntheses = panel.all("synthesis").map(({ content: { text, outcome, addresses = {} }, number }) => {
    const settled = Object.entries(addresses).map(([key, how]) => `${key}: ${how}`);
    return card({ title: outcome && `Outcome: ${outcome}`, news: "the synthesis", number }, text, ...settled);
  });
  drawHeading(panel);
  fill("seats", seats);
  fill("answers", answers);
  fill("said-list", said);
  fill("divergences", divergences);
  fill("conclusion", syntheses);
  show({ loading: false, panel: true, revealed: answers.length, said: said.length });
  show({ diverging: divergences.length || !$("divergence").hidden });
  show({ concluding: syntheses.length || !$("synthesis").hidden });
  drawDialog();
}

/** Other notices are calls, or a runner's notes to itself. */
const isSaid = ({ kind, content }) =>
  content.text && (kind === "remark" || (kind === "notice" && !content.details && !content.run));

function drawHeading(panel) {
  fill("question", lines(panel.question));
  $("question").classList.toggle("long", panel.question.length > LONGEST_HEADING);
  [...$("steps").children].forEach((step, place) => (step.ariaCurrent = place === panel.stage ? "step" : null));
  show({ steps: panel.blind && !panel.cancelled });
}

/** Show what was typed into forms that have since been taken away. `labels` names their fields. */
export function drawUnsent(drafts, labels) {
  const typed = drafts.filter((draft) => draft.form.hidden).flatMap((draft) => Object.entries(draft.typed));
  const texts = typed.filter(([, value]) => typeof value === "string" && !isBlank(value));
  fill("unsent-list", texts.map(([name, text]) => card({ note: labels[name] ?? name }, text)));
  const whole = texts.map(([, text]) => text).join("\n\n");
  $("copy-unsent").onclick = action(() => copy(whole, $("copy-unsent")));
  show({ unsent: texts.length });
}
