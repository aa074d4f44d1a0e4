"""A participant's receipts: entries that a server acknowledged, each with a proof that its signed tree holds it."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from unswayed.format.checkpoint import Checkpoint, verify_proof
from unswayed.format.errors import InputError, IntegrityError, damaged
from unswayed.format.note import VerifierKey
from unswayed.format.record import Record
from unswayed.format.rotation import KeyHistory
from unswayed.format.statement import parse_entry
from unswayed_verifier.core.chains import follow_rotations
from unswayed_verifier.core.entries import verify_signatures
from unswayed_verifier.core.trust import Trust


class UnknownSignerError(InputError):
    """Without the reader's key, a receipt from after a rotation cannot be told from a forged one."""


class _Receipt(Struct):
    entry: str
    proof: str


class _File(Struct):
    vkey: str  # the ledger's first
    name: str | None
    key: str
    receipts: list[_Receipt]
    rotations: list[str] = []


class VerifiedReceipt(NamedTuple):
    record: Record
    checkpoint: Checkpoint
    signer: VerifierKey


class VerifiedReceipts(NamedTuple):
    """`key` signed each entry. `name` is only what the file says."""

    name: str | None
    key: str
    receipts: list[VerifiedReceipt]


def verify_receipts(name: str, data: bytes, trust: Trust) -> VerifiedReceipts:
    try:
        file = msgspec.json.decode(data, type=_File)
        keys = follow_rotations(file.vkey, [_signed(entry) for entry in file.rotations])
        receipts = [_verify(receipt, file.key, keys, trust) for receipt in file.receipts]
    except (ValueError, RecursionError) as error:
        raise IntegrityError(f"the receipts in {name} are cut short or altered: {error}. Save them again.") from None
    return VerifiedReceipts(file.name, file.key, receipts)


def _signed(entry: str) -> Record:
    record = Record.of(parse_entry(entry.encode()), entry.encode(), {})
    verify_signatures([record])
    return record


def _verify(receipt: _Receipt, author: str, keys: KeyHistory, trust: Trust) -> VerifiedReceipt:
    record = _signed(receipt.entry)
    if record.statement.author != author:
        raise damaged(record.index, "it is signed by another key than the one whose receipts these are")
    proof = receipt.proof.encode()
    signer = _signer(Checkpoint.parse(proof.partition(b"\n\n")[2]), keys, trust)
    index, checkpoint = verify_proof(proof, record.data, signer)
    if index != record.index:
        raise damaged(record.index, "its proof is for another place in the log")
    return VerifiedReceipt(record, checkpoint, signer)


def _signer(checkpoint: Checkpoint, keys: KeyHistory, trust: Trust) -> VerifierKey:
    """Of the file's keys, those that had not been replaced by then; or the reader's, if the file has none of those."""
    given = trust._ledger_keys()
    candidates = keys.keys[keys.keys.index(keys.at(checkpoint.size)) :]
    if given and set(given).isdisjoint(keys.keys):
        candidates = given
    signer = next(filter(checkpoint.note.names, candidates), None)
    if signer is not None:
        return signer
    if given or len(keys.keys) > 1:
        whose = "a key that you gave" if given else "the ledger's key of that time"
        raise IntegrityError(f"the receipt's checkpoint is not signed by {whose}.")
    raise UnknownSignerError(
        "The receipt's checkpoint is signed by another key than the one in the file. "
        "If the ledger's key was rotated, ask its owner for the new one and pass it as --key."
    )
