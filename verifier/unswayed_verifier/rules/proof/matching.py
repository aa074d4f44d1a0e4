"""Holds each prompt against the panel's first opening and the approval, and notes in its reading what it rests on.

An opening is explained if
  1. it was logged before its reader's horizon;
  2. or it is, whole, the panel's first opening, and rule 1 explains that one;
  3. or it fits an approved template, as every panellist's opening then must.
A later prompt keeps the opening or fits a template, and each further message is explained by itself (prompts.py).
"""

from collections.abc import Iterable
from datetime import date

from unswayed.common.times import from_micros
from unswayed.format.caching import cached_property
from unswayed.format.record import Record
from unswayed_verifier.rules.proof import gaps, narrow_blanks, prompts
from unswayed_verifier.rules.proof.approval import Compiled, Opening
from unswayed_verifier.rules.proof.frames import Prompt
from unswayed_verifier.rules.proof.horizon import Horizon
from unswayed_verifier.rules.proof.lines import core
from unswayed_verifier.rules.proof.nearest import note_nearest_frame
from unswayed_verifier.rules.proof.openings import Openings
from unswayed_verifier.rules.proof.origins import Origins
from unswayed_verifier.rules.proof.prompts import Account, Setting
from unswayed_verifier.rules.proof.readers import Reader
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.proof.seeing import Seeing
from unswayed_verifier.rules.proof.templates import Fills
from unswayed_verifier.rules.proof.tool_results import Awaited
from unswayed_verifier.rules.view import View


class Matching:
    """Give it the prompts in the order of the log."""

    def __init__(
        self, view: View, templates: Compiled | None, horizon: Horizon, openings: Openings, seeing: Seeing
    ) -> None:
        self._view, self._chain, self._templates = view, view.chain, templates
        self._horizon, self._openings, self._seeing = horizon, openings, seeing
        self._origins = Origins(view)
        self.used: set[tuple[str, int]] = set()  # the templates that something fits, by their table and place
        self._same: dict[str, str] = {}
        self._misfit: Record | None = None  # the first panellist's opening that fits no template
        if openings.is_inherited and (first := openings.first):
            setting = self._setting(first, first, Reader())
            account = prompts.as_an_approved_opening(openings.prompt_of(first), setting, setting.openings)
            self._same = account.same if account else {}

    def opening(self, reading: Reading, prompt: Prompt, turn: Record, reader: Reader) -> None:
        seat, first = reading.reader, self._openings.first
        if reading.is_early and (self._templates is None or self._chain.is_moderator(seat)):
            return
        setting = self._setting(reading.record, turn, reader)
        reading.fills, candidates = setting.fills, self._candidates(setting, seat)
        approved = self._approved(reading, prompt, setting, candidates)
        if reading.is_early:
            return
        stands = self._openings.first_stands(seat)
        given = prompts.as_the_first_opening(prompt, setting, self._briefs()) if stands else None
        if given and given.frame is not None and given.frame != prompt.lines:
            reader.frames.append(given.frame)
        if account := given or approved:
            self._rest_on(account, reading)
        elif first is not None and first.lacks("prompt"):
            reading.gap = reading.gap or gaps.lost_first_opening(reading.record, first)
        else:
            expected = first if setting.first and first is not reading.record else None
            self._note_unread(reading, prompt, setting, expected)
            # With nothing to say what each `same` is, this one could not have fitted.
            if self._misfit is first and setting.openings and not candidates:
                reading.blamed = first

    def later_prompt(self, reading: Reading, prompt: Prompt, turn: Record, reader: Reader, *, adds_on: bool) -> None:
        setting = self._setting(reading.record, turn, reader)
        reading.fills, reading.tools = setting.fills, setting.awaited.tools
        account = prompts.as_a_later_prompt(prompt, setting, adds_on=adds_on)
        if account is None:
            self._note_unread(reading, prompt, setting, self._openings.of.get(reading.reader))
            return
        self._rest_on(account, reading)
        if account.unread:
            reading.misfit, reading.awaited = "further", account.awaited
            reading.unread = [prompt.messages[place] for place in account.unread]

    def require_every_opening(self, readings: Iterable[Reading]) -> None:
        """Otherwise a peer could choose which of two harmless prompts someone gets, and the approver would see one."""
        for reading in readings if self._misfit else ():
            if reading.on_opening and reading.misfit is None and not self._chain.is_moderator(reading.reader):
                reading.misfit, reading.blamed = "others", self._misfit

    def _setting(self, record: Record, turn: Record, reader: Reader) -> Setting:
        first, templates, own = self._openings.first, self._templates, reader.own
        is_shared = self._openings.first_is_early(turn.seat) or self._openings.are_all_there
        fills = Fills(
            allowed=self._seeing.at(turn),
            is_own=lambda text: own.has(text, turn.number),
            is_time=lambda text: self._is_time(text, record) and not self._origins.is_a_peers(text, turn),
            is_id=lambda text: narrow_blanks.is_random_id(text) and not self._origins.is_a_peers(text, turn),
            same=self._same if is_shared else {},
            binds_same=is_shared and record is first,
        )
        name = self._view.participant(turn)
        return Setting(
            name=name,
            reader=reader,
            first=self._openings.lines_of(first) if first and is_shared else None,
            templates=templates,
            openings=templates.openings_of(name) if templates else [],
            fills=fills,
            awaited=Awaited(reader.steps, reader.offered, templates.sources if templates else frozenset()),
        )

    def _candidates(self, setting: Setting, seat: int) -> list[Opening]:
        """A `same` blank is one text in the openings of all, so a panellist's template has those of the first's."""
        if setting.fills.binds_same or self._chain.is_moderator(seat):
            return setting.openings
        return [opening for opening in setting.openings if opening.same == self._same.keys()]

    def _approved(
        self, reading: Reading, prompt: Prompt, setting: Setting, candidates: list[Opening]
    ) -> Account | None:
        account = prompts.as_an_approved_opening(prompt, setting, candidates) if candidates else None
        if account and account.opening:
            self.used.add(("opening", account.opening.number))
            self._same = account.same if setting.fills.binds_same else self._same
        elif not self._chain.is_moderator(reading.reader):
            self._misfit = self._misfit or reading.record
        return account

    def _rest_on(self, account: Account, reading: Reading) -> None:
        reading.shown = list({piece.record.number: piece.record for piece in account.pieces}.values())
        summaries = (self._seeing.summaries.get(output.number) for output in reading.shown)
        reading.on_opening = account.opening is not None
        reading.on_word = account.has_result or any(summary.approved for summary in summaries if summary)
        reading.approved = reading.on_opening or reading.on_word or bool(account.messages)
        self.used.update(("message", number) for number in account.messages)
        if account.opening:
            self.used.add(("opening", account.opening.number))

    def _note_unread(self, reading: Reading, prompt: Prompt, setting: Setting, expected: Record | None) -> None:
        note_nearest_frame(reading, prompt, setting, self._openings.prompt_of(expected) if expected else None)

    def _briefs(self) -> list[str]:
        """Those that the first opening may hold."""
        first, records = self._openings.first, self._view.records
        numbers = (number for number in self._seeing.summaries if first and number < first.number)
        return [brief for number in numbers if (brief := core(records[number].content.text or ""))]

    def _is_time(self, text: str, record: Record) -> bool:
        days = list(narrow_blanks.days_meant_by(text))
        if not days:
            return narrow_blanks.is_time_of_day(text)
        claimed = self._horizon.claimed_time(record) if self._chain.imported else record.when
        if claimed is not None and _is_near(days, {from_micros(claimed).date()}):
            return True
        return _is_near(days, self._days_of_the_first_opening)

    @cached_property
    def _days_of_the_first_opening(self) -> set[date]:
        lines = self._openings.lines_of(self._openings.first) if self._openings.first else []
        return {day for line in lines if line.role != "tools" for day in narrow_blanks.days_in(line.text)}


def _is_near(days: list[date], others: set[date]) -> bool:
    return any(abs((day - other).days) <= 1 for day in days for other in others)
