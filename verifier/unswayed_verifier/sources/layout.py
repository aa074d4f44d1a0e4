"""What an export holds.

    log/<piece>.parquet        the evidence: the signed entries and their content
    log/ledger.parquet         the statements about the ledger; its metadata has the first key and the checkpoint
    <table>/<piece>.parquet    the tables, which are a function of the log and the rules
    manifest.json              the key and the checkpoint again, what computed the tables, sizes and digests

A deliberation's rows are all in one piece. Pieces are named for their part (tables/parts.py): `000000`, and where a
part is too large for one, `000000-001` and so on.
"""

from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from unswayed.format.errors import InputError, IntegrityError, too_new

VERSION = 2
MANIFEST = "manifest.json"
LOG = "log"
OWN = "ledger"  # the piece for statements about the ledger itself; every table has it, so that none is without a file
HEAD_FILE = f"{LOG}/{OWN}.parquet"
HEAD_KEY = b"unswayed"
MANIFEST_BYTES = 2**26


class LogRow(Struct):
    entry: int
    deliberation: str
    number: int
    kind: str
    data: bytes
    content: bytes | None


class _Version(Struct):
    unswayed_export: int


class ExportHead(_Version):
    vkey: str
    checkpoint: str


class Manifest(ExportHead):
    tables: int
    with_sealed: bool
    awaiting: list[str]  # the parts whose content may grow without a new entry
    files: dict[str, int] | None  # sizes; None while an export to a store without renames is under way
    stamp: str | None = None
    digests: dict[str, str] = {}  # of the parts that the next export may keep (exports/digests.py)


def piece_of(path: str) -> str:
    return PurePosixPath(path).stem


def part_of_path(path: str) -> str:
    return piece_of(path).partition("-")[0]


def parse_manifest(data: bytes, name: str) -> Manifest:
    if b'"unswayed_export"' not in data and b'"vkey"' not in data:
        raise InputError(f"{name} is not a ledger or an export: its {MANIFEST} is another program's.")
    try:
        _require_version(data, name)
        manifest = msgspec.json.decode(data, type=Manifest)
        if manifest.tables < 1:
            raise ValueError("there are no tables of that version")
        return manifest
    except (ValueError, RecursionError) as error:
        raise IntegrityError(f"the manifest of {name} is damaged: {error}. Ask for the export again.") from None


def parse_head(data: bytes, name: str) -> ExportHead:
    try:
        _require_version(data, name)
        return msgspec.json.decode(data, type=ExportHead)
    except (ValueError, RecursionError) as error:
        raise doctored(name, HEAD_FILE, f"has a damaged key or checkpoint: {error}") from None


def _require_version(data: bytes, name: str) -> None:
    version = msgspec.json.decode(data, type=_Version).unswayed_export
    if version > VERSION:
        raise too_new(f"the export at {name}", version)
    if version < 1:
        raise ValueError("there is no such format")


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest, order="deterministic"), indent=1) + b"\n"


def doctored(name: str, path: str, cause: str) -> IntegrityError:
    return IntegrityError(f"{path} in the export at {name} {cause}. Ask for the export again.")
