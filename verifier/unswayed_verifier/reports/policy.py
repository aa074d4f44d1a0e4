"""A policy's results in the summary of a pack."""

from collections.abc import Iterator

from unswayed_verifier.policies.results import PolicyResult, RuleResult, in_a_sentence, remark_on
from unswayed_verifier.reports.contents import POLICY
from unswayed_verifier.reports.document import Badge, Card, Cards, Cell, Link, Links, Note, Part, Section, Table
from unswayed_verifier.reports.wording import short

_SHOWN = 10  # of a rule's violations
_WHOSE_WORD = "The rules were run where this pack was made. `unswayed verify` does not run them again."


def headline(checked: PolicyResult | None) -> Iterator[str]:
    if checked:
        yield f"The policy has {in_a_sentence(checked)}"


def sections(checked: PolicyResult | None) -> Iterator[Section]:
    if checked is None:
        return
    rows: list[list[Cell]] = []
    for rule in checked.rules:
        badge = Badge(rule.result, "unproven" if rule.result == "broken" else rule.result)
        rows.append([short(rule.title, 200), badge, remark_on(rule, checked)])
    every = Links([Link("Each rule's SQL, and every violation", POLICY)])
    found = [_violations(rule) for rule in checked.rules if rule.rows]
    table = Table(["Rule", "Result", "Found"], rows)
    yield Section("POLICY", [table, *([Cards(found)] if found else []), Note(_WHOSE_WORD), every])


def _violations(rule: RuleResult) -> Card:
    shown: list[Part] = []
    for row in rule.rows[:_SHOWN]:
        cells = [f"{column}: {value}" for column, value in zip(rule.columns, row, strict=True) if value is not None]
        shown.append(Note(short("; ".join(cells), 300)))
    details = [rule.file, *([f"the first {_SHOWN} violations"] if len(rule.rows) > _SHOWN else [])]
    return Card(short(rule.title, 200), Badge("fail", "fail"), details, shown)
