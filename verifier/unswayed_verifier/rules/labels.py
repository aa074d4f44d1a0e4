"""Whether a passage of a prompt stands under someone's name: `ana:`, "ana said", `[ana]`, or a message's `name`."""

import bisect
import re
from collections.abc import Iterable

from unswayed_verifier.rules.text import Span, Text

_REACH = 10  # words between a name and the passage
_VERBS = frozenset(
    "said says wrote writes answered answers replied replies responded responds stated states voted votes chose "
    "chooses picked picks selected thinks thought believes suggested suggests proposed proposes recommended "
    "recommends argued argues prefers preferred concluded went gave sagte sagt schrieb dit dijo dice disse сказал "
    "сказала ответил ответила 说 說 回答 认为 表示".split()
)
_NOUNS = frozenset("answer reply response vote choice pick position stance view opinion verdict text content".split())
_CONNECTORS = (
    _VERBS
    | _NOUNS
    | frozenset(
        "s a has had have already just also that is was for with in the round turn first last final previous earlier "
        "role assistant user message output option it".split()
    )
)
_LABEL_MARK = re.compile(r"[:=>\]|→–—]|\s-\s")
_ASIDE = re.compile(r"\s?(?:\([^()\n]{0,60}\)|\[[^\]\n]{0,60}\])")
_CHOICE = re.compile(r"""[ "'*`)]{0,5}(?:or\b|/(?![a-z_]{3})\w)""", re.IGNORECASE)
# JSON with sorted keys gives the name after the text.
_NAME_AFTER = re.compile(
    r"""[^\w\n]{0,3}["'],\s{0,20}(?:["']\w+["']:\s?["']\w+["'],\s{0,20})?"""
    r"""["'](?:name|by|author|source|agent|speaker)["']:\s?["']([^"'\n]{1,200})["']"""
)


class Labels:
    def __init__(self, names: Iterable[tuple[int, str]]) -> None:
        self._seats: dict[str, list[int]] = {}
        self._lengths: set[int] = set()
        for seat, name in names:
            text = Text(name)
            if text.skeleton:
                self._seats.setdefault(text.skeleton, []).append(seat)
                self._lengths.update({len(text.words), 1})

    def above(self, text: Text, span: Span) -> list[int]:
        """The seats whose name the passage stands under."""
        seats: list[int] = []
        message = bisect.bisect_right(text.speakers, span[0], key=lambda speaker: speaker[0][0]) - 1
        if message >= 0 and (speaker := text.speakers[message][1]):
            seats += self._seats.get(Text(speaker).skeleton, ())
        if (after := _NAME_AFTER.match(text.readable, span[1])) and text.readable.endswith(("'", '"'), 0, span[0]):
            return seats + self._seats.get(Text(after[1]).skeleton, [])
        if _CHOICE.match(text.readable, span[1]):  # "…, cy: A or B?" offers an answer, and reports none
            return seats
        first = bisect.bisect_left(text.spans, (span[0], 0))
        names = {
            (stop - length, stop): named
            for stop in range(first, max(first - _REACH, 0), -1)
            for length in self._lengths
            if length <= stop and (named := self._seats.get("".join(text.words[stop - length : stop])))
        }
        for (start, stop), named in names.items():
            # In `agent-2: yes`, the name is not `agent`.
            inside = any(other != (start, stop) and other[0] <= start and stop <= other[1] for other in names)
            if not inside and _introduces(text.readable, (text.spans[start][0], text.spans[stop - 1][1]), span):
                seats += named
        return seats


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _introduces(readable: str, name: Span, passage: Span) -> bool:
    between = readable[name[1] : min(passage[0], name[1] + 200)]
    between = between[aside.end() :] if (aside := _ASIDE.match(between)) else between
    words = _words(between)
    if re.search(r"[.?!。]\s", between) or not all(word in _CONNECTORS or word.isdigit() for word in words):
        return False
    same_line, newline, _ = between.partition("\n")
    told = _words(same_line)
    if not _VERBS.isdisjoint(told) or (told[:1] == ["s"] and not _NOUNS.isdisjoint(told)):
        return True
    before = readable[max(name[0] - 40, 0) : name[0]].rpartition("\n")[2]
    if _LABEL_MARK.search(same_line):
        return not (same_line.startswith(")") and re.search(r"\w(?:,|\sand)\s*$", before))  # "(ana, bo): …" is a list
    # A name alone on its line is a heading; one after a key such as `name:` starts a record.
    return bool(newline) and (not _words(before) or bool(words and re.search(r"""[:=]\s*["']?$""", before)))
