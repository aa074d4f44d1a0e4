"""Short answers: a stance, a number, a word or a sign. Any text may hold one, so it matters how it stands there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from unswayed.common.stances import stance_number
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.phrases import ALTERNATIVES, COPULAS, GROUNDS, PREPOSITIONS, REPORTING
from unswayed_verifier.rules.spans import Span
from unswayed_verifier.rules.text import LONG, Text

Value: TypeAlias = tuple[str, ...] | Fraction | str  # words, a number, or signs

_LONGEST = 120  # characters of a short answer
_REACH = 60  # characters that are read on each side of one
_FLAGS = re.IGNORECASE | re.ASCII
_POSITION_KEY = re.compile(
    "answer|vote|verdict|stance|decision|choice|label|position|recommendation|forecast|probability|estimate|prediction",
    _FLAGS,
)
_CONCLUSION = re.compile(
    r"""\\boxed\{ (?:\\text\{)? ([^{}]{1,40}) \}
      | (?:answer|verdict|vote|decision|choice|recommendation) (?:\ is|:) [:*\s$]{0,6} ([^\n]{1,40}?) [*.$]* (?:\n|$|\.\s)
      | \( ((?-i:[A-J])) \) [^\n(]{0,80} \s* $""",
    _FLAGS | re.VERBOSE,
)
_OPENING = re.compile(r"[*\s(]{0,4}([^\s.,:;!)*]{1,20})[*]{0,2}[.,:;!)](?:\s|$)")
_NUMBER = re.compile(r"(?<![0-9A-Za-z.,])[-−]?(?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)( ?%| ?per ?cent)?(?![0-9A-Za-z])")
_CLOSERS = " \t\"'*_`)]}$”’»」"
_OPENERS = " \t\"'*_`([{$€£“‘«「"
_ENDS = tuple(".,;!|<(/–—-。、\n")
_DELIMITERS = tuple(":=|>→–—-•,\t")
_COUNTER = re.compile(r"""\b(?:round|turn|step|page|line|id|index|seat|version|chunk|rank)["']?\s*[:=]?\s*$""", _FLAGS)


class Holder(NamedTuple):
    """`telling` says that the value is the output's position, so that it is looked for without a name too."""

    output: Output
    telling: bool


class Found(NamedTuple):
    value: Value
    span: Span


def _value(raw: str) -> Value | None:
    if len(raw) > _LONGEST:
        return None
    text = Text(raw)
    if (number := stance_number(raw)) is not None:
        return number
    return None if text.reaches(LONG) else tuple(text.words) or text.symbols or None


def last_line(output: Output) -> str:
    lines = output.reply.raw[-1000:].splitlines()
    return next((line for line in reversed(lines) if line.strip(' \t`$*-\\]}"')), "")


def _short_parts(output: Output) -> Iterator[tuple[str, bool]]:
    reply = output.reply.raw.strip()
    yield output.stance or "", True
    for key, value in output.fields:
        yield value, bool(_POSITION_KEY.search(key)) or value.count(" ") >= 2
    if not output.fields:
        line = last_line(output)
        yield reply, True
        yield line, output.kind == "answer" and len(Text(line).words) > 1
    for conclusion in _CONCLUSION.finditer(reply[-300:]):
        yield conclusion[1] or conclusion[2] or conclusion[3], False
    if (opening := _OPENING.match(reply)) and stance_number(opening[1]) is None:
        yield opening[1], False


class Values:
    """The short parts of all outputs."""

    def __init__(self, outputs: Iterable[Output]) -> None:
        self.holders: dict[Value, list[Holder]] = defaultdict(list)  # in the order of the log
        self.of: dict[Output, dict[Value, bool]] = defaultdict(dict)
        for output in outputs:
            for raw, telling in _short_parts(output) if output.kind != "draft" else ():
                if (value := _value(raw)) is not None:
                    self.of[output][value] = telling or self.of[output].get(value, False)
            for value, telling in self.of[output].items():
                self.holders[value].append(Holder(output, telling))
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first word
        for value in self.holders:
            if isinstance(value, tuple):
                self._lengths[value[0]].add(len(value))
        self._signs = [value for value in self.holders if isinstance(value, str)]
        self.numbers = [  # the answers whose position is a number
            (output, value)
            for output, values in self.of.items()
            for value, telling in values.items()
            if telling and isinstance(value, Fraction) and output.kind == "answer"
        ]
        self._has_numbers = any(isinstance(value, Fraction) for value in self.holders)

    def find(self, text: Text, span: Span) -> Iterator[Found]:
        if not self._lengths.keys().isdisjoint(text.words_in(span)):
            for first in (words := text.within(span)):
                for length in sorted(self._lengths.get(text.words[first], ()), reverse=True):
                    value = tuple(text.words[first : first + length])
                    if first + length <= words.stop and value in self.holders:
                        yield Found(value, text.span(first, first + length))
        for number, where in numbers(text, span) if self._has_numbers else ():
            if number in self.holders:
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


def _line_around(text: Text, span: Span) -> tuple[Span, Span]:
    """What stands near a span on its line, before it and after it."""
    start, stop = max(span[0] - _REACH, 0), span[1] + _REACH
    line_end = text.readable.find("\n", span[1], stop)
    before = max(text.readable.rfind("\n", start, span[0]) + 1, start)
    return (before, span[0]), (span[1], min(stop, len(text.readable)) if line_end < 0 else line_end)


def is_offered(text: Text, span: Span) -> bool:
    """Whether it is one of some choices: `A or B`, `hold, wait or ship`, `yes/no`."""
    before, after = _line_around(text, span)
    following = re.split(r"""[.;:!?|]|["'],""", text.readable[after[0] : after[1]], maxsplit=1)[0]
    items = [Text(item).words for item in following.split(",")]
    listed = next((item for item in items if len(item) != 1 and (item or item is not items[0])), items[-1])
    if not ALTERNATIVES.isdisjoint([*listed[:2], *text.words_in(before)[-1:]]):
        return True
    return text.readable.endswith("/", 0, span[0]) != text.readable.startswith("/", span[1])


def ends_clause(text: Text, span: Span) -> bool:
    """Whether nothing follows but punctuation or the grounds for it."""
    _, after = _line_around(text, span)
    following = text.readable[after[0] : after[1]]
    if following[:1] in ("-", "'", "’", ".") and text.words_in((span[1] + 1, span[1] + 2)):  # `no-one`, `a.m.`
        return False
    rest = following.lstrip(_CLOSERS)
    return (
        not rest or rest.startswith(_ENDS) or "\t" in following[:2] or not GROUNDS.isdisjoint(text.words_in(after)[:1])
    )


def begins_value(text: Text, span: Span) -> bool:
    """Whether what precedes it announces a value: a colon, a cell's edge, `was`, `voted for`, or nothing at all."""
    before, after = _line_around(text, span)
    preceding, words = text.readable[before[0] : before[1]].rstrip(_OPENERS.replace("\t", "")), text.words_in(before)
    if not words:
        # `A. Jupiter` and `1. Be brief` begin an item of a list.
        return span[1] - span[0] > 2 or not text.words_in(after) or preceding.endswith("|")
    if words[-1] in PREPOSITIONS:
        words.pop()
    return preceding.endswith(_DELIMITERS) or (bool(words) and (words[-1] in COPULAS or words[-1] in REPORTING))


def stands_as_value(text: Text, span: Span) -> bool:
    """As in "The last reply was B", and not in running prose or among choices."""
    return ends_clause(text, span) and begins_value(text, span) and not is_offered(text, span)
