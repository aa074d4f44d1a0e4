"""Drafts that were pasted into their author's prompt and never logged.

They look given, which would excuse any copy of them. So prompts are read once more, as if they had not been given.
The record does not show who wrote them, and so this gives doubts, and never an accusation.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from unswayed_verifier.rules.origins.copied import after_own_cue, said_to_be_own, what_of
from unswayed_verifier.rules.origins.origins import Origins, Passage
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.short import ShortAnswers
from unswayed_verifier.rules.origins.sightings import Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.values import Value
from unswayed_verifier.rules.text.spans import Cover, Span, contains, overlap
from unswayed_verifier.rules.text.text import EXCERPT, Text

_DOUBT = "its author's own prompt had it too, perhaps as a draft"
_SETTING = 3  # words on each side of a passage


class _Draft(NamedTuple):
    """From `start` on, a text that a seat was given in that entry may be its own words."""

    number: int
    text: Text
    start: int


class Pasted:
    def __init__(self, sources: Sources, short: ShortAnswers) -> None:
        self._sources, self._short = sources, short

    def sightings(self, at: Occasion, own: list[Span], found: Cover) -> Iterator[Sighting]:
        """`own` is where the viewer's outputs are, and `found` what the first reading has found."""
        if self._drafts.keys() <= {at.viewer}:
            return
        # The viewer's own draft may be much like a peer's.
        until = said_to_be_own(at, own)
        explained = Cover([*own, *self._later_outputs_in(at.text, at.viewer, at.number)])
        for sighting in (*self._passages(at), *self._values(at, until)):
            span = sighting.span
            if span[1] <= until and not explained.holds(span) and not found.holds(span):
                yield sighting

    @cached_property
    def _drafts(self) -> dict[int, list[_Draft]]:
        """By seat."""
        drafts = {seat: list(self._drafts_of(seat)) for seat in self._sources.by_author if seat >= 0}
        return {seat: some for seat, some in drafts.items() if some}

    def _drafts_of(self, seat: int) -> Iterator[_Draft]:
        """What follows "Your draft:", or starts with a long output of theirs that was yet to be recorded."""
        origins = self._sources.origins
        for number, text in origins.given[seat].texts:
            recorded = origins.own_spans(text, seat, number)
            later = [span for span in self._later_outputs_in(text, seat, number) if span not in recorded]
            # An answer that repeats what its author was shown of the record is a quotation, and was no draft.
            later = [span for span in later if not self._quotes_the_record(text, span, number)]
            start = min([after_own_cue(text, recorded), *(start for start, _ in later)])
            if start < len(text.readable):
                yield _Draft(number, text, start)

    def _later_outputs_in(self, text: Text, seat: int, number: int) -> Iterator[Span]:
        matcher = self._sources.origins.matcher
        for whole, copies in matcher.scan(text).wholes.items():
            theirs = (part for part in matcher.parts[whole] if part.output.author == seat)
            if (first := next(theirs, None)) and first.output.number >= number and first.text.reaches(EXCERPT):
                yield from copies

    def _quotes_the_record(self, text: Text, span: Span, number: int) -> bool:
        return self._has_long_output(text, span, number) or self._has_named_value(text, span, number)

    def _has_named_value(self, text: Text, span: Span, number: int) -> bool:
        named = {mention.seat for mention in self._sources.names.find(text) if contains(span, mention.span)}
        for value, copies in self._short.standing_in(text).items():
            outputs = (output for seat in named for output in self._sources.values.written.get((seat, value), ()))
            is_earlier = any(output.number < number for output in outputs)
            if is_earlier and any(contains(span, found.span) for found in copies):
                return True
        return False

    def _has_long_output(self, text: Text, span: Span, number: int) -> bool:
        matcher = self._sources.origins.matcher
        for whole, copies in matcher.scan(text).wholes.items():
            is_earlier = matcher.parts[whole][0].output.number < number
            if is_earlier and any(overlap(span, copy) for copy in copies):
                return True
        return False

    @cached_property
    def _origins(self) -> Origins:
        before = {
            (seat, draft.text): Text(draft.text.readable[: draft.start])
            for seat, drafts in self._drafts.items()
            for draft in drafts
        }
        return self._sources.origins.given_instead(before)

    def _passages(self, at: Occasion) -> Iterator[Sighting]:
        beside = [stretch.text for stretch in at.prompt]
        for passage in self._origins.trace(at.text, at.viewer, at.number, beside, at.stretch.fresh):
            if at.is_peers(passage.source) and self._is_drafted(passage) and not self._keeps_its_setting(passage):
                yield Sighting(
                    "copied", passage.source, what_of(passage), at.stretch, passage.span, _DOUBT, passage.grams
                )

    def _drafts_before(self, output: Output) -> list[_Draft]:
        return [draft for draft in self._drafts.get(output.author, ()) if draft.number <= output.number]

    def _is_drafted(self, passage: Passage) -> bool:
        """Whether the first reading took some of it for given."""
        return bool(
            self._drafts_before(passage.source) and self._sources.origins.was_given(set(passage.grams), passage.source)
        )

    def _keeps_its_setting(self, passage: Passage) -> bool:
        """A document that both were given has the same words around it; a draft that is passed on has not."""
        text = passage.text
        words = text.within(passage.span)
        around = "".join(text.words[max(words.start - _SETTING, 0) : words.stop + _SETTING])
        goes_beyond = around not in passage.source.text.skeleton
        return goes_beyond and any(around in draft.text.skeleton for draft in self._drafts_before(passage.source))

    def _values(self, at: Occasion, until: int) -> Iterator[Sighting]:
        """A peer's short answer that stands as a value, where that peer's prompts had it only as their draft."""
        for value, copies in self._short.standing_in(at.text).items():
            shown = [found.span for found in copies if contains((0, until), found.span)]
            fresh = [span for span in shown if overlap(span, at.stretch.fresh)]
            if not fresh:
                continue
            peers = filter(at.is_peers, self._sources.values.positions.get(value, ()))
            source = next((peer for peer in peers if self._was_only_drafted(value, peer)), None)
            if source is not None:
                yield Sighting("value", source, "the position in {}", at.stretch, fresh[-1], _DOUBT, value=value)

    def _was_only_drafted(self, value: Value, source: Output) -> bool:
        starts = {draft.text: draft.start for draft in self._drafts_before(source)}
        if not starts:
            return False
        texts = self._sources.origins.given[source.author].up_to(source.number)
        copies = [(text, found.span) for text in texts for found in self._short.standing_in(text).get(value, ())]
        return bool(copies) and all(span[0] >= starts.get(text, len(text.readable)) for text, span in copies)
