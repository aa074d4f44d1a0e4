"""An audit pack's folder. A file is handed out only if it has the hash that the manifest gives."""

import hashlib
from collections.abc import Iterator, Set
from pathlib import Path

from unswayed.format import limits, note
from unswayed.format.errors import InputError, IntegrityError
from unswayed.store.reading import LEDGER_FILE, is_address
from unswayed_verifier.core import bundle
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.sources.files import is_bundle
from unswayed_verifier.sources.manifest import VerifiedManifest, verify_manifest

MANIFEST, SIGNATURE, CENSUS = "pack.json", "pack.sig", "census.jsonl"
BUNDLE_ENDING = ".bundle.json"
_MANIFEST_BYTES = 2**28


def pack_at(where: str) -> Path | None:
    """The folder, where this names a pack or its manifest. Earlier releases wrote packs without a manifest."""
    if is_address(where):
        return None
    path = Path(where)
    if path.name == MANIFEST and path.is_file() and not is_bundle(path):
        return path.parent
    if not path.is_dir() or (path / LEDGER_FILE).exists():
        return None
    has_manifest = (path / SIGNATURE).exists() or (path / MANIFEST).exists()
    return path if has_manifest or any(path.glob(f"*{BUNDLE_ENDING}")) else None


def bundles_in(folder: Path, but: Set[str] = frozenset()) -> list[str]:
    """The names of the files that are bundles, whatever they are called."""
    files = (file for file in sorted(folder.iterdir()) if file.name not in but and file.is_file())
    # A name that starts with "._" is the record that macOS keeps beside a file on another kind of disk.
    return [
        file.name
        for file in files
        if not file.name.startswith("._") and (file.name.endswith(BUNDLE_ENDING) or is_bundle(file))
    ]


def read_manifest(folder: Path, trust: Trust) -> VerifiedManifest | None:
    """None if the pack has neither a manifest nor a signature."""
    has_signature = (folder / SIGNATURE).exists()
    if not has_signature and not (folder / MANIFEST).exists():
        return None
    signature = _read(folder / SIGNATURE, note.MAX_BYTES) if has_signature else None
    return verify_manifest(str(folder), _read(folder / MANIFEST, _MANIFEST_BYTES), signature, trust)


def read_bundle(file: Path, digest: str | None) -> bytes:
    data = _read(file, bundle.MAX_BYTES)
    if digest is not None and hashlib.sha256(data).hexdigest() != digest:
        raise _altered(file)
    return data


def census_lines(file: Path) -> Iterator[bytes]:
    """The checkpoint's root vouches for them."""
    _require_there(file)
    with file.open("rb") as stream:
        while line := stream.readline(limits.ENTRY_BYTES + 1):
            yield line.removesuffix(b"\n")


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def require_unaltered(file: Path, digest: str) -> None:
    _require_there(file)
    if digest_of(file) != digest:
        raise _altered(file)


def _require_there(file: Path) -> None:
    if not file.is_file():
        raise IntegrityError(f"{file} belongs to the pack, and is missing. Ask for the whole pack again.")


def _read(file: Path, most: int) -> bytes:
    _require_there(file)
    if file.stat().st_size > most:
        raise InputError(f"{file} is over the limit of {most:,} bytes. Ask for smaller packs, or for an export.")
    data = file.read_bytes()
    if file.name in (MANIFEST, SIGNATURE) and _was_converted(data):
        raise _altered(file)
    return data


def _was_converted(start: bytes) -> bool:
    return start.startswith(b"\xef\xbb\xbf") or start.partition(b"\n")[0].endswith(b"\r")


def _altered(file: Path) -> IntegrityError:
    with file.open("rb") as stream:
        converted = _was_converted(stream.read(2**16))
    cause = "It was saved again with CRLF line ends or a byte order mark" if converted else "It was cut or changed"
    return IntegrityError(f"{file} is not the file that was packed. {cause}. Ask for the pack again, byte for byte.")
