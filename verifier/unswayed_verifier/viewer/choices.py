"""The filter and the order that an address spells."""

from dataclasses import dataclass, replace

from unswayed.format.errors import InputError
from unswayed_verifier.reports.rates import VERDICTS
from unswayed_verifier.tables.choosing import Filter, as_typed, literal
from unswayed_verifier.viewer.exchange import Request

REVIEW_STATES = ("awaiting", "reviewed")
# What each column is sorted by.
ORDERS = {
    "id": "id",
    "verdict": "list_position(['fail', 'unproven', 'pending', 'pass'], verdict)",
    "subject": "lower(coalesce(subject, question))",
    "outcome": "lower(outcome)",
    "labels": "nullif(labels::VARCHAR, '{}')",
    "opened": "opened",
    "review": "review",
}
NEWEST_FIRST = "-opened"
_FILTERS = ("q", "verdict", "review", "outcome", "id", "deliberation", "subject", "label", "from", "to")
_AMONG = {"verdict": VERDICTS, "review": REVIEW_STATES}


@dataclass(frozen=True)
class Choice:
    """`fields` spell the filter, and `only` is the part of it that the commands have too."""

    fields: tuple[tuple[str, str], ...]
    only: Filter

    @classmethod
    def of(cls, request: Request) -> "Choice":
        for name, known in _AMONG.items():
            if request.get(name, known[0]) not in known:
                raise InputError(f"there is no {name} {request.get(name)!r}. Choose one of {', '.join(known)}.")
        start, end = request.get("from") or None, request.get("to") or None
        only = as_typed(request.all("id"), _labels(request.all("label")), start, end, request.all("subject"))
        only = replace(only, ids=(*only.ids, *request.all("deliberation")))  # in which `*` is no wildcard
        return cls(tuple((name, value) for name in _FILTERS for value in request.all(name)), only)

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.fields if key == name]

    def get(self, name: str) -> str:
        return next(reversed(self.all(name)), "")

    @property
    def by_state(self) -> list[str]:
        """The conditions on a row of the index that `only` does not cover."""
        conditions = [f"{name} = {literal(self.get(name))}" for name in _AMONG if self.get(name)]
        if outcome := self.get("outcome").strip():
            conditions.append(f"lower(trim(outcome)) = lower({literal(outcome)})")
        return conditions


def order_of(sort: str) -> str:
    """`sort` names a column, with a minus before it for the reverse. Gives an ORDER BY."""
    column, direction = sort.removeprefix("-"), "DESC" if sort.startswith("-") else "ASC"
    if column not in ORDERS:
        raise InputError(f"the list cannot be sorted by {column!r}. Choose one of {', '.join(ORDERS)}.")
    return f"{ORDERS[column]} {direction} NULLS LAST, entry {direction}"


def _labels(pairs: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise InputError(f"the label {pair!r} is not of the form KEY=VALUE. Write team=search, say.")
        if labels.setdefault(key, value) != value:
            raise InputError(f"the label {key!r} is given two values, and no deliberation has both. Drop one.")
    return labels
