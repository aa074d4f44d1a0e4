"""A whole log as evidence, such as a ledger or an export. Unlike a bundle, it shows that nothing is left out."""

import abc
import functools
from collections.abc import Iterator
from typing import Protocol

from unswayed.format import limits, merkle
from unswayed.format.caching import cached_property
from unswayed.format.content import WITHHELD, pack
from unswayed.format.encoding import canonical
from unswayed.format.errors import IntegrityError, damaged
from unswayed.format.record import Record, Stored
from unswayed_verifier.core.entries import open_entries, require_links, verify_signatures
from unswayed_verifier.core.evidence import Evidence, Run, Unverified, Wanted, continued_by

_OUTLINE_BYTES = 1024  # the largest opening that an outline keeps. Every name is smaller


class Store(Protocol):
    """One unchanging view of the tables of docs/format.md. Any value in it may have been tampered with."""

    def extent(self) -> tuple[int, int]:
        """The lowest index in use, and one past the highest."""

    def rows(self, start: int, stop: int) -> Iterator[tuple[int, str, int, str, bytes, bytes]]:
        """Index, deliberation, number, kind, data and nodes."""

    def chain(self, id: str) -> list[Stored]: ...

    def scan(self, id: str) -> Iterator[Stored]:
        """The same, one at a time."""

    def size(self, id: str) -> int:
        """The bytes that `chain` would give."""

    def node(self, level: int, position: int) -> bytes: ...


class Log(Evidence):
    @property
    @abc.abstractmethod
    def store(self) -> Store: ...

    @cached_property
    def _nodes(self) -> merkle.Nodes:
        return functools.lru_cache(4096)(self.store.node)

    def chain(self, id: str) -> list[Stored]:
        return self.store.chain(id)

    def deliberation(self, wanted: Wanted) -> Unverified:
        if self.store.size(wanted.id) > limits.ENDED_BYTES:
            return self.outline(wanted)._replace(too_large=True)
        entries = self.chain(wanted.id)
        continues = continued_by(entries)
        if continues and self.store.size(continues) > limits.ENDED_BYTES:
            return self.outline(wanted)._replace(too_large=True)
        return self.unverified(wanted, entries, self.chain(continues) if continues else [])

    def outline(self, wanted: Wanted) -> Unverified:
        """A deliberation of any size. Large content is checked against its commitment as it is read, then withheld."""
        withheld: dict[int, frozenset[str]] = {}

        def outlined(stored: Stored) -> Stored:
            declared = self.withheld([stored])
            (record,) = open_entries([stored], declared)
            large = {field for field, one in record.openings.items() if len(one) > _OUTLINE_BYTES}
            large = {field for field in large if not record.is_permanent(field)} - {"subject", "question"}
            withheld[stored.entry] = left_out = declared.get(stored.entry, frozenset()) | large
            return stored._replace(packed=pack(record.openings | dict.fromkeys(left_out, WITHHELD)))

        entries = list(map(outlined, self.store.scan(wanted.id)))
        continues = continued_by(entries)
        previous = list(map(outlined, self.store.scan(continues))) if continues else []
        return self.unverified(wanted, entries, previous)._replace(withheld=withheld)

    def inclusion(self, index: int) -> list[bytes]:
        return merkle.prove_inclusion(self._nodes, index, self.unverified_checkpoint.size)

    def consistency(self, size: int) -> list[bytes]:
        return merkle.prove_consistency(self._nodes, size, self.unverified_checkpoint.size)

    def root_at(self, size: int) -> bytes:
        root, ours = merkle.subtree_root(self._nodes, 0, size), self.unverified_checkpoint
        try:
            if size:
                merkle.verify_consistency(size, ours.size, self.consistency(size), root, ours.root)
        except ValueError as error:
            raise IntegrityError(
                f"the stored tree of {self.name} is damaged: {error}. Run `unswayed verify`."
            ) from None
        return root

    def verify_entries(self, since: int) -> dict[str, Run]:
        size = self.unverified_checkpoint.size
        low, high = self.store.extent()
        if low < 0 or high > size:
            outside = low if low < 0 else high - 1
            raise damaged(outside, f"it is outside the signed checkpoint, which covers {size} entries")
        tree = merkle.Frontier.load(self._nodes, min(since, size))
        runs = self._append_rows(tree)
        if tree.size < size:
            raise damaged(tree.size, f"it is missing, though the signed checkpoint covers {size} entries")
        if tree.root() != self.unverified_checkpoint.root:
            self._find_culprit(runs)
            raise IntegrityError(
                f"the {size} entries of {self.name} do not have the root that the checkpoint signs, so one of them, "
                "or the checkpoint, was replaced. Compare the ledger with a backup."
            )
        return runs

    def _append_rows(self, tree: merkle.Frontier) -> dict[str, Run]:
        """Grow the tree by each row, up to the first that is missing, and note where each is filed."""
        runs: dict[str, Run] = {}
        id_fields: dict[str, bytes] = {}
        for index, id, number, kind, data, nodes in self.store.rows(tree.size, self.unverified_checkpoint.size):
            if index != tree.size:
                break
            if not (type(data) is bytes and type(id) is str and type(kind) is str and type(number) is int):
                raise damaged(index, "its row is malformed")
            leaf = merkle.leaf_hash(data)
            if tree.append(leaf) != nodes:
                raise damaged(index, "it does not match the hashes of the tree, so it was altered, moved or replaced")
            run = runs.get(id)
            if run is None:
                run = runs[id] = Run(index, number, _prev(index, data) if number else None)
                id_fields[id] = b'"id":%s,' % canonical(id) if id else b""
            # Filed elsewhere, a deliberation's last entries would be hidden from someone who reads only that one.
            # `rfind` is the quicker for what stands near an entry's end.
            is_next = number == run.number + run.count and data.find(b'"number":%d,' % number) >= 0
            if not is_next or data.rfind(id_fields[id]) < 0:
                raise damaged(index, "it is filed out of place in its deliberation, or one before it is")
            if data.rfind(b'"kind":"%s"' % kind.encode()) < 0:
                raise damaged(index, "it is filed under another kind than it has")
            run.count += 1
            run.last, run.head = index, leaf
            run.erases |= kind == "erasure"
        return runs

    def _find_culprit(self, runs: dict[str, Run]) -> None:
        """The root is wrong. If an entry fails its own checks, raise that, since it names the entry."""
        for id in runs:
            records = open_entries([(index, data, None) for index, data, _ in self.chain(id)], {})
            verify_signatures(records)
            require_links(records)


def _prev(index: int, data: bytes) -> str | None:
    return Record.unverified(Stored(index, data, None)).entry.prev
