// The part of gate G4 that compares stances. Only plain cases are decided: the same letters, or the same number.

import { lacks } from "../modules/entries.js";
import { isBlank } from "../modules/roster.js";
import { FAILS, MAY_DOUBT, MAY_FAIL, finding, nameOf } from "./findings.js";
import { wordsOf } from "./words.js";

const PLAIN_NUMBER = /^(?<digits>-?[0-9]{1,9}(?:\.[0-9]{1,6})?)(?<percent>%?)$/;

/** `same` is equal only for equal stances. Where two stances both have `distinct`, it differs only if they do. */
function readStance(stance = "") {
  const spaced = stance.split(/[ \t\r\n]+/).filter(Boolean);
  const text = spaced.join(" ").replace(/(?<=[\p{L}0-9%])[.!]$/u, "");
  const number = PLAIN_NUMBER.exec(text)?.groups;
  if (number) {
    const value = Number(number.digits + (number.percent ? "e-2" : "")) + 0;
    return { same: value, distinct: value, value };
  }
  if (isBlank(text)) return null;
  const isWords = /^\p{L}[^\\&]*$/u.test(text);
  return { same: text.toLowerCase(), distinct: isWords ? wordsOf(text).join("") : undefined };
}

/** `locked` are the assessments of the locked answers, and `divergences` those before the synthesis. */
export function dissentFindings(chain, locked, divergences) {
  const named = new Set(divergences.flatMap(({ statement }) => statement.of));
  const holders = locked.map(({ answer, findings }) => {
    const stance = readStance(answer.content.stance);
    return { answer, stance, isNamed: named.has(answer.seat), isIndependent: !findings.length };
  });
  const lost = holders.find(({ answer }) => lacks(answer, "stance"));
  const findings = lost ? [finding("G4", MAY_DOUBT, `The stance at entry ${lost.answer.index} is not at hand.`)] : [];
  const stated = holders.filter(({ stance }) => stance);
  const differ = new Set(stated.map(({ stance }) => stance.same)).size > 1;
  if (!differ && stated.length === holders.length) return findings;

  const surfaced = new Set(stated.filter(({ isNamed }) => isNamed).map(({ stance }) => stance.same));
  const ranges = rangesOf(chain, holders, divergences);
  const isSurfaced = ({ same, value }) =>
    surfaced.has(same) || ranges.some(([low, high]) => low <= value && value <= high);
  for (const holder of holders.filter(({ isNamed, stance }) => !isNamed && !(stance && isSurfaced(stance)))) {
    const name = nameOf(chain.seats[holder.answer.seat]);
    if (holder.stance && differ) {
      const message = `The stances differ, and no divergence names anyone who holds ${name}'s.`;
      const level = isDropped(chain, holder, holders) ? FAILS : MAY_FAIL;
      findings.push(finding("G4", level, message, holder.answer.content.stance));
    } else {
      findings.push(finding("G4", MAY_DOUBT, `Not all gave a stance, and no divergence names ${name}.`));
    }
  }
  return findings;
}

/** A divergence covers the numbers between those that it names, unless they only label a panel's choices. */
function rangesOf({ opening }, holders, divergences) {
  if (lacks(opening, "stances") || Array.isArray(opening.content.stances)) return [];
  const valueOf = new Map(holders.map(({ answer, stance }) => [answer.seat, stance?.value]));
  const named = divergences.map(({ statement }) => statement.of.map((seat) => valueOf.get(seat)));
  return named.filter((ends) => !ends.includes(undefined)).map((ends) => [Math.min(...ends), Math.max(...ends)]);
}

/** Whether it is beyond doubt that a stance is independent dissent, and that nobody who was named shares it. */
function isDropped({ opening }, { stance, isIndependent }, holders) {
  const isPlain = (holder) => holder.stance?.distinct !== undefined;
  if (!isIndependent || !holders.every(isPlain) || lacks(opening, "stances")) return false;
  const isOther = (holder) => holder.stance.distinct !== stance.distinct;
  const named = holders.filter(({ isNamed }) => isNamed);
  const values = named.map((holder) => holder.stance.value);
  const liesBetween = values.some((value) => value < stance.value) && values.some((value) => value > stance.value);
  return holders.some((holder) => holder.isIndependent && isOther(holder)) && named.every(isOther) && !liesBetween;
}
