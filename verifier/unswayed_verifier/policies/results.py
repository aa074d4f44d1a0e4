"""A policy's results, also in words and as JSON. Pure."""

from collections import Counter
from typing import Any, Literal

import msgspec
from msgspec import Struct

from unswayed_verifier.tables.formats import as_json

_SAID = {"broken": "broken", "fail": "violated", "unproven": "unproven", "pass": "passed"}
Result = Literal["pass", "fail", "broken", "unproven"]


class RuleResult(Struct):
    """`rows` are its violations; with `more_rows` there are others. `error` says why a broken rule could not be run."""

    file: str
    title: str
    sql: str = ""
    result: Result = "broken"
    columns: list[str] = []
    rows: list[tuple[Any, ...]] = []
    more_rows: bool = False
    error: str | None = None


class PolicyResult(Struct):
    """What the rules found in so many `deliberations`, under a `checkpoint`. `may_match` is as for `verify`."""

    result: Result
    rules: list[RuleResult]
    deliberations: int
    may_match: list[str]
    checkpoint: str


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_a_sentence(checked: PolicyResult) -> str:
    results = Counter(rule.result for rule in checked.rules)
    counted = ", ".join(f"{number:,} {_SAID[result]}" for result, number in sorted(results.items()))
    return f"{_count(len(checked.rules), 'rule')} on {_count(checked.deliberations, 'deliberation')}: {counted}."


def remark_on(rule: RuleResult, checked: PolicyResult) -> str:
    """Empty for a pass."""
    if rule.result == "fail":
        return f"{'over ' if rule.more_rows else ''}{_count(len(rule.rows), 'violation')}"
    if rule.result == "unproven" and checked.may_match:
        return "no violation, but the filter could not read some deliberations. Choose them by id or by date"
    if rule.result == "unproven":
        return "there was no deliberation to check. Check the ledger and the filters"
    return rule.error or ""


def as_data(checked: PolicyResult) -> str:
    rules = [
        {
            **{key: getattr(rule, key) for key in ("file", "title", "result", "error", "sql", "columns")},
            "violations": len(rule.rows),
            "more_rows": rule.more_rows,
            "rows": msgspec.Raw("".join(as_json(rule.columns, [rule.rows])).replace("\n", "")),
        }
        for rule in checked.rules
    ]
    return msgspec.json.encode(msgspec.structs.asdict(checked) | {"rules": rules}).decode()
