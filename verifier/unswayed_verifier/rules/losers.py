"""Gate V3: no losing candidate comes back in a later prompt."""

from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed_verifier.rules.accounted import messages_of
from unswayed_verifier.rules.origins import Origins, Passage
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.results import Finding, Severity
from unswayed_verifier.rules.text import Text
from unswayed_verifier.rules.view import at_place, quote
from unswayed_verifier.rules.voices import Stream

_READER = -1  # the model that every prompt of a stream is for


class _Gate:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._ticks = {tick.record.index: tick for part in (stream.previous, stream) if part for tick in part.ticks}
        self._voices: dict[Output, str] = {}
        for index, tick in self._ticks.items():
            if tick.completion and tick.completion.selected:
                for voice, text in tick.completion.candidates.items():
                    if voice != tick.completion.selected:
                        self._voices[Output(tick.record, index, index, Text(text))] = voice
        self._origins = Origins(list(self._voices))
        for index, tick in self._ticks.items():
            for text in self._prompt(tick.record):
                self._origins.give(text, index, index)
            if tick.completion and tick.completion.selected:
                self._origins.keep(Text(tick.completion.candidates[tick.completion.selected]), _READER, index)
        self._text_lost = False

    def _prompt(self, record: Record) -> list[Text]:
        return [self._stream.view.text(message.content) for message in messages_of(record)]

    def findings(self) -> Iterator[Finding]:
        stream = self._stream
        earlier = [tick.record for tick in stream.previous.ticks] if stream.previous else []
        for record in [*earlier, *stream.view.records]:
            if record.kind not in ("tick", "attempt"):
                continue
            if record.index > stream.view.chain.opening.index:
                texts = self._prompt(record)
                yield from self._leaks(record, texts)
                if record.lacks("prompt") or (record.kind == "tick" and all(text.blank for text in texts)):
                    why = "is erased or withheld" if record.lacks("prompt") else "was not recorded"
                    yield Finding("V3", "unproven", record.index, f"the {record.kind}'s prompt {why}", "no-prompt")
            if record.kind == "tick" and self._ticks[record.index].completion is None and not self._text_lost:
                self._text_lost = True
                message = f"the candidates of entry {record.index} are erased or withheld"
                entry = max(record.index, stream.view.chain.opening.index)
                yield Finding("V3", "unproven", entry, message, "missing-text")

    def _leaks(self, record: Record, texts: list[Text]) -> Iterator[Finding]:
        passages = [passage for text in texts for passage in self._origins.trace(text, _READER, record.index)]
        first: dict[Output, Passage] = {}
        for passage in sorted(passages, key=lambda passage: passage.doubt is not None):
            first.setdefault(passage.source, passage)
        for loser, passage in first.items():
            certain = not (passage.doubt or self._text_lost or loser.record.lacks("prompt"))
            excerpt, voice = self._stream.view.excerpt(record, passage.text, passage.span), self._voices[loser]
            message = (
                f"the prompt ({at_place(record)}) holds the losing candidate of {one_line(voice)} "
                f"from entry {loser.number}{quote(excerpt)}"
            )
            severity: Severity = "fail" if certain else "unproven"
            yield Finding("V3", severity, record.index, message, "loser-returns", voice, excerpt)


def losers_stay_out(stream: Stream) -> Iterator[Finding]:
    return _Gate(stream).findings()
