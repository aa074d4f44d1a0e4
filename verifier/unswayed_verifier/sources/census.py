"""A pack's census: every entry of the log on a line of its own, without content. It shows which deliberations exist."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from msgspec import Struct

from unswayed.format import merkle
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import IntegrityError, damaged
from unswayed.format.statement import Micros


class _Statement(Struct):
    id: str | None = None
    at: Micros | None = None


class _Entry(Struct):
    """What an entry of any version has."""

    number: int
    time: Micros
    statement: _Statement


@dataclass(slots=True)
class Counted:
    """A deliberation: when it was opened, how many entries it has, and the leaf hash of the last."""

    opened: int
    entries: int = 0
    head: bytes = b""


class Census(NamedTuple):
    deliberations: dict[str, Counted]
    earlier_root: bytes | None  # at the size that was asked for, unless the log is smaller


def verify_census(entries: Iterable[bytes], checkpoint: Checkpoint, earlier_size: int | None) -> Census:
    """The entries must give the checkpoint's root, so none can be left out. Raises IntegrityError."""
    tree, decoder = merkle.Frontier(), msgspec.json.Decoder(_Entry)
    deliberations: dict[str, Counted] = {}
    earlier_root = merkle.EMPTY_ROOT if earlier_size == 0 else None
    for index, data in enumerate(entries):
        leaf = merkle.leaf_hash(data)
        tree.append(leaf)
        if tree.size == earlier_size:
            earlier_root = tree.root()
        try:
            entry = decoder.decode(data)
        except (ValueError, RecursionError):
            raise damaged(index, "its line in the census cannot be read") from None
        id, at = entry.statement.id, entry.statement.at
        if id is None:
            continue
        counted = deliberations.get(id) or deliberations.setdefault(id, Counted(entry.time if at is None else at))
        # Otherwise a second run could hide under the id of the first.
        if entry.number != counted.entries:
            raise damaged(index, f"in the census it is number {entry.number} of {id!r}, not {counted.entries}")
        counted.entries, counted.head = counted.entries + 1, leaf
    if tree.size != checkpoint.size or tree.root() != checkpoint.root:
        raise IntegrityError(
            f"the {tree.size} entries of the census are not the {checkpoint.size} that the checkpoint signs. "
            "Ask for the pack again."
        )
    return Census(deliberations, earlier_root)
