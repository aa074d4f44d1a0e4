"""Short answers in new text: one that stands as a value, a count of a stance, or the peers' average.

None of this depends on the language.
"""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from unswayed_verifier.rules.mentions import Names
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.sightings import Sighting
from unswayed_verifier.rules.sources import Sources
from unswayed_verifier.rules.spans import Span
from unswayed_verifier.rules.stretches import Stretch
from unswayed_verifier.rules.text import Text
from unswayed_verifier.rules.values import Found, Value, Values, is_offered, numbers, stands_as_value
from unswayed_verifier.rules.view import View

_PHRASE = 4  # words from which a short answer counts inside prose too
_COUNT_AFTER = re.compile(
    r"""["')\]*]{0,2} ?[:=(×x|-]? ?\(?([0-9]{1,3})(?=\)?[ \t]*(?:[,;}|/\n票]|\.?$|\.\s|votes?\b))"""
)
_COUNT_BEFORE = re.compile(
    r"""(?<![0-9.])([0-9]{1,3}) ?(?:[×x]|(?:\S{1,12} )?(?:for|für|pour|por|per|за)|votes?) ["'(*]{0,2}$"""
)
_PRECISE = re.compile(r"[1-9][.,]?[0-9]")  # two significant digits


class Counts:
    def __init__(self, view: View, sources: Sources, values: Values, names: Names) -> None:
        self._view, self._sources, self._values, self._names = view, sources, values, names
        self._standing: dict[Text, Counter[Value]] = {}

    def _holders(self, value: Value, number: int) -> list[Output]:
        """The earlier outputs whose position it is."""
        return [one.output for one in self._values.holders[value] if one.telling and one.output.number < number]

    def positions(self, text: Text, sentence: Span, viewer: int, number: int) -> list[tuple[Found, list[Output]]]:
        """The peers' positions that a sentence has, other than as choices, each with who holds it."""
        positions = []
        for found in self._values.find(text, sentence):
            written = text.readable[found.span[0] : found.span[1]]
            peers = [output for output in self._holders(found.value, number) if output.author != viewer]
            # A manager that picks the next speaker replies with a name.
            is_name = not isinstance(found.value, Fraction) and self._names.seats_of(written)
            is_article = written in ("a", "I", "no") and not stands_as_value(text, found.span)
            if peers and not is_name and not is_article and not is_offered(text, found.span):
                positions.append((found, peers))
        return positions

    def own(self, text: Text, viewer: int, number: int) -> list[Found]:
        """Where the viewer's own short answers stand as values, one copy for each."""
        copies, met = [], Counter[Value]()
        for found in self._values.find(text, (0, len(text.readable))):
            met[found.value] += (stands := stands_as_value(text, found.span))
            own = (one for one in self._holders(found.value, number) if one.author == viewer and one.prompted)
            if stands and met[found.value] <= sum(1 for _ in own):
                copies.append(found)
        return copies

    def sightings(
        self, stretch: Stretch, sentence: Span, prompt: list[Stretch], viewer: int, number: int
    ) -> Iterator[Sighting]:
        text = stretch.text
        for found, peers in self.positions(text, sentence, viewer, number):
            source = next((one for one in reversed(peers) if not self._view.chain.is_moderator(one.author)), peers[-1])
            if self._is_counted(text, found, peers):
                doubt = "it may be a tally of the others' answers"
                yield Sighting(
                    "hearsay", source, "a count of a peer's position", stretch, sentence, doubt, value=found.value
                )
            elif self._stands(text, found) and self._is_surplus(found.value, prompt, source):
                what, doubt = "the position in {}", "it is too short to tell where it came from"
                yield Sighting("value", source, what, stretch, found.span, doubt, value=found.value)

    def _stands(self, text: Text, found: Found) -> bool:
        is_phrase = isinstance(found.value, tuple) and len(found.value) >= (_PHRASE if text.spaced else 2 * _PHRASE)
        return is_phrase or stands_as_value(text, found.span)

    def _is_counted(self, text: Text, found: Found, peers: list[Output]) -> bool:
        start, stop = found.span
        after = None if isinstance(found.value, Fraction) else _COUNT_AFTER.match(text.readable, stop)
        count = after or _COUNT_BEFORE.search(text.readable, max(start - 30, 0), start)
        return count is not None and int(count[1]) == len({output.author for output in peers})

    def _copies(self, text: Text) -> Counter[Value]:
        if text not in self._standing:
            found = self._values.find(text, (0, len(text.readable)))
            self._standing[text] = Counter(one.value for one in found if self._stands(text, one))
        return self._standing[text]

    def _is_surplus(self, value: Value, prompt: list[Stretch], source: Output) -> bool:
        """Choices in another order, or other examples, put a value into a new sentence. Then its author had it too."""
        first = self._sources.first_prompts.get(source.author)
        theirs = self._sources.stretches[first] if first is not None and first <= source.number else []
        explained = sum(self._copies(one.text)[value] for one in theirs if one.channel != "turn" or one.example)
        return sum(self._copies(one.text)[value] for one in prompt) > explained

    def average(self, stretch: Stretch, new: list[Span], viewer: int, number: int) -> Sighting | None:
        """A number that is the mean or the median of the peers' differing numbers, to the digits that it shows."""
        latest = {}
        for output, held in self._values.numbers:
            if output.author != viewer and output.number < number:
                latest[output.author] = (output, held)
        given = [held for _, held in latest.values()]
        if len(set(given)) < 2:
            return None
        averages = (statistics.mean(given), statistics.median(given))
        for sentence in new:
            for shown, span in numbers(stretch.text, sentence):
                written = stretch.text.readable[span[0] : span[1]]
                if _PRECISE.search(written) and any(_rounds_to(one, shown, written) for one in averages):
                    source, doubt = [*latest.values()][-1][0], "it may have been worked out from their answers"
                    return Sighting(
                        "hearsay", source, "the average of the peers' numbers", stretch, sentence, doubt, value=shown
                    )
        return None


def _rounds_to(exact: Fraction, shown: Fraction, written: str) -> bool:
    decimals = re.search(r"[.,]([0-9]+)", written)
    places = (len(decimals[1]) if decimals else 0) + (2 if "%" in written and shown <= 1 else 0)
    return abs(exact - shown) <= Fraction(1, 2 * 10**places)
