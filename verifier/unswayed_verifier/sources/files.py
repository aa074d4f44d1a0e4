"""Evidence that comes as one JSON file: a bundle, or a participant's receipts."""

import codecs
from pathlib import Path

from unswayed.format.errors import InputError
from unswayed_verifier.core.bundle import MAX_BYTES, Bundle

_START_BYTES = 2**16
_BUNDLE_MARKS = (b'"unswayed_bundle"', b'"vkey"', b'\\"signature\\"')
_RECEIPTS_BYTES = 2**26


def load_bundle(file: Path) -> Bundle:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_BYTES >> 20} MiB for a bundle. Ask for an export.")
    with file.open("rb") as stream:
        start = stream.read(_START_BYTES)
        if _are_receipts(start):
            raise InputError(f"{file} holds a participant's receipts, and no deliberation. See `unswayed verify`.")
        if not any(mark in start for mark in _BUNDLE_MARKS):
            raise InputError(
                f"{file} is not a ledger, a bundle or an export. If it is an archive, unpack it first. "
                "`unswayed prove` makes a bundle."
            )
        data = start + stream.read(MAX_BYTES - len(start))
    return Bundle(str(file), data.removeprefix(codecs.BOM_UTF8))


def is_bundle(file: Path) -> bool:
    with file.open("rb") as stream:
        return _BUNDLE_MARKS[0] in stream.read(_START_BYTES)


def load_receipts(file: Path) -> bytes | None:
    """None if it is no file of receipts."""
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        start = stream.read(_START_BYTES)
        if not _are_receipts(start):
            return None
        return (start + stream.read(_RECEIPTS_BYTES)).removeprefix(codecs.BOM_UTF8)


def _are_receipts(start: bytes) -> bool:
    is_json = start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    return is_json and b'"receipts"' in start and b'"entries"' not in start and b'"unswayed_bundle"' not in start
