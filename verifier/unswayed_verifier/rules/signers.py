"""Whose approvals and reviews count for a reader who lists their keys. Pure."""

from typing import NamedTuple, TypeAlias

from unswayed.format.record import Record

# Each key, with the name that it may sign in, or "" for any. None where the reader has no list, so any key counts.
Listed: TypeAlias = frozenset[tuple[str, str]] | None


class Signers(NamedTuple):
    approvers: Listed = None
    reviewers: Listed = None


ANYONE = Signers()


def is_listed(listed: Listed, record: Record) -> bool:
    """Where its name is erased, its key alone decides."""
    if listed is None:
        return True
    by, names = record.content.by, {name for key, name in listed if key == record.statement.author}
    return bool(names) and (by is None or "" in names or by in names)
