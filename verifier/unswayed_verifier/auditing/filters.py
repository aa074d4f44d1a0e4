"""Whether a verified deliberation meets a filter. tables/choosing.py says the same in SQL."""

from collections.abc import Sequence
from typing import Literal

from unswayed.format.record import Record
from unswayed_verifier.privacy.labels import labels_of
from unswayed_verifier.tables.choosing import Filter, subject_gist

__all__ = ["Filter", "Match", "match"]
Match = Literal["yes", "no", "maybe"]


def match(only: Filter, records: Sequence[Record]) -> Match:
    opening, (start, end) = records[0], only._period
    if not only.takes_id(opening.statement.id or "") or not start <= opening.when <= end:
        return "no"
    labels = labels_of(records)
    matches = [_match(labels.known.get(key), [value], labels.missing) for key, value in only.labels.items()]
    if only.subjects:
        subject = opening.content.subject and subject_gist(opening.content.subject)
        matches.append(_match(subject, list(map(subject_gist, only.subjects)), opening.lacks("subject")))
    if "no" in matches:
        return "no"
    return "maybe" if "maybe" in matches else "yes"


def _match(found: str | None, wanted: list[str], is_missing: bool) -> Match:
    if found is None and is_missing:
        return "maybe"
    return "yes" if found in wanted else "no"
