"""Files that commands write: outputs, whole or not at all, and a server's bundle for as long as it is read."""

import contextlib
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import unswayed
from unswayed import InputError, UnavailableError
from unswayed.store.database import is_server
from unswayed.store.reading import LEDGER_FILE

_BUNDLE_MARK = b'"unswayed_bundle"'
_EVIDENCE = (
    b"SQLite format 3",
    b"\x37\x7f\x06\x82",
    b"PAR1\x15",
    _BUNDLE_MARK,
    b'"unswayed_export"',
    b"PRIVATE+KEY",
)


def _refuse_loss(file: Path, data: bytes) -> None:
    """An output may replace an earlier one of its kind, but not evidence or a transcript named by mistake."""
    with file.open("rb") as stream:
        start = stream.read(256)
    harms_evidence = any(mark in start and mark not in data[:256] for mark in _EVIDENCE)
    if harms_evidence or (data.startswith(b"<?xml") and start.strip() and b"<testsuite" not in start):
        raise InputError(f"{file} holds something else, which writing there would destroy. Name another file.")


def write_file(file: Path, data: bytes) -> None:
    """`-` is standard output. A link is written through."""
    if str(file) == "-":
        sys.stdout.buffer.write(data)
        return
    if file.exists() and not file.is_file():  # a pipe or a device cannot be replaced
        file.write_bytes(data)
        return
    if file.exists():
        _refuse_loss(file, data)
    file = Path(os.path.realpath(file))
    staged = file.with_name(f".{file.name}.{secrets.token_hex(4)}")
    try:
        with staged.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        staged.replace(file)
    except OSError as error:
        raise UnavailableError(f"cannot write {file}: {error.strerror}. Check its folder and the free space.") from None
    finally:
        if staged.exists():
            staged.unlink()


def write_workbook(file: Path | None, data: bytes) -> None:
    """Without a file, to standard output."""
    if file is None and sys.stdout.isatty():
        raise InputError("a workbook cannot be shown in a terminal. Pass -o FILE.xlsx.")
    write_file(file or Path("-"), data)


@contextlib.contextmanager
def as_evidence(where: str, id: str) -> Iterator[str]:
    """Where the verifier can read one deliberation. From a server, that is its bundle."""
    if not is_server(where):
        yield where
        return
    with unswayed.Ledger(where) as ledger, tempfile.TemporaryDirectory() as folder:
        bundle = Path(folder, "bundle.json")
        bundle.write_bytes(ledger.deliberation(id).bundle())
        yield str(bundle)


def is_evidence(where: str) -> bool:
    """Whether it is a ledger, a bundle or an export, and so no transcript."""
    from unswayed_verifier.sources.layout import MANIFEST
    from unswayed_verifier.sources.opening import is_export

    path = Path(where)
    if "://" in where or path.name in (LEDGER_FILE, MANIFEST):
        return True
    if path.is_file():
        with path.open("rb") as file:
            return _BUNDLE_MARK in file.read(2**16)
    return (path / LEDGER_FILE).exists() or is_export(where)
