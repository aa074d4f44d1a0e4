"""A bundle: one deliberation in one JSON file that verifies alone. docs/format.md gives its layout."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from unswayed.format import merkle
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.content import SALT_BYTES, WITHHELD, pack
from unswayed.format.encoding import b64, unb64
from unswayed.format.errors import InputError, IntegrityError, damaged, too_new
from unswayed.format.record import Record, Stored
from unswayed.format.statement import Index, parse_entry
from unswayed.store.reading import Head
from unswayed_verifier.sources.evidence import Evidence, Run

VERSION = 1  # of the bundle's own layout, which holds entries of any format
MAX_BYTES = 2**29
_MARKS = (b'"unswayed_bundle"', b'"vkey"', b'\\"signature\\"')


class _Opening(Struct, forbid_unknown_fields=True):
    salt: str
    value: str


class _Item(Struct, forbid_unknown_fields=True, omit_defaults=True):
    index: Index
    entry: str
    proof: list[str]
    content: dict[str, _Opening] = {}
    withheld: list[str] = []


class _Version(Struct):
    unswayed_bundle: int


class _Bundle(_Version, forbid_unknown_fields=True):
    id: str
    vkey: str
    checkpoint: str
    entries: list[_Item]
    previous: list[_Item]  # the stream that it continues
    ledger: list[_Item]  # rotations, and a receipt for the whole ledger
    consistency: dict[Index, tuple[str, list[str]]]  # an earlier size: its root, and the proof from there


def _item(evidence: Evidence, record: Record) -> _Item:
    path, checkpoint = evidence.inclusion(record.index), evidence.checkpoint
    try:
        merkle.verify_inclusion(record.index, checkpoint.size, unb64(record.hash), path, checkpoint.root)
    except ValueError as error:
        raise damaged(record.index, str(error)) from None
    content = {
        field: _Opening(b64(opening[:SALT_BYTES]), opening[SALT_BYTES:].decode())
        for field, opening in record.openings.items()
    }
    withheld = sorted(record.statement.content.keys() - content.keys())
    return _Item(record.index, record.data.decode(), list(map(b64, path)), content, withheld)


def write_bundle(evidence: Evidence, records: list[Record], previous: list[Record], sizes: Iterable[int]) -> bytes:
    """Whatever content the records lack is declared withheld. `sizes` are of earlier checkpoints to connect to."""
    last = records[-1]
    receipts = (record for record in evidence.own if record.kind == "anchor" and record.index > last.index)
    covering = next((record for record in receipts if _anchored(record) > last.index), None)
    own = [record for record in evidence.own if record.kind == "rotation" or record is covering]
    earlier = {*sizes, *(_anchored(record) for record in (*own, *records))} - {0}
    bundle = _Bundle(
        VERSION,
        last.statement.id or "",
        evidence.head.vkey,
        evidence.checkpoint.data.decode(),
        [_item(evidence, record) for record in records],
        [_item(evidence, record) for record in previous],
        [_item(evidence, record) for record in own],
        {
            size: (b64(evidence.root_at(size) or b""), list(map(b64, evidence.consistency(size))))
            for size in sorted(earlier)
        },
    )
    data = msgspec.json.format(msgspec.json.encode(bundle), indent=1) + b"\n"
    if len(data) > MAX_BYTES:
        raise InputError(f"the bundle would be over the limit of {MAX_BYTES >> 20} MiB. Use `unswayed export`.")
    return data


def _anchored(record: Record) -> int:
    receipt = record.content.receipt
    return Checkpoint.parse(receipt.checkpoint.encode()).size if receipt else 0


class BundleEvidence(Evidence):
    kind = "bundle"
    may_withhold = True
    excerpt = True

    def __init__(self, name: str, bundle: _Bundle) -> None:
        super().__init__(name, Head(bundle.vkey, bundle.checkpoint.encode()))
        self._bundle = bundle
        self._chains: dict[str, list[Stored]] = {}
        self._paths = {item.index: item.proof for item in (*bundle.entries, *bundle.previous, *bundle.ledger)}
        self._roots = {0: merkle.EMPTY_ROOT, self.checkpoint.size: self.checkpoint.root}

    @classmethod
    def load(cls, file: Path) -> Self:
        foreign = InputError(f"{file} is not a ledger, a bundle or an export. Make a bundle with `unswayed prove`.")
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is over the limit of {MAX_BYTES >> 20} MiB for a bundle. Ask for an export.")
        with file.open("rb") as stream:
            start = stream.read(2**16)
            if not any(mark in start for mark in _MARKS):
                raise foreign
            data = (start + stream.read(MAX_BYTES - len(start))).removeprefix(b"\xef\xbb\xbf")
        try:
            version = msgspec.json.decode(data, type=_Version).unswayed_bundle
            if version > VERSION:
                raise too_new(f"the bundle {file}", version)
            if version != VERSION:
                raise ValueError(f"there is no format {version}")
            return cls(str(file), msgspec.json.decode(data, type=_Bundle))
        except (ValueError, RecursionError) as error:
            raise IntegrityError(f"the bundle {file} is cut short or altered: {error}. Ask for it again.") from None

    def _included(self, items: list[_Item]) -> list[Stored]:
        checkpoint, entries = self.checkpoint, []
        for item in items:
            try:
                data, path = item.entry.encode(), [unb64(node, 32) for node in item.proof]
                self._roots[item.index + 1] = merkle.verify_inclusion(
                    item.index, checkpoint.size, merkle.leaf_hash(data), path, checkpoint.root
                )
                openings = {
                    field: unb64(opening.salt, SALT_BYTES) + opening.value.encode()
                    for field, opening in item.content.items()
                }
            except ValueError as error:
                raise damaged(item.index, str(error)) from None
            entries.append(Stored(item.index, data, pack(dict.fromkeys(item.withheld, WITHHELD) | openings)))
        return entries

    def sweep(self, since: Checkpoint | None = None) -> dict[str, Run]:
        bundle, checkpoint = self._bundle, self.checkpoint
        entries, previous = self._included(bundle.entries), self._included(bundle.previous)
        self._check_keys(self._included(bundle.ledger))
        if not entries:
            raise IntegrityError(f"the bundle {self.name} holds no entry. Ask for it again.")
        try:
            continues = parse_entry(entries[0].data).statement.continues
            if previous and continues is None:
                raise ValueError("it continues no stream, yet the bundle holds one")
        except ValueError as error:
            raise damaged(entries[0].entry, str(error)) from None
        self._chains = {continues or "": previous, bundle.id: entries}
        for size, (root, proof) in bundle.consistency.items():
            try:
                self._roots[size] = old = unb64(root, 32)
                merkle.verify_consistency(size, checkpoint.size, list(map(unb64, proof)), old, checkpoint.root)
            except ValueError as error:
                raise IntegrityError(f"the bundle's proof from size {size} is altered: {error}.") from None
        return {
            bundle.id: Run(entries[0].entry, 0, len(entries), entries[-1].entry, merkle.leaf_hash(entries[-1].data))
        }

    def chain(self, id: str) -> list[Stored]:
        return self._chains.get(id, [])

    def root_at(self, size: int) -> bytes | None:
        return self._roots.get(size)

    def inclusion(self, index: int) -> list[bytes]:
        return list(map(unb64, self._paths[index]))

    def consistency(self, size: int) -> list[bytes]:
        if size not in self._bundle.consistency and size != self.checkpoint.size:
            raise InputError(f"the bundle holds no proof from size {size}. Make the new one from the ledger.")
        return list(map(unb64, self._bundle.consistency.get(size, ("", []))[1]))
