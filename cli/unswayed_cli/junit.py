"""Verdicts as JUnit XML: a suite for each deliberation, a case for each gate.

CI systems show a skipped case as green, so what is unproven is an error. Only what is pending is skipped.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from unswayed.common.direction import isolated
from unswayed.common.printable import printable
from unswayed_verifier import Judgement, PackResult
from unswayed_verifier.rules import digest

if TYPE_CHECKING:
    from unswayed_verifier import RuleResult


class _Case(NamedTuple):
    name: str
    outcome: str | None  # the element that says how it went; None for a pass
    explanation: str


def _text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))  # XML 1.0 has no way to write these


def _cases(judgement: Judgement, strict: bool, require: Sequence[str]) -> list[_Case]:
    def told(severity: str, rule: str | None = None) -> str:
        found = (f for f in judgement.findings if f.severity == severity and rule in (None, f.rule))
        return "\n".join(group.told() for group in digest.grouped(found))

    outcomes = {"fail": "failure", "unproven": "error", "pending": "failure" if strict else "skipped"}
    cases = [
        _Case(gate, outcomes.get(verdict), told(verdict, gate) or verdict) for gate, verdict in judgement.gates.items()
    ]
    lacking = digest.shortfalls(judgement, require)
    cases += [_Case(kind, "error" if kind in lacking else None, lacking.get(kind, "")) for kind in require]
    if approver := digest.approver(judgement):
        cases.append(_Case("approval", "system-out", approver))
    if warnings := told("warning"):
        cases.append(_Case("warnings", "failure" if strict else "system-out", warnings))
    return cases


def _document(suites: list[tuple[str, list[_Case]]]) -> bytes:
    root = ElementTree.Element("testsuites", name="unswayed")
    for name, cases in suites:
        suite = ElementTree.SubElement(root, "testsuite", name=_text(name))
        for case, outcome, why in cases:
            element = ElementTree.SubElement(suite, "testcase", classname=_text(name), name=case)
            if outcome:
                told = isolated(_text(why))
                message = {} if outcome == "system-out" else {"message": told.partition("\n")[0]}
                ElementTree.SubElement(element, outcome, message).text = told
    for element in (root, *root):
        for attribute, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def junit_xml(
    judgements: Sequence[Judgement],
    *,
    strict: bool,
    require: Sequence[str],
    may_match: Sequence[str] = (),
    pack: PackResult | None = None,
) -> bytes:
    nothing = [("unswayed", [_Case("deliberations", "error", "nothing was there to check")])]
    suites = [(one.id, _cases(one, strict, require)) for one in judgements]
    undecided = _Case("filter", "error", "it may match: its labels or subject were erased or withheld")
    suites += [(id, [undecided]) for id in may_match]
    suites = suites or nothing
    if pack is not None:
        outcome = "error" if pack.complete == "unproven" else "system-out"
        suites.append(("pack", [_Case("completeness", outcome, f"{pack.complete}: {pack.message}")]))
    return _document(suites)


def policy_xml(rules: Sequence[tuple["RuleResult", str]]) -> bytes:
    """Each rule comes with what to say of it."""
    outcomes = {"pass": None, "fail": "failure"}
    return _document(
        [(rule.file, [_Case(_text(rule.title), outcomes.get(rule.result, "error"), told)]) for rule, told in rules]
    )


def error_xml(name: str, message: str) -> bytes:
    return _document([("unswayed", [_Case(name, "error", message)])])


def damage_xml(message: str) -> bytes:
    return _document([("unswayed", [_Case("integrity", "failure", message)])])
