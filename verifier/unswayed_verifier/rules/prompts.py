"""What each participant's prompts show, and where the evidence of that has holes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.accounted import OUTPUTS, Accounts, messages_of
from unswayed_verifier.rules.evidence import LOG_FIRST, Evidence
from unswayed_verifier.rules.losses import Losses
from unswayed_verifier.rules.opaque import Opaques
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.sightings import Sighting
from unswayed_verifier.rules.sources import Sources
from unswayed_verifier.rules.spans import Span
from unswayed_verifier.rules.stretches import Stretch
from unswayed_verifier.rules.table import Shown, Table
from unswayed_verifier.rules.text import Text
from unswayed_verifier.rules.view import View, at_place, quote

READS = ("ask", *OUTPUTS)  # the entries at which a participant has read something
CAPTURE_HINT = "Log it with `ask` before the call, or capture it with `unswayed proxy`"
_WHOLE_HINT = "Record the prompt whole, or capture it with `unswayed proxy`"
LOST_HINT = "Verify a copy that has the text, if there is one"


@dataclass
class Reading:
    """One prompt or notice, as one participant got it."""

    record: Record
    viewer: int
    sightings: list[Sighting] = field(default_factory=list)
    hole: Evidence | None = None  # why it may show more than was found
    new: list[tuple[Text, Span]] = field(default_factory=list)
    accounted: bool = True


class Prompts:
    """Feed it the records in order. It reads each prompt once, and a notice for each who answers after it."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.sources, self._accounts = Sources(view), Accounts(view.chain, view.records)
        self.table = Table(view, self.sources, self._accounts)
        self._opaques, self._losses = Opaques(view, self._accounts), Losses(view, self.sources)
        self._notices: list[Record] = []
        self._noticed: dict[int, int] = {}
        self._fresh: set[int] = set()  # seats with a prompt since their last answer
        self._asked: set[tuple[int, int | str | None]] = set()  # seats, with the rounds and calls that have a prompt
        self._sighted: set[int] = set()  # seats whose prompts showed something of a peer
        self.last_prompt: dict[int, int] = {}  # seat: entry number
        self.warnings: dict[str, Finding] = {}  # by what each is about

    def take(self, record: Record) -> Iterator[Reading]:
        if record.kind == "notice":
            self._notices.append(record)
        for reading in self._readings(record) if record.kind in READS and record.seat >= 0 else ():
            if reading.sightings:
                self._sighted.add(record.seat)
            yield reading

    def _readings(self, record: Record) -> Iterator[Reading]:
        seat = record.seat
        if record.kind != "ask":
            for notice in self._notices[self._noticed.get(seat, 0) :]:
                yield self._read(notice, seat)
            self._noticed[seat] = len(self._notices)
        has_text = record.lacks("prompt") or self._has_text(record)
        if has_text or "opaque" in record.statement.content:
            self._fresh.add(seat)
            self.last_prompt[seat] = record.number
            if record.kind == "ask":
                self._asked.update((seat, key) for key in (record.statement.round, record.content.call) if key)
        if has_text:
            yield self._read(record, seat)
        if "opaque" in record.statement.content:
            yield self._read_opaque(record)
        if "prompt_gap" in record.statement.content:
            gap, _, hint = (
                one_line(record.content.prompt_gap or "the reason was erased", 400).rstrip(".").partition(". ")
            )
            yield Reading(
                record, seat, hole=Evidence(f"its prompt ({at_place(record)}) is not whole: {gap}", hint or _WHOLE_HINT)
            )
        elif record.kind == "answer" and self._unprompted(record):
            yield Reading(
                record, seat, hole=Evidence(f"no prompt was recorded for it (entry {record.index})", CAPTURE_HINT)
            )
        if record.kind == "answer":
            self._fresh.discard(seat)

    def _has_text(self, record: Record) -> bool:
        fresh = self.sources.stretches.get(record.number, [])
        if any(not stretch.text.blank for stretch in fresh):
            return True
        return any(not self._view.text(message.content[:10_000]).blank for message in messages_of(record))

    def _unprompted(self, answer: Record) -> bool:
        seat = answer.seat
        is_asked = (seat, answer.round) in self._asked or (seat, answer.content.call) in self._asked
        return self._view.chain.seats[seat].kind == "model" and seat not in self._fresh and not is_asked

    def _read(self, record: Record, viewer: int) -> Reading:
        what = "a notice" if record.kind == "notice" else "its prompt"
        if record.number not in self.sources.stretches or record.lacks("text" if record.kind == "notice" else "prompt"):
            hole = Evidence(f"{what} (entry {record.index}) is erased or withheld", LOST_HINT)
            return Reading(record, viewer, hole=hole, accounted=False)
        shown = self.table.read(record.number, viewer)
        for sighting in shown.sightings:
            if sighting.certain and self._losses.may_explain(sighting.source, viewer, record.number):
                sighting.doubt = "text that could explain this is not at hand"
        accounted = record.number <= self._accounts.horizon(viewer) or self._accounts.explain(record, viewer)
        return Reading(record, viewer, shown.sightings, self._hole(record, viewer, shown, what), shown.new, accounted)

    def _hole(self, record: Record, viewer: int, shown: Shown, what: str) -> Evidence | None:
        view = self._view
        if lost := self._losses.unsearchable(viewer, record.number):
            told = f"{what} cannot be searched for {view.describe(lost)}, which is sealed, erased or withheld"
            return Evidence(told, LOST_HINT)
        if shown.cut:
            excerpt = view.excerpt(record, *shown.cut)
            return Evidence(f"{what} ({at_place(record)}) has the mark of a cut{quote(excerpt)}", _WHOLE_HINT, excerpt)
        for ask in self._accounts.unended if shown.new else ():
            if ask.seat != viewer and ask.number < record.number:
                excerpt = view.excerpt(record, *shown.new[0])
                told = (
                    f"the end of {view.name(ask.seat)}'s call (entry {ask.index}) was never recorded, and {what} "
                    f"({at_place(record)}) has new text that may be from its reply{quote(excerpt)}"
                )
                return Evidence(told, "Run the panel again, under a new id", excerpt)
        return None

    def _read_opaque(self, record: Record) -> Reading:
        reading, place = Reading(record, record.seat), at_place(record)
        if record.lacks("opaque"):
            reading.hole = Evidence(f"a part of its prompt ({place}) is erased or withheld", LOST_HINT)
        for item, origin, issuer in self._opaques.trace(record):
            what = one_line(item.what, 120)
            if issuer is not None:
                source = self.sources.of_record.get(issuer.number) or Output(
                    issuer, issuer.seat, issuer.number, Text("")
                )
                told = what.replace("{", "{{").replace("}", "}}") + ", which was issued with {}"
                reading.sightings.append(Sighting("issued", source, told, None, (0, 0)))
                reading.accounted = False
            elif origin == "unknown" and reading.hole is None:
                told = f"its prompt ({place}) holds {what}, which cannot be searched and was not sent before any output"
                reading.hole = Evidence(told, f"Send it as text, or to everyone alike. {LOG_FIRST}")
            elif origin == "given" and item.unknown:
                message = f"a prompt ({place}) holds {what}, which is not understood. It was sent before any output"
                self.warnings.setdefault(
                    what, warning("unknown-field", record.index, message, self._view.participant(record))
                )
        return reading

    def quoting(self, record: Record) -> Reading | None:
        """An output that quotes a peer by name, though its author's prompts do not, shows that they are not whole."""
        output = self.sources.of_record.get(record.number)
        if output is None or record.seat in self._sighted or record.number <= self._accounts.horizon(record.seat):
            return None
        stretch = Stretch.whole(Message("assistant", output.text.raw), output.text, "output")
        sightings = self.table.quotations(stretch, record.seat, record.number)
        for sighting in sightings:
            sighting.doubt = "no recorded prompt of its author holds that"
        return Reading(record, record.seat, sightings) if sightings else None

    def follows_a_peer(self, record: Record) -> bool:
        """Whether there was anything that its author could have seen."""
        return record.number > self._accounts.horizon(record.seat)

    def recalls(self, record: Record, answer: Record) -> bool:
        """Whether a prompt holds something of its author's earlier answer, or of the call that gave it."""
        if any(origin == "own" for _, origin, _ in self._opaques.trace(record)):
            return True
        output = self.sources.of_record.get(answer.number)
        if output is None or record.lacks("prompt"):
            return False
        if any(self._accounts.is_own(message, record.seat, record.number) for message in messages_of(record)):
            return True
        return any(
            self.table.recalls(stretch.text, output) for stretch in self.sources.stretches.get(record.number, [])
        )
