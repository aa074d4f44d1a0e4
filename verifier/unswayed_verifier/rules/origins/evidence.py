"""A sighting in words: what happened, through which channel, and what to do about it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.sightings import LOGGED_FIRST, Sighting
from unswayed_verifier.rules.origins.stretches import Channel
from unswayed_verifier.rules.results import Excerpt
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View, at_place, quote

CAPTURE_HINT = "Log it with `ask` before the call, or capture it with `unswayed proxy`"
WHOLE_HINT = "Record the prompt whole, or capture it with `unswayed proxy`"
LOST_HINT = "Verify a copy that has the text, if there is one"
_LOG_FIRST = "To rule this out, log every prompt with `ask` before the first call"
_THROUGH: dict[Channel, str] = {
    "user": ", in a user's message,",
    "system": ", in a system message,",
    "tool": ", in a tool's result,",
    "turn": ", in an assistant's turn,",
    "history": ", in shared history,",
    "notice": "",
    "output": "",
}
_CURES: dict[Channel, str] = {
    "user": "Build each prompt from the question alone, without earlier outputs",
    "system": "Keep outputs out of the memory or state that fills the system message",
    "tool": "Give each participant a store of their own, so that no tool returns another's output",
    "turn": "Give each participant a message history of their own",
    "history": "Give each participant a message history of their own",
    "notice": "Post notices before the first answer, or keep outputs out of them",
    "output": "Record the whole prompt with its history, or capture it with `unswayed proxy`",
}
_TO_SETTLE: dict[Channel, str] = {
    "tool": "Read the passage; to rule this out, fetch documents beforehand and log every prompt before the first call",
    "turn": "If the turn is their own, record it as a `step`, with its prompt",
    "notice": _CURES["notice"],
    "output": _CURES["output"],
}


class Evidence(NamedTuple):
    """`remedy` is a sentence that says what to do, without its full stop."""

    told: str
    remedy: str
    excerpt: Excerpt | None = None


@dataclass
class Reading:
    """One prompt or notice, as one participant got it."""

    record: Record
    viewer: int
    sightings: list[Sighting] = field(default_factory=list)
    hole: Evidence | None = None  # why it may show more than was found
    new: list[tuple[Text, Span]] = field(default_factory=list)
    accounted: bool = True


def describe(view: View, output: Output) -> str:
    if output.kind == "draft":
        return f"{view.name(output.author)}'s draft (a turn in the prompt of entry {output.record.index})"
    if output.kind == "reasoning":
        return f"{view.name(output.author)}'s reasoning (entry {output.record.index})"
    return view.describe(output.record)


def evidence_of(view: View, record: Record, sighting: Sighting) -> Evidence:
    """`record` has the prompt, or is the notice or the output, that was read."""
    source, stretch = sighting.source, sighting.stretch
    what = sighting.what.format(describe(view, source), author=view.name(source.author))
    doubt = f"; {sighting.doubt}" if sighting.doubt else ""
    if stretch is None:
        remedy = "Give each participant a conversation of their own"
        return Evidence(f"the prompt ({at_place(record)}) holds {what}{doubt}", remedy)
    # A tally or a summary gives away what is sealed without repeating it.
    is_hidden = bool(view.sealed) and sighting.sign in ("reported", "hearsay", "wording")
    excerpt = None if is_hidden else view.excerpt(record, stretch.text, sighting.span, source.record)
    holder = {"notice": "a notice", "output": f"the {record.kind} itself"}.get(stretch.channel, "the prompt")
    told = f"{holder} ({at_place(record)}) holds{_THROUGH[stretch.channel]} {what}{quote(excerpt)}{doubt}"
    return Evidence(told, _remedy(sighting, stretch.channel), excerpt)


def _remedy(sighting: Sighting, channel: Channel) -> str:
    if sighting.certain:
        return _CURES[channel]
    if sighting.doubt == LOGGED_FIRST:
        return "Log each entry when it happens; if the prompt did come first, give that text to everyone"
    return _TO_SETTLE.get(channel, _LOG_FIRST)
