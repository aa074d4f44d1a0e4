"""The deliberations that a filter keeps, for a command that changes them."""

import dataclasses

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed.store.reading import is_server, locate
from unswayed_verifier.auditing.accounts import overview
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.sources.opening import Where, with_evidence


def choose(only: Filter, where: Where, progress: Progress | None = None) -> tuple[list[str], list[str]]:
    """The ids that it keeps, and those that may match.

    Where ids alone name them, no other is read, so one that is huge or damaged does not stand in the way.
    """
    if not is_server(locate(where)):  # which says itself that an id is not there
        only = with_evidence(where, lambda evidence: _settled(only, evidence))
    if only.ids and only == Filter(only.ids):
        return list(dict.fromkeys(only.ids)), []
    found = overview(where, only=only, progress=progress)
    return [row.id for row in found.tables.deliberations], found.may_match


def _settled(only: Filter, evidence: Evidence) -> Filter:
    """An id such as `why?` means that deliberation, if there is one. As a pattern it would take others too."""
    if not isinstance(evidence, StoredLog):
        return only
    for id in (id for id in only.ids if evidence.opened(id) is None):
        raise InputError(f"{evidence.name} has no deliberation {id!r}. See `unswayed list`.")
    exact = [pattern for pattern in only.id_patterns if evidence.opened(pattern) is not None]
    patterns = [pattern for pattern in only.id_patterns if pattern not in exact]
    return dataclasses.replace(only, ids=[*only.ids, *exact], id_patterns=patterns)
