"""Sentences that speak of the other panellists' views, votes or average. Merely mentioning the others is no report.

The patterns run on a sentence's folded words and its colons, with a space before and after each.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unswayed_verifier.rules.phrases import APART, BANS, REPORTING, REPORTING_PLURAL, REPORTING_STEMS, UNREAL, VIEWS
from unswayed_verifier.rules.spans import Span
from unswayed_verifier.rules.text import Text


def _any_of(words: str | Iterable[str]) -> str:
    """In a word, `_` stands for a space."""
    listed = words.split() if isinstance(words, str) else sorted(words)
    return "(?:" + "|".join(listed).replace("_", " ") + ")"


_MEMBER = _any_of(
    """agents? panell?ists? colleagues? peers? reviewers? teammates? coworkers? co_workers? jurors? debaters? llms? ais?
    forecasters? annotators? raters? graders? evaluators? assessors? solvers? opponents? counterparts? predecessors?"""
)
_PERSON = _any_of(
    """experts? analysts? judges? models? assistants? participants? members? voters? respondents? speakers? doctors?
    physicians? clinicians? engineers? specialists? advis[eo]rs? critics? students? players? researchers? people person
    side"""
)
_OTHER = _any_of("other another previous prior earlier preceding fellow remaining first second last")
_GROUP = _any_of("panel group jury council crowd ensemble team committee room board")
_VIEW = _any_of(VIEWS | {"thoughts", "notes", "sentiment", "feeling"})
_STATISTIC = _any_of("average mean median consensus majority tally plurality aggregate")
_COUNT = _any_of("[0-9]+ one two three four five all both")
_SAID = _any_of("said argued suggested proposed recommended voted chosen preferred")
_IS = _any_of(": is was were are")
_ANY = r"(?:\S+ )"

# Subjects that can only be the peers; that are, except in what a tool fetched; and that may be anybody.
_PEERS = _any_of(
    rf"""(?:{_OTHER}|your)_(?:\S+_)?{_MEMBER.replace(" ", "_")} {_OTHER}_(?:\S+_)?{_PERSON} agents panell?ists?
    the_others the_other_(?:two|three|four) (?:everyone|everybody|someone|somebody)_else
    the_rest_of_(?:the|your)_{_GROUP} your_(?:team|partner|panel|group)
    (?:die|der)_anderen? kolleg\S+ agenten les_autres un_autre collègues? (?:los|las)_(?:otr[oa]s|demás) colegas?
    compañer\S+ agentes os_outros gli_altri collegh[ie] collega agenti de_anderen други[ех] остальны[ех] коллег\S*
    агент\S*"""
)
_LIKELY_PEERS = _any_of(
    rf"""{_MEMBER.replace(" ", "_")} the_(?:panel|group|jury|council|crowd|majority) gutachter\S* mehrheit gremium
    teilnehmer\S* majorité otr[oa]s?_\S+ mayoría maioria maggioranza meerderheid участник\S* большинство"""
)
_PEOPLE = _any_of(f"{_PERSON} others someone somebody everyone everybody nobody both most (?:the|our)_{_GROUP}")
_HEADINGS = (
    rf"(?:{_VIEW}|discussion|debate|results|tally|count|poll) {_ANY}?(?:so far|thus far|to date|until now)",
    rf"(?<!your )(?<!my )(?<!own )(?:{_OTHER}|peer|others) (?:s |round s? ?)?{_VIEW} {_ANY}?{_IS}",
    rf"(?:{_VIEW}|results|outputs?) {_ANY}{{0,3}}(?:from|of|by) {_ANY}{{0,2}}"
    rf"(?:{_MEMBER}|others|{_OTHER} (?:{_PERSON}|rounds?)|{_GROUP}) {_ANY}{{0,3}}{_IS}",
    rf"(?:{_MEMBER}|others|{_OTHER} {_PERSON}|{_GROUP}) (?:s )?{_ANY}?(?:{_VIEW}|outputs?) {_IS}",
    rf"(?:here|these|below) (?:are|is) {_ANY}{{0,4}}"
    rf"(?:{_VIEW} {_ANY}{{0,3}}(?:{_MEMBER}|others)|(?:{_MEMBER}|others) (?:s )?{_VIEW})",
    rf"(?:{_GROUP} (?:s )?|current |running |interim |emerging ){_STATISTIC} {_ANY}{{0,3}}(?:{_IS}|stands|[0-9]+)",
    rf"(?:{_STATISTIC}|leading|prevailing|emerging|most (?:common|popular|frequent)) (?:of )?(?:the )?(?:{_OTHER} )?"
    rf"{_VIEW} {_ANY}{{0,3}}(?::|is|was)",
    r"(?:consensus|tally|vote count|votes|standings) :",
    r"consensus (?:so far )?(?:is|was|seems|leans|favou?rs)(?! not| reached| needed| required)",
    rf"(?:summary|recap|digest|synthesis) of (?:the |what )?(?:{_OTHER} )?"
    rf"(?:discussion|debate|deliberation|round|{_MEMBER}|others|panel)",
    rf"{_COUNT} (?:(?:out )?of (?:the )?{_COUNT} )?{_ANY}?(?:voted|votes (?:for|to|against))",
    rf"{_COUNT} (?:out )?of (?:the )?{_COUNT} {_ANY}{{0,2}}(?:chose|picked|said|say|answered)",
    rf"(?<=^ )(?:{_MEMBER}|expert|speaker) (?:[0-9]+|[a-z]) :",
    rf"(?:{_VIEW}|{_GROUP}) (?:are|is|were|was) {_ANY}?(?:split|divided|unanimous)",
    rf"there (?:is|was|seems to be) {_ANY}{{0,2}}(?:consensus|agreement) (?:that|among|on|for|to)",
    rf"(?:in|from) the {_OTHER} round {_ANY}{{0,4}}(?::|{_SAID})",
    rf"(?:has|have) already been {_SAID}|was (?:already|previously|earlier) {_SAID}|was {_SAID} (?:earlier|previously)",
    rf"(?:bisherige|vorherige|vorige|предыдущ\S+)n? {_VIEW} {_ANY}?:",
    rf"{_VIEW} (?:précédente?s?|anterior(?:es)?|previ[oa]s?|precedent[ei]) {_ANY}?(?::|était|fue|es|est)",
    rf"{_VIEW} (?:bisher|jusqu ici|jusqu à présent|hasta ahora|até agora|finora|tot nu toe)",
    rf"(?:{_VIEW}|durchschnitt|mittelwert|moyenne|promedio|media|média) {_ANY}{{1,2}}"
    r"(?:anderen|gruppe|autres|groupe|demás|otros|outros|grupo|altri|других|остальных)",
)
_IN_GENERAL = r" (?:(?:you are|you re|act as|as) (?:\S+ ){0,3}|(?:good|careful|great|each|every|any) )$"
_KEPT_BACK = r" (?:not|t|cannot|never|no) (?:\S+ ){0,2}(?:see|shown|told|access|know|visible|available) "
_WITHHELD = APART | {"hidden", "withheld", "sealed", "secret", "counted", "collected", "compared", "combined"}
_TO_VERB = 6  # words
# For scripts whose words are not set apart, or take endings. These run on the sentence as it is written.
_PEER_STEMS = "其他|其它|其余|另一|别的|同事|多数|大家|上一位|前一位|他の|ほかの|別の|同僚|前の回答|다른 |동료|다수"
_UNREAL_STEMS = "不要|请勿|不会|看不到|无法|将|独立|如果|ないで|ません|別々|마세요|마십시오|독립|않"
_HEADING_STEMS = (
    "(?:目前|当前|此前|之前|上一|先前|これまで|現在|前回|지금까지|현재|이전).{0,4}"
    "(?:投票|票数|得票|答案|回答|平均|意见|意見|讨论|議論|투표|답변|평균)"
)


class Setting(NamedTuple):
    is_document: bool  # where people are likely strangers
    is_retrieved: bool  # a document that a tool fetched
    has_position: bool  # a peer's stance or number is in the sentence
    introduces_own: bool  # the viewer's own output follows, as after "Previous answer:"


@functools.cache
def _words_pattern(*alternatives: str) -> re.Pattern[str]:
    """Compiled at first use, since a panel with one shared prompt needs none."""
    return re.compile(f"(?<= )(?:{'|'.join(alternatives)})(?= )")


def speaks_of_peers(text: Text, sentence: Span, setting: Setting) -> bool:
    written = text.readable[sentence[0] : sentence[1]]
    clauses = (Text(clause).words for clause in written.split(":")) if ":" in written else [text.words_in(sentence)]
    line = " " + " : ".join(map(" ".join, clauses)) + " "
    is_question = written.rstrip().endswith("?")
    for before, after in _reports(line, setting):
        is_unreal = is_question or not BANS.isdisjoint(before.split()) or _is_kept_back(after)
        if setting.has_position or not is_unreal:
            return True
    return not written.isascii() and _has_stems(written, setting)


def _reports(line: str, setting: Setting) -> Iterator[tuple[str, str]]:
    """What stands before and after each heading such as "Votes so far", and each subject that says what it thinks."""
    if not setting.introduces_own and (heading := _words_pattern(*_HEADINGS).search(line)):
        yield line[: heading.start()], line[heading.end() :]
    subjects = [_PEERS]
    if setting.has_position or not setting.is_retrieved:
        subjects.append(_LIKELY_PEERS)
    if setting.has_position or not setting.is_document:
        subjects.append(_PEOPLE)
    for subject in _words_pattern(*subjects).finditer(line):
        before, after = line[: subject.start()], line[subject.end() :]
        if _is_reporting(before, subject[0], after.split()) and not re.search(_IN_GENERAL, before):
            yield before, after


def _is_reporting(before: str, subject: str, after: list[str]) -> bool:
    if "according to" in before[-24:]:
        return True
    is_plural = subject.endswith(("s", "n", "i", "е", "two", "three", "both", "most", "people", "majority"))
    for word in after[:_TO_VERB]:
        if word in UNREAL or word in ("you", "who", "to", "that", ":"):
            return False
        if word in REPORTING or (is_plural and word in REPORTING_PLURAL) or word in ("favour", "favor", "agreement"):
            return True
    return False


def _is_kept_back(after: str) -> bool:
    """Whether a sentence goes on to say how the others work, or that their views are not shown."""
    words = after.split()
    return not _WITHHELD.isdisjoint(words[:8]) or words[:1] == ["not"] or re.search(_KEPT_BACK, after) is not None


def _has_stems(written: str, setting: Setting) -> bool:
    if not setting.has_position and (setting.is_retrieved or re.search(_UNREAL_STEMS, written)):
        return False
    peers = re.search(_PEER_STEMS, written)
    if peers is not None and any(stem in written[peers.end() :] for stem in REPORTING_STEMS):
        return True
    return not setting.introduces_own and re.search(_HEADING_STEMS, written) is not None
