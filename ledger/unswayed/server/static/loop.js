// The one loop of a page. In each round a screen reads the log, sends what is due, and is drawn again. A round that
// fails changes nothing, so the next one simply starts over: that is all the retrying there is.

import { hasStopped, reportRound } from "./banners.js";
import { pause } from "./page.js";

const CATCH_UP_SECONDS = 2;
let wake = () => {};
const waiting = []; // for the end of a round that has not begun

/** `screen` has `sync()`, which talks to the server; `draw()`, which does not; and the `seconds` between rounds. */
export async function run(screen) {
  while (!hasStopped()) {
    const served = waiting.splice(0);
    const inSyncing = await errorOf(screen.sync());
    const inDrawing = await errorOf(screen.draw());
    reportRound(inSyncing ?? inDrawing);
    for (const resolve of served) resolve();
    const woken = new Promise((resolve) => (wake = resolve));
    if (!waiting.length) await Promise.race([woken, pause(inSyncing ? 1 : screen.seconds)]);
  }
}

const errorOf = (work) => work.then(() => null, (error) => error);

/** Have a round run at once. A user's action waits for it, but not for a server that does not answer. */
export function catchUp() {
  const round = new Promise((resolve) => waiting.push(resolve));
  wake();
  return Promise.race([round, pause(CATCH_UP_SECONDS)]);
}

addEventListener("online", catchUp);
document.addEventListener("visibilitychange", () => document.hidden || catchUp());
