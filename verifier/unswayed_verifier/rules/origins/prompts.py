"""What each participant's prompts show, and where the evidence of that has holes."""

from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.accounted import OUTPUTS, Accounts, messages_of
from unswayed_verifier.rules.origins.calls import Calls
from unswayed_verifier.rules.origins.evidence import CAPTURE_HINT, LOST_HINT, WHOLE_HINT, Evidence, Reading
from unswayed_verifier.rules.origins.losses import Losses
from unswayed_verifier.rules.origins.opaque import Opaques
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.origins.table import Shown, Table
from unswayed_verifier.rules.text.text import LONG
from unswayed_verifier.rules.view import View, at_place, quote

READS = ("ask", *OUTPUTS)  # the entries at which a participant has read something
_ENOUGH = 10_000  # characters to tell that a message is not blank


class Prompts:
    """Feed it the records in order. It reads each prompt once, and a notice for each who answers after it."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.sources, self._accounts = Sources(view), Accounts(view.chain, view.records)
        self._table = Table(view, self.sources, self._accounts)
        self.opaques = Opaques(view, self.sources, self._accounts)
        self.calls = Calls()
        self._losses = Losses(view, self.sources)
        self._notices: list[Record] = []
        self._noticed: dict[int, int] = {}  # by seat, how many of them it has read

    def take(self, record: Record) -> Iterator[Reading]:
        seat = record.seat
        if record.kind == "notice":
            self._notices.append(record)
        if record.kind not in READS or seat < 0:
            return
        if record.kind != "ask":
            yield from (self._read(notice, seat) for notice in self._notices[self._noticed.get(seat, 0) :])
            self._noticed[seat] = len(self._notices)
        if record.lacks("prompt") or self._has_text(record):
            self.calls.prompted(record)
            yield self._read(record, seat)
        if "opaque" in record.statement.content:
            self.calls.prompted(record)
            yield self.opaques.read(record)
        if missing := self._missing(record):
            yield Reading(record, seat, hole=missing)
        self.calls.wrote(record)

    def _has_text(self, record: Record) -> bool:
        if any(not stretch.text.blank for stretch in self.sources.stretches.get(record.number, [])):
            return True
        return any(not self._view.text(message.content[:_ENOUGH]).blank for message in messages_of(record))

    def _missing(self, record: Record) -> Evidence | None:
        """What was never recorded of an entry's prompt."""
        if "prompt_gap" in record.statement.content:
            gap = one_line(record.content.prompt_gap or "the reason was erased", 400).rstrip(".")
            reason, _, hint = gap.partition(". ")
            return Evidence(f"its prompt ({at_place(record)}) is not whole: {reason}", hint or WHOLE_HINT)
        if record.kind != "answer" or self._view.chain.seats[record.seat].kind != "model":
            return None
        if not self.calls.has_prompt(record):
            return Evidence(f"no prompt was recorded for it (entry {record.index})", CAPTURE_HINT)
        if (step := self.calls.unanswered_tool_call(record)) and self.follows_a_peer(record):
            return Evidence(
                f"no prompt was recorded with the result of its tool call (entry {step.index})", CAPTURE_HINT
            )
        if (step := self.calls.unreviewed_draft(record)) and self.follows_a_peer(record):
            return Evidence(f"no prompt was recorded after its draft (entry {step.index})", CAPTURE_HINT)
        return None

    def _read(self, record: Record, viewer: int) -> Reading:
        is_notice = record.kind == "notice"
        what = f"{'a notice' if is_notice else 'its prompt'} ({at_place(record)})"
        if record.lacks("text" if is_notice else "prompt"):
            return Reading(record, viewer, hole=Evidence(f"{what} is erased or withheld", LOST_HINT), accounted=False)
        shown = self._table.read(record.number, viewer)
        for sighting in shown.sightings:
            if sighting.certain and self._losses.may_explain(sighting.source, viewer, record.number):
                sighting.doubt = "text that could explain this is not at hand"
        accounted = record.number <= self._accounts.horizon(viewer) or self._accounts.explain(record, viewer)
        return Reading(record, viewer, shown.sightings, self._hole(record, viewer, shown, what), shown.new, accounted)

    def _hole(self, record: Record, viewer: int, shown: Shown, what: str) -> Evidence | None:
        """Why a prompt that is at hand may show more than was found in it."""
        view = self._view
        if lost := self._losses.unsearchable(viewer, record.number):
            told = f"{what} cannot be searched for {view.describe(lost)}, which is sealed, erased or withheld"
            return Evidence(told, LOST_HINT)
        if shown.cut:
            excerpt = view.excerpt(record, *shown.cut)
            return Evidence(f"{what} has the mark of a cut{quote(excerpt)}", WHOLE_HINT, excerpt)
        for ask in self._accounts.unended if shown.new else ():
            if ask.seat != viewer and ask.number < record.number:
                excerpt = view.excerpt(record, *shown.new[0])
                told = f"the end of {view.name(ask.seat)}'s call (entry {ask.index}) was never recorded, and {what} "
                told += f"has new text that may be from its reply{quote(excerpt)}"
                return Evidence(told, "Record what that call returned, or run the panel again under a new id", excerpt)
        return None

    def quoting(self, record: Record) -> Reading | None:
        """An output that quotes a peer by name, though its author's prompts do not, shows that they are not whole."""
        output = self.sources.of_record.get(record.number)
        if output is None or not self.sources.names.may_be_in(output.text) or not self.follows_a_peer(record):
            return None
        reply = Stretch.whole(Message("assistant", output.text.raw), output.text, "output")
        sightings = self._table.quotations(reply, record.seat, record.number)
        for sighting in sightings:
            sighting.doubt = "no recorded prompt of its author holds that"
        return Reading(record, record.seat, sightings) if sightings else None

    def follows_a_peer(self, record: Record) -> bool:
        """Whether there was anything that its author could have seen."""
        return record.number > self._accounts.horizon(record.seat)

    def recalls(self, record: Record, answer: Record) -> bool:
        """Whether a prompt holds something of its author's earlier answer, or of the calls that led to it."""
        seat, output = record.seat, self.sources.of_record.get(answer.number)
        if any(self.opaques.is_own(item, seat, answer.number) for item in record.content.opaque or ()):
            return True
        if output is None:
            return False
        text, is_long = output.text.raw, output.text.reaches(LONG)
        if any(one.content == text or (is_long and text in one.content) for one in messages_of(record)):
            return True
        return any(self._table.recalls(one.text, output) for one in self.sources.stretches.get(record.number, []))
