"""Each reader's whole first prompt, and whether the panel's first one may stand for the others."""

from unswayed.format.caching import cached_property
from unswayed.format.record import Record
from unswayed_verifier.rules.entries import READS, has_prompt, messages_of
from unswayed_verifier.rules.proof.frames import Prompt
from unswayed_verifier.rules.proof.horizon import Horizon, is_output
from unswayed_verifier.rules.proof.lines import Line, Lines, squeezed
from unswayed_verifier.rules.view import View


def prompts_of(view: View) -> list[Record]:
    kinds = ("attempt", "tick") if view.chain.stream else READS
    is_read = (record for record in view.records if record.kind in kinds and (record.seat >= 0 or view.chain.stream))
    return list(filter(has_prompt, is_read))


class Openings:
    def __init__(self, view: View, previous: View | None, horizon: Horizon) -> None:
        """A stream that continues another has the first opening of that `previous` one."""
        self._view, self._horizon, self._lines = view, horizon, Lines()
        self.of: dict[int, Record] = {}  # by panellist, in the order of the log
        for record in prompts_of(view):
            if not view.chain.is_moderator(record.seat):
                self.of.setdefault(record.seat, record)
        inherited = prompts_of(previous)[:1] if previous else []
        self.is_inherited = bool(inherited)
        self._inherited_is_early = any(Horizon(previous or view).precedes(one, one.seat) for one in inherited)
        self.first = next(iter(inherited or self.of.values()), None)

    def take(self, record: Record) -> None:
        """One more entry of a panel."""
        is_a_panellists = record.seat >= 0 and not self._view.chain.is_moderator(record.seat)
        if record.kind in READS and is_a_panellists and record.seat not in self.of and has_prompt(record):
            self.of[record.seat], self.first = record, self.first or record

    def prompt_of(self, record: Record) -> Prompt:
        """Of any prompt or notice."""
        messages = messages_of(record)
        return Prompt(messages, list(map(self._lines.__getitem__, messages)))

    def lines_of(self, record: Record) -> list[Line]:
        return self.prompt_of(record).lines

    def first_stands(self, reader: int) -> bool:
        """Whether rule 2 lets this reader have the first opening."""
        return self.first_is_early(reader) or self.are_all_alike

    def first_is_early(self, reader: int) -> bool:
        """For its own reader, and for this one, who must not get what its reader had drafted."""
        first, horizon = self.first, self._horizon
        if first is None or self.is_inherited:
            return self._inherited_is_early
        is_early = horizon.precedes(first, first.seat) and first.number <= horizon.number(reader)
        return is_early or self._is_what_people_read(first)

    def _is_what_people_read(self, first: Record) -> bool:
        """A person who answered before any prompt was logged had read the question alone, which `open` fixed."""
        view, opened = self._view, self._view.chain.opening.content
        if view.chain.imported and (opened.imported is None or opened.imported.format != "events"):
            return False  # an importer may have taken the question from this very prompt
        earliest = next(iter(view.all("answer")), first)
        if earliest.number >= first.number or view.chain.seats[earliest.seat].kind != "person":
            return False
        question = Line("user", None, squeezed(opened.question or ""))
        return self.lines_of(first) == [question] and "opaque" not in first.statement.content

    @cached_property
    def are_all_there(self) -> bool:
        """Whether everyone who took part had an opening before they spoke. Then one of those came first of all.

        So what they all have in common is nobody's answer, even where it is not known whose came first.
        """
        view, chain = self._view, self._view.chain
        spoke: dict[int, int] = {}
        for output in filter(is_output, view.records):
            spoke.setdefault(output.seat, output.number)
        absent = {record.seat for record in view.all("absent")} - spoke.keys()
        panellists = (seat for seat in range(len(chain.seats)) if not chain.is_moderator(seat) and seat not in absent)
        return not chain.stream and all(
            seat in self.of and self.of[seat].number <= spoke.get(seat, len(view.records)) for seat in panellists
        )

    @cached_property
    def are_all_alike(self) -> bool:
        if self.first is None or not self.are_all_there:
            return False
        first = (self.lines_of(self.first), self.first.content.opaque or [])
        return all((self.lines_of(one), one.content.opaque or []) == first for one in self.of.values())
