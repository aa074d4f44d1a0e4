"""A bundle: one deliberation in one JSON file that verifies alone. docs/format.md gives its layout."""

import functools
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
from unswayed.format.statement import VERSION, Index, parse_entry
from unswayed.store.reading import Head
from unswayed_verifier.evidence import Evidence, LedgerEvidence, Run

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


def write_bundle(
    evidence: LedgerEvidence,
    records: Iterable[tuple[Record, set[str]]],
    previous: Iterable[Record],
    earlier_sizes: Iterable[int],
) -> bytes:
    """`records` pairs each entry with the fields to withhold."""
    checkpoint, nodes = evidence.checkpoint, functools.lru_cache(4096)(evidence.reader.node)

    def item(record: Record, withhold: set[str]) -> _Item:
        path = merkle.prove_inclusion(nodes, record.index, checkpoint.size)
        try:
            merkle.verify_inclusion(record.index, checkpoint.size, unb64(record.hash), path, checkpoint.root)
        except ValueError as error:
            raise damaged(record.index, str(error)) from None
        content = {
            field: _Opening(b64(opening[:SALT_BYTES]), opening[SALT_BYTES:].decode())
            for field, opening in record.openings.items()
            if field not in withhold
        }
        withheld = sorted(record.statement.content.keys() - content.keys())
        return _Item(record.index, record.data.decode(), list(map(b64, path)), content, withheld)

    pairs, earlier = list(records), list(previous)
    last = pairs[-1][0]
    covering = [record for record in evidence.own if record.kind == "anchor" and _anchored(record) > last.index][:1]
    own = [record for record in evidence.own if record.kind == "rotation" or record in covering]
    anchors = [record for record in [*own, *(record for record, _ in pairs)] if record.kind == "anchor"]
    consistency = {
        size: (
            b64(evidence.root_at(size) or b""),
            list(map(b64, merkle.prove_consistency(nodes, size, checkpoint.size))),
        )
        for size in sorted({*earlier_sizes, *map(_anchored, anchors)} - {0})
    }
    bundle = _Bundle(
        VERSION,
        last.statement.id or "",
        evidence.head.vkey,
        checkpoint.data.decode(),
        [item(record, withhold) for record, withhold in pairs],
        [item(record, set()) for record in earlier],
        [item(record, set()) for record in own],
        consistency,
    )
    data = msgspec.json.format(msgspec.json.encode(bundle), indent=1) + b"\n"
    if len(data) > MAX_BYTES:
        raise InputError(f"the bundle would be over the limit of {MAX_BYTES >> 20} MiB. Use `unswayed export`.")
    return data


def _anchored(record: Record) -> int:
    receipt = record.content.receipt
    return Checkpoint.parse(receipt.checkpoint.encode()).size if receipt else 0


class BundleEvidence(Evidence):
    may_withhold = True
    excerpt = True

    def __init__(self, name: str, bundle: _Bundle) -> None:
        super().__init__(name, Head(bundle.vkey, bundle.checkpoint.encode()))
        self._bundle = bundle
        self._chains: dict[str, list[Stored]] = {}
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
            data = (start + stream.read()).removeprefix(b"\xef\xbb\xbf")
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
        return {bundle.id: Run(entries[0].entry, 0, len(entries), merkle.leaf_hash(entries[-1].data))}

    def chain(self, id: str) -> list[Stored]:
        return self._chains.get(id, [])

    def root_at(self, size: int) -> bytes | None:
        return self._roots.get(size)
