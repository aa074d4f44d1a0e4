"""Output files, written whole or not at all."""

import os
import secrets
from pathlib import Path

from unswayed import UnavailableError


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
