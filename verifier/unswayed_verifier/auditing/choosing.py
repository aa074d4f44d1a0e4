"""The deliberations that a filter keeps, for a command that changes them."""

from typing import NamedTuple

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed.store.reading import is_server, locate
from unswayed_verifier.auditing.accounts import overview
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.sources.opening import Where, with_evidence


class Chosen(NamedTuple):
    """`may_match` has the ids of those that the filter could not read."""

    ids: list[str]
    may_match: list[str]


def choose(only: Filter, where: Where, progress: Progress | None = None) -> Chosen:
    """Where ids alone name them, no other is read, so one that is huge or damaged does not stand in the way."""

    def absent(evidence: Evidence) -> list[str]:
        return [id for id in only.ids if not isinstance(evidence, StoredLog) or evidence.opened(id) is None]

    is_by_id = bool(only.ids) and only == Filter(only.ids)
    missing = [] if is_by_id and is_server(locate(where)) else with_evidence(where, absent)
    for id in missing:
        raise InputError(f"there is no deliberation {id!r}. See `unswayed list`.")
    if is_by_id and not missing:
        return Chosen(list(dict.fromkeys(only.ids)), [])
    found = overview(where, only=only, progress=progress)
    return Chosen([row.id for row in found.tables.deliberations], found.may_match)
