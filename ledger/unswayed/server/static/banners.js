// The red banners. Each is drawn from a cause, and goes when its cause does.

import { Unavailable } from "./client.js";
import { Damage } from "./modules/errors.js";
import { $, show, write } from "./page.js";

const KEEPS_TRYING = "Nothing is lost: keep this page open, and it keeps trying.";
let fault = null; // why the loop's last round failed
let slip = null; // why the user's last action did
let slow = false;

/** After a reply has failed its checks, the page does nothing more. */
export const hasStopped = () => fault instanceof Damage;

export function complain(error) {
  slip = error;
  draw();
}

export const forgive = () => complain(null);

export function reportSlowness() {
  slow = true;
  draw();
}

/** How a round of the loop ended: with an error, or with null. */
export function reportRound(error) {
  if (fault && !error && slip instanceof Unavailable) slip = null;
  [fault, slow] = [error, false];
  draw();
}

function wording(error) {
  const { message } = error;
  if (error instanceof Damage) {
    return `The server's reply does not check out: ${message}. This page has stopped. Tell the facilitator.`;
  }
  return message.charAt(0).toUpperCase() + message.slice(1);
}

function draw() {
  const offline = fault instanceof Unavailable;
  const problems = [offline ? null : fault, slip].filter(Boolean).map(wording);
  write("problem", [...new Set(problems)].join("\n"));
  write("offline", `${offline ? "The server cannot be reached." : "The server is slow to answer."} ${KEEPS_TRYING}`);
  show({ problem: problems.length, offline: offline || slow });
  if (problems.length) show({ loading: false });
}

/** A handler for a button or a form, which runs once however often it is pressed. */
export function action(work) {
  return async (event) => {
    event.preventDefault();
    const pressed = event.submitter ?? event.currentTarget;
    if (pressed.ariaDisabled || hasStopped()) return;
    pressed.ariaDisabled = "true";
    forgive();
    try {
      await work();
    } catch (error) {
      complain(error);
    }
    pressed.ariaDisabled = null;
  };
}

$("problem").onclick = forgive;
addEventListener("input", () => slip && forgive(), { capture: true });
