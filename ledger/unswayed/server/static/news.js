// A sign at the foot of the screen, for what has arrived out of sight.

import { $, show, write } from "./page.js";

const MARGIN = 80; // pixels at the foot of the screen, where a card has barely begun
let seen = null; // entry numbers. What was there when the page was first drawn is no news

export function drawNews() {
  const items = [...document.querySelectorAll("[data-news]")];
  seen ??= new Set(items.map((item) => item.dataset.number));
  for (const item of items.filter(isInSight)) seen.add(item.dataset.number);
  const unseen = items.filter((item) => !seen.has(item.dataset.number));
  const [first] = unseen;
  show({ news: first });
  document.title = first ? `(${unseen.length}) Unswayed` : "Unswayed";
  if (!first) return;
  write("news", `New: ${first.dataset.news}${unseen.length > 1 ? `, and ${unseen.length - 1} more` : ""}`);
  $("news").onclick = () => first.scrollIntoView();
}

function isInSight(item) {
  const { top, bottom } = item.getBoundingClientRect();
  return !document.hidden && bottom > 0 && (top < innerHeight - MARGIN || bottom <= innerHeight);
}

addEventListener("scroll", () => seen && drawNews(), { passive: true });
