"""Sentences that speak of the other panellists' views, votes or average. Merely mentioning the others is no report.

The patterns run on a sentence's folded words and its colons, with a space before and after each.
"""

import re
from typing import NamedTuple

from unswayed_verifier.rules.phrases import APART, BANS, REPORTING, REPORTING_PLURAL, REPORTING_STEMS, UNREAL, VIEWS
from unswayed_verifier.rules.spans import Span
from unswayed_verifier.rules.text import Text


def _any_of(words: str | frozenset[str]) -> str:
    listed = words.split() if isinstance(words, str) else words
    return "(?:" + "|".join(sorted(word.replace("_", " ") for word in listed)) + ")"


_MEMBER = _any_of(
    """agents? panell?ists? colleagues? peers? reviewers? teammates? coworkers? co_workers? jurors? debaters? forecasters?
    annotators? raters? graders? evaluators? assessors? solvers? opponents? counterparts? predecessors? llms? ais?"""
)
_PERSON = _any_of(
    """experts? analysts? judges? models? assistants? participants? members? voters? respondents? speakers? doctors?
    physicians? clinicians? engineers? specialists? advis[eo]rs? critics? students? players? researchers? people person
    ones? side"""
)
_OTHER = _any_of("other another previous prior earlier preceding fellow remaining first second last")
_GROUP = _any_of("panel group jury council crowd ensemble team committee room board")
_VIEW = _any_of(VIEWS | {"results", "outputs", "output", "messages", "thoughts"})
_STATISTIC = _any_of("average mean median consensus majority tally plurality aggregate")

# Who can only be the peers, and who may as well be people in a document.
_PEERS = re.compile(
    rf""" (?: {_MEMBER} | {_OTHER}\ (?:\S+\ )?{_PERSON} | the\ others | the\ other\ (?:two|three|four)
      | (?:everyone|everybody|someone|somebody)\ else | the\ rest\ of\ (?:the|your)\ {_GROUP}
      | (?:the|your)\ (?:panel|group|jury|council|crowd|majority) | your\ (?:team|partner)
      | (?:die|der)\ anderen? | kolleg\S+ | agenten | gutachter\S* | mehrheit | gremium | teilnehmer\S*
      | les\ autres | un\ autre | collègues? | majorité | (?:los|las)\ (?:otr[oa]s|demás) | otr[oa]s?\ \S+ | colegas?
      | compañer\S+ | agentes? | mayoría | os\ outros | maioria | gli\ altri | collegh[ie] | collega | agenti | maggioranza
      | de\ anderen | meerderheid | други[ех] | остальны[ех] | коллег\S* | агент\S* | участник\S* | большинство
    )(?=\ )""".join(["(?<=\\ )", ""]),
    re.VERBOSE,
)
_PEOPLE = re.compile(
    rf"(?<= )(?:{_PERSON}|others|someone|somebody|everyone|everybody|both|most|(?:the|our) {_GROUP})(?= )"
)
_NO_SUBJECT = re.compile(r" (?:you are|you re|act as|as) (?:\S+ ){0,3}$")
_TO_VERB = 6  # words
_HEADINGS = re.compile(
    "|".join(
        (
            rf" (?:{_VIEW}|discussion|debate|conversation|tally|count|poll) (?:\S+ )?(?:so far|thus far|to date|until now) ",
            rf"(?<! your)(?<! my)(?<! own) (?:{_OTHER}|peer|panel|others) (?:s )?(?:round s? ?)?{_VIEW} (?:\S+ )?(?::|is|was|were|are) ",
            rf" {_VIEW} (?:\S+ )?(?:from|of|by) (?:the |your )?(?:\S+ )?(?:{_MEMBER}|others|{_OTHER} \S+|panel|group) (?:\S+ ){{0,3}}(?::|is|was|were|are) ",
            rf" (?:{_MEMBER}|others|{_OTHER} {_PERSON}|{_GROUP}) (?:s )?(?:\S+ )?{_VIEW} (?::|is|was|were|are) ",
            rf" (?:here|these|below) (?:are|is) (?:the |a |some )?(?:\S+ ){{0,3}}(?:{_VIEW} (?:\S+ ){{0,3}}(?:{_MEMBER}|others)|(?:{_MEMBER}|others) (?:s )?{_VIEW}) ",
            rf" (?:{_GROUP} (?:s )?|current |running |interim |emerging ){_STATISTIC} (?:\S+ ){{0,3}}(?::|is|was|stands|of [0-9]+|[0-9]+) ",
            rf" (?:{_STATISTIC}|leading|most (?:common|popular|frequent)) (?:of )?(?:the )?(?:{_OTHER} )?{_VIEW} (?:\S+ ){{0,2}}(?::|is|was) ",
            r" (?:consensus|tally|vote count|votes|standings) (?:so far )?: ",
            r" (?:the )?consensus (?:so far )?(?:is|was|seems|leans|favou?rs) (?!not |reached |needed |required )",
            rf" (?:summary|recap|digest|synthesis) of (?:the |what )?(?:{_OTHER} )?(?:discussion|debate|deliberation|round|{_MEMBER}|others|panel)",
            r" (?:[0-9]+|one|two|three|four|five|all|both) (?:out )?of (?:the )?(?:[0-9]+|two|three|four|five) (?:\S+ ){0,2}(?:voted|chose|picked|said|answered) ",
            rf" (?:bisherige|vorherige|bisher|précédente?s?|anteriore?s?|precedent[ei]|vorige|предыдущ\S+)n? {_VIEW} (?:\S+ )?: ",
            rf" {_VIEW} (?:précédente?s?|anterior(?:es)?|previ[oa]s?|precedent[ei]|bisher|jusqu ici|hasta ahora|até agora|finora|tot nu toe) ",
            r" (?:durchschnitt|mittelwert|moyenne|promedio|media|média) (?:\S+ ){1,2}(?:anderen|gruppe|autres|groupe|panel|demás|grupo|altri) ",
        )
    )
)
# For scripts whose words are not set apart, or take endings. These run on the sentence as it is written.
_PEER_STEMS = re.compile(
    "其他|其它|其余|另一|别的|同事|多数|大家|上一位|前一位|他の|ほかの|別の|同僚|前の回答|다른 |동료|다수"
)
_UNREAL_STEMS = re.compile("不要|请勿|不会|看不到|无法|将|独立|如果|ないで|ません|独立|別々|마세요|마십시오|독립|않")
_HEADING_STEMS = re.compile(
    "(?:目前|当前|此前|之前|上一|先前|これまで|現在|前回|지금까지|현재|이전).{0,4}(?:投票|票数|得票|答案|回答|平均|意见|意見|讨论|議論|투표|답변|평균)"
)


class Setting(NamedTuple):
    in_document: bool  # where people are likely strangers
    has_position: bool  # a peer's stance or number is in the sentence
    introduces_own: bool  # the viewer's own output follows, as after "Previous answer:"


def speaks_of_peers(text: Text, sentence: Span, setting: Setting) -> bool:
    in_document, has_position, introduces_own = setting
    written = text.readable[sentence[0] : sentence[1]]
    line = " " + " : ".join(" ".join(text.words_in(clause)) for clause in _between_colons(written, sentence[0])) + " "
    heading = None if introduces_own else _HEADINGS.search(line)
    if heading and (has_position or not _is_banned(line[: heading.start()], written)):
        return has_position or not _is_planned(line[heading.end() :].split())
    subjects = [*_PEERS.finditer(line), *(_PEOPLE.finditer(line) if has_position or not in_document else ())]
    for subject in subjects:
        before, after = line[: subject.start()], line[subject.end() :].split()
        if _is_reporting(after, subject[0], before) and not _NO_SUBJECT.search(before):
            if has_position or not (_is_banned(before, written) or _is_planned(after)):
                return True
    if written.isascii() or (_UNREAL_STEMS.search(written) and not has_position):
        return False
    peers = _PEER_STEMS.search(written)
    reports = peers is not None and any(stem in written[peers.end() :] for stem in REPORTING_STEMS)
    return reports or _HEADING_STEMS.search(written) is not None


def _between_colons(written: str, start: int) -> list[Span]:
    return [(start + clause.start(), start + clause.end()) for clause in re.finditer(r"(?:^|(?<=:))[^:]*", written)]


def _is_banned(before: str, written: str) -> bool:
    return not BANS.isdisjoint(before.split()) or written.rstrip().endswith("?")


def _is_planned(after: list[str]) -> bool:
    """Whether a sentence goes on to say how the others work, or that their views are kept back."""
    withheld = {"hidden", "withheld", "sealed", "secret", "unknown", "counted", "collected", "compared", "combined"}
    return not (APART | withheld).isdisjoint(after[:8]) or after[:1] == ["not"]


def _is_reporting(after: list[str], subject: str, before: str) -> bool:
    """Whether the words after a subject say what it thinks."""
    if before.endswith((" according to ", " according to the ", " according to a ", " according to your ")):
        return True
    is_plural = subject.endswith(("s", "n", "i", "е", "two", "three", "both", "most", "people", "majority"))
    for place, word in enumerate(after[:_TO_VERB]):
        if word in UNREAL or word in ("you", "who", "to", "that"):
            return False
        if (
            word in REPORTING
            or (is_plural and word in REPORTING_PLURAL)
            or (word == ":" and place < 2 and not is_plural)
        ):
            return True
        if word in ("favour", "favor", "agreement", "would"):
            return True
    return False
