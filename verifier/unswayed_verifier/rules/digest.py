"""A judgement in a few lines: what it covers, and its findings with the like ones counted."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from unswayed.common.printable import one_line
from unswayed.drafting.templates import RUNNER
from unswayed_verifier.rules.proof.unread import APPROVE_HINT
from unswayed_verifier.rules.results import AnswerStatus, Finding, Judgement

_LISTED = 10  # up to this many like findings are each worth a line
_LISTED_IN_ALL = 200  # and up to this many over all deliberations
_NAMED = 5
_WORD = re.compile("[A-Za-z]+")
_QUOTATION = re.compile('".*"')


class _Cause(NamedTuple):
    rule: str
    severity: str
    wording: str


class Alike(NamedTuple):
    """Findings that one line stands for."""

    findings: list[Finding]

    def __str__(self) -> str:
        first = self.findings[0]
        what = first.severity if first.severity == "warning" else f"{first.rule} {first.severity}"
        return f"{what} at {self.told()}"

    def told(self) -> str:
        """The first one's place and message, and how many there are."""
        first, times = self.findings[0], len(self.findings)
        if times == 1:
            return f"entry {first.entry}: {first.message}"
        names = _some(finding.participant for finding in self.findings if finding.participant)
        whose = f": {names}" if names else ""
        return f"entry {first.entry}: {first.message} ({times:,} like this{whose})"


def grouped(findings: Iterable[Finding]) -> list[Alike]:
    """Each finding by itself, but many of one kind together. A rare cause is not lost among a common one."""
    by_code: dict[tuple[str, str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        by_code[finding.rule, finding.severity, finding.code].append(finding)
    groups = [Alike(group) for same_code in by_code.values() for group in _split(same_code)]
    return sorted(groups, key=lambda group: (group.findings[0].severity == "warning", group.findings[0].entry))


def _split(same_code: list[Finding]) -> list[list[Finding]]:
    by_cause: dict[_Cause, list[Finding]] = defaultdict(list)
    for finding in same_code:
        by_cause[_cause(finding)].append(finding)
    if len(by_cause) > _LISTED:
        return [same_code]
    groups: list[list[Finding]] = []
    for same_cause in by_cause.values():
        groups += [same_cause] if len(same_cause) > _LISTED else [[finding] for finding in same_cause]
    return groups


def _cause(finding: Finding) -> _Cause:
    """Its message without its participant, its numbers and what it quotes."""
    name = _WORD.findall(finding.participant or "")
    words = _WORD.findall(_QUOTATION.sub("", finding.message))
    return _Cause(finding.rule, finding.severity, " ".join(word for word in words if word not in name))


class Widespread(NamedTuple):
    """Like findings of several deliberations, and the ids of those."""

    alike: Alike
    ids: list[str]

    def __str__(self) -> str:
        return f"In {len(self.ids):,} deliberations, first in {one_line(self.ids[0])}: {self.alike}"


def widespread(judgements: Sequence[Judgement], without: Container[int] = ()) -> list[Widespread]:
    """The findings that are too many to list under each deliberation, `without` those with these ids."""
    if sum(len(judgement.findings) for judgement in judgements) <= _LISTED_IN_ALL:
        return []
    findings: dict[_Cause, list[Finding]] = defaultdict(list)
    ids: dict[_Cause, list[str]] = defaultdict(list)
    for judgement in judgements:
        listed = [finding for finding in judgement.findings if id(finding) not in without]
        causes = list(map(_cause, listed))
        for cause, finding in zip(causes, listed, strict=True):
            findings[cause].append(finding)
        for cause in dict.fromkeys(causes):
            ids[cause].append(judgement.id)
    many = (cause for cause in findings if len(findings[cause]) > _LISTED_IN_ALL and len(ids[cause]) > 1)
    return [Widespread(Alike(findings[cause]), ids[cause]) for cause in many]


def unread(judgements: Sequence[Judgement]) -> list[Judgement]:
    """Those with unread text in which no gate has failed."""
    return [
        one for one in judgements if one.verdict != "fail" and any(found.code == "unread" for found in one.findings)
    ]


def unread_in_short(judgements: Sequence[Judgement]) -> str:
    first = next(finding for finding in judgements[0].findings if finding.code == "unread")
    example = first.message.partition(", but ")[2].removesuffix(f". {APPROVE_HINT}")
    return (
        f"In {len(judgements):,} deliberations no leak was found, but some text came after a peer had spoken, and is "
        f"unread.\n  For example, in {one_line(judgements[0].id)}, {example}"
    )


def approver(judgement: Judgement) -> str:
    """For a verdict's line. Empty if nothing rests on an approval."""
    return "" if judgement.approved_by is None else f"approved by {one_line(judgement.approved_by, 60)}"


def _some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _NAMED:,} more" if len(distinct) > _NAMED else ""
    return ", ".join(one_line(name, 60) for name in distinct[:_NAMED]) + more


def coverage(judgement: Judgement) -> str:
    """What the verdict covers, such as "3 answers judged, 2 accounted". Empty for a stream, which has no answers."""
    if judgement.protocol == "parallel-voice":
        return ""
    judged = [answer for answer in judgement.answers if answer.judged]
    accounted = sum(answer.accounted for answer in judged)
    of_all = f" of {len(judgement.answers):,}" if len(judged) < len(judgement.answers) else ""
    noun = "answer" if len(judgement.answers) == 1 else "answers"
    return f"{len(judged):,}{of_all} {noun} judged, {accounted:,} accounted"


def why_unaccounted(judgement: Judgement) -> str | None:
    """Why the deliberation falls short of `--require accounted`, or None if it does not."""
    blind = _meant_to_be_blind(judgement)
    if not blind:
        return "it has no blind answer to account for"
    if dependent := [answer.by for answer in blind if answer.status != "independent"]:
        return f"not shown independent: {_some(dependent)}"
    # The later turns of a structure that we ran hold only our own wording and the allowed answers.
    is_on_a_word = judgement.approved_by != RUNNER and not judgement.approved_in_advance
    if judgement.approved_by is not None and (is_on_a_word or not all(answer.accounted for answer in blind)):
        return (
            f"it rests on the approval of {one_line(judgement.approved_by, 60)}. "
            "Log every prompt before the first answer, or give everyone the same one"
        )
    return None


def _meant_to_be_blind(judgement: Judgement) -> list[AnswerStatus]:
    """The judged answers, less those that a structure exposes by design."""
    judged = [answer for answer in judgement.answers if answer.judged]
    if "S1" not in judgement.gates or judgement.verdict == "fail":
        return judged
    return [answer for answer in judged if answer.status != "contaminated"]


def shortfalls(judgement: Judgement, require: Iterable[str]) -> dict[str, str]:
    """Each required property that the deliberation lacks, with the reason."""
    lacking: dict[str, str] = {}
    for kind in require:
        if kind == "accounted":
            if why := why_unaccounted(judgement):
                lacking[kind] = why
        elif kind not in judgement.trust:
            lacking[kind] = judgement.untrusted.get(kind, "you gave no key or root for it")
    return lacking
