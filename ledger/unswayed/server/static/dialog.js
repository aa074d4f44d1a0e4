// Asking before something that cannot be undone.

import { $, element, fill, lines, pause, show, write } from "./page.js";
import { isBlank } from "./values.js";

const DOUBLE_TAP_SECONDS = 0.8;
let asked = null;

/**
 * Resolves to null, or to the question as it stood when it was agreed to, with any `reason` that was typed.
 *
 * `ask()` gives `{text, yes, no?, values?, warning?, needsReason?}`. It is called again whenever the screen is drawn,
 * so the question stays true. Once it gives nothing, the question is withdrawn.
 */
export function confirm(ask) {
  const [dialog, reason] = [$("confirm"), $("confirm-reason").control];
  const first = ask();
  if (!first || dialog.open) return null;
  asked = { ask };
  drawDialog();
  [reason.disabled, reason.value, dialog.returnValue] = [!first.needsReason, "", ""];
  reason.oninput = () => reason.setCustomValidity(isBlank(reason.value) ? "Give a reason, in a few words." : "");
  dialog.showModal();
  if (!first.needsReason) ignoreSecondTap();
  // Never on the button that agrees: the Enter that opened the dialog may still be held down.
  (first.needsReason ? reason : $("confirm-text")).focus();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue === "yes" ? { ...asked.shown, reason: reason.value.trim().toWellFormed() } : null);
      asked = null;
    };
  });
}

/** The dialog opens under the finger that asked for it. One that needs a reason cannot be agreed to by chance. */
async function ignoreSecondTap() {
  const buttons = [$("confirm-yes"), $("confirm-no")];
  for (const button of buttons) button.disabled = true;
  await pause(DOUBLE_TAP_SECONDS);
  for (const button of buttons) button.disabled = false;
}

export function drawDialog() {
  if (!asked || (asked.shown && !$("confirm").open)) return;
  const question = asked.ask();
  if (!question) {
    $("confirm").close("withdrawn");
    return;
  }
  asked.shown = question;
  const pair = ([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, ...lines(value)));
  write("confirm-text", question.text);
  fill("confirm-values", (question.values ?? []).map(pair));
  write("confirm-warning", question.warning ?? "");
  write("confirm-yes", question.yes);
  write("confirm-no", question.no ?? "Cancel");
  show({ "confirm-reason": question.needsReason, "confirm-warning": question.warning });
}
