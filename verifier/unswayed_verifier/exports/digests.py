"""A digest of each part of an export, by which the next export knows that the part is as it was written.

    digest = SHA-256 over the part's files in the order of their paths, each as: path || 0x00 || SHA-256(file)

The paths count, so a file that is gone, or that a damaged manifest no longer lists, changes it too.
"""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from unswayed_verifier.sources.layout import part_of_path


def part_digests(paths: Iterable[str], fetch: Callable[[str], AbstractContextManager[Path]]) -> dict[str, str]:
    listings: dict[str, bytes] = {}
    for path in sorted(paths):
        with fetch(path) as file, file.open("rb") as stream:
            line = path.encode(errors="replace") + b"\0" + hashlib.file_digest(stream, "sha256").digest()
        part = part_of_path(path)
        listings[part] = listings.get(part, b"") + line
    return {part: hashlib.sha256(listing).hexdigest() for part, listing in listings.items()}
