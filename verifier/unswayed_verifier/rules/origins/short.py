"""Short answers in new text: one that stands as a value, a count of votes, or the peers' average.

None of this depends on the language.
"""

import re
import statistics
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.sightings import Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.origins.values import Found, Value, numbers
from unswayed_verifier.rules.text.phrases import AVERAGES
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.standing import is_offered, stands_as_value
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View

_PHRASE = 8  # half-words from which a short answer counts inside prose too
_COUNT_AFTER = re.compile(
    r"""(?:["'*]{0,2}|[)\]](?=:)) ?[:=(×x|-]? ?\(?([0-9]{1,3})\)?[ \t]*(?:[,;}|\n票]|\.?$|\.\s|votes?(?![a-z]))"""
)
_COUNT_BEFORE = re.compile(
    r"""(?<![0-9.])([0-9]{1,3}) ?(?:[×x]|(?:\S{1,12} )?(?:for|für|pour|por|per|за)|votes?) ["'(*]{0,2}$"""
)
# "2 approvals, 0 objections", or a score such as "2-0", which is no range.
_TALLY = re.compile(r"(?<![0-9.])[0-9]{1,3}[^0-9.,;\n]{1,30}[,;] [^0-9\n]{0,20}[0-9]|[1-9][-–:]0(?![0-9])")
_TALLY_WORDS = 12
_DIGITS = re.compile("[0-9]{1,9}")
_UNANIMOUS = re.compile(r"""["'*]{0,2}:? ?\(?100 ?%""")
_LEADS = re.compile(r"""["'*]{0,2} (?:is (?:currently )?(?:in the lead|ahead|leading|winning)|leads(?! to))""")
_PRECISE = re.compile(r"[1-9][.,]?[0-9]")  # two significant digits
_ARTICLES = ("a", "I", "no")


class Position(NamedTuple):
    """A short answer in a prompt, and the peers' earlier outputs whose position it is."""

    found: Found
    outputs: list[Output]


class ShortAnswers:
    def __init__(self, view: View, sources: Sources) -> None:
        self._view, self._sources = view, sources
        self._standing: dict[Text, dict[Value, list[Found]]] = {}

    def positions(self, at: Occasion, sentence: Span) -> list[Position]:
        """The peers' positions that a sentence has, other than as choices."""
        text, values, positions = at.text, self._sources.values, []
        for found in values.find(text, sentence):
            written = text.readable[found.span[0] : found.span[1]]
            if is_offered(text, found.span) or (written in _ARTICLES and not stands_as_value(text, found.span)):
                continue
            # A manager that picks the next speaker replies with a name.
            if isinstance(found.value, tuple) and self._sources.names.seats_of(written):
                continue
            if peers := list(filter(at.is_peers, values.positions.get(found.value, ()))):
                positions.append(Position(found, peers))
        return positions

    def own(self, text: Text, viewer: int, number: int) -> list[Found]:
        """Where the viewer's own short answers stand as values: the last copies, one for each output."""
        if self._sources.first_output(viewer) >= number:
            return []
        copies = []
        for value, found in self.standing_in(text).items():
            outputs = self._sources.values.written.get((viewer, value), ())
            if count := sum(output.number < number and output.prompted for output in outputs):
                copies += found[-count:]
        return copies

    def sighting(self, at: Occasion, position: Position, sentence: Span) -> Sighting | None:
        found, chain = position.found, self._view.chain
        panellists = [output for output in position.outputs if not chain.is_moderator(output.author)]
        source = (panellists or position.outputs)[-1]
        if _is_counted(at.text, position):
            what, doubt = "a count of a peer's position", "it may be a tally of the others' answers"
            return Sighting("hearsay", source, what, at.stretch, sentence, doubt, value=found.value)
        if _stands(at.text, found) and self._is_surplus(at, found.value, source):
            what, doubt = "the position in {}", "it is too short to tell where it came from"
            return Sighting("value", source, what, at.stretch, found.span, doubt, value=found.value)
        return None

    def standing_in(self, text: Text) -> dict[Value, list[Found]]:
        if text not in self._standing:
            self._standing[text] = {}
            for found in self._sources.values.find(text, (0, len(text.readable))):
                if _stands(text, found):
                    self._standing[text].setdefault(found.value, []).append(found)
        return self._standing[text]

    def _is_surplus(self, at: Occasion, value: Value, source: Output) -> bool:
        """Choices in another order, or other examples, put a value into a new sentence. Then its author had it too."""

        def copies(stretches: set[Stretch]) -> int:
            return sum(len(self.standing_in(stretch.text).get(value, ())) for stretch in stretches)

        theirs = self._sources.first_prompt(source.author, source.number)
        given = {stretch for stretch in theirs if stretch.is_given}
        return copies({*self._sources.first_prompt(at.viewer, at.number), *at.prompt}) > copies(given)

    def tallies(self, at: Occasion, new: list[Span], source: Output) -> Iterator[Sighting]:
        """Counts that add up to the number of peers who have answered, whatever they are called."""
        for sentence in (sentence for sentence in new if _TALLY.search(at.text.readable, *sentence)):
            counts = [int(count) for count in _DIGITS.findall(at.text.readable, *sentence)]
            answered = sum(
                number < at.number for seat, number in self._view.chain.answered.items() if seat != at.viewer
            )
            if sum(counts) == answered > 1 and len(at.text.words_in(sentence)) <= _TALLY_WORDS:
                what, doubt = "counts that add up to the peers who had answered", "it may be a tally of their answers"
                yield Sighting("hearsay", source, what, at.stretch, sentence, doubt)

    def averages(self, at: Occasion, new: list[Span]) -> Iterator[Sighting]:
        """A number that is the mean or the median of the peers' differing numbers, to the digits that it shows.

        One that is called an average only has to lie between theirs.
        """
        shown = [(sentence, *number) for sentence in new for number in numbers(at.text, sentence)]
        latest = {one.output.author: one for one in self._sources.values.numbers if shown and at.is_peers(one.output)}
        given = [one.number for one in latest.values()]
        if len(set(given)) < 2:
            return
        averages, source = (statistics.mean(given), statistics.median(given)), list(latest.values())[-1].output
        for sentence, number, span in shown:
            written = at.text.readable[span[0] : span[1]]
            is_telling = _PRECISE.search(written) or (number.denominator > 1 and stands_as_value(at.text, span))
            is_equal = is_telling and any(_rounds_to(average, number, written) for average in averages)
            is_called_so = min(given) < number < max(given) and not AVERAGES.isdisjoint(at.text.words_in(sentence))
            if is_equal or is_called_so:
                what, doubt = "the average of the peers' numbers", "it may have been worked out from their answers"
                yield Sighting("hearsay", source, what, at.stretch, sentence, doubt, value=number)


def _stands(text: Text, found: Found) -> bool:
    is_phrase = isinstance(found.value, tuple) and len(found.value) * (2 if text.spaced else 1) >= _PHRASE
    return is_phrase or stands_as_value(text, found.span)


def _is_counted(text: Text, position: Position) -> bool:
    """Whether a position stands beside the number of peers who hold it, or is said to lead."""
    start, stop = position.found.span
    if _UNANIMOUS.match(text.readable, stop) or _LEADS.match(text.readable, stop):
        return True
    after = None if isinstance(position.found.value, Fraction) else _COUNT_AFTER.match(text.readable, stop)
    count = after or _COUNT_BEFORE.search(text.readable, max(start - 30, 0), start)
    return count is not None and int(count[1]) == len({output.author for output in position.outputs})


def _rounds_to(exact: Fraction, shown: Fraction, written: str) -> bool:
    decimals = re.search(r"[.,]([0-9]+)", written)
    places = (len(decimals[1]) if decimals else 0) + (2 if "%" in written and shown <= 1 else 0)
    return abs(exact - shown) <= Fraction(1, 2 * 10**places)
