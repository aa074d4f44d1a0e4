"""A peer's words in a prompt, and how to say so."""

from dataclasses import dataclass
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.evidence.copies import Copy, Source, place_of
from unswayed_verifier.rules.results import Excerpt, Told
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import LOST_HINT, View, at_place, quote


class Doubt(NamedTuple):
    """How else the words may have come there, and what would settle it."""

    why: str
    remedy: str


LOGGED_FIRST = Doubt(
    "but the prompt was logged first",
    "Log each entry when it happens; if the prompt did come first, give that text to everyone",
)
ONE_SOURCE = Doubt(
    "both may have it from one source",
    "Read the passage; to rule this out, fetch documents beforehand and log every prompt before the first call",
)
OWN_DRAFT = Doubt("it may also be a draft of their own", "If it is their own, record it as a `step`, with its prompt")
NOT_AT_HAND = Doubt("text that could explain this is not at hand", LOST_HINT)
NOT_IN_A_PROMPT = Doubt(
    "no recorded prompt of its author holds that",
    "Record the whole prompt with its history, or capture it with `unswayed proxy`",
)

_HISTORY = "Give each participant a message history of their own"
_STATE = "Keep outputs out of the memory or state that fills the system message"
# By a message's role: where the words stand, and the cure.
_CHANNELS = {
    "user": (", in a user's message,", "Build each prompt from the question alone, without earlier outputs"),
    "tool": (
        ", in a tool's result,",
        "Give each participant a store of their own, so that no tool returns another's output",
    ),
    "assistant": (", in an assistant's turn,", _HISTORY),
    "system": (", in a system message,", _STATE),
    "developer": (", in a system message,", _STATE),
}


@dataclass
class Sighting:
    """`record` has the prompt, or is the notice or the output, that holds it. `what` has `{}` for the source."""

    record: Record
    source: Source
    what: str
    message: Message | None = None
    text: Text | None = None
    found: Copy | Span | None = None
    doubt: Doubt | None = None
    is_quotation: bool = False  # it stands in an output

    def excerpt(self, view: View) -> Excerpt | None:
        if self.text is None or self.found is None:
            return None
        span = place_of(self.found.grams, self.text) if isinstance(self.found, Copy) else self.found
        return view.excerpt(self.record, self.text, span, self.source.record)

    def told(self, view: View) -> Told:
        source, record = self.source.record, self.record
        described = view.describe(source, "reasoning" if self.source.is_reasoning else None)
        what, doubt = self.what.replace("{}", described), f"; {self.doubt.why}" if self.doubt else ""
        holder, through, remedy = self._channel()
        excerpt = self.excerpt(view)
        quoted = "" if self.text is None else quote(excerpt)
        told = f"{holder} ({at_place(record)}) holds{through} {what}{quoted}{doubt}"
        return Told(told, self.doubt.remedy if self.doubt else remedy, excerpt)

    def _channel(self) -> tuple[str, str, str]:
        if self.is_quotation:
            return f"the {self.record.kind} itself", "", ""
        if self.record.kind == "notice":
            return "a notice", "", "Post notices before the first answer, or keep outputs out of them"
        if self.message is None:
            return "the prompt", "", "Give each participant a conversation of their own"
        if self.message.name is not None and self.message.role != "tool":
            return "the prompt", ", in shared history,", _HISTORY
        return "the prompt", *_CHANNELS.get(self.message.role, ("", _STATE))
