"""A peer's whole output, or a long excerpt, in a message. Where it stands makes it contact or a doubt."""

import bisect
from collections import Counter
from collections.abc import Iterator, Set
from itertools import chain, islice

from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copies import LONG, STRIDE, Copy, Source, copy_in, holds_whole
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.evidence.stock import OldWording, Read, Stock
from unswayed_verifier.rules.text.text import Text

_AHEAD = 8  # outputs, among which the reader's answer to a prompt is looked for


class Copied:
    def __init__(self, stock: Stock) -> None:
        self._stock = stock
        self._may_copy: dict[Text, bool] = {}
        self._written: set[int] = set()  # enough of the grams of the first so many sources
        self._sources = 0

    def _may_be_a_copy(self, text: Text) -> bool:
        if added := self._stock.sources[self._sources :]:
            self._written.update(chain.from_iterable(source.text.every_gram(STRIDE) for source in added))
            self._sources, self._may_copy = self._sources + len(added), {}
        if text not in self._may_copy:
            self._may_copy[text] = bool(self._written) and not self._written.isdisjoint(text.every_gram())
        return self._may_copy[text]

    def in_message(self, read: Read) -> Iterator[Sighting]:
        """Two outputs may share wording, and a passage counts only for the one that it fits best."""
        text, turn = read.text, read.turn
        if self._stock.is_common(read) or not self._may_be_a_copy(text):
            return
        unclaimed = set(self._stock.wrote[turn.seat].grams.lacked(text.gram_set, turn.number - 1))
        for source in self._candidates(read, unclaimed):
            if sighting := self._copy_of(read, source, source.text.gram_set & unclaimed):
                unclaimed -= source.text.gram_set if sighting.doubt is None else set()
                yield sighting

    def _candidates(self, read: Read, grams: set[int]) -> list[Source]:
        stock = self._stock
        counts = Counter(stock.authors_of(grams, read))

        def rank(source: Source) -> tuple[bool, bool, bool, int, int]:
            output = source.record
            is_allowed, is_earlier = stock.permission.allows(output, read.turn), output.number < read.record.number
            is_whole, shared = holds_whole(read.text, source.text), len(source.text.gram_set & grams)
            return not is_allowed, not is_earlier, not is_whole, -shared, output.number

        sources = (one for one, count in counts.items() if count >= STRIDE and stock.may_be_in(read, one))
        return sorted(sources, key=rank)

    def _copy_of(self, read: Read, source: Source, shared: Set[int]) -> Sighting | None:
        if not shared:
            return None
        fresh, answer = OldWording(self._stock, read, source).not_given(shared), self._answer_to(read)
        copy = copy_in(read.text, source, fresh)
        # Models of one kind word things alike, so an excerpt that the reader goes on to write may be their own draft.
        if copy and answer and not copy.is_whole and read.message.role != "tool":
            copy = copy_in(read.text, source, fresh - answer.gram_set)
        if copy is None:
            return None
        what = "{}" if copy.is_whole else f"{int(copy.length)} words of {{}}"
        sighting = Sighting(read.record, source, what, read.message, read.text, copy)
        if _is_a_draft(answer, read.text, copy):
            sighting.doubt = sightings.OWN_DRAFT
        elif not (copy.is_whole and copy.length >= LONG) and (read.message.role != "user" or read.follows_a_step):
            sighting.doubt = sightings.ONE_SOURCE
        if source.record.number >= read.record.number:
            if sighting.doubt:
                return None  # the order explains it, and so does something else
            sighting.doubt = sightings.LOGGED_FIRST
        return sighting

    def _answer_to(self, read: Read) -> Text | None:
        """The reader's next answer or, if none is near, their next output."""
        own = self._stock.by_author[read.turn.seat]
        place = bisect.bisect_left(own, read.turn.number, key=lambda source: source.record.number)
        following = own[place : place + _AHEAD]
        answers = (one for one in following if one.record.kind == "answer" and not one.is_reasoning)
        return next((one.text for one in chain(answers, islice(following, 1))), None)


def _is_a_draft(answer: Text | None, text: Text, copy: Copy) -> bool:
    """Whether the message holds the reader's own answer whole, and that has the copied words."""
    return answer is not None and holds_whole(text, answer) and answer.gram_set.issuperset(copy.grams)
