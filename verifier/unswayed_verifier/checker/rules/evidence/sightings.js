// A sighting is `{entry, source, what, quote, doubt}`: the prompt, notice or answer in `entry` has a source's words.
// With a `doubt`, which says how else the words may have come there, it accuses nobody.

export const LOGGED_FIRST = "the prompt was logged first";
export const ONE_SOURCE = "both may have it from one source";
export const OWN_DRAFT = "it may also be a draft of their own";
export const NOT_AT_HAND = "text that could explain this is not at hand";
export const NOT_IN_A_PROMPT = "no recorded prompt of its author holds that";

/** `{what, quote}`: a sighting in words, and the passage. */
export function toldOf(view, { entry, source, what, quote, doubt }) {
  const holder = doubt === NOT_IN_A_PROMPT ? `the answer itself (entry ${entry.index})` : entry.place;
  return { what: `${holder} holds ${what} ${view.describe(source.entry)}${doubt ? `, but ${doubt}` : ""}`, quote };
}
