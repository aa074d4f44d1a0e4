// The part of gate G4 that compares stances. Only plain cases are decided: the same letters, or the same number.

import { lacks } from "../modules/entries.js";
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
  if (!/[\p{L}\p{N}]/u.test(text)) return null;
  const isWords = /^\p{L}[^\\&]*$/u.test(text);
  return { same: text.toLowerCase(), distinct: isWords ? wordsOf(text).join("") : undefined };
}

/** `locked` are the assessments of the locked answers, and `divergences` those before the synthesis. */
export function dissentFindings(chain, locked, divergences) {
  const holders = locked.map(({ answer, findings }) => {
    const isNamed = divergences.some(({ statement }) => statement.of.includes(answer.seat));
    return { answer, isNamed, isIndependent: !findings.length, stance: readStance(answer.content.stance) };
  });
  const lost = holders.find(({ answer }) => lacks(answer, "stance"));
  const findings = lost ? [finding("G4", MAY_DOUBT, `The stance at entry ${lost.answer.index} is not at hand.`)] : [];
  const stated = holders.filter(({ stance }) => stance);
  const differ = new Set(stated.map(({ stance }) => stance.same)).size > 1;
  const surfaced = new Set(stated.filter(({ isNamed }) => isNamed).map(({ stance }) => stance.same));
  const isSpanned = spanned(stated, divergences);

  for (const holder of holders.filter(({ isNamed }) => !isNamed)) {
    const { answer, stance } = holder;
    const name = nameOf(chain.seats[answer.seat]);
    if (!stance) {
      const level = answer.content.stance?.trim() ? MAY_FAIL : MAY_DOUBT;
      findings.push(finding("G4", level, `${name} has no plain stance, and no divergence names them.`));
    } else if (differ && !surfaced.has(stance.same) && !isSpanned(stance)) {
      const message = `The stances differ, and no divergence names anyone who holds ${name}'s.`;
      findings.push(finding("G4", isDropped(holder, holders) ? FAILS : MAY_FAIL, message, answer.content.stance));
    }
  }
  return findings;
}

/** A divergence that names the lowest and the highest number covers those between. */
function spanned(stated, divergences) {
  const values = stated.map(({ stance }) => stance.value);
  if (values.includes(undefined)) return () => false;
  const valueOf = new Map(stated.map(({ answer, stance }) => [answer.seat, stance.value]));
  const extremes = [Math.min(...values), Math.max(...values)];
  const namesBoth = ({ statement }) => extremes.every((value) => statement.of.some((seat) => valueOf.get(seat) === value));
  const covered = divergences.some(namesBoth);
  return () => covered;
}

/** Whether it is beyond doubt that a stance is independent dissent, and that nobody who was named shares it. */
function isDropped({ stance, isIndependent }, holders) {
  const isPlain = (holder) => holder.stance?.distinct !== undefined;
  if (!isIndependent || !holders.every(isPlain)) return false;
  const isOther = (holder) => holder.stance.distinct !== stance.distinct;
  const named = holders.filter(({ isNamed }) => isNamed);
  const values = named.map((holder) => holder.stance.value);
  const liesBetween = values.some((value) => value < stance.value) && values.some((value) => value > stance.value);
  return holders.some((holder) => holder.isIndependent && isOther(holder)) && named.every(isOther) && !liesBetween;
}
