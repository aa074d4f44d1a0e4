"""An export as evidence. The evidence is its log alone, which is verified like a ledger's.

pyarrow is imported where it is used, so that reading a ledger or a cache does not wait for it.
"""

import contextlib
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from unswayed.format.caching import cached_property
from unswayed.format.content import WITHHELD, unpack
from unswayed.format.errors import InputError, IntegrityError, UnavailableError
from unswayed.format.record import Stored
from unswayed.store.reading import Head, Reader, Row, gather
from unswayed_verifier.core.evidence import Withheld
from unswayed_verifier.sources import layout
from unswayed_verifier.sources.layout import HEAD_FILE, HEAD_KEY, LOG, MANIFEST, ExportHead, LogRow, Manifest
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.sources.places import Place, place_at

_LOG_TYPES = ["int64", "string", "int64", "string", "binary", "binary"]
_EMPTY_BYTES = b"\xc4\x00"  # in MessagePack


class ExportLog(StoredLog):
    """What is in `log/`. In format 1, the key and the checkpoint are in the manifest only."""

    kind = "export"

    def __init__(self, place: Place, resources: contextlib.ExitStack) -> None:
        self.place, self._resources = place, resources
        # Other programs leave files such as _SUCCESS and .DS_Store, which no reader of Parquet takes for data.
        self.files = {
            path: status
            for path, status in place.listing().items()
            if path.endswith(".parquet") or not path.rpartition("/")[2].startswith((".", "_"))
        }
        self.log_files = sorted(path for path in self.files if path.startswith(f"{LOG}/"))
        if MANIFEST not in self.files and not any(path.endswith(".parquet") for path in self.log_files):
            raise InputError(f"there is no ledger or export at {place.name}. Check the place.")
        self._pieces: dict[str, str] = {}
        head = self._read_head()
        super().__init__(place.name, head.vkey, head.checkpoint.encode())

    def _read_head(self) -> ExportHead:
        return self._logs_head() or self._read_manifest()

    def _logs_head(self) -> ExportHead | None:
        with self.parquet(HEAD_FILE) as parquet:
            data = (parquet.metadata.metadata or {}).get(HEAD_KEY)
        return None if data is None else layout.parse_head(data, self.place.name)

    def _read_manifest(self) -> Manifest:
        if MANIFEST not in self.files:
            raise self.doctored(MANIFEST, "is missing")
        manifest = layout.parse_manifest(self.place.manifest(), self.place.name)
        if manifest.files is None:
            name = self.place.name
            raise InputError(f"the export to {name} is under way, or was cut off. Run `unswayed export` again.")
        return manifest

    def doctored(self, path: str, cause: str) -> IntegrityError:
        return layout.doctored(self.place.name, path, cause)

    def stamp(self) -> str:
        return sha256(repr((self.unverified_checkpoint.data, sorted(self.files.items()))).encode()).hexdigest()

    @contextlib.contextmanager
    def parquet(self, path: str) -> Iterator[Any]:
        """One of its files. Whatever pyarrow cannot read of it is damage."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        if path not in self.files:
            raise self.doctored(path, "is missing")
        with self.place.fetch(path) as file:
            try:
                with pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False) as parquet:
                    yield parquet
            except MemoryError:
                raise
            except (pa.ArrowException, OSError, ValueError) as error:
                cause = str(error).partition("\n")[0]
                if type(error) is pa.ArrowException or getattr(error, "errno", None):  # the system's, not the file's
                    raise UnavailableError(f"cannot read {path} in {self.place.name}: {cause}. Try again.") from None
                raise self.doctored(path, f"is damaged: {cause}") from None

    def _row_groups(self, path: str) -> Iterator[list[tuple[Any, ...]]]:
        with self.parquet(path) as parquet:
            schema = parquet.schema_arrow
            if schema.names != list(LogRow.__struct_fields__) or list(map(str, schema.types)) != _LOG_TYPES:
                raise ValueError("its columns are not those of the table")
            for group in range(parquet.num_row_groups):
                table = parquet.read_row_group(group, use_threads=False)
                table.validate(full=True)
                yield list(zip(*table.to_pydict().values(), strict=True))

    def _batches(self) -> Iterator[tuple[list[Row], list[tuple[int, bytes]]]]:
        for path in self.log_files:
            for rows in self._row_groups(path):
                if any(None in row[:5] for row in rows):
                    raise self.doctored(path, "has an empty cell")
                self._pieces |= {id: layout.piece_of(path) for _, id, number, *_ in rows if number == 0}
                contents = [(row[0], row[5]) for row in rows if row[5] is not None]
                yield [Row._make((*row[:5], b"")) for row in rows], contents

    @cached_property
    def store(self) -> Reader:
        head = Head(self.vkey, self.unverified_checkpoint.data)
        return self._resources.enter_context(gather(self.name, head, self._batches()))

    def piece_of(self, id: str) -> str:
        """Where the rows of a deliberation that has been read are."""
        return self._pieces[id]

    def withheld(self, entries: Sequence[Stored]) -> Withheld:
        declared = {}
        for index, _, packed in entries:
            if packed is not None and _EMPTY_BYTES in packed:
                with contextlib.suppress(ValueError):  # the steps will say what is wrong with it
                    declared[index] = frozenset(field for field, value in unpack(packed).items() if value == WITHHELD)
        return declared


class ExportEvidence(ExportLog):
    """A whole export, whose tables a reader must compare with the log (tables/comparing.py)."""

    manifest: Manifest

    def _read_head(self) -> ExportHead:
        self.manifest = self._read_manifest()
        return self.manifest

    def require_one_head(self) -> None:
        """`restore` goes by the head in the log, so a backup is good only if that is the one that was verified."""
        head = self._logs_head()
        if head is not None and (head.vkey, head.checkpoint) != (self.manifest.vkey, self.manifest.checkpoint):
            raise self.doctored(HEAD_FILE, "has another key or checkpoint than the manifest")


@contextlib.contextmanager
def open_export(where: str) -> Iterator[ExportEvidence]:
    with contextlib.ExitStack() as resources:
        yield ExportEvidence(place_at(where), resources)


@contextlib.contextmanager
def open_export_log(where: str) -> Iterator[ExportLog]:
    with contextlib.ExitStack() as resources:
        yield ExportLog(place_at(where), resources)
