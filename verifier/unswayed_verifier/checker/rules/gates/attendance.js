// Who took part, and how their answers were recorded.

const NAMED = 5;

/** Whether the answers were taken from calls to a model, by the proxy or from a trace. */
export const wasCaptured = (view) => view.all("answer").some((answer) => answer.has("call"));

/** Whether a recorder numbered each one's answers as they came, without being told what the rounds are. */
export const roundsWereInferred = (view) => "inferred_rounds" in view.opening.statement || wasCaptured(view);

/** The panellists who have neither answered nor been marked absent, as what a gate waits for; or false. */
export function missingPanellists(view) {
  const absent = new Set(view.all("absent").map(({ seat }) => seat));
  const missing = view.panellists.filter((seat) => !view.firstAnswers.has(seat) && !absent.has(seat));
  const names = missing.slice(0, NAMED).map((seat) => view.name(seat));
  const more = missing.length > NAMED ? ` and ${missing.length - NAMED} more` : "";
  return missing.length > 0 && `an answer from ${names.join(", ")}${more}`;
}
