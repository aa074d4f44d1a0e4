"""Looks through a stream's prompts for the candidates that lost an earlier tick.

Wording belongs to the first candidate that has it without a prompt having had it. What has won may be remembered.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unswayed.common.stances import StanceKey, stance_key
from unswayed.format.names import fold_voice
from unswayed.format.record import Record
from unswayed.voices.completion import Completion, parse_completion
from unswayed_verifier.rules.entries import messages_of
from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copies import LONG, Source, copy_in, holds_whole
from unswayed_verifier.rules.evidence.labels import LONGEST_VALUE, Label, names_of
from unswayed_verifier.rules.evidence.news import News
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.ticks import Tick
from unswayed_verifier.rules.view import View

_Saying = tuple[str, StanceKey]  # a voice, folded, and a short text under its name


class _Candidate(NamedTuple):
    """With what in it no prompt and no other candidate had."""

    source: Source
    fresh_grams: frozenset[int]
    fresh_sayings: set[_Saying]


class Losers:
    """`views` are the stream that this one continues, if any, and this one. `ticks` are those of both."""

    def __init__(self, views: Sequence[View], ticks: Sequence[Tick]) -> None:
        self._voices = list(dict.fromkeys(name for view in views for name in view.chain.names))
        self._names, self._news = names_of(tuple(self._voices)), News()
        self._old: set[int] = set()  # the grams of all prompts and candidates so far
        self._lost: dict[int, Source] = {}  # by gram
        self._won: set[int] = set()
        self._old_sayings: set[_Saying] = set()
        self._lost_sayings: dict[_Saying, Source] = {}
        self._won_sayings: set[_Saying] = set()
        self._undecided: list[_Candidate] = []  # those of the tick at hand
        self._is_whole = not any(view.chain.opening.lacks("question") for view in views)
        self.sightings: dict[int, list[Sighting]] = {}  # by the index of a tick or an attempt
        completions = {tick.record.index: tick.completion for tick in ticks}
        for view in views:
            self._old.update(Text(view.chain.opening.content.question or "").every_gram())
            for record in view.records:
                if record.kind == "tick":
                    self._take(record, completions[record.index])
                elif record.kind == "attempt":
                    self._take(record, parse_completion(record.content.text or "", view.chain.names))

    def _take(self, record: Record, completion: Completion | None) -> None:
        best: dict[Source, Sighting] = {}
        for message, raw in self._news.of(messages_of(record)):
            text = Text(raw)
            labels = self._names.labels(text, message.name)
            for sighting in (*self._under_names(record, text, labels), *self._copies(record, text, message.role)):
                sighting.doubt = sighting.doubt or (None if self._is_whole else sightings.NOT_AT_HAND)
                if sighting.source not in best or best[sighting.source].doubt:
                    best[sighting.source] = sighting
            self._old |= text.gram_set
            for label in labels:
                self._old_sayings.update(self._sayings(self._voices[label.seat], label, text))
        if best:
            self.sightings[record.index] = list(best.values())
        self._is_whole &= not any(map(record.lacks, ("prompt", "text", "completion")))
        if completion is not None:
            self._add_candidates(record, completion)
        if record.kind == "tick":
            self._decide(completion)

    def _add_candidates(self, record: Record, completion: Completion) -> None:
        for voice, candidate in completion.candidates.items():
            source = Source(record, Text(candidate), voice=voice)
            sayings = {(fold_voice(voice), stance_key(candidate))} if len(candidate) <= LONGEST_VALUE else set()
            fresh = source.text.gram_set - self._old
            self._undecided.append(_Candidate(source, fresh, sayings - self._old_sayings))
            self._old |= source.text.gram_set

    def _decide(self, completion: Completion | None) -> None:
        """A reply that is shown back for a retry is no loser yet."""
        undecided, self._undecided = self._undecided, []
        if completion is None or completion.selected is None:
            return
        for source, fresh_grams, fresh_sayings in undecided:
            if source.record.kind == "tick" and source.voice == completion.selected:
                self._won |= source.text.gram_set
                # Something may be written after a winner, and its first clause may be all that a loser said.
                self._won_sayings.update(self._sayings(source.voice, Label(0, (0, 0), 0), source.text))
            else:
                self._lost.update(dict.fromkeys(fresh_grams, source))
                for saying in fresh_sayings:
                    self._lost_sayings.setdefault(saying, source)

    def _sayings(self, voice: str, label: Label, text: Text) -> list[_Saying]:
        return [(fold_voice(voice), value) for value in label.values(text)]

    def _loser_of(self, gram: int) -> Source | None:
        return None if gram in self._won else self._lost.get(gram)

    def _under_names(self, record: Record, text: Text, labels: list[Label]) -> Iterator[Sighting]:
        for label in labels:
            voice, values = fold_voice(self._voices[label.seat]), label.values(text)
            # The whole line comes first: a winner may begin with all that a loser said.
            for value, span in values.items():
                if (voice, value) in self._won_sayings:
                    break
                if source := self._lost_sayings.get((voice, value)):
                    yield Sighting(record, source, "{}", None, text, span)
                if source or (voice, value) in self._old_sayings:
                    break
            for place in label.first_grams(text):
                source = self._loser_of(text.grams[place])
                if source and fold_voice(source.voice) == voice:
                    yield Sighting(record, source, "{}", None, text, source.run_in(text, place))
                    break

    def _copies(self, record: Record, text: Text, role: str) -> Iterator[Sighting]:
        grams: dict[Source, set[int]] = defaultdict(set)
        for gram in (text.gram_set - self._won) & self._lost.keys():
            grams[self._lost[gram]].add(gram)
        for source in sorted(grams, key=lambda one: (one.record.index, one.voice)):
            if copy := copy_in(text, source, grams[source]):
                is_sure = role != "tool" or (copy.length >= LONG and holds_whole(text, source.text))
                yield Sighting(record, source, "{}", None, text, copy, None if is_sure else sightings.ONE_SOURCE)
