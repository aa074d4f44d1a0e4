"""A policy's results in the summary of a pack."""

from collections.abc import Iterator

from unswayed_verifier.policies.results import PolicyResult, in_a_sentence, remark_on
from unswayed_verifier.reports.contents import POLICY
from unswayed_verifier.reports.document import Badge, Cell, Link, Links, Note, Section, Table
from unswayed_verifier.reports.wording import short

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
    yield Section("POLICY", [Table(["Rule", "Result", "Found"], rows), Note(_WHOSE_WORD), every])
