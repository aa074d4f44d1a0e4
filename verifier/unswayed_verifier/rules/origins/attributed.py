"""Whether what one label introduces is the named one's: a part of an output, four of its words, or its position."""

import bisect
import re
from fractions import Fraction
from typing import NamedTuple

from unswayed_verifier.rules.origins.novelty import Novelty
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.sightings import Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.values import Found
from unswayed_verifier.rules.text.labels import Label, paragraph_end
from unswayed_verifier.rules.text.spans import Span, consecutive, overlap
from unswayed_verifier.rules.text.standing import begins_value, ends_clause, is_offered
from unswayed_verifier.rules.text.text import GRAM, LONG, Text, grams_of

_FOUR_WORDS = 8  # half-words
_LEADING = 3  # words by which a passage may follow its label, and still be what the label introduces
_SMALL_WORDS = frozenset("a an i no the in on it is so to do be all one".split())
_UNIT = re.compile(r" ?[^\s0-9]{1,12}(?: [a-z]{1,12})?[ \t]*(?:[.,;|\n]|$)")  # what may follow a number


class Run(NamedTuple):
    """Words in a row that an output has too."""

    length: int
    span: Span
    grams: set[int]


class Attributed:
    def __init__(self, sources: Sources, novelty: Novelty, at: Occasion, label: Label) -> None:
        self._sources, self._origins, self._novelty = sources, sources.origins, novelty
        self._at, self._text, self._label = at, at.text, label

    def _may_be_shown(self, output: Output) -> bool:
        return output.author == self._label.seat and (output.number < self._at.number or output.blind)

    def _outputs(self) -> list[Output]:
        return list(filter(self._may_be_shown, self._sources.by_author[self._label.seat]))

    def _likeliest_first(self, outputs: list[Output]) -> list[Output]:
        """The latest before the prompt, and last those after it."""
        before = [output for output in outputs if output.number < self._at.number]
        return before[::-1] + outputs[len(before) :]

    def _was_example(self, span: Span, source: Output) -> bool:
        """A label that was there before the output reports nothing."""
        return self._label.is_written and self._novelty.author_had(self._text, self._label.with_name(span), source)

    def _leads(self, span: Span) -> bool:
        return len(self._text.words_in((self._label.passage[0], span[0]))) < _LEADING

    def _is_introduced(self, span: Span) -> bool:
        """Whether a passage under the label belongs to it. After a heading, only the first paragraph does."""
        label = self._label
        if label.form != "heading" or not label.is_written:
            return True
        return self._leads(span) or span[0] < paragraph_end(self._text, label.passage)

    def whole(self, wholes: list[tuple[Span, str]]) -> Sighting | None:
        """`wholes` are the text's copies of long parts, in order."""
        start, stop = self._label.passage
        first, last = (bisect.bisect_left(wholes, place, key=lambda copy: copy[0][0]) for place in (start, stop))
        for span, whole in wholes[first:last] if self._label.form != "mention" else ():
            parts = [part for part in self._origins.matcher.parts[whole] if self._may_be_shown(part.output)]
            if not parts or not self._is_introduced(span):
                continue
            earliest, doubt = parts[0], None
            if self._origins.copies_given(whole, earliest.output):
                if self._was_example(span, earliest.output):
                    continue
                doubt = "its author's own prompt had it too"
            source = self._likeliest_first([part.output for part in parts])[0]
            what = "{}, under their name" if source.is_whole(earliest.text) else "a part of {}, under their name"
            return Sighting("named", source, what, self._at.stretch, span, doubt, frozenset(earliest.text.grams()))
        return None

    def words(self, is_roster: bool) -> Sighting | None:
        """The longest run of their words, or the first that is most of the passage."""
        best, longest = None, 0
        for form in self._text.forms():
            words = form.within(self._label.passage)
            grams = grams_of(form.words[words.start : words.stop])
            for source in self._likeliest_first(self._outputs()):
                for run in runs_of(form, words.start, grams, source):
                    if run.length > longest and (found := self._judge_run(run, source, is_roster)):
                        best, longest = found, run.length
                if best and 2 * longest >= form.length(words.start, words.stop):
                    return best
        return best

    def _judge_run(self, run: Run, source: Output, is_roster: bool) -> Sighting | None:
        theirs = run.grams - self._origins.was_given(run.grams, source)
        is_all = self._leads(run.span) and len(self._text.words_in((run.span[1], self._label.places[0][1]))) <= 1
        is_casual, is_short = (is_roster and not is_all) or self._label.form == "mention", run.length < LONG
        if not self._is_introduced(run.span) or (is_casual and (is_short or not theirs)):
            return None
        doubt = None
        if not theirs:
            if not self._leads(run.span) or self._was_example(run.span, source):
                return None
            doubt = "its author's own prompt had these words too"
        elif is_casual or (is_short and not self._leads(run.span) and self._label.form in ("heading", "sentence")):
            doubt = "so few words may stand there by chance"
        what, wording = "words of {}, under their name", frozenset(theirs or run.grams)
        return Sighting("named", source, what, self._at.stretch, run.span, doubt, wording)

    def value(self, is_roster: bool) -> Sighting | None:
        values, label = self._sources.values, self._label
        for place in label.places:
            for found in values.find(self._text, place):
                if overlap(found.span, label.name) or not self._stands(place, found, is_roster):
                    continue
                holders = list(filter(self._may_be_shown, values.written.get((label.seat, found.value), ())))
                if holders and not self._was_example(found.span, holders[0]):
                    doubt = "the name only stands near it" if label.form == "mention" else None
                    what, source = "the position in {}, under their name", self._likeliest_first(holders)[0]
                    return Sighting("named", source, what, self._at.stretch, found.span, doubt, value=found.value)
        return None

    def _stands(self, place: Span, found: Found, is_roster: bool) -> bool:
        """A value of its own always counts. In prose it counts only where the label gives them the floor."""
        text, span, form = self._text, found.span, self._label.form
        if is_offered(text, span):
            return False
        is_first, is_last = not text.words_in((place[0], span[0])), ends_clause(text, span)
        is_announced = is_first or begins_value(text, span)
        if form == "signature":
            return is_announced and not text.words_in((span[1], place[1]))
        if form == "mention":
            if self._is_supposed() or self._is_a_bound():
                return False
            follows_name = span[0] > self._label.name[0] and not text.words_in((self._label.name[1], span[0]))
            heads_names = is_announced and text.readable[span[1] : span[1] + 3].lstrip("\"'").startswith(":")
            return heads_names or (is_last and (is_announced or follows_name or not _is_small(text, found)))
        if is_roster or form == "record":
            return is_last and is_announced
        if isinstance(found.value, Fraction):
            return is_last or (is_announced and _UNIT.match(text.readable, span[1]) is not None)
        return is_last or (not _is_small(text, found) and (is_first or form == "sentence"))

    def _is_supposed(self) -> bool:
        """As in "if ana says no"."""
        start = self._label.name[0]
        return self._text.words_in((max(start - 10, 0), start))[-1:] in (["if"], ["whether"], ["unless"])

    def _is_a_bound(self) -> bool:
        """As in "max 5", where a participant is called Max."""
        return self._text.readable[slice(*self._label.name)] in ("min", "max")


def _is_small(text: Text, found: Found) -> bool:
    """A number, a letter or a word that any sentence may have."""
    if isinstance(found.value, Fraction):
        return True
    return (found.span[1] - found.span[0] == 1 and text.spaced) or " ".join(found.value) in _SMALL_WORDS


def runs_of(form: Text, start: int, grams: list[int], source: Output) -> list[Run]:
    """`grams` are the form's, from the word `start`."""
    if source.grams.isdisjoint(grams):
        return []
    runs = []
    for places in consecutive(place for place, gram in enumerate(grams) if gram in source.grams):
        first, stop = start + places.start, start + places.stop + GRAM - 1
        runs.append(Run(form.length(first, stop), form.span(first, stop), set(grams[places.start : places.stop])))
    return [run for run in runs if run.length >= _FOUR_WORDS]
