"""Where a prompt puts words under a voice's name: `[voice: critic] No.`, `critic: No.`, or so in JSON or a table."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unswayed.format.names import fold_voice
from unswayed.voices.completion import TAG
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text

_AFTER_A_NAME = r"""(?: ["'] ,\s* ["'] [a-z_]{1,20} ["'] \s*: | [ *_`"')]{0,6} [\]:|>—–] | [ ]-[ ]
    | (?:\ [a-z]{2,12}){1,3} (?: : | ,?\ (?=") ) )"""  # the last as in `critic had warned: No.`
_PADDING = re.compile(r"""[\s*_`"':]{0,20}""")
_MAY_END = re.compile(r"""["'](?=[,}\]])|[|<(。]|[.?!,;](?!\S)| selected:""")
_ENDS_TRIED = 4
_LONGEST = 1000  # characters. A longer saying is found without its label


class VoiceKey(NamedTuple):
    """A voice and some words, with spelling put aside."""

    voice: str
    key: str


class Saying(NamedTuple):
    voice_key: VoiceKey
    span: Span


class Label(NamedTuple):
    """`sayings` are the ways to cut what follows a name: the rest of the line first, and then ever shorter."""

    is_tag: bool
    sayings: list[Saying]
    start: int  # of the name or its tag

    @property
    def voice(self) -> str:
        return self.sayings[0].voice_key.voice


def key_of(text: Text) -> str:
    return text.skeleton or text.symbols


def sayings_in(readable: str, voice: str, start: int, stop: int) -> list[Saying]:
    """Those on the line that starts there."""
    stop = min(stop, start + _LONGEST)
    if (line_end := readable.find("\n", start, stop)) >= 0:
        stop = line_end
    marks = itertools.islice(_MAY_END.finditer(readable, start, stop - 1), _ENDS_TRIED)
    ends = [stop, *reversed([mark.start() for mark in marks])]
    return [Saying(VoiceKey(voice, _key(readable[start:end])), (start, end)) for end in ends]


@functools.lru_cache(maxsize=256)  # each prompt repeats the same instructions and examples
def _key(words: str) -> str:
    return key_of(Text(words))


def split_sayings(labels: Sequence[Label]) -> Iterator[Saying]:
    """What a voice says under one tag and its next, joined."""
    previous: dict[str, Saying] = {}
    for this in (label.sayings[0] for label in labels if label.is_tag):
        voice, key = this.voice_key
        if last := previous.get(voice):
            yield Saying(VoiceKey(voice, last.voice_key.key + key), (last.span[0], this.span[1]))
        previous[voice] = this


class LabelReader:
    def __init__(self, voices: Sequence[str]) -> None:
        names = "|".join(map(re.escape, sorted(set(voices), key=len, reverse=True)))
        plain_label = rf"(?<![A-Za-z0-9-]) (?P<name> {names} ) {_AFTER_A_NAME}"
        self._label = re.compile(f"{TAG.pattern}|(?xa:{plain_label})", re.IGNORECASE)
        self._hints = {"voice", *(Text(voice).skeleton for voice in voices)}
        self._read: dict[str, list[Label]] = {}

    def labels(self, text: Text) -> list[Label]:
        if not any(hint in text.skeleton for hint in self._hints):
            return []
        if text.raw not in self._read:
            self._read[text.raw] = list(self._last_first(text.readable))[::-1]
        return self._read[text.raw]

    def _last_first(self, readable: str) -> Iterator[Label]:
        stop = len(readable)  # a name within what is said does not end it, but the next tag does
        for match in reversed(list(self._label.finditer(readable))):
            padding = _PADDING.match(readable, match.end(), stop)
            start = padding.end() if padding else match.end()
            is_tag = match["voice"] is not None
            voice = fold_voice(match["voice"] or match["name"])
            yield Label(is_tag, sayings_in(readable, voice, start, stop), match.start())
            if is_tag:
                stop = match.start()
