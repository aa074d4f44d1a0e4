"""Which part of a report each answer belongs in."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass, field

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.rules.results import Finding
from unswayed_verifier.tables.schema import AnswerRow


@dataclass
class Parts:
    """Each answer is in exactly one list. `discussion` holds those that were not meant to be blind."""

    independent: list[AnswerRow] = field(default_factory=list)
    contaminated: list[AnswerRow] = field(default_factory=list)
    late: list[AnswerRow] = field(default_factory=list)
    unknown: list[AnswerRow] = field(default_factory=list)
    sealed: list[AnswerRow] = field(default_factory=list)
    discussion: list[AnswerRow] = field(default_factory=list)


def is_open_structure(account: Account) -> bool:
    """Whether even first answers may, by design, follow others."""
    return not account.terms.blind and account.judgement.protocol in ("chain", "debate", "graph", "custom")


def which_answer(account: Account) -> str:
    """Which of each participant's answers should be blind: "first" or "last"."""
    return "last" if account.judge == "last" and account.judgement.protocol == "observed" else "first"


def breached(account: Account, severity: str) -> set[int]:
    """The entries of the answers that came next after gate S1 found that their author was shown too much."""
    findings = account.judgement.findings
    return _answers_after(account, [found for found in findings if (found.rule, found.severity) == ("S1", severity)])


def only_unread(account: Account) -> set[int]:
    """The entries of the answers that a gate holds back for unread text, and for nothing else."""
    findings = [found for found in account.judgement.findings if found.rule in ("G1", "S1")]
    unread = _answers_after(account, [found for found in findings if found.code == "unread"])
    return unread - _answers_after(account, [found for found in findings if found.code != "unread"])


def _answers_after(account: Account, findings: list[Finding]) -> set[int]:
    """For each finding, its participant's answer at that entry or next after it."""
    found: dict[str | None, deque[int]] = defaultdict(deque)
    for finding in findings:
        found[finding.participant].append(finding.entry)
    entries = set()
    for answer in account.tables.answers:
        waiting = found[answer.participant]
        while waiting and waiting[0] <= answer.entry:
            waiting.popleft()
            entries.add(answer.entry)
    return entries


def held_back(account: Account) -> set[int]:
    """The entries of the answers that saw someone, where gate G1 cannot tell whether they were meant not to."""
    doubts = (found for found in account.judgement.findings if (found.rule, found.severity) == ("G1", "unproven"))
    return {found.entry for found in doubts if found.code in ("contaminated", "unnamed", "cut-reply")}


def parts_of(account: Account) -> Parts:
    parts, breaches, by_design = Parts(), breached(account, "fail"), is_open_structure(account)
    spoken: set[str] = set()
    for answer in account.tables.answers:
        if account.terms.blind:
            meant_to_be_blind = answer.round == 1
        elif account.judgement.protocol == "observed":
            meant_to_be_blind = answer.judged
        else:
            meant_to_be_blind = answer.participant not in spoken
        spoken.add(answer.participant)
        if answer.entry in breaches:
            parts.contaminated.append(answer)
        elif not meant_to_be_blind or (by_design and answer.status == "contaminated"):
            parts.discussion.append(answer)
        elif answer.sealed and answer.status == "independent":
            parts.sealed.append(answer)
        else:
            getattr(parts, answer.status).append(answer)
    parts.independent.sort(key=lambda answer: math.inf if answer.reveal_entry is None else answer.reveal_entry)
    return parts
