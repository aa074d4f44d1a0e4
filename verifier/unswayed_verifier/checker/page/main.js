// The page: it checks again whenever the file or the keys change, and shows only the latest result.

import { check, checkFolder } from "./check.js";
import { element, oneLine } from "./elements.js";
import { chosenFolder, droppedFolder } from "./folders.js";
import { draw } from "./view.js";

const TYPING_PAUSE = 300; // milliseconds
const PAINT_EVERY = 100;
const byId = (id) => document.getElementById(id);
let latestRun = 0;
let folder = null; // the promised Files of one that was given in place of a file

/** A newer run has begun, so this one stops. */
class Overtaken extends Error {}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A verdict never stays beside a file or keys that it is not about. */
function clear() {
  for (const name of ["verdict", "kind", "trust"]) delete byId("verdict").dataset[name];
  byId("verdict").replaceChildren();
  byId("details").replaceChildren();
  byId("progress").hidden = true;
}

function showProgress(text) {
  byId("progress").textContent = text;
  byId("progress").hidden = false;
}

function progressOf(run) {
  let painted = performance.now();
  return async (done, total, what = "entries") => {
    if (run !== latestRun) throw new Overtaken();
    if (performance.now() - painted < PAINT_EVERY) return;
    showProgress(`Checking: ${done} of ${total} ${what}…`);
    await pause(0);
    painted = performance.now();
  };
}

function refusal(message) {
  return { kind: "refusal", verdict: "refused", message };
}

async function resultOf(files, run) {
  const keys = byId("keys").value;
  try {
    if (folder || files.length > 1) return await checkFolder((await folder) ?? files, keys, progressOf(run));
    return await check(files[0], keys, progressOf(run));
  } catch (error) {
    if (error instanceof DOMException) return refusal("The file cannot be read. If it has changed, choose it again.");
    return refusal(`The checker could not finish (${error.message}). Use “unswayed verify”.`);
  }
}

async function checkAgain({ typing = false } = {}) {
  const run = ++latestRun;
  const files = [...byId("evidence").files];
  clear();
  if (!files.length && !folder) return;
  showProgress("Checking…");
  await pause(typing ? TYPING_PAUSE : 0);
  const result = run === latestRun && (await resultOf(files, run));
  if (run !== latestRun) return;
  const { verdict, details } = draw(result);
  clear();
  const given = files.length === 1 && element("p.quiet", "File: ", oneLine(files[0].name));
  byId("verdict").append(...[...verdict, given].filter(Boolean));
  byId("details").append(...details.filter(Boolean));
  const granted = (result.grants ?? []).filter((grant) => grant.granted);
  byId("verdict").dataset.trust = granted.map(({ kind }) => kind).join(" ");
  byId("verdict").dataset.kind = result.kind;
  byId("verdict").dataset.verdict = result.verdict;
  if (!typing) byId("verdict").firstChild.scrollIntoView({ block: "nearest" });
}

function giveFolder(files) {
  folder = files;
  byId("evidence").value = "";
  checkAgain();
}

function giveFiles() {
  folder = null;
  byId("folder").value = "";
  checkAgain();
}

byId("evidence").onchange = giveFiles;
byId("folder").onchange = () => giveFolder(chosenFolder(byId("folder").files));
byId("keys").oninput = () => checkAgain({ typing: true });
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const entry = event.dataTransfer.files.length === 1 && event.dataTransfer.items[0].webkitGetAsEntry();
  if (entry?.isDirectory) {
    byId("folder").value = "";
    giveFolder(droppedFolder(entry));
  } else {
    byId("evidence").files = event.dataTransfer.files;
    giveFiles();
  }
};
checkAgain(); // a browser may have kept the choice across a reload
