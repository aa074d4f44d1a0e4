"""Sentences that tell what a named participant did or thinks, with a verb that labels.py does not know.

In English, the past tense tells that. In another language, any plain statement with them as its subject may.
"""

import re

from unswayed.common.folding import category
from unswayed_verifier.rules.text.labels import Label
from unswayed_verifier.rules.text.phrases import (
    APART,
    BANS,
    REPORTING,
    UNREAL,
    UNREAL_STEMS,
    VIEWS,
    YOU,
    YOU_STEMS,
    tells_a_deed,
)
from unswayed_verifier.rules.text.text import Text

_CLAUSE_START = re.compile(r".*[,:;(]", re.DOTALL)
_CONJUNCTIONS = frozenset("that but so dass aber que mais pero mas che ma dat maar что но że ale".split())
_BEFORE_A_SUBJECT = VIEWS.union(
    "the also earlier already agent dr prof der die herr frau le la el o il de bisher".split()
)
_BECAUSE = frozenset("because citing weil parce porque perché omdat потому ponieważ çünkü".split())
_DUTIES = frozenset("zuständig verantwortlich responsable responsável responsabile occupe encarga отвечает".split())
_DUTY_STEMS = "负责|負責|担当|담당"
_ENGLISH = frozenset("the is are has have had was of it its this that and with for at to not you your".split())
_ENGLISH_VERB = re.compile(r"[a-z]+(?:ed|ing|[^aiou]s)")
_STATEMENT = 4  # half-words after its subject


def _clause_before(text: Text, label: Label) -> list[str]:
    start = _CLAUSE_START.match(text.readable, label.passage[0], label.name[0])
    return text.words_in((start.end() if start else label.passage[0], label.name[0]))


def is_subject(text: Text, label: Label) -> bool:
    """Whether a name opens its clause, and something is then said of it."""
    before = _clause_before(text, label)
    while before and before[-1] in _BEFORE_A_SUBJECT:
        before.pop()
    after = text.within((label.name[1], label.passage[1]))
    is_addressed = text.readable.startswith((",", "!"), label.name[1])
    has_surname = "Lu" in map(category, text.readable[label.name[1] : label.name[1] + 2].removeprefix(" ")[:1])
    opens = not before or before[-1] in _CONJUNCTIONS
    return opens and not (is_addressed or has_surname) and text.length(after.start, after.stop) >= _STATEMENT


def is_plain_fact(text: Text, label: Label) -> bool:
    """Whether its sentence is no plan, condition or ban, and does not say that they work apart."""
    words, before = text.words_in(label.passage), text.words_in((label.passage[0], label.name[0]))
    if not (UNREAL.isdisjoint(words) and APART.isdisjoint(words) and BANS.isdisjoint(before)):
        return False
    return re.search(UNREAL_STEMS, text.readable[slice(*label.passage)]) is None


def tells_of(text: Text, label: Label) -> bool:
    """As in "ana blocked it", "rejected by ana" and "do you agree with ana that …"."""
    before, after = _clause_before(text, label), text.words_in((label.name[1], label.passage[1]))
    if before[-1:] == ["by"]:
        return not REPORTING.isdisjoint(before)
    if before[-2:] in (["agree", "with"], ["disagree", "with"]):
        return after[:1] == ["that"]
    if after[:1] == ["who"]:
        return tells_a_deed(after[1:])
    return is_subject(text, label) and tells_a_deed(after)


def gives_their_grounds(text: Text, label: Label) -> bool:
    """As in "ana is not happy, because …", in any tense."""
    after = text.words_in((label.name[1], label.passage[1]))
    return not _BECAUSE.isdisjoint(after) and YOU.isdisjoint(after) and is_subject(text, label)


def may_tell_of(text: Text, label: Label) -> bool:
    """A statement about them that is not in English. One that has a duty, or its reader, describes the panel."""
    words, written = text.words_in(label.passage), text.readable[slice(*label.passage)]
    if not is_subject(text, label) or not YOU.isdisjoint(words) or re.search(YOU_STEMS, written):
        return False
    if not _DUTIES.isdisjoint(words) or re.search(_DUTY_STEMS, written):
        return False
    after = text.words_in((label.name[1], label.passage[1]))
    is_english = not _ENGLISH.isdisjoint(words) or any(map(_ENGLISH_VERB.fullmatch, after[:2]))
    return not is_english and not written.rstrip().endswith("?")
