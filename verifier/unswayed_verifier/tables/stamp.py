"""What computed some tables. Two readers with one stamp make the same tables of the same log."""

import functools
from hashlib import sha256
from pathlib import Path

from unswayed.format import limits
from unswayed_verifier.tables import schema

_LEDGER, _VERIFIER = Path(limits.__file__).parents[1], Path(__file__).parents[1]
_PACKAGES = [
    *(_LEDGER / name for name in ("common", "format", "voices")),
    *(_VERIFIER / name for name in ("core", "examining", "privacy", "rules", "tables")),
]


@functools.cache
def own_stamp() -> str:
    """A digest of the code itself, so that nobody has to remember to raise a number after rewording a finding."""
    digest = sha256(b"%d" % schema.VERSION)
    for package in _PACKAGES:
        for file in sorted(package.rglob("*.py"), key=Path.as_posix):
            digest.update(sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()[:32]
