"""A reader's horizon: the first moment at which something that they may not see could have left a model or a person."""

import math

from unswayed.format.record import Record
from unswayed_verifier.rules.entries import OUTPUTS, TALK
from unswayed_verifier.rules.view import View

NOBODY = -2  # as a reader, one to whom everybody is a peer


class Horizon:
    def __init__(self, view: View) -> None:
        self._view = view
        # A stream that continues another begins after that one's replies.
        self._has_passed = view.chain.opening.statement.continues is not None
        imported = view.chain.opening.content.imported
        # Another tool's file has no order of its own, unless the user vouches for it. Otherwise only its times count.
        has_an_order = imported is not None and (imported.format == "events" or imported.in_order)
        self._goes_by_times = view.chain.imported and not has_an_order
        self._first: dict[int, Record] = {}  # by speaker, in the order of the log
        self._earliest: list[tuple[float, int]] = []  # the two first claimed times that have different speakers
        unended = _unended_calls(view)
        for record in view.records:
            if is_output(record) or record.number in unended:
                self._add(record)

    def take(self, record: Record) -> None:
        """One more entry of a run that goes on, where a call may yet end."""
        if is_output(record):
            self._add(record)

    def _add(self, moment: Record) -> None:
        chain = self._view.chain
        if not self._first and chain.is_moderator(moment.seat):
            return  # until a panellist has spoken, there is nothing that a moderator could pass on
        speaker = moment.number if chain.stream else moment.seat  # each call of a stream is another's
        if len(self._first) < 2:
            self._first.setdefault(speaker, moment)
        if moment.statement.at is not None or self._goes_by_times:
            time = -math.inf if moment.statement.at is None else moment.statement.at
            first, *rest = sorted([*self._earliest, (time, speaker)])
            self._earliest = [first, *(one for one in rest if one[1] != first[1])][:2]

    def number(self, reader: int) -> float:
        """Of the entry with a peer's first moment."""
        if self._has_passed:
            return -1
        for speaker, moment in self._first.items():
            if speaker != reader:
                return moment.number
        return math.inf

    def precedes(self, record: Record, reader: int) -> bool:
        """Whether an entry was logged before the reader's horizon. A prompt comes before the output that it is with."""
        if record.number > self.number(reader):
            return False
        own = record.number if self._view.chain.stream else reader
        spoken = next((time for time, speaker in self._earliest if speaker != own), math.inf)
        if spoken == math.inf:
            return True
        time = self.claimed_time(record)
        if self._goes_by_times:
            return time is not None and time < spoken
        return time is None or time <= spoken

    def is_untimed(self, record: Record) -> bool:
        return self._goes_by_times and self.claimed_time(record) is None

    def claimed_time(self, record: Record) -> int | None:
        """A row of another tool's file has one time, its answer's, which its prompt cannot have come after."""
        if record.statement.at is None and self._goes_by_times and record.kind == "ask":
            for following in self._view.records[record.number + 1 : record.number + 2]:
                if following.seat == record.seat:
                    return following.statement.at
        return record.statement.at


def is_output(record: Record) -> bool:
    """All that is written or said, but for the empty step or attempt that only ends a failed call."""
    kind = record.kind
    if kind in ("step", "attempt") and record.content.text == "":
        return not {"issued", "details", "tool"}.isdisjoint(record.statement.content)
    return kind in OUTPUTS or kind in TALK or kind in ("streaming", "tick")


def _unended_calls(view: View) -> set[int]:
    """The `ask` of each call whose reply may have been passed on without being recorded."""
    asks = [ask for ask in view.all("ask") if "call" in ask.statement.content]
    if not asks:
        return set()
    ended = {(output.seat, output.content.call) for kind in OUTPUTS for output in view.all(kind)}
    return {ask.number for ask in asks if ask.lacks("call") or (ask.seat, ask.content.call) not in ended}
