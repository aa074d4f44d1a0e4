"""What computed some tables. Two readers with one stamp make the same tables of the same log."""

import functools
from hashlib import sha256
from pathlib import Path

import unswayed
import unswayed_verifier
from unswayed_verifier.tables import schema

_PACKAGES = {
    unswayed: ("common", "format", "voices"),
    unswayed_verifier: ("core", "examining", "privacy", "rules", "tables"),
}


@functools.cache
def own_stamp() -> str:
    """A digest of the code itself, so that nobody has to remember to raise a number after rewording a finding."""
    digest = sha256(b"%d" % schema.VERSION)
    for package, names in _PACKAGES.items():
        for name in names:
            for file in sorted(Path(package.__path__[0], name).rglob("*.py"), key=Path.as_posix):
                digest.update(sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()[:32]
