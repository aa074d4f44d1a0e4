// Which content may be missing from a deliberation, and which is ignored where it is present.

import { lacks } from "./entries.js";
import { require } from "./errors.js";

// The log cannot be checked without these, and they hold nobody's text.
const PERMANENT = ["roster", "erased", "receipt"];
// Nor may any content of these kinds be missing, or an erasure could hide the hold that forbade it.
const NEVER_ERASED = ["hold", "release"];
const POSITION = ["text", "stance", "confidence", "reason", "details", "run", "tool"];

/** Whether a field may still be on its author's machine: a panellist's blind round, until their reveal. */
export function isHeldBack(chain, { kind, statement, seat: number }, field) {
  const seat = chain.seats[number];
  const inRoundOne = kind === "attempt" || kind === "step" || (kind === "answer" && statement.round === 1);
  return chain.blind && inRoundOne && !seat?.revealed && !seat?.role && POSITION.includes(field);
}

const understood = ({ records, unknown }) => records.slice(0, unknown?.number);

/** For each entry's number, the fields that an erasure lists. */
function erasedFields(chain) {
  const erased = new Map();
  for (const erasure of understood(chain).filter(({ kind }) => kind === "erasure")) {
    for (const [number, field] of erasure.content.erased ?? []) {
      if (!erased.has(number)) erased.set(number, new Set());
      erased.get(number).add(field);
    }
  }
  return erased;
}

/**
 * Require a reason for whatever is missing. Erased text that someone has put back is dropped, so that every copy
 * gives one verdict. Each record has `withheld`, the fields that the bundle declares left out.
 */
export function settleContent(chain) {
  const erased = erasedFields(chain);
  for (const record of understood(chain)) {
    for (const field of Object.keys(record.statement.content ?? {})) {
      const isErased = erased.get(record.number)?.has(field);
      const excused = isErased || record.withheld.includes(field) || isHeldBack(chain, record, field);
      const mayLack = excused && !PERMANENT.includes(field) && !NEVER_ERASED.includes(record.kind);
      const isInOrder = mayLack || !lacks(record, field) || chain.unknown; // an unknown entry may have erased it
      require(isInOrder, `entry ${record.index}: its "${field}" is missing, without an erasure`);
      if (mayLack && isErased) delete record.content[field];
    }
  }
  for (const { statement, content } of understood(chain).filter(({ kind }) => kind === "open" || kind === "join")) {
    for (const field of Object.keys(statement.content ?? {}).filter((field) => field.startsWith("name"))) {
      chain.seats[Number(field.slice(4))].name = content[field];
    }
  }
}
