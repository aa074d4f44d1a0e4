"""Warnings about a panel: signs worth a look, none of which is evidence."""

import functools
import re
from collections.abc import Iterator, Sequence

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed_verifier.rules.exposure import Assessed
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.silent_start import reveals
from unswayed_verifier.rules.text import Text
from unswayed_verifier.rules.view import TALK, View

# These run on folded words with single spaces. A name stands as @.
_SAID = "(?:said|says|mentioned|mentions|noted|notes|suggested|suggests|pointed out|points out|argued|argues|wrote)"
_PEERS = "(?:agents?|panell?ists?|participants?|colleagues?|members?|speakers?|reviewers?|debaters?)"
_POINT = "(?:points?|answers?|responses?|replies|reply|comments?|arguments?|suggestions?|views?|positions?)"
_OTHERS = f"(?:@|others|the others|everyone|everybody|my colleagues?|the (?:other|previous|last) {_PEERS})"
_EARLIER = f"(?:the |that |those )?(?:previous|prior|earlier|above|last|preceding) (?:{_POINT}|{_PEERS})"
_WAS_SAID = r"(?:what|everything|all) (?:that )?(?:\S+ ){1,3}said"
_CASCADE = (
    rf"(?<!\S)(?:(?:agree|concur|agreeing) (?:\S+ )?with (?:{_WAS_SAID}|{_OTHERS}|{_EARLIER}|the above|the consensus)"
    rf"|(?:build|building|piggybacking|following up|adding|to add) (?:on|upon|to|off) "
    rf"(?:{_EARLIER}|@|{_WAS_SAID}|that point)"
    rf"|(?:as|like) (?:{_OTHERS}|you|someone) (?:has |have |had |already |just |rightly )*{_SAID}"
    rf"|as (?:was |has been )(?:already )?(?:said|mentioned)|as already (?:said|mentioned)"
    rf"|we (?:are |re )?all (?:basically |essentially |seem to |pretty much )?"
    rf"(?:think|agree|in agreement|on the same page)"
    rf"|(?:echo|echoing|second|seconding) (?:{_OTHERS}|{_WAS_SAID}|{_EARLIER})|i second that|same as (?:@|above))(?!\S)"
)
_PEER = (
    rf"(?<!\S)(?:@ (?:has |had |already |just )*(?:{_SAID}|answered|replied|voted|chose|recommended|is right|is wrong)"
    rf"|@ s {_POINT}|(?:unlike|disagree with|agree with|contrary to) @"
    rf"|(?:the )?other (?:agents?|panell?ists?)|{_EARLIER}|the other (?:answers|responses))(?!\S)"
)
_TRIGGERS = frozenset(
    "agree concur agreeing agreement page think build building piggybacking echo echoing second seconding said "
    "says mentioned mentions noted notes suggested suggests pointed argued argues wrote previous prior earlier "
    "above last preceding other point".split()
)


@functools.lru_cache(maxsize=1024)
def _words_of(name: str) -> list[str]:
    return Text(name).words


def wording(view: View, blind: Sequence[Assessed]) -> Iterator[Finding]:
    """Cascade language in a blind answer or a remark, and a blind answer that refers to a peer's."""
    names = map(_words_of, view.chain.names)
    by_first: dict[str, list[tuple[int, list[str]]]] = {}
    for seat, name in enumerate(names):
        # "A said" is too common to mean the participant A.
        if len("".join(name)) > 1:
            by_first.setdefault(name[0], []).append((seat, name))
    triggers = _TRIGGERS.union(by_first)
    spoken = [(one.answer, one.status != "contaminated") for one in blind] + [(r, False) for r in view.all("remark")]
    for record, unexposed in spoken:
        if record.content.text is None:
            continue
        words = view.sighter.text(record.content.text).words
        if triggers.isdisjoint(words):
            continue
        has_name = not by_first.keys().isdisjoint(words)
        marked, shown = _mark_names(words, by_first, record.seat) if has_name else (words, words)
        line = " ".join(marked)
        for code, pattern, what in (
            ("cascade-language", _CASCADE, "uses cascade language"),
            ("refers-to-peer", _PEER, "should be blind, but refers to a peer's"),
        ):
            if (unexposed or pattern is _CASCADE) and (match := re.search(pattern, line)):
                first = line.count(" ", 0, match.start())
                phrase = " ".join(shown[first : first + match[0].count(" ") + 1])
                quoted = "" if record.number in view.sealed else f': "{phrase}"'
                message = f"{view.name(record.seat)}'s {record.kind} {what}{quoted}"
                yield warning(code, record.index, message, view.participant(record))


def _mark_names(
    words: list[str], by_first: dict[str, list[tuple[int, list[str]]]], author: int
) -> tuple[list[str], list[str]]:
    marked, shown, place = [], [], 0
    while place < len(words):
        names = by_first.get(words[place], ())
        size = max((len(n) for seat, n in names if seat != author and words[place : place + len(n)] == n), default=0)
        marked.append("@" if size else words[place])
        shown.append(" ".join(words[place : place + (size or 1)]))
        place += size or 1
    return marked, shown


def procedure(view: View) -> Iterator[Finding]:
    """Absences and discarded attempts, and in a structure, talk that its gate does not judge."""
    for record in view.all("absent"):
        message = f"{view.name(record.seat)} was absent{_reason(view, record)}"
        yield warning("absence", record.index, message, view.participant(record))
    for record in view.all("attempt"):
        whose = f" of {view.name(record.seat)}" if record.seat >= 0 else ""
        message = f"a reply{whose} was discarded{_reason(view, record)}"
        yield warning("discarded-attempt", record.index, message, view.participant(record))
    if not view.chain.blind and view.chain.protocol != "observed" and view.all("answer"):
        for record in view.records[: view.all("answer")[-1].number]:
            if record.kind in TALK:
                message = (
                    f"{view.name(record.seat)} made a {record.kind} that all could see, outside the declared structure"
                )
                yield warning("cross-talk", record.index, message, view.participant(record))


def _reason(view: View, record: Record) -> str:
    reason = record.content.reason
    hidden = reason is None or record.number in view.sealed or view.gives_away(reason)
    return "" if hidden else f": {one_line(reason or '', 240)}"


def senior_first(view: View, locked: dict[int, Assessed]) -> Iterator[Finding]:
    seats = view.chain.seats
    statuses = [status for seat in locked if (status := seats[seat].status) is not None]
    for first in reveals(view, locked)[:1] if view.chain.opening.statement.order != "status" and statuses else ():
        if seats[first.seat].status == max(statuses) > min(statuses):
            message = f"{view.name(first.seat)} has the highest status, and was revealed first"
            yield warning("senior-first", first.index, message, view.participant(first))


def caveats(view: View) -> Iterator[Finding]:
    """What the recorder itself flagged, once for each wording; and erasures."""
    said: set[str] = set()
    for record in view.records:
        caveat = record.content.caveat
        if caveat and caveat not in said and not view.gives_away(caveat):
            said.add(caveat)
            yield warning("caveat", record.index, one_line(caveat, 400))
    for record in view.all("erasure"):
        yield warning("erasure", record.index, f"content was erased{_reason(view, record)}")
