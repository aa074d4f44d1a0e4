"""The first row of the table: a peer's stance, number or words under their name; and other text put in their mouth."""

import re
from collections.abc import Iterator
from fractions import Fraction

from unswayed_verifier.rules import rosters
from unswayed_verifier.rules.labels import Label, paragraph_end
from unswayed_verifier.rules.mentions import Names
from unswayed_verifier.rules.novelty import Novelty
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.sightings import Sighting
from unswayed_verifier.rules.sources import Sources
from unswayed_verifier.rules.spans import Span, consecutive, overlap
from unswayed_verifier.rules.stretches import Stretch
from unswayed_verifier.rules.text import GRAM, LONG, Text, grams_of
from unswayed_verifier.rules.values import Found, Values, begins_value, ends_clause, is_offered

LOGGED_FIRST = "the prompt was logged first"
_FOUR_WORDS = 8  # half-words
_LEADING = 3  # words by which a passage may follow its label, and still be what the label introduces
_SMALL_WORDS = frozenset("a an i no the in on it is so to do be all one".split())
_UNIT = re.compile(r" ?[^\s0-9]{1,12}(?: [a-z]{1,12})?[ \t]*(?:[.,;|\n]|$)")


class Named:
    """Reads the labels of one stretch, which `viewer` was shown in the entry with that number."""

    def __init__(
        self, sources: Sources, values: Values, novelty: Novelty, stretch: Stretch, viewer: int, number: int
    ) -> None:
        self._sources, self._values, self._novelty = sources, values, novelty
        self._stretch, self._text, self._viewer, self._number = stretch, stretch.text, viewer, number

    def sighting(self, label: Label, names: Names, is_roster: bool) -> Sighting | None:
        found = self._whole(label) or self._words(label, is_roster) or self._value(label, is_roster)
        if found is None or not (overlap(found.span, self._stretch.fresh) or overlap(label.name, self._stretch.fresh)):
            return None
        found.doubt = found.doubt or self._doubt(label, names, found)
        found.cited = "".join(self._text.words_in(_from_name(label, found.span)))
        return found

    def _may_be_shown(self, output: Output, label: Label) -> bool:
        return output.author == label.seat and (output.number < self._number or output.blind)

    def _likeliest(self, outputs: list[Output]) -> Output:
        """The latest before the prompt, or else the first after it."""
        return next((output for output in reversed(outputs) if output.number < self._number), outputs[0])

    def _was_example(self, label: Label, span: Span, source: Output) -> bool:
        """A label that was there before the output reports nothing."""
        return self._novelty.author_had(self._text, _from_name(label, span), source)

    def _whole(self, label: Label) -> Sighting | None:
        origins = self._sources.origins
        copies = origins.matcher.scan(self._text).wholes
        for whole in sorted(copies, key=len, reverse=True):
            span = next((span for span in copies[whole] if self._is_introduced(label, span)), None)
            parts = (
                [part for part in origins.matcher.parts[whole] if self._may_be_shown(part.output, label)]
                if span
                else []
            )
            if span is None or not parts:
                continue
            doubt = None
            if origins.copies_given(whole, parts[0].output):
                if self._was_example(label, span, parts[0].output):
                    continue
                doubt = "its author's own prompt had it too"
            source = self._likeliest([part.output for part in parts])
            what = "{}" if source.is_whole(parts[0].text) else "a part of {}"
            grams = frozenset(parts[0].text.grams())
            return Sighting("named", source, f"{what}, under their name", self._stretch, span, doubt, grams)
        return None

    def _is_introduced(self, label: Label, span: Span) -> bool:
        start, stop = label.passage
        if label.form == "heading" and start <= span[0] <= max(stop, start + 3):
            return span[0] < paragraph_end(self._text, (start, stop)) or self._leads(label, span)
        return label.form != "mention" and start <= span[0] < stop

    def _leads(self, label: Label, span: Span) -> bool:
        return len(self._text.within((label.passage[0], span[0]))) < _LEADING

    def _words(self, label: Label, is_roster: bool) -> Sighting | None:
        """Four words of theirs. Outputs are tried from the latest, which is usually the one."""
        origins, best = self._sources.origins, None
        if not origins.matcher.scan(self._text).grams:
            return None
        outputs = [one for one in self._sources.by_author.get(label.seat, ()) if self._may_be_shown(one, label)]
        for form in self._text.forms():
            words = form.within(label.passage)
            grams = grams_of(form.words[words.start : words.stop])
            for source in sorted(outputs, key=lambda output: (output.number > self._number, -output.number)):
                if source.grams.isdisjoint(grams):
                    continue
                for places in consecutive(place for place, gram in enumerate(grams) if gram in source.grams):
                    first, stop = words.start + places.start, words.start + places.stop + GRAM - 1
                    shared = set(grams[places.start : places.stop])
                    length, span = form.length(first, stop), form.span(first, stop)
                    if length >= _FOUR_WORDS and (best is None or length > best[0]):
                        found = self._judge_words(label, source, span, shared, length < LONG, is_roster)
                        best = (length, found) if found else best
                if best and best[0] >= form.length(words.start, words.stop) // 2:
                    return best[1]
        return best[1] if best else None

    def _judge_words(
        self, label: Label, source: Output, span: Span, shared: set[int], is_short: bool, is_roster: bool
    ) -> Sighting | None:
        if not (self._is_introduced(label, span) or label.form == "mention"):
            return None
        theirs = frozenset(shared - self._sources.origins.was_given(shared, source))
        is_casual = is_roster or label.form == "mention"
        if is_casual and (is_short or not theirs):
            return None
        # Four words in the midst of other text may be a common phrase.
        is_all = self._leads(label, span) or not is_short or label.form in ("record", "signature")
        if not theirs and (not self._leads(label, span) or self._was_example(label, span, source)):
            return None
        doubt = None
        if not theirs:
            doubt = "its author's own prompt had these words too"
        elif is_casual or not is_all:
            doubt = "so few words may stand there by chance"
        what = "words of {}, under their name"
        return Sighting("named", source, what, self._stretch, span, doubt, theirs or frozenset(shared))

    def _value(self, label: Label, is_roster: bool) -> Sighting | None:
        for place in label.places:
            for found in self._values.find(self._text, place):
                holders = [
                    one.output for one in self._values.holders[found.value] if self._may_be_shown(one.output, label)
                ]
                if not holders or overlap(found.span, label.name) or not self._stands(label, place, found, is_roster):
                    continue
                if not self._was_example(label, found.span, holders[0]):
                    doubt = "the name only stands near it" if label.form == "mention" else None
                    what, source = "the position in {}, under their name", self._likeliest(holders)
                    return Sighting("named", source, what, self._stretch, found.span, doubt, value=found.value)
        return None

    def _stands(self, label: Label, place: Span, found: Found, is_roster: bool) -> bool:
        text, span = self._text, found.span
        if is_offered(text, span):
            return False
        is_first, is_last = not text.within((place[0], span[0])), ends_clause(text, span)
        if is_last and (is_first or (begins_value(text, span) and label.form != "signature")):
            return True
        if is_roster or label.form in ("record", "mention"):
            return False
        if label.form == "signature":
            return not text.within((span[1], place[1])) and begins_value(text, span)
        if isinstance(found.value, Fraction):
            has_unit = _UNIT.match(text.readable, span[1]) is not None
            return is_last or (has_unit and (is_first or begins_value(text, span)))
        is_small = span[1] - span[0] == 1 and text.spaced or " ".join(found.value) in _SMALL_WORDS
        return is_last or (not is_small and (is_first or label.form == "sentence"))

    def _doubt(self, label: Label, names: Names, found: Sighting) -> str | None:
        text = self._text
        if found.source.number > self._number:
            return LOGGED_FIRST
        is_short = not Text(text.readable[found.span[0] : found.span[1]]).reaches(LONG)
        if is_short and self._novelty.was_early(text, _from_name(label, found.span), self._viewer):
            return "the same was in a prompt before any peer's output"
        if is_short and label.name != (0, 0) and rosters.may_name_something_else(text, label, names):
            return "the label may mean something else than the participant"
        return None

    def reports(self, label: Label, new: list[Span]) -> Iterator[Sighting]:
        """New text that a label puts in the mouth of a peer who has written something."""
        earlier = [one for one in self._sources.by_author.get(label.seat, ()) if one.number < self._number]
        start, stop = label.passage
        for sentence in new if earlier else ():
            if overlap(sentence, label.passage) and self._text.words_in(
                (max(sentence[0], start), min(sentence[1], stop))
            ):
                span = _from_name(label, (max(sentence[0], start), min(sentence[1], stop)))
                doubt = "it may be a rewording of what they wrote"
                yield Sighting(
                    "reported", earlier[-1], "new text under the name of {author}", self._stretch, span, doubt
                )
            if overlap(sentence, label.passage):
                return


def _from_name(label: Label, span: Span) -> Span:
    """A span together with its label, unless that is the message's own name."""
    return span if label.name == (0, 0) else (min(label.name[0], span[0]), max(label.name[1], span[1]))
