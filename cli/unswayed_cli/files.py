"""Files that commands write: outputs, whole or not at all, and a server's bundle for as long as it is read."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path

from unswayed import Ledger, UnavailableError
from unswayed.ledger import is_server


def write_file(file: Path, data: bytes) -> None:
    if file.exists() and not file.is_file():  # a pipe or a device cannot be replaced
        file.write_bytes(data)
        return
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


@contextlib.contextmanager
def as_evidence(where: str, id: str) -> Iterator[str]:
    """Where the verifier can read one deliberation. From a server, that is its bundle."""
    if not is_server(where):
        yield where
        return
    with Ledger(where) as ledger, tempfile.TemporaryDirectory() as folder:
        bundle = Path(folder, "bundle.json")
        bundle.write_bytes(ledger.deliberation(id).bundle())
        yield str(bundle)
