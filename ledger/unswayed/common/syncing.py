"""Making the names in a folder durable."""

import os
from pathlib import Path


def sync_folder(folder: Path) -> None:
    """Windows has no such call, and needs none."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
