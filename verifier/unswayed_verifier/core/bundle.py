"""A bundle: one deliberation in one JSON file that verifies alone. docs/format.md gives its layout."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from unswayed.format import merkle
from unswayed.format.content import SALT_BYTES, WITHHELD, pack
from unswayed.format.encoding import b64, unb64
from unswayed.format.errors import InputError, IntegrityError, damaged, too_new
from unswayed.format.record import Stored
from unswayed.format.statement import Index
from unswayed.format.vocabulary import OF_A_STREAM
from unswayed_verifier.core.evidence import Evidence, Listed, Run, Unverified, Wanted, Withheld

# Of the bundle's own layout, which holds entries of any format. One without `earlier` is written as 1. There is no 2.
VERSION = 3
MAX_BYTES = 2**29


class Opening(Struct, forbid_unknown_fields=True):
    salt: str
    value: str


class Item(Struct, forbid_unknown_fields=True, omit_defaults=True):
    index: Index
    entry: str
    proof: list[str]
    content: dict[str, Opening] = {}
    withheld: list[str] = []


class Earlier(Struct, forbid_unknown_fields=True):
    """The start of the run that the deliberation repeats."""

    id: str
    entries: list[Item]
    copies: list[Listed]


class _Version(Struct):
    unswayed_bundle: int


class BundleFile(_Version, forbid_unknown_fields=True, omit_defaults=True):
    id: str
    vkey: str
    checkpoint: str
    entries: list[Item]
    previous: list[Item]  # the stream that it continues
    ledger: list[Item]  # rotations, and a receipt for the whole ledger
    consistency: dict[Index, tuple[str, list[str]]]  # an earlier size: its root, and the proof from there
    earlier: Earlier | msgspec.UnsetType = msgspec.UNSET


class Bundle(Evidence):
    """It does not show that nothing follows the deliberation's last entry."""

    kind = "bundle"

    def __init__(self, name: str, data: bytes) -> None:
        self._file = file = _parse(name, data)
        super().__init__(name, file.vkey, file.checkpoint.encode())
        self._earlier = file.earlier or Earlier("", [], [])
        self._in_deliberations = (*self._earlier.entries, *file.previous, *file.entries)
        self._items = {item.index: item for item in (*file.ledger, *self._in_deliberations)}

    def verify_entries(self, since: int) -> dict[str, Run]:
        file = self._file
        for item in (*file.entries, *file.previous, *self._earlier.entries, *file.ledger):
            self._root_through(item)
        for size in file.consistency:
            self.root_at(size)
        if not file.entries or not file.id:
            raise IntegrityError(f"the bundle {self.name} holds no entry. Ask for it again.")
        first, last = file.entries[0], file.entries[-1]
        if file.previous and '"continues":' not in first.entry:
            raise damaged(first.index, "it continues no stream, yet the bundle holds one")
        if file.earlier and not self._can_repeat(file.earlier, first):
            raise damaged(first.index, "it cannot repeat the run that the bundle holds")
        return {
            file.id: Run(first.index, 0, None, len(file.entries), last.index, merkle.leaf_hash(last.entry.encode()))
        }

    def _can_repeat(self, earlier: Earlier, opening: Item) -> bool:
        is_another = earlier.id not in ("", self._file.id) and bool(earlier.entries)
        if not is_another or self._file.unswayed_bundle < VERSION or earlier.entries[0].index >= opening.index:
            return False
        return all(OF_A_STREAM not in item.entry.encode() for item in (earlier.entries[0], opening))

    def earlier(self, id: str) -> Wanted | None:
        items = self._earlier.entries
        if id != self._file.id or not items:
            return None
        return Wanted(self._earlier.id, b64(merkle.leaf_hash(items[-1].entry.encode())), items[0].index)

    def deliberation(self, wanted: Wanted) -> Unverified:
        return super().deliberation(wanted)._replace(copies=self._earlier.copies)

    def _root_through(self, item: Item) -> bytes:
        """Check an inclusion proof. It also gives the root of the tree that ends with that entry."""
        checkpoint = self.unverified_checkpoint
        try:
            leaf, path = merkle.leaf_hash(item.entry.encode()), [unb64(node, 32) for node in item.proof]
            return merkle.verify_inclusion(item.index, checkpoint.size, leaf, path, checkpoint.root)
        except ValueError as error:
            raise damaged(item.index, str(error)) from None

    def root_at(self, size: int) -> bytes | None:
        checkpoint = self.unverified_checkpoint
        if size in self._file.consistency:
            try:
                root = unb64(self._file.consistency[size][0], 32)
                merkle.verify_consistency(size, checkpoint.size, self.consistency(size), root, checkpoint.root)
            except ValueError as error:
                raise IntegrityError(f"the bundle's proof from size {size} is altered: {error}.") from None
            return root
        if size - 1 in self._items:
            return self._root_through(self._items[size - 1])
        return {0: merkle.EMPTY_ROOT, checkpoint.size: checkpoint.root}.get(size)

    def chain(self, id: str) -> list[Stored]:
        file = self._file
        chains = {self._earlier.id: self._earlier.entries, file.id: file.entries, "": file.ledger}
        return list(map(_stored, chains.get(id, file.previous)))

    def withheld(self, entries: Sequence[Stored]) -> Withheld:
        return {item.index: frozenset(item.withheld) for item in self._in_deliberations if item.withheld}

    def inclusion(self, index: int) -> list[bytes]:
        return list(map(unb64, self._items[index].proof))

    def consistency(self, size: int) -> list[bytes]:
        if size in self._file.consistency:
            return list(map(unb64, self._file.consistency[size][1]))
        if size != self.unverified_checkpoint.size:
            raise InputError(f"the bundle holds no proof from size {size}. Make the new one from the ledger.")
        return []


def _parse(name: str, data: bytes) -> BundleFile:
    try:
        version = msgspec.json.decode(data, type=_Version).unswayed_bundle
        if version > 1 and version != VERSION:
            raise too_new(f"the bundle {name}", version)
        if version < 1:
            raise ValueError(f"there is no format {version}")
        return msgspec.json.decode(data, type=BundleFile)
    except (ValueError, RecursionError) as error:
        raise IntegrityError(f"the bundle {name} is cut short or altered: {error}. Ask for it again.") from None


def _stored(item: Item) -> Stored:
    try:
        content = {field: unb64(one.salt, SALT_BYTES) + one.value.encode() for field, one in item.content.items()}
    except ValueError as error:
        raise damaged(item.index, str(error)) from None
    return Stored(item.index, item.entry.encode(), pack(dict.fromkeys(item.withheld, WITHHELD) | content))
