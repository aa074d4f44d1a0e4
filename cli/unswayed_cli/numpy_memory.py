"""Keeps numpy from ending the command with the status of a failed gate.

When numpy is loaded, its OpenBLAS sets memory aside for each thread. If there is none, it exits with 1, and no Python
code runs after that. pyarrow and DuckDB load numpy whenever they see fit, so the check belongs to the import itself.
"""

import mmap
import os
import sys

_NUMPY_BYTES = 2**27  # it takes about 83 MiB with one thread


class _MemoryCheck:
    """A finder of modules that finds none, and only objects if numpy would not fit."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name != "numpy":
            return
        try:
            mmap.mmap(-1, _NUMPY_BYTES).close()
        except OSError:
            raise MemoryError from None


def guard_numpy() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _MemoryCheck())
