// Gate G4: every disagreement was surfaced before the first synthesis, and addressed in it.
//
// A holder is `{answer, position, quantity, isStated, isIndependent, counts}`. A position is the key of its stance or,
// without one, of its text. Where neither is at hand it is the answer itself, which equals nothing else.

import { isBlank } from "../../modules/roster.js";
import { addAll } from "../collections.js";
import { doubt, failure } from "../findings.js";
import { isAtMost, numberKey, quantityOf, stanceKey } from "../text/stances.js";

// In a folded stance, which has no spaces. One letter may be a choice's label, as in `3a`.
const WITH_UNIT = /^(-?[0-9][0-9.,]{0,20})(?=\p{L}+$)([a-z\xc0-\uffff]{2,20}|[\u3040-\ud7a3])$/u;

const positionsOf = (holders) => new Set(holders.map(({ position }) => position));

export function* divergenceSurfaced(view, locked) {
  const [synthesis] = view.all("synthesis");
  if (!synthesis) return;
  const before = (kind) => view.all(kind).filter(({ number }) => number < synthesis.number);
  const revealed = new Set(before("reveal").map(({ seat }) => seat));
  for (const [seat, { answer }] of locked) {
    if (answer.number < synthesis.number && !revealed.has(seat)) {
      yield failure("G4", "unrevealed", synthesis, `${view.name(seat)}'s answer was unrevealed at the synthesis.`);
    }
  }
  // A sealed stance is unrevealed, which fails the gate, and saying that it differs would give it away.
  const holders = holdersOf([...locked.values()].filter(({ answer }) => !view.isSealed(answer)));
  yield* droppedDissent(view, holders, before("divergence"), synthesis);
  for (const { content, index } of before("divergence")) {
    if (content.key === undefined || synthesis.lacks("addresses")) {
      yield doubt(
        "G4",
        "missing-text",
        synthesis,
        `A divergence (entry ${index}), or its outcome, is erased or withheld.`,
      );
    } else if (isBlank(synthesis.content.addresses?.[content.key] ?? "")) {
      yield failure(
        "G4",
        "unaddressed",
        synthesis,
        `The synthesis does not address a divergence (entry ${index}).`,
        content.key,
      );
    }
  }
}

/** A number with a unit is a number too. Where only one currency is named, a bare number is in that. */
function onOneScale(keys) {
  const currencies = [...new Set(keys.map((key) => quantityOf(key)?.unit).filter(Boolean))];
  return keys.map((key) => {
    const quantity = quantityOf(key);
    if (quantity) return currencies.length === 1 ? numberKey({ ...quantity, unit: currencies[0] }) : key;
    const [, digits = "", unit] = WITH_UNIT.exec(key) ?? [];
    const measured = quantityOf(stanceKey(digits));
    return measured ? numberKey({ ...measured, unit }) : key;
  });
}

function holdersOf(assessed) {
  const stances = onOneScale(assessed.map(({ answer }) => stanceKey(answer.content.stance ?? "")));
  // Identical texts hold the same stance, whether or not one of them says which.
  const stancesOf = (text) => stances.filter((stance, place) => stance && assessed[place].answer.content.text === text);
  return assessed.map(({ answer, status }, place) => {
    const position = stances[place] || unstatedPosition(answer, new Set(stancesOf(answer.content.text)));
    return {
      answer,
      position,
      quantity: position === answer ? null : quantityOf(position),
      isStated: stances[place] !== "",
      isIndependent: status === "independent",
      // An answer that may be independent counts too, or else withholding a prompt would excuse dropping its dissent.
      counts: status === "independent" || status === "unknown",
    };
  });
}

function unstatedPosition(answer, stancesOfItsText) {
  const { text = "" } = answer.content;
  if (answer.lacks("stance") || isBlank(text)) return answer;
  return stancesOfItsText.size === 1 ? [...stancesOfItsText][0] : stanceKey(text);
}

/** The positions of those whom a divergence names, and the numbers that lie between theirs. */
function surfacedBy(divergences, holders, opening) {
  // Where a panel picks among choices, a number is only a choice's label.
  const isOnAScale = !Array.isArray(opening.content.stances) && !opening.lacks("stances");
  const surfaced = new Set();
  for (const { statement } of divergences) {
    const named = holders.filter(({ answer }) => statement.of.includes(answer.seat));
    addAll(surfaced, positionsOf(named));
    const ends = named.map(({ quantity }) => quantity).filter(Boolean);
    if (!isOnAScale || new Set(ends.map(({ unit }) => unit)).size !== 1) continue;
    const liesBetween = (one) => ends.some((low) => isAtMost(low, one)) && ends.some((high) => isAtMost(one, high));
    const between = holders.filter(({ quantity }) => quantity?.unit === ends[0].unit && liesBetween(quantity));
    addAll(surfaced, positionsOf(between));
  }
  return surfaced;
}

/** The stances that were left out, whatever the missing evidence would show. */
function surelyDropped(divergences, holders, surfaced, opening) {
  const stated = holders.filter(({ isStated }) => isStated);
  const independent = stated.filter(({ isIndependent }) => isIndependent);
  if (positionsOf(independent).size < 2) return new Set();
  // Someone who is named, but whose stance is not on record, may hold any one stance, or the end of a range.
  const named = new Set(divergences.flatMap(({ statement }) => statement.of));
  const statedPositions = positionsOf(stated);
  const wildcards = holders.filter(({ answer, position }) => named.has(answer.seat) && !statedPositions.has(position));
  const mayCoverNumbers = wildcards.length > 0 || opening.lacks("stances");
  const leftOut = independent.filter(
    ({ position, quantity }) => !surfaced.has(position) && !(quantity && mayCoverNumbers),
  );
  return positionsOf(leftOut).size > wildcards.length ? positionsOf(leftOut) : new Set();
}

function* droppedDissent(view, holders, divergences, synthesis) {
  const surfaced = surfacedBy(divergences, holders, view.opening);
  const dropped = surelyDropped(divergences, holders, surfaced, view.opening);
  const mayDiffer = positionsOf(holders.filter(({ counts }) => counts)).size > 1;
  for (const { answer, position, isStated, isIndependent, counts } of holders) {
    const name = view.name(answer.seat);
    const unnamed = `The stances differ, and no divergence names anyone who holds ${name}'s`;
    if (answer.lacks("stance")) {
      yield doubt("G4", "missing-text", synthesis, `${name}'s stance is erased or withheld.`);
    } else if (!mayDiffer || !counts || surfaced.has(position)) {
      continue;
    } else if (!isStated) {
      yield doubt("G4", "no-stance", synthesis, `${name} gave no stance, and no divergence names them.`);
    } else if (isIndependent && dropped.has(position)) {
      yield failure("G4", "dropped-dissent", synthesis, `${unnamed}.`, answer.content.stance);
    } else {
      const message = `${unnamed}. Missing evidence leaves open whether one had to.`;
      yield doubt("G4", "dropped-dissent", synthesis, message, answer.content.stance);
    }
  }
}
