// The fields and the content of each kind of statement, as docs/format.md lists them. `?` marks what may be absent.

const PLACED = "id open seen after";

// kind: its fields, and its content
const FORMAT_1 = {
  open: [
    "id ledger rules protocol capture order? last_n? blind_first? window? continues? continues_head?",
    "question roster labels? imported?",
  ],
  join: [`${PLACED} seat key?`, "roster?"],
  ask: [`${PLACED} seat round?`, "prompt prompt_gap?"],
  answer: [`${PLACED} seat round`, "text stance? confidence? prompt? model? prompt_gap?"],
  attempt: [`${PLACED} seat?`, "text reason prompt?"],
  absent: [`${PLACED} seat`, "reason"],
  lock: [PLACED, ""],
  close: [PLACED, ""],
  reveal: [`${PLACED} seat anchor?`, ""],
  expose: [`${PLACED} seat of`, ""],
  remark: [`${PLACED} seat`, "text"],
  notice: [PLACED, "text"],
  divergence: [`${PLACED} of`, "key text"],
  synthesis: [`${PLACED} seat?`, "text addresses? outcome?"],
  tick: [PLACED, "completion prompt? model?"],
  retirement: [`${PLACED} seat decision`, "reason"],
  review: [PLACED, "by decision reason"],
  erasure: [`${PLACED} seat?`, "erased reason"],
  anchor: [PLACED, "receipt"],
};
const ADDED_IN_FORMAT_2 = {
  open: ["inferred_rounds?", "stances? truth?"],
  ask: ["", "opaque? call?"],
  answer: ["", "opaque? issued? call?"],
  attempt: ["", "model? prompt_gap? opaque? issued? call?"],
  step: [`${PLACED} seat`, "text kind? prompt? model? prompt_gap? opaque? issued? call?"],
  close: ["", "cancelled?"],
};
const ADDED_IN_FORMAT_3 = {
  approval: [PLACED, "by templates"],
  streaming: [`${PLACED} seat`, "call?"],
  blocked: [`${PLACED} seat`, "prompt reason"],
  step: ["", "tool?"],
  erasure: ["", "labels? override?"],
  open: ["keep_until?", "subject?"],
  close: ["", "outcome?"],
  hold: [PLACED, "reason by?"],
  release: [PLACED, "reason by? hold?"],
  hindsight: [`${PLACED} tick? of?`, "truth?"],
  gap: [PLACED, "reason"],
};
const VERSIONS = [FORMAT_1, ADDED_IN_FORMAT_2, ADDED_IN_FORMAT_3];
const WITHOUT_ID = { rotation: ["ledger key consent", ""], anchor: ["ledger", "receipt"] };
const OF_ALL = ["v kind author content? at?", "locator? caveat? details?"];
const OF_ALL_FROM_FORMAT_2 = ["", "run?"];

export const LATEST_VERSION = VERSIONS.length;
export const KINDS = [...VERSIONS, WITHOUT_ID].flatMap(Object.keys);
export const NAME_FIELD = /^name(0|[1-9][0-9]{0,3})$/;

function listed(lists) {
  const words = lists.join(" ").split(" ").filter(Boolean);
  return {
    allowed: words.map((word) => word.replace("?", "")),
    required: words.filter((word) => !word.endsWith("?")),
  };
}

/** `{fields, content}`, each `{allowed, required}`; or null where the version has no such kind. */
export function shapeOf({ v, kind, id }) {
  const tables = id === undefined ? [WITHOUT_ID] : VERSIONS.slice(0, v);
  const rows = tables.filter((table) => Object.hasOwn(table, kind)).map((table) => table[kind]);
  if (!rows.length) return null;
  rows.push(OF_ALL);
  if (v > 1) rows.push(OF_ALL_FROM_FORMAT_2);
  return { fields: listed(rows.map(([fields]) => fields)), content: listed(rows.map(([, content]) => content)) };
}
