"""What stands under a name: after `ana:` or "ana said", in her row or record, or in a message that bears her name."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

from unswayed_verifier.rules.text import layouts
from unswayed_verifier.rules.text.mentions import Mention
from unswayed_verifier.rules.text.phrases import (
    BANS,
    BEFORE_A_NAME,
    FILLERS,
    PROCEDURAL,
    REPORTING,
    REPORTING_PLURAL,
    REPORTING_STEMS,
    UNREAL,
    VIEWS,
    tells_attitude,
)
from unswayed_verifier.rules.text.spans import Span, overlap
from unswayed_verifier.rules.text.text import Text

_NEAR = 240  # characters on each side of a name in prose
_WORDS_TO_COLON = 8
_STRANGE_WORDS = 3  # of those, how many may be unknown here, as in another language
_WORDS_TO_VERB = 8
_ASIDE = re.compile(r"""[*_`"']{0,3} ?(?:\([^()\n]{0,60}\)|\[[^\]\n]{0,60}\])""")
_MARK = re.compile(r"[:=→⇒–—>]|\s-\s")
_COLON = re.compile(r"[:=→⇒]|->")
_BREAK = re.compile(r"[.?!;,]\s|[。\n]")
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_CONTINUED = re.compile(r"(?:\n(?:[ \t]+|[>*-] )[^\n]*)*")
_QUOTED = re.compile(r"""\s*(?:"[^"\n]*"|'[^'\n]*')(?=\s*[,}])""")
_LISTED = re.compile(r"(?:[0-9A-Za-z], |\band )$", re.ASCII)
# "Their opinion:" in Chinese and Japanese, or a quotation straight after the name.
_UNSPACED_LINK = re.compile(
    r"(?:さん|氏)?(?:[的の](?:意见|答案|回答|反馈|观点|结论|意見|結論|答え)(?::|(?=\n)|[は是为](?=[「“]))|(?=「))"
)
_SIGNED = re.compile(r"(?:[(\[]|[–—]|--|\s-) ?(?:by |from )?$")


@dataclass(frozen=True)
class Label:
    """`places` are where the named one's stance would stand, and `passage` where their words would.

    A `heading` gives them the floor, as `ana:` does. A `record` has fields, a `sentence` says what they think, and a
    `signature` follows what it signs. A `mention` only has the name near.
    """

    seat: int
    name: Span
    form: Literal["heading", "record", "sentence", "signature", "mention"]
    places: list[Span]
    passage: Span

    @classmethod
    def of_message(cls, seat: int, text: Text) -> "Label":
        """A message's own name is a heading of no length."""
        everything = (0, len(text.readable))
        return cls(seat, (0, 0), "heading", [everything], everything)

    @property
    def is_written(self) -> bool:
        """Whether the name is in the text, and not on its message."""
        return self.name[1] > 0

    def with_name(self, span: Span) -> Span:
        return (min(self.name[0], span[0]), max(self.name[1], span[1])) if self.is_written else span


def labels_of(text: Text, mentions: list[Mention]) -> list[Label]:
    labels: list[Label] = []
    for mention, following in zip_longest(mentions, mentions[1:]):
        is_closing_tag = text.readable.endswith("</", 0, mention.span[0])
        if not is_closing_tag and not (following and _follows_itself(mention, following)):
            labels.append(_label(text, mention, mentions))
    return list(_each_up_to_the_next(labels))


def _follows_itself(mention: Mention, following: Mention) -> bool:
    """As in a loop that a model fell into. Only the last copy can introduce anything."""
    return mention.seat == following.seat and following.span[0] - mention.span[1] == 1


def _each_up_to_the_next(labels: list[Label]) -> Iterator[Label]:
    """What stands under a name ends where another has the floor."""
    starts = [label.name[0] for label in labels if label.form in ("heading", "record", "sentence")]
    for label in labels:
        # In "ana and cy voted hold", the second name comes before what is said of the first.
        following = bisect.bisect_left(starts, max(label.passage[0], label.name[1]))
        if following < len(starts):
            places = [(start, min(stop, starts[following])) for start, stop in label.places[:1]] + label.places[1:]
            passage = (label.passage[0], min(label.passage[1], starts[following]))
            yield replace(label, places=places, passage=passage)
        else:
            yield label


def _label(text: Text, mention: Mention, mentions: list[Mention]) -> Label:
    (seat, name), readable = mention, text.readable
    line = layouts.line_of(readable, name)
    if separator := layouts.separator_of(readable, name):
        if column := _column(text, mention, separator, mentions):
            return Label(seat, name, "record", column, column[0])
        return Label(seat, name, "record", [line], line)
    if layouts.is_aligned(readable, name):
        return Label(seat, name, "record", [line], line)
    if record := layouts.record_of(readable, name):
        return Label(seat, name, "record", [record], record)
    near = layouts.line_of(readable, name, _NEAR)
    asides = [aside.span()] if (aside := _ASIDE.match(readable, name[1])) else []
    if (start := _after_heading(text, name, near)) is not None:
        passage = (start, layouts.end_of_setting(readable, start))
        return Label(seat, name, "heading", [_first_lines(text, passage), *asides], passage)
    sentence = _sentence_around(text, name, near)
    if (start := _after_verb(text, name, sentence)) is not None:
        return Label(seat, name, "sentence", [(start, sentence[1])], (start, line[1]))
    if _SIGNED.search(readable, max(name[0] - 8, line[0]), name[0]):
        return Label(seat, name, "signature", [(line[0], name[0])], (line[0], name[0]))
    if asides:
        return Label(seat, name, "signature", asides, asides[0])
    return Label(seat, name, "mention", [sentence], sentence)


def as_mention(text: Text, label: Label) -> Label:
    """The name with its whole sentence."""
    sentence = _sentence_around(text, label.name, layouts.line_of(text.readable, label.name, _NEAR))
    return Label(label.seat, label.name, "mention", [sentence], sentence)


def _sentence_around(text: Text, name: Span, line: Span) -> Span:
    """A name may have a full stop of its own."""
    sentences = [sentence for sentence in text.sentences(line) if overlap(sentence, name)]
    return sentences[0][0], sentences[-1][1]


def _column(text: Text, mention: Mention, separator: str, mentions: list[Mention]) -> list[Span]:
    """The cells below a name, if its row is one of names."""
    start, stop = layouts.line_of(text.readable, mention.span)
    first, last = (bisect.bisect_left(mentions, place, key=lambda other: other.span[0]) for place in (start, stop))
    beside = (other for other in mentions[first:last] if other.span != mention.span)
    has_names = any(layouts.separator_of(text.readable, other.span) for other in beside)
    is_header = has_names or layouts.is_ruled_off(text.readable, stop)
    return layouts.column_of(text.readable, mention.span, separator) if is_header else []


def _after_heading(text: Text, name: Span, line: Span) -> int | None:
    """Where the words of the named one start, if the name is their heading."""
    readable = text.readable
    before, place = readable[line[0] : name[0]], name[1]
    if readable.startswith(")", place) and _LISTED.search(before):  # "(ana, bo): …" is a list
        return None
    if link := _UNSPACED_LINK.match(readable, place):
        return link.end()
    if aside := _ASIDE.match(readable, place):
        place = aside.end()
    for opener, closer in ("[]", "<>", "【】"):
        if before.rfind(opener) > before.rfind(closer) and readable[place : place + 3].lstrip("\"'").startswith(closer):
            return readable.index(closer, place) + 1
    words_before = text.words_in((line[0], name[0]))
    between: list[str] = []
    for word in text.within((place, line[1]))[:_WORDS_TO_COLON]:
        start, stop = text.spans[word]
        if mark := (_COLON if between else _MARK).search(readable, place, start):
            return mark.end() if _may_link(between, words_before) else None
        if _BREAK.search(readable, place, start):
            return None
        between.append(text.words[word])
        place = stop
    if text.words_in((place, line[1])) or not _may_link(between, words_before):
        return None
    if mark := (_COLON if between else _MARK).search(readable, place, line[1]):
        return mark.end()
    is_title = words_before[-1:] in ([], ["from"], ["by"], ["of"], ["agent"]) or before.startswith("#")
    is_bare = all(word == "s" or word in VIEWS or word in REPORTING for word in between)
    return line[1] if is_title and is_bare and not readable[place : line[1]].strip().endswith((".", "?", "!")) else None


def _may_link(between: list[str], words_before: list[str]) -> bool:
    """Whether these words between a name and a colon leave it a heading. At a line's start a few may be unknown."""
    if not UNREAL.isdisjoint(between) or "and" in between or "or" in between:
        return False
    known = (word in FILLERS or word in VIEWS or word in REPORTING or word[0] in "0123456789" for word in between)
    return len(between) - sum(known) <= (_STRANGE_WORDS if len(words_before) <= 2 else 0)


def _first_lines(text: Text, passage: Span) -> Span:
    """The value, line or block that a heading introduces."""
    readable, (start, stop) = text.readable, passage
    if quoted := _QUOTED.match(readable, start, stop):
        return quoted.span()
    first = stop - len(readable[start:stop].lstrip(" \t\r\n*"))
    if readable.startswith("{", first):
        return start, layouts.closing_bracket(readable, first)
    if "\n" in readable[start:first]:
        return start, paragraph_end(text, (first, stop))
    continued = _CONTINUED.match(readable, layouts.line_of(readable, (first, first))[1], stop)
    return start, continued.end() if continued else stop


def paragraph_end(text: Text, span: Span) -> int:
    blank = _BLANK_LINE.search(text.readable, *span)
    return blank.start() if blank else span[1]


def _after_verb(text: Text, name: Span, sentence: Span) -> int | None:
    """Where what the named one thinks starts, if the sentence reports it."""
    before = text.words_in((max(sentence[0], text.readable.rfind(",", sentence[0], name[0])), name[0]))
    if not BANS.isdisjoint(before):
        return None
    follows_verb = not REPORTING.isdisjoint(before[-1:]) and not text.readable.endswith(": ", 0, name[0])  # "said ana"
    if follows_verb or not BEFORE_A_NAME.isdisjoint(before[-2:]):
        return sentence[0]
    following = text.within((name[1], sentence[1]))[:_WORDS_TO_VERB]
    if tells_attitude(text.words[following.start : following.stop]):
        return name[1]
    is_plan = ("will" in before or "ll" in before) and ":" not in text.readable[name[1] : sentence[1]]
    several = "and" in [text.words[word] for word in following[:3]] + before[-1:]
    for word in following:
        said = text.words[word]
        if said in UNREAL or is_plan:
            return None
        is_view = said in VIEWS and text.words[following.start] == "s"
        if said in REPORTING or said in PROCEDURAL or is_view or (several and said in REPORTING_PLURAL):
            # Where the verb ends the sentence, as in German, the view stands before it.
            return text.spans[word][1] if text.words_in((text.spans[word][1], sentence[1])) else name[1]
    if not VIEWS.isdisjoint(before[-2:-1]):  # "the answer of ana"
        return name[1]
    rest = text.readable[name[1] : min(sentence[1], name[1] + 40)]
    return name[1] if not rest.isascii() and any(stem in rest for stem in REPORTING_STEMS) else None
