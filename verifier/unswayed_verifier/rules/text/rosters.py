"""Labels that report nothing: a list of who is on the panel, a note of an absence, or another use of the name."""

import re

from unswayed.common.folding import fold_case
from unswayed_verifier.rules.text.labels import Label
from unswayed_verifier.rules.text.layouts import REACH, is_ruled_off, line_of
from unswayed_verifier.rules.text.mentions import Names
from unswayed_verifier.rules.text.phrases import APART, AVERAGES, PROCEDURAL, REPORTING, ROLES, VIEWS
from unswayed_verifier.rules.text.text import Text

# These two run on folded words with single spaces.
_NOT_YET = re.compile(
    r"(?:(?:is|has|have|still|already|currently) )*(?:absent|pending|waiting|tbd|n a|none|null|thinking|done|ready"
    r"|finished|hidden|submitted|answered|voted|sealed|your turn"
    r"|not (?:yet|answered|voted|shown)|no (?:answer|vote|reply|response))"
    r"(?: (?:so far|yet|answered|voted|today))*"
)
_OCCUPATION = re.compile(
    r"(?:\S+ ){0,4}(?:expert|specialist|reviewer|engineer|analyst|manager|lead|critic|judge|officer|advocate|lawyer"
    r"|counsel|doctor|nurse|\S+(?:ologist|ician|ist)|developer|architect|designer|researcher|auditor|tester|agent)"
    r"(?: (?:in|on|for|of|with|who) .*)?"
)
_DUTY = re.compile(r"(?:is )?(?:responsible for|in charge of|looks after|handles|covers|checks|focuses|specialises) .*")
_DUTIES = frozenset("role roles focus duty duties speciality specialty expertise".split())
_CONTENT_KEYS = VIEWS | {
    "text",
    "content",
    "message",
    "summary",
    "reason",
    "output",
    "result",
    "said",
    "note",
    "comment",
    "memory",
    "thought",
    "rationale",
    "explanation",
}
_LINES_ABOVE = 12
_BODY = re.compile(r"""["'][^<>]{0,200}(?<!/)>\s*(?:[^\s<>]+\s+){5}""")  # <entry by="ana">six words or more
_SIBLING = re.compile(
    r"""[-*\s"']*([A-Za-z\xc0-\uffff][-_0-9A-Za-z\xc0-\uffff]{0,30})["']?\s*[:=]\s*["']?[^\s:?]{1,20}["']?,?\s*"""
)
_COMMON_KEYS = VIEWS.union(
    "round turn step question task topic context status note you me total id date confidence".split()
)


def says_nothing(text: Text, label: Label) -> bool:
    """Whether a label is followed by no view at all."""
    first = next(text.sentences(label.places[0]), label.places[0])
    words = text.words_in(first) or text.words_in(label.places[0])
    if label.form == "sentence":
        verb = text.words_in((min(label.name[1], label.passage[0]), label.passage[0]))[-1:]
        is_over = text.readable[label.passage[0] : label.passage[0] + 6].startswith((";", ", but ", " and "))
        if is_over or not words or not (APART.isdisjoint(words) and PROCEDURAL.isdisjoint(verb)):
            return True
    if label.form == "record" and "|" not in text.readable[label.passage[0] : label.name[1] + 3]:
        has_body = _BODY.match(text.readable, label.name[1], label.passage[1])
        return not has_body and _CONTENT_KEYS.isdisjoint(text.words_in(label.passage))
    return label.form in ("mention", "signature") or bool(_NOT_YET.fullmatch(" ".join(words)))


def is_roster(text: Text, label: Label, *, lists_the_silent: bool) -> bool:
    """Whether a label says who somebody is. A list that also describes someone who has written nothing is a roster."""
    if label.form not in ("heading", "record") or not label.is_written:
        return False
    heading = set(_heading(text, label))
    if _introduces_views(text, label, heading):
        return False
    description = " ".join(text.words_in(label.places[0]))
    is_job = any(pattern.fullmatch(description) for pattern in (_OCCUPATION, _DUTY))
    return is_job or lists_the_silent or not heading.isdisjoint(_DUTIES)


def lists_views(text: Text, label: Label) -> bool:
    """Whether a list's heading, or a record's key, says that it holds what the participants think."""
    if label.form == "sentence":
        return False
    has_key = label.form == "record" and not _CONTENT_KEYS.isdisjoint(text.words_in(label.passage))
    return has_key or _introduces_views(text, label, set(_heading(text, label)))


def _introduces_views(text: Text, label: Label, heading: set[str]) -> bool:
    introduction = heading.union(text.words_in((label.name[1], label.places[0][0])))
    return not (introduction.isdisjoint(VIEWS) and introduction.isdisjoint(REPORTING)) or "far" in heading


def _heading(text: Text, label: Label) -> list[str]:
    """The words of the line that opens the list in which a label stands."""
    start, _ = line_of(text.readable, label.name)
    if ":" in text.readable[start : label.name[0]] and label.form == "heading":
        return text.words_in((start, text.readable.index(":", start)))
    for _ in range(_LINES_ABOVE):
        if start == 0:
            break
        start, stop = line_of(text.readable, (start - 1, start - 1))
        line = text.readable[start:stop].strip()
        if line.endswith(":") or line.startswith("#"):
            return text.words_in(list(text.sentences((start, stop)))[-1])
        if line.startswith("|") and is_ruled_off(text.readable, stop):
            return text.words_in((start, stop))
    return []


def may_name_something_else(text: Text, label: Label, names: Names) -> bool:
    """A single letter or a role word; or one of a list of labels, such as a build's jobs, that are nobody's names."""
    name = "".join(text.words_in(label.name))
    if (len(name) == 1 and name.isascii()) or name in ROLES:
        return True
    if label.form == "record":
        return _is_among_other_rows(text, label, names)
    if label.form != "heading":
        return False
    start, stop = line_of(text.readable, label.name)
    above, _ = line_of(text.readable, (max(start - 1, 0), start))
    _, below = line_of(text.readable, (stop, stop + 1))
    items = re.split(r"[\n,;{}]", text.readable[above:below])
    place = len(re.findall(r"[\n,;{}]", text.readable[above : label.name[0]]))
    before, after = (
        [item for item in items[:place] if item.strip()],
        [item for item in items[place + 1 :] if item.strip()],
    )
    if not items[place].rpartition(":")[2].strip():  # what follows is its own, and no sibling
        after = []
    keys = [fold_case(sibling[1]) for item in before[-1:] + after[:1] if (sibling := _SIBLING.fullmatch(item))]
    return any(key not in _COMMON_KEYS and not names.seats_of(key) for key in keys)


def _is_among_other_rows(text: Text, label: Label, names: Names) -> bool:
    """Whether the name opens a table's row, and the rows next to it are of no participant."""
    start, stop = line_of(text.readable, label.name)
    if text.readable[start : label.name[0]].strip(" *`") != "|":
        return False
    above = text.readable[max(start - REACH, 0) : start].split("\n")[-3:-1]
    below = text.readable[stop : stop + REACH].split("\n")[1:2]
    rows = above[1:] + below if above and above[0].startswith("|") else below  # a first row is the header
    keys = [key for row in rows if row.startswith("|") and (key := fold_case(row.split("|")[1].strip(" *`:-")))]
    return bool(keys) and not any(key in _COMMON_KEYS or key in AVERAGES or names.seats_of(key) for key in keys)
