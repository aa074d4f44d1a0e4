"""Gate V3: no losing candidate comes back in a later prompt."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed_verifier.rules.matching import LONG, Hits, Index, only_urls, passages, runs_on
from unswayed_verifier.rules.results import Finding, Severity
from unswayed_verifier.rules.text import Text
from unswayed_verifier.rules.view import at_place, quote
from unswayed_verifier.rules.voices import Stream

_Piece = tuple[bool, str]


class _Loser(NamedTuple):
    tick: Record
    voice: str


def _pieces(hits: Hits) -> list[_Piece]:
    return [*((True, whole) for whole in hits.wholes), *((False, part) for part in hits.parts)]


class _Gate:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._ticks = {tick.record.index: tick for part in (stream.previous, stream) if part for tick in part.ticks}
        self._losers: list[_Loser] = []
        texts = []
        for tick in self._ticks.values():
            if tick.completion and tick.completion.selected:
                for voice, text in tick.completion.candidates.items():
                    if voice != tick.completion.selected:
                        self._losers.append(_Loser(tick.record, voice))
                        texts.append(Text(text))
        self._index = Index(texts, shortest=LONG, near=False)
        self._won: set[_Piece] = set()
        self._prompted: dict[_Piece, set[int]] = defaultdict(set)  # the ticks whose own prompt holds a piece
        self._holders: dict[_Piece, list[_Loser]] = {}  # latest first, less those found to be explained
        self._text_lost = False

    def findings(self) -> Iterator[Finding]:
        stream = self._stream
        earlier = [tick.record for tick in stream.previous.ticks] if stream.previous else []
        for record in [*earlier, *stream.view.records]:
            if record.kind not in ("tick", "attempt"):
                continue
            ours = record.index > stream.view.chain.opening.index
            text = Text(record.content.prompt or "")
            hits = self._index.scan(text)
            if ours:
                yield from self._leaks(record, text, hits)
                if record.lacks("prompt") or (record.kind == "tick" and text.blank):
                    why = "is erased or withheld" if record.lacks("prompt") else "was not recorded"
                    yield Finding("V3", "unproven", record.index, f"the {record.kind}'s prompt {why}", "no-prompt")
            if record.kind == "tick":
                for piece in _pieces(hits):
                    self._prompted[piece].add(record.index)
                completion = self._ticks[record.index].completion
                if completion and completion.selected:
                    self._won.update(_pieces(self._index.scan(Text(completion.candidates[completion.selected]))))
                elif completion is None and not self._text_lost:
                    self._text_lost = True
                    message = f"the candidates of entry {record.index} are erased or withheld"
                    entry = max(record.index, stream.view.chain.opening.index)
                    yield Finding("V3", "unproven", entry, message, "missing-text")

    def _origin(self, piece: _Piece, now: int) -> _Loser | None:
        """The first loser before now that holds a piece which its own prompt did not."""
        if piece not in self._holders:
            places = self._index.wholes[piece[1]] if piece[0] else self._index.parts[piece[1]]
            self._holders[piece] = [self._losers[place] for place in sorted(places, reverse=True)]
        holders = self._holders[piece]
        while holders and holders[-1].tick.index in self._prompted[piece]:
            holders.pop()
        return holders[-1] if holders and holders[-1].tick.index < now else None

    def _leaks(self, record: Record, text: Text, hits: Hits) -> Iterator[Finding]:
        leaks: dict[tuple[int, str], tuple[_Loser, list[_Piece]]] = {}
        explained = set()
        for piece in _pieces(hits):
            loser = None if piece in self._won else self._origin(piece, record.index)
            if loser is not None:
                leaks.setdefault((loser.tick.index, loser.voice), (loser, []))[1].append(piece)
            elif piece[1] in hits.parts:
                explained.add(hits.parts[piece[1]][0])
        for loser, pieces in leaks.values():
            wholes = [hits.wholes[skeleton][0] for is_whole, skeleton in pieces if is_whole]
            parts = sorted(hits.parts[skeleton] for is_whole, skeleton in pieces if not is_whole)
            passage = passages([*wholes, *(text.locate(*part) for part in parts)])[0]
            by_chance = not wholes and (runs_on(parts, explained) or only_urls(text, parts))
            certain = not (by_chance or self._text_lost or loser.tick.lacks("prompt"))
            excerpt = self._stream.view.excerpt(record, text, passage)
            message = (
                f"the prompt ({at_place(record)}) holds the losing candidate of {one_line(loser.voice)} "
                f"from entry {loser.tick.index}{quote(excerpt)}"
            )
            severity: Severity = "fail" if certain else "unproven"
            yield Finding("V3", severity, record.index, message, "loser-returns", loser.voice, excerpt)


def losers_stay_out(stream: Stream) -> Iterator[Finding]:
    return _Gate(stream).findings()
