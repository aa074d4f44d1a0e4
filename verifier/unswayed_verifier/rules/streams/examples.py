"""Worked examples: lines under the voices' names that a prompt had before the model wrote the same.

A malformed reply that is shown back for a retry looks much like one, if that first call was never recorded. An example
shows itself by how it is introduced, and by staying in its place in later prompts.
"""

import bisect
import re
from collections.abc import Sequence
from typing import NamedTuple

from unswayed.voices.completion import parse_completion
from unswayed_verifier.rules.streams.voice_labels import Label
from unswayed_verifier.rules.text.text import Text

_INTRODUCES = re.compile(
    r"\b(?:examples?|e\.g|for instance|like (?:this|so)|such as|as follows|sample|template|format|form|layout)\b",
    re.IGNORECASE | re.ASCII,
)
_SELECTION = re.compile(r"[ *_`>#+-]{0,20}selected[ *_`]{0,20}:", re.IGNORECASE | re.ASCII)
_LETTER = re.compile(r"[^ -@\[-`{-~]")  # anything but ASCII's digits and marks
_LINES_BETWEEN_LABELS = 3
_REACH = 2000  # characters, before a block and after its last name


class Block(NamedTuple):
    """Lines under voices' names that stand together, with any selection after them, and the line that leads in."""

    lead_in: str
    lines: str

    @property
    def is_introduced(self) -> bool:
        return _INTRODUCES.search(self.lead_in) is not None

    @property
    def setting(self) -> str:
        """The lead-in without its numbers, which may count the ticks."""
        return "".join(_LETTER.findall(self.lead_in))


class Example(NamedTuple):
    block: Block
    may_be_a_reply: bool

    def excuses(self, later: Block) -> bool:
        stays = later.setting == self.block.setting or (later.is_introduced and self.block.is_introduced)
        return stays and not self.may_be_a_reply


def example_of(block: Block, winner: str, roster: Sequence[str]) -> Example:
    """`winner` is the skeleton of its tick's. A well-formed reply needs no retry, and a retry keeps its winner."""
    is_malformed = parse_completion(block.lines, roster).fault() is not None
    return Example(block, is_malformed and winner in Text(block.lines).skeleton and not block.is_introduced)


def block_at(text: Text, labels: Sequence[Label], place: int) -> Block:
    """The block of the saying that starts at this place."""
    readable = text.readable
    first = last = bisect.bisect_right(labels, place, key=lambda label: label.start) - 1

    def adjoin(earlier: int, later: int) -> bool:
        """A block has each voice once, and no more than the rest of a candidate between them."""
        between = readable[labels[earlier].start : labels[later].start].split("\n")[1:-1]
        is_ended = any(_SELECTION.match(line) or line.rstrip().endswith(":") for line in between)
        voices = [label.voice for label in labels[min(earlier, first) : max(later, last) + 1]]
        return not is_ended and len(list(filter(None, between))) <= _LINES_BETWEEN_LABELS and _all_differ(voices)

    while first > 0 and adjoin(first - 1, first):
        first -= 1
    while last + 1 < len(labels) and adjoin(last, last + 1):
        last += 1
    start, last_start = labels[first].start, labels[last].start
    before = readable[max(start - _REACH, 0) : start].split("\n")
    lead_in = next((line for line in reversed(before) if _LETTER.search(line)), "")
    last_line, *after = readable[last_start : last_start + _REACH].split("\n", _LINES_BETWEEN_LABELS + 1)
    selection = [line for line in after[:_LINES_BETWEEN_LABELS] if _SELECTION.match(line)]
    return Block(lead_in, "\n".join([readable[start:last_start] + last_line, *selection[:1]]))


def _all_differ(voices: list[str]) -> bool:
    return len(set(voices)) == len(voices)
