"""Gates V1, V2 and V4 of a stream of parallel voices. V3 is in losers.py."""

from collections.abc import Iterator
from dataclasses import dataclass

from unswayed.common.printable import one_line
from unswayed.format.names import fold_voice
from unswayed.format.record import Record
from unswayed.voices.completion import Completion, parse_completion
from unswayed.voices.standing import Standing
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.ticks import Tick
from unswayed_verifier.rules.view import View


@dataclass(frozen=True)
class Decision:
    """A retirement entry, with the voice's record at that moment."""

    record: Record
    ticks: int
    winless: int
    eligible: bool


class Stream:
    """Plays a stream's entries through, after those of the stream that it continues. `quoting` is the parser's."""

    def __init__(self, view: View, previous: "Stream | None" = None, *, quoting: bool = True) -> None:
        self.view, self.previous, self._quoting = view, previous, quoting
        window = view.chain.opening.statement.window or 1
        self.standing: Standing = Standing(view.chain.names, window, previous.standing if previous else None)
        self.ticks: list[Tick] = []
        self.decisions: list[Decision] = []
        self.findings: list[Finding] = list(self._opening())
        for record in view.records:
            if record.kind == "tick":
                self.findings += self._tick(record)
            elif record.kind == "attempt":
                self.findings += self._attempt(record)
            elif record.kind == "retirement":
                self.findings += self._retirement(record)

    @property
    def ticks_with_the_previous(self) -> list[Tick]:
        return [*self.previous.ticks, *self.ticks] if self.previous else self.ticks

    def _parse(self, raw: str | None, *, quoting: bool) -> Completion | None:
        chain = self.view.chain
        return None if raw is None or chain.nameless else parse_completion(raw, chain.names, quoting=quoting)

    def _opening(self) -> Iterator[Finding]:
        chain, entry = self.view.chain, self.view.chain.opening.index
        if self.previous is None:
            return
        if any(tick.completion is None for tick in self.previous.ticks[-self.standing.window :]):
            message = "the end of the stream that this one continues is erased or withheld"
            yield Finding("V4", "unproven", entry, message, "missing-text")
        listed = set(map(fold_voice, chain.names))
        for voice in self.previous.standing.active if not self.previous.view.chain.nameless else ():
            if fold_voice(voice) not in listed and not chain.nameless:
                message = f"{one_line(voice)} was active in the previous stream, and is left out without a retirement"
                yield warning("dropped-voice", entry, message, voice)

    def _tick(self, record: Record) -> Iterator[Finding]:
        completion, entry = self._parse(record.content.completion, quoting=self._quoting), record.index
        self.ticks.append(Tick(record, len(self.ticks) + 1, completion))
        self.standing.tick(completion)
        tick = f"tick {len(self.ticks)}"
        if completion is None:
            for gate in ("V1", "V2", "V4"):
                yield Finding(gate, "unproven", entry, f"{tick} is erased or withheld", "missing-text")
            return
        if completion.too_few:
            yield Finding("V1", "fail", entry, f"{tick}: {completion.too_few}", "too-few")
        if completion.unselected:
            yield Finding("V2", "fail", entry, f"{tick}: {completion.unselected}", "no-selection")
        for voice in completion.among(self.standing.retired):
            yield Finding("V4", "fail", entry, f"{one_line(voice)} is retired, but speaks in {tick}", "retired", voice)
        for voice, streaks in self.standing.active.items():
            carried_in = len(self.ticks) == 1 and streaks.missing > self.standing.window
            if streaks.missing == self.standing.window or carried_in:
                message = f"{one_line(voice)} is active, but has been missing for {streaks.missing} ticks at {tick}"
                yield Finding("V4", "fail", entry, message, "silent", voice)

    def _attempt(self, record: Record) -> Iterator[Finding]:
        # A second `selected:` line is reason enough to ask again, even if it may be a quotation.
        completion = self._parse(record.content.text, quoting=False)
        attempt = f"an attempt at tick {len(self.ticks) + 1}"
        if completion is None:
            yield Finding("V2", "unproven", record.index, f"{attempt} is erased or withheld", "missing-text")
        elif completion.fault(self.standing.retired) is None:
            message = f"{attempt} was well-formed and selected {one_line(completion.selected or '')}, but was discarded"
            yield Finding("V2", "fail", record.index, message, "discarded")

    def _retirement(self, record: Record) -> Iterator[Finding]:
        voice, standing = self.view.chain.names[record.seat], self.standing
        streaks, eligible = standing.active.get(voice), standing.eligible(voice)
        self.decisions.append(Decision(record, len(self.ticks), streaks.winless if streaks else 0, eligible))
        if record.statement.decision != "retire":
            return
        retired = f"after tick {len(self.ticks)}, {one_line(voice)} was retired"
        if streaks is None:
            yield Finding("V4", "fail", record.index, f"{retired} a second time", "ineligible", voice)
        elif not eligible:
            nameless = self.view.chain.nameless or (self.previous and self.previous.view.chain.nameless)
            message = f"{retired} with {streaks.winless} ticks without a win, and the window is {standing.window}"
            certain = streaks.perhaps_winless < standing.window and not nameless
            yield Finding("V4", "fail" if certain else "unproven", record.index, message, "ineligible", voice)
        standing.retire(voice)
