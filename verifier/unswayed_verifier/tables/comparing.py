"""Comparing an export's tables with what its log gives, in the one pass that judges it.

| a table differs in                          | stamp           | result |
|---------------------------------------------|-----------------|--------|
| anything                                    | our own         | damage |
| what was recorded, other than by being NULL | another or none | damage |
| anything else                               | another or none | stale  |
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from unswayed.common.printable import one_line
from unswayed.format.statement import UNKNOWN
from unswayed_verifier.core.verified import VerifiedLog
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.sources.export import ExportEvidence
from unswayed_verifier.sources.layout import OWN
from unswayed_verifier.tables import schema, second_release
from unswayed_verifier.tables.approval_rows import as_json, has_sealed_templates
from unswayed_verifier.tables.differences import RecordedDifferenceError, differs_in_judgement, first_difference
from unswayed_verifier.tables.parts import exported_tables
from unswayed_verifier.tables.rows import own_rows, rows_of
from unswayed_verifier.tables.stamp import own_stamp

T = TypeVar("T")
_VERDICTS_NAMED = 20


class Expected(NamedTuple):
    """A deliberation's rows. `hidden` are its texts that stay out of them as sealed.

    They are `partial` where the release that wrote the export could read only some of its entries.
    """

    rows: schema.Rows
    hidden: frozenset[str] = frozenset()
    understood: bool = True
    partial: bool = False


def expected_of(case: Case, version: int = schema.VERSION) -> Expected:
    """`version` is that of the tables to compare with."""
    older = second_release.as_it_was_read(case) if version == second_release.TABLES_VERSION else None
    view, hidden = (older or case).view, set()
    for number, field in view.secrets.fields:
        value = getattr(view.records[number].content, field, None)
        if isinstance(value, str):
            hidden.add(value)
        elif field == "addresses" and value:
            hidden.update(*value.items())
    for approval in view.all("approval"):
        if (templates := approval.content.templates) and has_sealed_templates(view, approval):
            hidden.update([as_json(templates), *templates.sources])
    return Expected(
        rows_of(older or case, version), frozenset(hidden), case.view.chain.unknown is None, older is not None
    )


def compared(
    export: ExportEvidence, log: VerifiedLog, results: Iterable[tuple[Expected, T]], on_stale: Callable[[str], None]
) -> Iterator[tuple[Expected, T]]:
    """Pass on the results for all of an export's deliberations. Raises IntegrityError, at the latest after the last."""
    export.require_one_head()
    comparison = _Comparison(export)
    for piece, group in itertools.groupby(results, lambda result: export.piece_of(result[0].rows.deliberations[0].id)):
        batch = list(group)
        comparison.compare(piece, [expected for expected, _ in batch])
        yield from batch
    comparison.compare(OWN, [Expected(own_rows(log.own), understood=all(one.kind != UNKNOWN for one in log.own))])
    comparison.require_nothing_else()
    if comparison.stale:
        on_stale(_stale_message(comparison.verdicts))


class _Comparison:
    def __init__(self, export: ExportEvidence) -> None:
        self._export = export
        self._ours = export.manifest.stamp == own_stamp()
        self._newer = export.manifest.tables > schema.VERSION and not self._ours
        folders = {*schema.TABLES, "losers"}
        self._unread = {path for path in export.files if path.endswith(".parquet") or path.split("/")[0] in folders}
        self._unread.difference_update(export.log_files)
        self.stale = False
        self.verdicts: list[str] = []  # those that differ, in words

    def compare(self, piece: str, batch: Sequence[Expected]) -> None:
        found = {}
        # A later release has rows for what we cannot read. Such a deliberation is unproven, whatever they say.
        unknown = [] if self._ours else [one for one in batch if not one.understood]
        skipped = {row.deliberation for one in unknown for row in one.rows.entries[:1]}
        hidden = frozenset().union(*(one.hidden for one in batch))
        for name, table in exported_tables([one.rows for one in batch]).items():
            path, expected = f"{name}/{piece}.parquet", table.sort_by("entry")
            is_written = len(expected) > 0 or piece == OWN
            if self._ours and is_written and path not in self._export.files:
                raise self._export.doctored(path, "is missing")
            found[name] = self._read(path, expected.schema)
            if self._ours:
                self._require_equal(path, expected, found[name])
            else:
                self._compare_foreign(
                    path, _without(name, expected, skipped), _without(name, found[name], skipped), hidden
                )
            if name == "deliberations":
                self._note_verdicts(expected, found[name])
        self.stale |= bool(unknown) or any(one.partial for one in batch)

    def _read(self, path: str, ours: Any) -> Any:
        """With those of our columns that it has. A file that is not there has no rows."""
        if path not in self._export.files:
            return ours.empty_table()
        self._unread.discard(path)
        with self._export.parquet(path) as parquet:
            table = parquet.read(use_threads=False)
            table.validate(full=True)
            names = [name for name in ours.names if name in table.schema.names]
            if len(names) < table.num_columns and not self._newer:
                raise ValueError("its columns are not those of the table")
            self.stale |= len(names) < table.num_columns
            if not {"entry", ours.names[0]} <= set(names):
                raise ValueError("its columns are not those of the table")
            return table.select(names).cast(pa.schema(map(ours.field, names)))

    def _require_equal(self, path: str, expected: Any, found: Any) -> None:
        if not found.equals(expected):
            raise self._export.doctored(
                path, f"is not what the signed entries give: {first_difference(expected, found)}"
            )

    def _compare_foreign(self, path: str, expected: Any, found: Any, hidden: frozenset[str]) -> None:
        try:
            self.stale |= differs_in_judgement(path.partition("/")[0], expected, found, hidden)
        except RecordedDifferenceError as error:
            raise self._export.doctored(path, f"is not what the signed entries give: {error}") from None

    def _note_verdicts(self, expected: Any, found: Any) -> None:
        if self._ours or "verdict" not in found.schema.names:
            return
        theirs = dict(zip(found["entry"].to_pylist(), found["verdict"].to_pylist(), strict=True))
        for id, entry, ours in zip(*expected.select(["id", "entry", "verdict"]).to_pydict().values(), strict=True):
            if theirs.get(entry) != ours:
                self.verdicts.append(f"{one_line(id)} is {one_line(str(theirs.get(entry)), 20)} there, and {ours} now")

    def require_nothing_else(self) -> None:
        for path in sorted(self._unread):
            is_later_table = self._newer and "/" in path and path.split("/")[0] not in (*schema.TABLES, "losers")
            if not is_later_table:
                raise self._export.doctored(path, "is no part of it, yet would be read with its tables")
            self.stale = True


def _without(name: str, table: Any, ids: set[str | None]) -> Any:
    if not ids:
        return table
    column = table["id" if name == "deliberations" else "deliberation"]
    return table.filter(pc.invert(pc.is_in(column, pa.array(ids, pa.string()))))


def _stale_message(verdicts: list[str]) -> str:
    named = "; ".join(verdicts[:_VERDICTS_NAMED]) or "no verdict differs"
    more = f"; and {len(verdicts) - _VERDICTS_NAMED:,} more" if len(verdicts) > _VERDICTS_NAMED else ""
    return (
        f"The export's tables are stale, since another release computed them: {named}{more}. "
        "The verdicts here are fresh from its log. Export again before you read its tables with other tools."
    )
