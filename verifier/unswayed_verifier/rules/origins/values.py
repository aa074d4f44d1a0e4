"""The short parts of outputs: a stance, a number, a word or a sign. How one stands in a text, standing.py says."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from unswayed.common.stances import stance_number
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import LONG, Text

Value: TypeAlias = tuple[str, ...] | Fraction | str  # words, a number, or signs

_LONGEST = 120  # characters of a short part
_ENDING = 200  # characters in which an output states its conclusion
_FLAGS = re.IGNORECASE | re.ASCII | re.VERBOSE
_POSITION_KEY = re.compile(
    """answer | vote | verdict | stance | decision | choice | label | position | recommendation | forecast | probability
    | estimate | prediction""",
    _FLAGS,
)
_CONCLUSION = re.compile(
    r"""\\boxed\{ (?:\\text\{)? ([^{}]{1,40}) \}
      | (?:answer|verdict|vote|decision|choice|recommendation|probability|答案|答え) (?:\ is|[:：]) [:*\s$]{0,6}
        ([^\n]{1,40}?) [*.$]* (?:\n|$|\.\s)
      | \( ((?-i:[A-J])) \) [^\n(]{0,80} \s* $""",
    _FLAGS,
)
# "Yes, because …", but not the first key of some JSON.
_OPENING = re.compile(r"""(?![{\[]+["'][^"']*["']:)[*\s(]{0,4}([^\s.,:;!)*]{1,20})[*]{0,2}[.,:;!)](?:\s|$)""")
_NUMBER = re.compile(r"(?<![0-9A-Za-z.,])[-−]?(?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)( ?%| ?per ?cent)?(?![0-9A-Za-z])")
_COUNTER = re.compile(r"""\b(?:round|turn|step|page|line|id|index|seat|version|chunk|rank)["']?\s*[:=]?\s*$""", _FLAGS)


class Found(NamedTuple):
    value: Value
    span: Span


class Forecast(NamedTuple):
    output: Output
    number: Fraction


class _ShortPart(NamedTuple):
    """A position is looked for anywhere, and any other part only under its author's name."""

    raw: str
    is_position: bool


def _value(raw: str) -> Value | None:
    if not raw or len(raw) > _LONGEST:
        return None
    if (number := stance_number(raw)) is not None:
        return number
    text = Text(raw)
    return None if text.reaches(LONG) else tuple(text.words) or text.symbols or None


def last_line(output: Output) -> str:
    lines = output.reply.raw[-1000:].splitlines()
    return next((line for line in reversed(lines) if line.strip(' \t`$*-\\]}"')), "")


def _short_parts(output: Output) -> Iterator[_ShortPart]:
    reply = output.reply.raw.strip()
    yield _ShortPart(output.stance or "", True)
    for key, value in output.fields:
        yield _ShortPart(value, bool(_POSITION_KEY.search(key)) or (output.kind == "answer" and value.count(" ") >= 2))
    if not output.fields:
        line = last_line(output)
        yield _ShortPart(reply, True)
        yield _ShortPart(line, output.kind == "answer" and len(line) <= _LONGEST and len(Text(line).words) > 1)
    for conclusion in _CONCLUSION.finditer(reply[-_ENDING:]):
        yield _ShortPart(conclusion[1] or conclusion[2] or conclusion[3], False)
    if (opening := _OPENING.match(reply)) and _is_a_word_of_its_own(opening[1]):
        yield _ShortPart(opening[1], False)


def _is_a_word_of_its_own(opening: str) -> bool:
    """Not an item's number, nor a heading such as "Answer:"."""
    return stance_number(opening) is None and not _POSITION_KEY.fullmatch(opening)


class Values:
    def __init__(self, outputs: Iterable[Output]) -> None:
        self.of: dict[Output, set[Value]] = defaultdict(set)
        self.positions: dict[Value, list[Output]] = defaultdict(list)  # whose position each is, in the order of the log
        self.written: dict[tuple[int, Value], list[Output]] = defaultdict(list)  # by author
        self.numbers: list[Forecast] = []  # the answers whose position is a number
        self._known: set[Value] = set()
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first word
        for output in outputs:
            for raw, is_position in _short_parts(output) if output.kind != "draft" else ():
                if (value := _value(raw)) is not None:
                    self._add(output, value, is_position)
        self._signs = sorted(value for value in self._known if isinstance(value, str))
        self._has_numbers = any(isinstance(value, Fraction) for value in self._known)

    def _add(self, output: Output, value: Value, is_position: bool) -> None:
        if value not in self.of[output]:
            self.written[output.author, value].append(output)
        self.of[output].add(value)
        self._known.add(value)
        if isinstance(value, tuple):
            self._lengths[value[0]].add(len(value))
        if is_position and self.positions[value][-1:] != [output]:
            self.positions[value].append(output)
            if isinstance(value, Fraction) and output.kind == "answer":
                self.numbers.append(Forecast(output, value))

    def is_all_of(self, output: Output, value: Value) -> bool:
        return _value(output.reply.raw.strip()) == value

    def find(self, text: Text, span: Span) -> Iterator[Found]:
        if not self._lengths.keys().isdisjoint(text.words_in(span)):
            for first in (words := text.within(span)):
                for length in sorted(self._lengths.get(text.words[first], ()), reverse=True):
                    value = tuple(text.words[first : first + length])
                    if first + length <= words.stop and value in self._known:
                        yield Found(value, text.span(first, first + length))
        for number, where in numbers(text, span) if self._has_numbers else ():
            if number in self._known:
                yield Found(number, where)
        for signs in self._signs:
            for match in re.compile(re.escape(signs)).finditer(text.readable, *span):
                yield Found(signs, match.span())


def numbers(text: Text, span: Span) -> Iterator[tuple[Fraction, Span]]:
    """A percentage comes twice, since 35% may report 0.35 or 35. A number that counts rounds or pages is left out."""
    for match in _NUMBER.finditer(text.readable, *span):
        number = stance_number(match[0])
        if number is not None and not _COUNTER.search(text.readable, max(match.start() - 16, 0), match.start()):
            yield number, match.span()
            if match[1]:
                yield number * 100, match.span()
