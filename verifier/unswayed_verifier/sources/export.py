"""An export as evidence. Its log is verified like a ledger's, and its tables are recomputed and compared."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import InputError, IntegrityError
from unswayed.store.reading import Head, Reader, Row, gather
from unswayed_verifier.auditing.examining import examine, wanted_of
from unswayed_verifier.sources.evidence import Evidence, LedgerEvidence, Run
from unswayed_verifier.sources.layout import FOLDERS, LOG, MANIFEST, LogRow, files_of, parse_manifest
from unswayed_verifier.sources.places import Place, place_at
from unswayed_verifier.tables.rows import examined_rows, own_rows


class ExportEvidence(LedgerEvidence):
    kind = "export"
    may_withhold = True
    grows = False

    def __init__(self, place: Place, resources: contextlib.ExitStack) -> None:
        self._place, self._resources = place, resources
        # Other programs leave files such as _SUCCESS and .DS_Store, which no reader of Parquet takes for data.
        self._files = {
            path: status
            for path, status in place.listing().items()
            if path.endswith(".parquet") or not path.rpartition("/")[2].startswith((".", "_"))
        }
        if MANIFEST not in self._files:
            if not any(path.startswith(f"{LOG}/") and path.endswith(".parquet") for path in self._files):
                raise InputError(f"there is no ledger or export at {place.name}. Check the place.")
            raise self._doctored(MANIFEST, "is missing")
        manifest = parse_manifest(place.manifest(), place.name)
        if manifest.files is None:
            raise InputError(f"the export to {place.name} is under way, or was cut off. Run `unswayed export` again.")
        Evidence.__init__(self, place.name, Head(manifest.vkey, manifest.checkpoint.encode()))

    def _doctored(self, path: str, cause: str) -> IntegrityError:
        return IntegrityError(f"{path} in the export at {self._place.name} {cause}. Ask for the export again.")

    def stamp(self) -> str:
        return sha256(repr((self.head, sorted(self._files.items()))).encode()).hexdigest()

    def _read(self, path: str, schema: Any) -> Any:
        import pyarrow as pa

        from unswayed_verifier.tables.parts import read_part

        if path not in self._files:
            raise self._doctored(path, "is missing")
        with self._place.fetch(path) as file:
            try:
                table = read_part(file)
                table.validate(full=True)
                if table.schema.types != schema.types or table.schema.names != schema.names:
                    raise ValueError("its columns are not those of the table")
            except (pa.ArrowException, OSError, ValueError) as error:
                raise self._doctored(path, f"is damaged: {str(error).splitlines()[0]}") from None
        return table

    @property
    def _log(self) -> list[str]:
        return sorted(path for path in self._files if path.startswith(f"{LOG}/"))

    def _batches(self) -> Iterator[tuple[list[Row], list[tuple[int, bytes]]]]:
        from unswayed_verifier.tables.parts import schema_of

        for path in self._log:
            rows = list(zip(*self._read(path, schema_of(LogRow)).to_pydict().values(), strict=True))
            if any(None in row[:5] for row in rows):
                raise self._doctored(path, "has an empty cell")
            yield [Row._make((*row[:5], b"")) for row in rows], [(row[0], row[5]) for row in rows if row[5] is not None]

    @functools.cached_property
    def reader(self) -> Reader:
        return self._resources.enter_context(gather(self.name, self.head, self._batches()))

    def sweep(self, since: Checkpoint | None = None) -> dict[str, Run]:
        runs = super().sweep(since)
        if since is None:
            self._compare_tables(runs)
        return runs

    def _compare_tables(self, runs: dict[str, Run]) -> None:
        from unswayed_verifier.tables.parts import OWN, by_part

        unexplained = {path for path in self._files if path.endswith(".parquet") or path.partition("/")[0] in FOLDERS}
        parts = by_part(examine(self, wanted_of(runs), examined_rows))
        for part, batch in itertools.chain(parts, [(OWN, [own_rows(self.own)])]):
            for path, table in files_of(part, batch).items():
                expected, found = table.sort_by("entry"), self._read(path, table.schema)
                if not found.cast(expected.schema).equals(expected):
                    raise self._doctored(path, f"is not what the signed entries give{_difference(expected, found)}")
                unexplained.discard(path)
        for path in sorted(unexplained.difference(self._log)):
            raise self._doctored(path, "is no part of it, yet would be read with its tables")


def _difference(expected: Any, found: Any) -> str:
    for row in range(min(len(expected), len(found))):
        ours, theirs = expected.slice(row, 1), found.slice(row, 1).cast(expected.schema)
        for column in expected.schema.names if not ours.equals(theirs) else ():
            if not ours[column].equals(theirs[column]):
                return f": `{column}` differs in the row of entry {ours['entry'][0]}"
    return f": it has {len(found)} rows, not {len(expected)}"


@contextlib.contextmanager
def open_export(where: str) -> Iterator[ExportEvidence]:
    with contextlib.ExitStack() as resources:
        yield ExportEvidence(place_at(where), resources)
