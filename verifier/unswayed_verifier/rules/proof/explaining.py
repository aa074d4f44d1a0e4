"""Goes through a deliberation in order, and says of each prompt and notice whether it is explained.

One that was logged before its reader's horizon is. Any other must match (matching.py), and none may have a gap.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from unswayed.drafting.reveal_calls import CALL
from unswayed.format.caching import cached_property
from unswayed.format.record import Record
from unswayed_verifier.rules.entries import OUTPUTS, READS, TALK, has_prompt
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.proof import gaps
from unswayed_verifier.rules.proof.approval import Approval, fixes_prompts_in_advance
from unswayed_verifier.rules.proof.frames import Prompt
from unswayed_verifier.rules.proof.horizon import Horizon, is_output
from unswayed_verifier.rules.proof.matching import Matching
from unswayed_verifier.rules.proof.opaque import Opaques
from unswayed_verifier.rules.proof.openings import Openings
from unswayed_verifier.rules.proof.readers import Own, Reader
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.proof.seeing import Seeing, Summary
from unswayed_verifier.rules.proof.tool_results import is_a_call, offered_in
from unswayed_verifier.rules.ticks import Tick
from unswayed_verifier.rules.view import View


class Proof:
    """`readings` are by the number of the entry at which they were taken in. A notice is read with one's next output.

    `settled` gives, by seat, an entry after which their prompts no longer matter. A stream has `ticks`, and may have a
    `previous` one.
    """

    def __init__(
        self,
        view: View,
        permission: Permission,
        approval: Approval | None,
        *,
        settled: Mapping[int, int] | None = None,
        ticks: Sequence[Tick] = (),
        previous: View | None = None,
    ) -> None:
        self._view, self._chain, self.approval, self._settled = view, view.chain, approval, settled or {}
        self.horizon = Horizon(view)
        self.openings = Openings(view, previous, self.horizon)
        templates = approval.templates if approval else None
        self.seeing = Seeing(view, permission, ticks)
        self.opaques = Opaques(view, self.horizon, templates.fields if templates else ())
        self._matching = Matching(view, templates, self.horizon, self.openings, self.seeing)
        self.used = self._matching.used
        self.readers: dict[int, Reader] = defaultdict(Reader)
        self.readings: dict[int, list[Reading]] = defaultdict(list)
        self._cuts = gaps.Cuts()
        self._latest: dict[int, Record] = {}  # each one's answer
        self._goes_on = False
        for record in view.records:
            self._take(record)
        self._matching.require_every_opening(reading for readings in self.readings.values() for reading in readings)
        for answer, told in (*gaps.cached_answers(view), *gaps.logged_too_early(view)):
            self.readings[answer.number].append(Reading(answer, answer.seat, gap=told))

    @cached_property
    def is_fixed_in_advance(self) -> bool:
        return self.approval is not None and fixes_prompts_in_advance(self._view, self.approval, self.horizon)

    def take(self, record: Record) -> None:
        """One more entry of a panel that goes on. Earlier readings stay as they are.

        A panellist's later prompt had its `trial`, and is not matched again: no other prompt rests on how it matched.
        """
        self._goes_on = True
        self.horizon.take(record)
        self.openings.take(record)
        self._take(record)

    def trial(self, ask: Record) -> Reading:
        """How a prompt would match if it were the next entry. What matching changes is changed in copies."""
        matching, reader = copy.copy(self._matching), self.readers[ask.seat]
        reading = self._matched(
            ask, ask, self.openings.prompt_of(ask), replace(reader, frames=[*reader.frames]), matching
        )
        matching.require_every_opening([reading])
        return reading

    def _take(self, record: Record) -> None:
        kind, seat = record.kind, record.seat
        if kind == "answer":
            self._latest[seat] = record
        elif kind == "blocked":
            self.readers[seat].calls.blocked = record
        elif kind == "expose":
            self._note_shown(
                self.readers[seat], [self._latest[one] for one in record.statement.of or () if one in self._latest]
            )
        is_a_turn = kind in ("attempt", "tick") if self._chain.stream else seat >= 0 and (kind in READS or kind in TALK)
        if not is_a_turn or record.number > self._settled.get(seat, record.number):
            return
        reader = self.readers[seat]
        if kind in OUTPUTS:
            self._read_notices(record, reader)
        if has_prompt(record):
            self._add(record, reader, self._read(record, record, reader))
            reader.calls.prompted(record)
            reader.steps = []
        elif gap := gaps.lost_prompt(record):
            self._add(record, reader, Reading(record, seat, gap=gap))
        if kind != "ask":
            self._wrote(record, reader)

    def _read_notices(self, turn: Record, reader: Reader) -> None:
        notices = self._view.all("notice")
        while reader.notices < len(notices) and notices[reader.notices].number < turn.number:
            self._add(turn, reader, self._read(notices[reader.notices], turn, reader))
            reader.notices += 1

    def _add(self, turn: Record, reader: Reader, reading: Reading) -> None:
        self.readings[turn.number].append(reading)
        reader.is_clean &= reading.is_explained
        reader.approved |= reading.approved
        self._note_shown(reader, reading.shown)

    def _note_shown(self, reader: Reader, outputs: list[Record]) -> None:
        for output in outputs:
            summary = self.seeing.summaries.get(output.number)
            reader.shown.update((one.number, one) for one in (summary.sources if summary else [output]))

    def _wrote(self, output: Record, reader: Reader) -> None:
        chain, seat, calls = self._chain, output.seat, reader.calls
        is_early = self.horizon.precedes(output, seat)
        is_a_person = not chain.stream and chain.seats[seat].kind == "person"
        is_prompted = (
            has_prompt(output) if chain.stream else calls.has_prompt(output) and not calls.unfollowed_step(output)
        )
        if calls.blocked and is_output(output) and (gap := gaps.answered_though_blocked(calls, output)):
            self._add(output, reader, Reading(output, seat, gap=gap))
        if output.kind == "answer" and not is_a_person:
            gap = gaps.missing_prompt(calls, output, follows_a_peer=not is_early)
            if gap and all(reading.gap is None for reading in self.readings[output.number]):
                self._add(output, reader, Reading(output, seat, gap=gap))
        # A person who moderates may have read anything, and nothing on record would show it.
        if chain.is_moderator(seat) and (is_early or (reader.is_clean and is_prompted)):
            self.seeing.summaries[output.number] = Summary(tuple(reader.shown.values()), reader.approved)
        if output.kind == "tick":
            reader.own = Own()  # a reply may be shown back for a retry, and never after
        elif is_early or is_prompted or is_a_person:
            reader.own.outputs.append(output)
            self.seeing.own.add(output.number)
        if is_a_call(output):
            reader.steps.append(output)
        calls.wrote(output)
        self.opaques.wrote(output)

    def _read(self, record: Record, turn: Record, reader: Reader) -> Reading:
        """`record` is a prompt or a notice, and `turn` the reader's entry at which they take it in."""
        prompt = self.openings.prompt_of(record)
        if self._goes_on and reader.frames and not self._chain.is_moderator(turn.seat):
            reading = Reading(record, turn.seat, is_early=self.horizon.precedes(record, turn.seat))
        else:
            reading = self._matched(record, turn, prompt, reader, self._matching)
        if not reading.is_early:
            reading.is_untimed = self.horizon.is_untimed(record)
            reading.gap = reading.gap or gaps.cut_prompt(self._view, record, prompt.messages, self._cuts)
        if record.content.opaque or (reading.is_opening and not reading.is_early):
            self.opaques.explain(reading, self.openings.first if self.openings.first_stands(turn.seat) else None)
        # A stream's message is explained anew each time: a reply that was shown back for a retry must not stay.
        if reading.is_opening or not self._chain.stream:
            reader.known |= Counter(prompt.lines)
        reader.offered |= offered_in(prompt.messages)
        return reading

    def _matched(self, record: Record, turn: Record, prompt: Prompt, reader: Reader, matching: Matching) -> Reading:
        seat, is_a_notice = turn.seat, record.kind == "notice"
        is_opening = not is_a_notice and not reader.frames
        reading = Reading(record, seat, is_opening, self.horizon.precedes(record, seat), gaps.lost_prompt(record))
        if is_opening:
            reader.frames = [prompt.lines]
            matching.opening(reading, prompt, turn, reader)
        elif not reading.is_early and not (is_a_notice and record.content.text == CALL):
            is_only_results = all(line.role == "tool" for line in prompt.lines)
            adds_on = is_a_notice or is_only_results or self.opaques.continues_own_reply(record)
            matching.later_prompt(reading, prompt, turn, reader, adds_on=adds_on)
        return reading
