"""Goes through a deliberation in order, and says of each prompt and notice whether it is explained.

An opening is explained if
  1. it was logged before its reader's horizon;
  2. or it is, whole, the panel's first opening, and rule 1 explains that one;
  3. or it fits an approved template, as every panellist's opening then must.
A later prompt keeps the opening or fits a template, and each further message is explained by itself (prompts.py).
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property

from unswayed.common.times import from_micros
from unswayed.drafting.turns import CALL
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.entries import OUTPUTS, READS, TALK, has_prompt, messages_of
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.proof import gaps, narrow_blanks, prompts
from unswayed_verifier.rules.proof.approval import Approval, Opening, fixes_prompts_in_advance
from unswayed_verifier.rules.proof.frames import Prompt, fits
from unswayed_verifier.rules.proof.horizon import Horizon
from unswayed_verifier.rules.proof.lines import Line, Lines, core
from unswayed_verifier.rules.proof.opaque import Opaques
from unswayed_verifier.rules.proof.openings import Openings
from unswayed_verifier.rules.proof.prompts import Account, Setting
from unswayed_verifier.rules.proof.readers import Own, Reader
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.proof.seeing import Seeing, Summary
from unswayed_verifier.rules.proof.templates import Fills
from unswayed_verifier.rules.proof.tool_results import Awaited, is_a_call, offered_in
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
        has_passed = previous is not None and bool(previous.all("tick") or previous.all("attempt"))
        self.horizon = Horizon(view, has_passed=has_passed)
        self._lines = Lines()
        self.openings = Openings(view, previous, self.horizon, self._lines)
        self.seeing, self.opaques = Seeing(view, permission, ticks), Opaques(view, self.horizon)
        self.readers: dict[int, Reader] = defaultdict(Reader)
        self.readings: dict[int, list[Reading]] = defaultdict(list)
        self.used: set[tuple[str, int]] = set()  # the templates that something fits, by their table and place
        self._same: dict[str, str] = {}
        self._latest: dict[int, Record] = {}  # each one's answer
        self._misfit: Record | None = None  # the first panellist's opening that fits no template
        if self.openings.is_inherited and self.openings.first:
            self._bind_inherited(self.openings.first)
        for record in view.records:
            self._take(record)
        self._require_every_opening()
        for answer, told in gaps.cached_answers(view):
            self.readings[answer.number].append(Reading(answer, answer.seat, gap=told))

    @cached_property
    def is_fixed_in_advance(self) -> bool:
        return self.approval is not None and fixes_prompts_in_advance(self._view, self.approval, self.horizon)

    def _take(self, record: Record) -> None:
        kind, seat = record.kind, record.seat
        if kind == "answer":
            self._latest[seat] = record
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
        seat, messages = turn.seat, messages_of(record)
        prompt = Prompt(messages, [self._lines[message] for message in messages])
        is_opening = record.kind != "notice" and not reader.frames
        reading = Reading(record, seat, is_opening, self.horizon.precedes(record, seat), gaps.lost_prompt(record))
        if is_opening:
            reader.frames = [prompt.lines]
        must_fit = is_opening and self.approval is not None and not self._chain.is_moderator(seat)
        if (not reading.is_early or must_fit) and not _is_a_call_to_reveal(record):
            setting = self._setting(record, turn, reader)
            (self._explain_opening if is_opening else self._explain_later)(reading, prompt, setting)
        if not reading.is_early:
            reading.is_untimed = self.horizon.is_untimed(record)
            reading.gap = reading.gap or gaps.cut_prompt(self._view, record, messages)
        if record.kind != "notice" and (record.content.opaque or (is_opening and not reading.is_early)):
            first = self.openings.first if self._first_stands(seat) else None
            stray = self.opaques.unexplained(record, first, is_early=reading.is_early, is_opening=is_opening)
            reading.gap = reading.gap or stray
        # A stream's message is explained anew each time: a reply that was shown back for a retry must not stay.
        if is_opening or not self._chain.stream:
            reader.known |= Counter(prompt.lines)
        reader.offered |= offered_in(messages)
        return reading

    def _first_stands(self, seat: int) -> bool:
        return self.openings.first_is_early(seat) or self.openings.are_all_alike

    def _setting(self, record: Record, turn: Record, reader: Reader) -> Setting:
        seat, first, own = turn.seat, self.openings.first, reader.own
        templates = self.approval.templates if self.approval else None
        is_shared = self.openings.first_is_early(seat) or self.openings.are_all_there
        fills = Fills(
            allowed=self.seeing.at(turn),
            is_own=lambda text: own.has(text, turn.number),
            is_time=lambda text: self._is_time(text, record),
            same=self._same if is_shared else {},
            binds_same=is_shared and record is first,
        )
        return Setting(
            name=self._view.participant(turn),
            reader=reader,
            first=self.openings.lines_of(first) if first and is_shared else None,
            templates=templates,
            fills=fills,
            awaited=Awaited(reader.steps, reader.offered, templates.sources if templates else frozenset()),
        )

    def _candidates(self, setting: Setting, seat: int) -> list[Opening]:
        """A `same` blank is one text in the openings of all, so a panellist's template has those of the first's."""
        openings = setting.templates.openings_of(setting.name) if setting.templates else []
        if setting.fills.binds_same or self._chain.is_moderator(seat):
            return openings
        return [opening for opening in openings if opening.same == self._same.keys()]

    def _explain_opening(self, reading: Reading, prompt: Prompt, setting: Setting) -> None:
        seat, candidates = reading.reader, self._candidates(setting, reading.reader)
        approved = prompts.as_an_approved_opening(prompt, setting, candidates)
        if approved and approved.opening:
            self.used.add(("opening", approved.opening.number))
            self._same = approved.same if setting.fills.binds_same else self._same
        elif not self._chain.is_moderator(seat):
            self._misfit = self._misfit or reading.record
        reading.fills = setting.fills
        if reading.is_early:
            return
        given = prompts.as_the_first_opening(prompt, setting, self._briefs()) if self._first_stands(seat) else None
        if given and given.frame is not None and given.frame != prompt.lines:
            setting.reader.frames.append(given.frame)
        if account := given or approved:
            self._rest_on(account, reading)
        else:
            self._misfit_frame(reading, prompt, setting, self.openings.first)

    def _explain_later(self, reading: Reading, prompt: Prompt, setting: Setting) -> None:
        record = reading.record
        is_only_results = all(line.role == "tool" for line in prompt.lines)
        adds_on = record.kind == "notice" or is_only_results or self.opaques.continues_own_reply(record)
        candidates = setting.templates.openings_of(setting.name) if setting.templates else []
        account = prompts.as_a_later_prompt(prompt, setting, candidates, adds_on=adds_on)
        reading.fills, reading.tools = setting.fills, setting.awaited.tools
        if account is None:
            self._misfit_frame(reading, prompt, setting, self.openings.of.get(reading.reader))
            return
        self._rest_on(account, reading)
        if account.unread:
            reading.misfit, reading.awaited = "further", account.awaited
            reading.unread = [prompt.messages[place] for place in account.unread]

    def _rest_on(self, account: Account, reading: Reading) -> None:
        reading.shown = list({piece.record.number: piece.record for piece in account.pieces}.values())
        summaries = (self.seeing.summaries.get(output.number) for output in reading.shown)
        reading.on_opening = account.opening is not None
        reading.on_word = account.has_result or any(summary.approved for summary in summaries if summary)
        reading.approved = reading.on_opening or reading.on_word or bool(account.messages)
        self.used.update(("message", number) for number in account.messages)
        if account.opening:
            self.used.add(("opening", account.opening.number))

    def _misfit_frame(self, reading: Reading, prompt: Prompt, setting: Setting, opening: Record | None) -> None:
        """Finds the frame that comes nearest, so that a person reads only what differs from it."""
        reading.misfit = "frame"
        places = list(range(len(prompt.lines)))
        if not reading.is_opening:
            places = prompts.further_messages(prompt, places, setting).unread
        if opening is not None and opening is not reading.record and (setting.first or not reading.is_opening):
            reading.expected = messages_of(opening)
        lines = {self._lines[message] for message in reading.expected}
        left = [place for place in places if prompt.lines[place] not in lines]
        for template in setting.templates.openings_of(setting.name) if setting.templates else ():
            unfit = [place for place in places if not _fits_any(template, prompt, place, setting, lines)]
            if len(unfit) < len(left) or (len(unfit) == len(left) and not reading.is_template):
                left, reading.is_template = unfit, True
                reading.expected = [Message(one.role, one.text, one.name) for one in template.patterns]
        reading.unread = [prompt.messages[place] for place in left]

    def _require_every_opening(self) -> None:
        """Otherwise a peer could choose which of two harmless prompts someone gets, and the approver would see one."""
        if self._misfit is None:
            return
        for reading in (reading for readings in self.readings.values() for reading in readings):
            if reading.on_opening and reading.misfit is None and not self._chain.is_moderator(reading.reader):
                reading.misfit, reading.blamed = "others", self._misfit

    def _bind_inherited(self, first: Record) -> None:
        messages = messages_of(first)
        prompt, setting = Prompt(messages, self.openings.lines_of(first)), self._setting(first, first, Reader())
        account = prompts.as_an_approved_opening(prompt, setting, self._candidates(setting, first.seat))
        self._same = account.same if account else {}

    def _briefs(self) -> list[str]:
        first, records = self.openings.first, self._view.records
        numbers = (number for number in self.seeing.summaries if first and number < first.number)
        return [brief for number in numbers if (brief := core(records[number].content.text or ""))]

    def _is_time(self, text: str, record: Record) -> bool:
        days = list(narrow_blanks.days_meant_by(text))
        if not days:
            return narrow_blanks.is_time_of_day(text)
        claimed = self.horizon.claimed_time(record) if self._chain.imported else record.when
        if claimed is not None and _is_near(days, {from_micros(claimed).date()}):
            return True
        return _is_near(days, self._days_of_the_first_opening)

    @cached_property
    def _days_of_the_first_opening(self) -> set[date]:
        lines = self.openings.lines_of(self.openings.first) if self.openings.first else []
        return {day for line in lines if line.role != "tools" for day in narrow_blanks.days_in(line.text)}


def _is_a_call_to_reveal(record: Record) -> bool:
    return record.kind == "notice" and record.content.text == CALL


def _is_near(days: list[date], others: set[date]) -> bool:
    return any(abs((day - other).days) <= 1 for day in days for other in others)


def _fits_any(template: Opening, prompt: Prompt, place: int, setting: Setting, first: set[Line]) -> bool:
    line, message = prompt.lines[place], prompt.messages[place]
    if line.role == "tools" and setting.templates and not setting.templates.lists_tools:
        return line in first
    return any(fits(pattern, line, message, setting.fills) for pattern in template.patterns)
