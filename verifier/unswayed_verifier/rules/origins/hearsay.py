"""Sentences that speak of the other panellists' views, votes or average. Merely mentioning the others is no report.

The patterns run on a sentence's folded words and colons, each between spaces, with a word of one of the classes below
replaced by the class's name: "Earlier responses: …" reads ` OTHER VIEW : … `.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from unswayed_verifier.rules.text.phrases import (
    APART,
    AVERAGES,
    BANS,
    REPORTING,
    REPORTING_PLURAL,
    REPORTING_STEMS,
    SIDES,
    UNREAL,
    UNREAL_STEMS,
    VIEWS,
    tells_a_deed,
    tells_attitude,
)
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text


def _with_plurals(words: str) -> str:
    return " ".join(f"{word} {word}s" for word in words.split())


# A later class takes a word from an earlier one.
_CLASSES = {
    "VIEW": " ".join(VIEWS) + " thoughts notes sentiment feeling",
    "OUTCOME": "results output outputs",
    "TALK": "discussion debate deliberation poll",
    "SUM": " ".join(AVERAGES) + " plurality",
    "OTHER": "other another previous prior earlier preceding fellow remaining first second last initial upstream",
    "EARLIER": """bisherige bisherigen vorherige vorherigen vorige предыдущий предыдущие précédent précédente précédents
        précédentes anterior anteriores previa previas previos precedente precedenti bisher finora""",
    # Who may be anybody, who is likely a peer, and who can hardly be anyone else.
    "PERSON": _with_plurals(
        """expert analyst judge model assistant participant member voter respondent speaker doctor physician clinician
        engineer specialist adviser advisor critic student player researcher person side lawyer marker examiner
        consultant referee auditor editor"""
    )
    + " people",
    "MEMBER": _with_plurals(
        """agent colleague peer reviewer teammate coworker juror debater llm ai forecaster annotator rater grader
        evaluator assessor solver opponent counterpart predecessor classifier"""
    )
    + " gutachter gutachterin teilnehmer membres miembros revisori autre otro otra участник участники участников",
    "PEERS": """agents panellist panellists panelist panelists anderen kollege kollegin kollegen agenten autres collègue
        collègues otros otras demás colega colegas compañero compañeros agentes outros altri collega colleghi agenti
        другие других остальные остальных коллега коллеги агент агенты pozostali inni diğer diğerleri بقية الآخرون
        बाकी अन्य""",
    "TEAM": "team committee room board ensemble bench",
    "GROUP": """panel group jury council crowd gremium gruppe mehrheit groupe majorité grupo mayoría maioria maggioranza
        meerderheid большинство""",
    "SAID": "argued suggested proposed recommended",
}
_CLASS_OF = {word: name for name, words in _CLASSES.items() for word in Text(words).words}
# Each pattern below has a word of a class, or one of these.
_KEYWORDS = frozenset(
    "others everyone everybody someone somebody nobody both most majority consensus agreement tally standings partner "
    "voted said say chose chosen picked answered preferred far approval approvals rejection rejections".split()
).union(_CLASS_OF)

_ANY = r"(?:\S+ )"
_IS = "(?::|is|was|were|are)"
_WHO = "(?:MEMBER|PEERS|others|OTHER PERSON)"
_COUNT = "(?:[0-9]+|one|two|three|four|five|all|both)"
_SAID = "(?:SAID|said|voted|chosen|preferred)"
_SUM = "(?:SUM|consensus|majority|tally)"
_HEADINGS = (
    rf"(?:VIEW|TALK|OUTCOME|tally|count) {_ANY}?(?:so far|thus far|to date|until now|jusqu \S+|hasta ahora|até agora)",
    rf"(?<!your )(?<!my )(?<!own )OTHER (?:round s? ?)?VIEW {_ANY}?{_IS}",
    rf"(?:VIEW|OUTCOME) {_ANY}{{0,3}}(?:from|of|by) {_ANY}{{0,2}}(?:{_WHO}|OTHER rounds?|GROUP|TEAM)"
    rf" {_ANY}{{0,3}}{_IS}",
    rf"(?:{_WHO}|GROUP|TEAM) (?:s )?{_ANY}?(?:VIEW|OUTCOME) {_IS}",
    rf"(?:here|these|below) (?:are|is) {_ANY}{{0,4}}(?:VIEW {_ANY}{{0,3}}{_WHO}|{_WHO} (?:s )?VIEW)",
    rf"(?:GROUP|TEAM|current|running|interim|emerging) (?:s )?{_SUM} {_ANY}{{0,3}}(?:{_IS}|stands|[0-9]+)",
    rf"(?:{_SUM}|leading|prevailing|emerging|most (?:common|popular|frequent)) (?:of )?(?:the )?(?:OTHER )?VIEW"
    rf" {_ANY}{{0,3}}(?::|is|was)",
    r"(?:consensus|tally|VIEW count|standings) :",
    r"consensus (?:so far )?(?:is|was|seems|leans|favou?rs)(?! not| reached| needed| required)",
    rf"there (?:is|was|seems to be) {_ANY}{{0,2}}(?:consensus|agreement) (?:that|among|on|for|to)",
    rf"(?:summary|recap|digest|synthesis) of (?:the |what )?(?:OTHER )?(?:TALK|round|GROUP|{_WHO})",
    rf"{_COUNT} (?:(?:out )?of (?:the )?{_COUNT} )?{_ANY}?(?:voted|VIEW (?:against|in favou?r))",
    rf"{_COUNT} (?:out )?of (?:the )?{_COUNT} {_ANY}{{0,2}}(?:chose|picked|said|say|answered|so far)",
    rf"{_COUNT} {_ANY}?(?:approvals?|rejections?) (?:received|so far|already)",
    r"(?<=^ )(?:MEMBER|PEERS|PERSON) (?:[0-9]+|[a-z]) :",
    rf"(?:VIEW|GROUP|TEAM) (?:are|is|were|was) {_ANY}?(?:split|divided|unanimous|tied)",
    rf"{_SUM} (?:so far|thus far|to date|EARLIER) (?::|is|[0-9]+)",
    rf"(?:in|from) the OTHER round {_ANY}{{0,4}}(?::|{_SAID})",
    rf"(?:already been|was already|was previously) {_SAID}|was {_SAID} (?:OTHER|previously)",
    rf"(?:EARLIER VIEW|VIEW EARLIER) {_ANY}?(?::|était|fue|es|est|war|ist)",
    rf"(?:VIEW|SUM) (?:der|des|du|de|del|dos|degli) {_ANY}?(?:PEERS|GROUP) {_ANY}{{0,2}}(?::|ist|est|es|é|è|liegt)",
)
# Subjects that can only be the peers; that are, except in what a tool fetched; and that may be anybody.
_PEERS = (
    rf"PEERS|(?:OTHER|your) {_ANY}?MEMBER|OTHER {_ANY}?PERSON(?: to VIEW)?|the others|the OTHER (?:two|three|four)"
    r"|(?:every|some)(?:one|body) else|rest of (?:the|your) (?:GROUP|TEAM)|your (?:GROUP|TEAM|partner)"
)
_LIKELY_PEERS = "MEMBER|GROUP|the majority|(?<!your )OTHER VIEW"
_PEOPLE = "PERSON|others|(?:every|some|no)(?:one|body)|both|most|(?:the|our) TEAM"

_IN_GENERAL = r" (?:(?:you are|you re|act as|as) (?:\S+ ){0,3}|(?:good|careful|great|each|every|any) )$"
_KEPT_BACK = r" (?:not|t|cannot|never|no) (?:\S+ ){0,2}(?:see|shown|told|access|know|visible|available) "
_WITHHELD = APART | {"hidden", "withheld", "sealed", "secret", "counted", "collected", "compared", "combined"}
_PLURAL_ENDINGS = ("s", "n", "ter", "mer", "i", "е", "и", "two", "three", "both", "most", "people", "majority")
_TO_VERB = 6  # words
# For scripts whose words are not set apart, or take endings. These run on the sentence as it is written.
_PEER_STEMS = (
    "其他|其它|其余|另一|别的|同事|多数|大家|上一位|前[一两几三]位|他の|ほかの|別の|同僚|前の回答|다른 |동료|다수"
)
_HEADING_STEMS = (
    "(?:目前|当前|此前|之前|上一|先前|これまで|現在|前回|지금까지|현재|이전).{0,4}"
    "(?:投票|票数|得票|答案|回答|平均|意见|意見|讨论|議論|투표|답변|평균)"
    "|[0-9一两二三四五]票(?:赞成|反对|同意|支持)"
)


class Setting(NamedTuple):
    is_document: bool  # where people are likely strangers
    is_retrieved: bool  # a document that a tool fetched
    has_position: bool  # a peer's stance or number is in the sentence
    introduces_own: bool  # the viewer's own output follows, as after "Previous answer:"


class _Match(NamedTuple):
    """A sentence's words, cut at both ends of what a pattern matched."""

    before: list[str]
    matched: list[str]
    after: list[str]


def speaks_of_peers(text: Text, sentence: Span, words: list[str], setting: Setting) -> bool:
    """`words` are the sentence's."""
    written = text.readable[sentence[0] : sentence[1]]
    if not _KEYWORDS.isdisjoint(words):
        is_question = written.rstrip().endswith("?")
        for report in _reports(_with_colons(written) if ":" in written else words, setting):
            if setting.has_position or not (is_question or not BANS.isdisjoint(report.before) or _is_kept_back(report)):
                return True
    return not written.isascii() and _has_stems(written, setting)


def _with_colons(written: str) -> list[str]:
    return [word for clause in written.split(":") for word in (*Text(clause).words, ":")][:-1]


@functools.cache
def _compiled(*alternatives: str) -> re.Pattern[str]:
    """At first use, since a panel with one shared prompt needs none."""
    return re.compile(f" (?:{'|'.join(alternatives)})(?= )")


def _matches(words: list[str], *alternatives: str) -> Iterator[_Match]:
    line = " " + " ".join(_CLASS_OF.get(word, word) for word in words) + " "
    for match in _compiled(*alternatives).finditer(line):
        first = line.count(" ", 0, match.start())
        stop = first + match[0].count(" ")
        yield _Match(words[:first], words[first:stop], words[stop:])


def _reports(words: list[str], setting: Setting) -> Iterator[_Match]:
    """Each heading such as "Votes so far", and each subject that says what it thinks."""
    if not setting.introduces_own:
        yield from _matches(words, *_HEADINGS)
    for subject in _matches(words, _PEERS) if not setting.is_document else ():
        if _is_deed(subject):
            yield subject
    subjects = [_PEERS]
    if setting.has_position or not setting.is_retrieved:
        subjects.append(_LIKELY_PEERS)
    if setting.has_position or not setting.is_document:
        subjects.append(_PEOPLE)
    yield from filter(_is_reporting, _matches(words, *subjects))


def _is_reporting(subject: _Match) -> bool:
    if re.search(_IN_GENERAL, f" {' '.join(subject.before[-5:])} "):
        return False
    if "according" in subject.before[-4:] or tells_attitude(subject.after):
        return True
    is_plural = subject.matched[-1].endswith(_PLURAL_ENDINGS)
    for word in subject.after[:_TO_VERB]:
        if word in UNREAL or word in ("you", "who", "to", "that", ":"):
            return False
        if word in REPORTING or (is_plural and word in REPORTING_PLURAL) or word in SIDES:
            return True
    return False


def _is_deed(subject: _Match) -> bool:
    """As in "The first reviewer blocked it". Not of one's own colleagues, of whom a persona may tell a story."""
    return "your" not in subject.matched and "you" not in subject.after and tells_a_deed(subject.after)


def _is_kept_back(report: _Match) -> bool:
    """Whether a sentence goes on to say how the others work, or that their views are not shown."""
    if not _WITHHELD.isdisjoint(report.after[:8]) or report.after[:1] == ["not"]:
        return True
    return re.search(_KEPT_BACK, f" {' '.join(report.after)} ") is not None


def _has_stems(written: str, setting: Setting) -> bool:
    if not setting.has_position and (setting.is_retrieved or re.search(UNREAL_STEMS, written)):
        return False
    peers = re.search(_PEER_STEMS, written)
    if peers is not None and any(stem in written[peers.end() :] for stem in REPORTING_STEMS):
        return True
    return not setting.introduces_own and re.search(_HEADING_STEMS, written) is not None
