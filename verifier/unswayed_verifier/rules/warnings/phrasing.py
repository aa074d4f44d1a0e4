"""Warnings about an answer's wording. Wording is never evidence, and these phrases are English only."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed_verifier.rules.results import Finding, WarningCode, warning
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View, quote


def _any_of(*phrases: str) -> str:
    """The phrases are matched on whole folded words, with single spaces. A peer's name stands as @.

    The pattern is slow to compile, so that waits until it is used.
    """
    return rf"(?<!\S)(?:{'|'.join(phrases)})(?!\S)"


_SAID = "(?:said|says|mentioned|mentions|noted|notes|suggested|suggests|pointed out|points out|argued|argues|wrote)"
_ARGUED = (
    f"(?:{_SAID}|claim(?:s|ed)|assert(?:s|ed)|contend(?:s|ed)|insist(?:s|ed)|state[sd]|raise[sd]|ma[dk]es?"
    "|ignore[sd]|overlook(?:s|ed)|fail(?:s|ed)|miss(?:es|ed)|concede[sd]|cite[sd]|believes|is right|is wrong)"
)
_ALREADY = "(?:(?:has|have|had|already|just|rightly|correctly|wrongly) )*"
_PEERS = "(?:agents?|panell?ists?|participants?|colleagues?|members?|speakers?|reviewers?|debaters?)"
_POINT = "(?:points?|answers?|responses?|replies|reply|comments?|arguments?|suggestions?|views?|positions?)"
_CASE = f"(?:{_POINT}|claims?|assertions?|reasoning|case|concerns?|objections?|proposal|statement)"
_OTHERS = f"(?:@|others|the others|everyone|everybody|my colleagues?|the (?:other|previous|last) {_PEERS})"
_EARLIER = f"(?:the |that |those )?(?:previous|prior|earlier|above|last|preceding) (?:{_POINT}|{_PEERS})"
_ABOVE = "the (?:answers?|responses?|reply|replies) above"
_WAS_SAID = r"(?:what|everything|all) (?:that )?(?:\S+ ){1,3}said"
_OPPONENT = (
    rf"(?:(?:my|our) (?:\S+ )?(?:opponents?|counterpart|interlocutor|colleagues?)|(?:my|our) fellow {_PEERS}"
    "|the (?:other|opposing) (?:debater|speaker))"
)
_SIDE = "the (?:opponent|opposition|(?:other|opposing) (?:side|team))"

_CASCADE = _any_of(
    rf"(?:agree|concur|agreeing) (?:\S+ )?with (?:{_WAS_SAID}|{_OTHERS}|{_EARLIER}|the above|the consensus)",
    "(?:build|building|piggybacking|following up|adding|to add) (?:on|upon|to|off) "
    f"(?:{_EARLIER}|@|{_WAS_SAID}|that point)",
    f"(?:as|like) (?:{_OTHERS}|you|someone) {_ALREADY}{_SAID}",
    "as (?:was |has been )(?:already )?(?:said|mentioned)|as already (?:said|mentioned)",
    "we (?:are |re )?all (?:basically |essentially |seem to |pretty much )?"
    "(?:think|agree|in agreement|on the same page)",
    f"(?:echo|echoing|second|seconding) (?:{_OTHERS}|{_WAS_SAID}|{_EARLIER})",
    "i second that|same as (?:@|above)",
)
_OF_A_PEER = (
    f"@ {_ALREADY}(?:{_SAID}|answered|replied|voted|chose|recommended|is right|is wrong)",
    f"@ s {_POINT}",
    f"(?:unlike|disagree with|agree with|contrary to) (?:@|{_OPPONENT})",
    f"(?:the )?other (?:agents?|panell?ists?)|{_EARLIER}|{_ABOVE}|the other (?:answers|responses)",
    f"{_OPPONENT} {_ALREADY}{_ARGUED}",
    rf"{_OPPONENT} (?:s )?(?:(?:main|first|central|opening|key) )?{_CASE}",
    f"(?:made|raised|presented|offered|put forward) by {_OPPONENT}",
)
_PEER = _any_of(*_OF_A_PEER)
# In a debate, "you" and "the other side" are the opponent. Elsewhere they are whoever asked, or the subject.
_PEER_IN_A_DEBATE = _any_of(
    *_OF_A_PEER,
    f"{_SIDE} {_ALREADY}{_ARGUED}|{_SIDE} s {_CASE}",
    f"your {_CASE}|(?:disagree|agree) with you",
    f"you (?:ve )?{_ALREADY}(?:argued?|claim(?:ed)?|said|say|raised?|mentioned|overlook(?:ed)?|ignored?)",
)
# Each phrase above holds a name or one of these words, so most texts need no search.
_TRIGGERS = frozenset(
    "agree concur agreeing agreement page think build building piggybacking echo echoing second seconding said says "
    "mentioned mentions noted notes suggested suggests pointed points argued argues wrote previous prior earlier above "
    "last preceding other point opponent opponents counterpart interlocutor colleague colleagues fellow "
    "opposing".split()
)


class _Name(NamedTuple):
    seat: int
    words: list[str]


class _Marked(NamedTuple):
    """A text's words with each peer's name as one @."""

    text: Text
    words: Sequence[str]
    starts: Sequence[int]  # at which of the text's words each begins, and where the last ends

    def find(self, phrases: str) -> Span | None:
        line = " ".join(self.words)
        match = re.search(phrases, line)
        if match is None:
            return None
        first = line.count(" ", 0, match.start())
        stop = first + match[0].count(" ") + 1
        return self.text.span(self.starts[first], self.starts[stop])


def phrasing(view: View, first_answers: Sequence[Assessed], remarks: Sequence[Record] = ()) -> Iterator[Finding]:
    """Cascade language in a first answer or a remark, and a first answer that saw nobody yet speaks of a peer's."""
    in_debate, names = view.chain.protocol == "debate", _names_by_first_word(view)
    unexposed = {one.answer.number for one in first_answers if one.status != "contaminated"}
    for record in [*(one.answer for one in first_answers), *remarks]:
        text = view.text(record.content.text or "")
        words = text.words
        has_name = not names.keys().isdisjoint(words)
        if not (in_debate or has_name) and _TRIGGERS.isdisjoint(words):
            continue
        marked = _mark_names(text, names, record.seat) if has_name else _Marked(text, words, range(len(words) + 1))
        if phrase := marked.find(_CASCADE):
            yield _warning(view, record, "cascade-language", "uses cascade language", text, phrase)
        if record.number in unexposed and (phrase := marked.find(_PEER_IN_A_DEBATE if in_debate else _PEER)):
            what = "refers to a peer's, though none was found in its prompts. Either it is invented, or one is missing"
            yield _warning(view, record, "refers-to-peer", what, text, phrase)


def _warning(view: View, record: Record, code: WarningCode, what: str, text: Text, phrase: Span) -> Finding:
    excerpt = view.excerpt(record, text, phrase, source=record)
    quoted = "" if excerpt is None else quote(excerpt)
    message = f"{view.name(record.seat)}'s {record.kind} {what}{quoted}"
    return warning(code, record.index, message, view.participant(record))


@functools.lru_cache(maxsize=1024)
def _words_of(name: str) -> list[str]:
    return Text(name).words


def _names_by_first_word(view: View) -> dict[str, list[_Name]]:
    names: dict[str, list[_Name]] = {}
    for seat, words in enumerate(map(_words_of, view.chain.names)):
        # "A said" is too common to mean the participant A.
        if len("".join(words)) > 1:
            names.setdefault(words[0], []).append(_Name(seat, words))
    return names


def _mark_names(text: Text, names: dict[str, list[_Name]], author: int) -> _Marked:
    words = text.words
    marked, starts, place = [], [], 0
    while place < len(words):
        peers = (name.words for name in names.get(words[place], ()) if name.seat != author)
        length = max((len(name) for name in peers if words[place : place + len(name)] == name), default=0)
        marked.append("@" if length else words[place])
        starts.append(place)
        place += length or 1
    return _Marked(text, marked, [*starts, place])
