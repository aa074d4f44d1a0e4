"""A deliberation's labels, as far as erasing or withholding has left them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from unswayed.format.record import Record


class Labels(NamedTuple):
    """With `missing`, there may be others than those that are `known`."""

    known: Mapping[str, str]
    missing: bool


def labels_of(records: Sequence[Record]) -> Labels:
    """Those of the `open` or, without them, those that an erasure kept."""
    opening = records[0]
    if opening.content.labels is not None or "labels" not in opening.statement.content:
        return Labels(opening.content.labels or {}, missing=False)
    kept: dict[str, str] = {}
    for record in records:
        if record.kind == "erasure":
            kept |= record.content.labels or {}
    return Labels(kept, missing=True)
