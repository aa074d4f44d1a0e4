// A pack's census: every entry of the log on a line of its own, without content. It shows which deliberations exist.

import { Damage, require } from "./errors.js";
import { Frontier, leafHash } from "./merkle.js";

const ENTRY_BYTES = 65_535;

/** The lines of a Blob, some at a time. Bytes that are not UTF-8 change, and so cannot give the root. */
async function* linesOf(file) {
  const text = file.stream().pipeThrough(new TextDecoderStream("utf-8", { ignoreBOM: true }));
  const reader = text.getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    require(rest.length <= ENTRY_BYTES, "a line of the census is longer than any entry");
    yield lines;
  }
  if (rest) yield [rest];
}

/** What an entry of any version has. */
function outline(line) {
  try {
    const { number, time, statement } = JSON.parse(line);
    return { number, id: statement.id, when: statement.at ?? time };
  } catch {
    throw new Damage("a line of the census cannot be read");
  }
}

/** Returns `{opened, entries, head}` by id. The entries must give the checkpoint's root, so none can be left out. */
export async function verifyCensus(file, checkpoint, progress) {
  const tree = new Frontier();
  const deliberations = new Map();
  for await (const lines of linesOf(file)) {
    const leaves = await Promise.all(lines.map((line) => leafHash(line)));
    for (const [place, leaf] of leaves.entries()) {
      await tree.append(leaf);
      const { number, id, when } = outline(lines[place]);
      if (id === undefined) continue;
      const { opened, entries } = deliberations.get(id) ?? { opened: when, entries: 0 };
      // Otherwise a second run could hide under the id of the first.
      require(number === entries, `in the census, entry ${tree.size - 1} is out of place in its deliberation`);
      deliberations.set(id, { opened, entries: entries + 1, head: leaf });
      await progress(tree.size, checkpoint.size);
    }
  }
  const isWhole = tree.size === checkpoint.size && (await tree.root()) === checkpoint.root;
  require(isWhole, "the entries of the census are not those that the checkpoint signs");
  return deliberations;
}

/** `*` stands for any text, and `?` for one character. It only ever goes back to the latest `*`. */
export function fitsPattern(id, pattern) {
  const [text, wanted] = [[...id], [...pattern]];
  let [place, step, star] = [0, 0, null];
  while (place < text.length) {
    if (wanted[step] === "*") star = { step: ++step, place };
    else if (wanted[step] === "?" || wanted[step] === text[place]) [place, step] = [place + 1, step + 1];
    else if (star) [place, step] = [++star.place, star.step];
    else return false;
  }
  return wanted.slice(step).every((mark) => mark === "*");
}

/** The ids that a filter's ids and dates choose. */
export function chosenIn(deliberations, { ids, id_patterns: patterns, start = -Infinity, end = Infinity }) {
  const named = new Set(ids);
  const takes = (id) => !(ids.length || patterns.length) || named.has(id) || patterns.some((p) => fitsPattern(id, p));
  const isInPeriod = ({ opened }) => start <= opened && opened <= end;
  return [...deliberations.keys()].filter((id) => takes(id) && isInPeriod(deliberations.get(id)));
}
