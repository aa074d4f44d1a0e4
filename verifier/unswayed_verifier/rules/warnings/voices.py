"""Warnings about a stream: signs that its voices are not really several."""

import itertools
from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed_verifier.rules.gates.voices import Stream
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.text.text import Text

_MOST_VOICES = 4
_ALIKE = 0.8  # the share of their words that two near-identical candidates have in common
_COMPARED = 16  # candidates of one tick
_RUBBER_STAMP_TICKS, _RUBBER_STAMP_SHARE = 5, 0.9
_STOCK_TICKS, _STOCK_WORDS = 3, 5  # a voice that repeats so short a phrase so often says nothing, in any language
_PLACEHOLDERS = frozenset(
    "".join(Text(phrase).words)
    for phrase in (
        "N/A, not applicable, none, nothing, nil, null, pass, skip, abstain, empty, no comment, no opinion, no input, "
        "nothing to add, nothing to say, nothing to report, TBD, same, same as above, ditto"
    ).split(",")
)


def voice_warnings(stream: Stream) -> Iterator[Finding]:
    chain = stream.view.chain
    if len(chain.names) > _MOST_VOICES:
        message = f"there are {len(chain.names)} voices, and more than {_MOST_VOICES} tend to blur"
        yield warning("many-voices", chain.opening.index, message)
    yield from _alike(stream)
    yield from _first_wins(stream)
    for voice in chain.names:
        yield from _says_nothing(stream, voice)


def _alike(stream: Stream) -> Iterator[Finding]:
    for tick in stream.ticks:
        candidates = tick.completion.candidates if tick.completion else {}
        compared = itertools.islice(candidates.items(), _COMPARED)
        words = {voice: set(Text(text).words) for voice, text in compared}
        for (one, these), (other, those) in itertools.combinations(words.items(), 2):
            if these and len(these & those) >= _ALIKE * len(these | those):
                message = f"in tick {tick.number}, {one_line(one)} and {one_line(other)} say nearly the same"
                yield warning("alike-candidates", tick.record.index, message)
                break


def _first_wins(stream: Stream) -> Iterator[Finding]:
    decided = [tick.completion for tick in stream.ticks if tick.completion and tick.completion.selected is not None]
    first_won = sum(completion.selected == next(iter(completion.candidates)) for completion in decided)
    if len(decided) >= _RUBBER_STAMP_TICKS and first_won >= _RUBBER_STAMP_SHARE * len(decided):
        message = f"the first candidate won {first_won} of {len(decided)} ticks. Shuffle the voices' order"
        yield warning("first-wins", stream.ticks[-1].record.index, message)


def _says_nothing(stream: Stream, voice: str) -> Iterator[Finding]:
    """A voice that only fills its place keeps V1 and V4 content, and adds no view."""
    said: list[str] = []
    phrases: set[str] = set()
    for tick in stream.ticks:
        if tick.completion and voice in tick.completion.candidates:
            said.append(tick.completion.candidates[voice])
            text = Text(said[-1])
            phrases.add("".join(text.words))
            if len(text.words) > _STOCK_WORDS or (len(phrases) > 1 and not phrases <= _PLACEHOLDERS):
                return
    if phrases <= _PLACEHOLDERS:
        enough = len(said) >= (1 if stream.view.chain.closed else 2)
    else:
        enough = len(said) >= _STOCK_TICKS
    if enough:
        message = (
            f'up to tick {len(stream.ticks)}, {one_line(voice)} has said no more than "{one_line(said[-1], 60)}". '
            "Give it a sharper description, or retire it"
        )
        yield warning("empty-voice", stream.ticks[-1].record.index, message, voice)
