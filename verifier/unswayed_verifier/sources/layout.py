"""What an export holds.

manifest.json
log/<part>.parquet        the signed entries and their content
<table>/<part>.parquet    the tables, which are a function of the log
"""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from unswayed.format.errors import InputError, IntegrityError, too_new
from unswayed_verifier.tables import schema

VERSION = 1
MANIFEST = "manifest.json"
LOG = "log"
FOLDERS = (LOG, *schema.TABLES, "losers")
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
    tables: int


class Manifest(_Version, forbid_unknown_fields=True):
    vkey: str
    checkpoint: str
    with_sealed: bool
    awaiting: list[str]  # the parts whose content may grow without a new entry
    files: dict[str, int] | None  # sizes; None while an export to a store without renames is under way


def parse_manifest(data: bytes, name: str) -> Manifest:
    if b'"unswayed_export"' not in data and b'"vkey"' not in data:
        raise InputError(f"{name} is not a ledger or an export: its {MANIFEST} is another program's.")
    try:
        version = msgspec.json.decode(data, type=_Version)
        if version.unswayed_export > VERSION or version.tables > schema.VERSION:
            raise too_new(f"the export at {name}", max(version.unswayed_export, version.tables))
        if min(version.unswayed_export, version.tables) < 1:
            raise ValueError("there is no such format")
        return msgspec.json.decode(data, type=Manifest)
    except (ValueError, RecursionError) as error:
        raise IntegrityError(f"the manifest of {name} is damaged: {error}. Ask for the export again.") from None


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest, order="deterministic"), indent=1) + b"\n"


def files_of(part: str, batch: Sequence[schema.Rows]) -> dict[str, Any]:
    """The table files of one part, as Arrow tables."""
    import pyarrow.compute as pc

    from unswayed_verifier.tables.parts import OWN, tables_of

    tables = tables_of(batch)
    tables["losers"] = tables["candidates"].filter(pc.invert(tables["candidates"]["selected"]))
    return {f"{name}/{part}.parquet": table for name, table in tables.items() if len(table) or part == OWN}
