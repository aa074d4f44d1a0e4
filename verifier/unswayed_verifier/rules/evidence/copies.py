"""Whether a message holds a whole output, or a long excerpt of one. Lengths are in words."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import NamedTuple

from unswayed.common.stances import StanceKey, stance_key
from unswayed.format.caching import cached_property
from unswayed.format.record import Record
from unswayed.voices.completion import split_reasoning
from unswayed_verifier.rules.evidence.labels import LONGEST_VALUE
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.rules.text.text import GRAM, Text

SHORT = 6  # from which a whole output is a copy
LONG = 12  # from which an excerpt is one, and a whole output is one wherever it stands
STRIDE = SHORT - GRAM + 1  # so each copy has a gram at one of every so many places
_WHOLE = 0.9  # the share of its grams that make an output whole
# One that never ends is read only once. A colon follows a key.
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)("?)(:?)', re.DOTALL)


@dataclass(eq=False)
class Source:
    """Something that a model or a person wrote. `voice` is that of a stream's candidate."""

    record: Record
    text: Text
    is_reasoning: bool = False
    voice: str = ""

    @cached_property
    def reply(self) -> str:
        return split_reasoning(self.text.raw)[1]

    @cached_property
    def _strings(self) -> list[tuple[str, bool]]:
        """Those of its JSON, and whether each is a key."""
        found = _STRING.findall(self.reply) if '":' in self.reply else []
        return [(string, bool(colon)) for string, end, colon in found if end]

    @cached_property
    def parts(self) -> list[Text]:
        """What may be passed on by itself: all of it, the reply after a think block, and each string of its JSON."""
        raw, reply = self.text.raw, self.reply
        strings = [string for string, _ in self._strings]
        return [self.text, *(Text(part) for part in dict.fromkeys([reply, *strings]) if part != raw)]

    @cached_property
    def positions(self) -> list[StanceKey]:
        """Its stance, and its text if that is short. An answer in JSON may have its stance in any value."""
        record = self.record
        held = [] if self.is_reasoning else [record.content.stance, self.text.raw, self.reply]
        if held and record.kind == "answer" and "stance" not in record.statement.content:
            held += [string for string, is_a_key in self._strings if not is_a_key]
        return [stance_key(one) for one in held if one and len(one) <= LONGEST_VALUE]

    def run_in(self, message: Text, first: int) -> Span:
        """Where a message goes on with its words, from a gram that they share."""
        stop = first
        while stop < len(message.grams) and message.grams[stop] in self.text.gram_set:
            stop += 1
        return message.span(first, stop + GRAM - 1)


class Copy(NamedTuple):
    """`grams` are those of the source that the message has, and `length` counts the words that are no old wording."""

    is_whole: bool
    length: float
    grams: list[int]


def copy_in(message: Text, source: Source, fresh: Set[int]) -> Copy | None:
    """`fresh` are the grams that they share, less old wording, which the author was given or the reader had."""
    if len(fresh) < STRIDE:
        return None
    run = longest_run(source.text, fresh)
    copies = [*_wholes(message, source, fresh), Copy(False, _length(len(set(run)), source.text), run)]
    found = [copy for copy in copies if copy.length >= (SHORT if copy.is_whole else LONG)]
    return max(found, key=lambda copy: (copy.length >= LONG, copy.is_whole, copy.length), default=None)


def holds_whole(message: Text, text: Text) -> bool:
    return bool(text.grams) and len(text.gram_set & message.gram_set) >= _WHOLE * len(text.gram_set)


def _wholes(message: Text, source: Source, fresh: Set[int]) -> Iterator[Copy]:
    for part in source.parts:
        if holds_whole(message, part):
            shared = [gram for gram in part.grams if gram in message.gram_set]
            yield Copy(True, _length(len(part.gram_set & fresh), part), shared)


def longest_run(text: Text, wanted: Set[int]) -> list[int]:
    """The most of those grams that a text has in a row."""
    grams = text.grams
    best, start = range(0), 0
    for place, gram in enumerate(grams):
        if gram not in wanted:
            start = place + 1
        elif place + 1 - start > len(best):
            best = range(start, place + 1)
    return grams[best.start : best.stop]


def _length(grams: int, text: Text) -> float:
    return (grams + GRAM - 1) * text.weight if grams else 0


def place_of(grams: list[int], message: Text) -> Span:
    """Where the message has most of these grams in a row, with small changes in between."""
    wanted = set(grams)
    stretches: list[list[int]] = []
    for place in (place for place, gram in enumerate(message.grams) if gram in wanted):
        if stretches and place - stretches[-1][-1] <= 2 * GRAM:
            stretches[-1].append(place)
        else:
            stretches.append([place])
    longest = max(stretches, key=len)
    return message.span(longest[0], longest[-1] + GRAM)
