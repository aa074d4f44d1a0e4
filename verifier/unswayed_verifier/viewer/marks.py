"""Where each message of a prompt came from. The rules have decided that; this only names it. Pure."""

from dataclasses import dataclass, field
from typing import NamedTuple

from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.lines import Line, Lines, core
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.proof.unread import difference
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.viewer.sightings import Borrowed

# By mark: its words, and what they mean.
MARKS = {
    "early": ("early", "It was logged before any peer had spoken."),
    "same": ("same for all", "Every panellist's first prompt has it."),
    "first": ("same as the first", "The panel's first prompt has it, though not everyone's does."),
    "own": ("their own", "It is the reader's own recorded output."),
    "approved": ("approved", "It fits an approved template, or is the result of an approved tool."),
    "allowed": ("a peer's, allowed", "It holds a brief, a winner, or an answer that the structure lets them see."),
    "unread": ("unread", "It came after a peer had spoken, and nobody has approved it."),
    "doubt": ("perhaps a peer's", "It holds a peer's words, but they may have come another way."),
    "leak": ("a peer's: leak", "It holds a peer's words, and a gate fails for that."),
    "harmless": ("a peer's, not judged", "It holds a peer's words, where no gate forbids that."),
    "blocked": ("blocked", "Its prompt was refused, so nobody read it."),
    "unjudged": ("not judged", "It is in a moderator's prompt, or came after the judged answer or a leak."),
}
ALARMING = ("leak", "doubt", "unread")
_GRAVEST_FIRST = ("leak", "doubt", "harmless", "allowed")


class Origin(NamedTuple):
    """An output of the deliberation `id`, which `what` names."""

    what: str
    id: str
    entry: int


@dataclass(frozen=True)
class Mark:
    """`spans` are the passages that earned it, and `sources` lead to where those came from."""

    name: str
    spans: list[Span] = field(default_factory=list)
    sources: list[Origin] = field(default_factory=list)


class Marker:
    def __init__(self, case: Case) -> None:
        self._view, self._lines, openings = case.view, Lines(), case.proof.openings
        self._first = set(openings.lines_of(openings.first) if openings.first else ())
        self._common = self._first.intersection(*map(openings.lines_of, openings.of.values()))
        self._case = case

    def line_of(self, message: Message) -> Line:
        return self._lines[message]

    def mark(self, message: Message, reading: Reading | None, borrowed: list[Borrowed], seat: int) -> Mark:
        """A prompt that the proof did not need has no `reading`."""
        found = _as_a_peers(message, borrowed)
        is_unread = reading is not None and message in reading.unread
        # The words around an answer that may be seen still have to be read.
        if found and not (found.name == "allowed" and is_unread):
            return found
        if reading is not None and is_unread:
            start, stop = difference(message, reading)
            is_all = stop - start == len(message.content.strip())
            return Mark("unread", [] if is_all else [(start, stop)])
        if self._is_own(message, seat, reading.record.number if reading else len(self._view.records)):
            return Mark("own")
        if reading is None:
            return Mark("unjudged")
        return Mark("early") if reading.is_early else self._as_explained(message, reading)

    def _is_own(self, message: Message, seat: int, before: int) -> bool:
        own = self._case.proof.readers[seat].own
        return message.role == "assistant" and own.has(self._lines[message].text, before)

    def _as_explained(self, message: Message, reading: Reading) -> Mark:
        line, view = self._lines[message], self._view
        if line in self._common:
            return Mark("same")
        if reading.blamed is not None:  # no opening counts as approved until all do
            return Mark("unread")
        held = [one for one in reading.shown if (text := core(one.content.text or "")) and text in line.text]
        if held:
            sources = [Origin(view.describe(one), view.chain.id, one.index) for one in held]
            return Mark("own" if all(one.seat == reading.reader for one in held) else "allowed", [], sources)
        if line in self._first and not reading.on_opening:
            return Mark("first")
        if reading.approved or (reading.misfit == "frame" and self._case.proof.approval):
            return Mark("approved")
        return Mark("allowed" if reading.shown or reading.misfit else "unjudged")


def _as_a_peers(message: Message, borrowed: list[Borrowed]) -> Mark | None:
    found = [(one, span) for one in borrowed if (span := one.span_in(message)) is not None]
    if not found:
        return None
    gravest = min((one.weight for one, _ in found), key=_GRAVEST_FIRST.index)
    sources = dict.fromkeys(Origin(one.what, one.id, one.entry) for one, _ in found)
    return Mark(gravest, [span for _, span in found], list(sources))
