"""Replacing the cached rows of the deliberations that changed."""

from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from unswayed.common.progress import Progress
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import damaged
from unswayed_verifier.auditing.examining import Examined, Wanted, examine, own_anchors
from unswayed_verifier.sources.evidence import Run
from unswayed_verifier.tables.cache import Cache
from unswayed_verifier.tables.parts import OWN, by_part, part_of, read_part, tables_of, write_part
from unswayed_verifier.tables.rows import own_rows, rows_of
from unswayed_verifier.tables.schema import Rows


class Cached(NamedTuple):
    """How far a deliberation was verified."""

    wanted: Wanted
    entries: int
    continues: str | None


def cached_in(cache: Cache, part: str) -> dict[str, Cached]:
    file = cache.path("deliberations", part)
    if file is None:
        return {}
    columns = read_part(file, ["id", "head", "entry", "entries", "continues"]).to_pydict().values()
    return {row[0]: Cached(Wanted(*row[:3]), *row[3:]) for row in zip(*columns, strict=True)}


def _keep(examined: Examined) -> tuple[Rows, bool]:
    return rows_of(examined.case), examined.case.view.secrets.awaits_content


def _changed(cache: Cache, runs: dict[str, Run]) -> tuple[list[Wanted], dict[str, Cached]]:
    """What to judge again, in the order of opening; and how far those that are not new were verified before."""
    wanted: dict[str, Wanted] = {}
    before: dict[str, Cached] = {}
    parts: dict[str, dict[str, Cached]] = {}
    for id in [*runs, *cache.supplied(cache.manifest)]:
        run = runs.get(id)
        if run is not None and run.number == 0:
            wanted[id] = Wanted(id, b64(run.head), run.first)
            continue
        part = part_of(cache.evidence.opened(id) or 0)
        if part not in parts:
            parts[part] = cached_in(cache, part)
        known = parts[part].get(id)
        if known is None or (run is not None and run.number != known.entries):
            raise damaged(run.first if run else 0, "it does not go on from the entries that were verified before")
        before[id] = known
        wanted[id] = known.wanted._replace(head=b64(run.head)) if run else known.wanted
    # An erasure in a stream also changes the verdict of the one that continues it.
    if erased := {id for id, run in runs.items() if run.erases}:
        for part in cache.manifest.files["deliberations"]:
            for id, known in cached_in(cache, part).items():
                if known.continues in erased:
                    wanted.setdefault(id, known.wanted)
    return sorted(wanted.values(), key=lambda one: one.entry), before


def apply_changes(cache: Cache, runs: dict[str, Run], progress: Progress | None) -> None:
    evidence, manifest = cache.evidence, cache.manifest
    wanted, before = _changed(cache, runs)

    def checked(result: tuple[Rows, bool]) -> Rows:
        rows, awaiting = result
        id = rows.deliberations[0].id
        known = before.get(id)
        if known and rows.entries[known.entries - 1].hash != known.wanted.head:
            raise damaged(rows.entries[known.entries - 1].entry, "it is not the entry that was verified before")
        if awaiting and evidence.grows:
            manifest.awaiting[id] = cache.content_size(id)
        else:
            manifest.awaiting.pop(id, None)
        return rows

    for part, batch in by_part(map(checked, examine(evidence, wanted, _keep, None, progress))):
        ids = pa.array([rows.deliberations[0].id for rows in batch], pa.string())
        for name, table in tables_of(batch).items():
            _merge(cache, name, part, table, ids)
    size = Checkpoint.parse(manifest.checkpoint).size if manifest.checkpoint else 0
    if not manifest.checkpoint or (evidence.own and evidence.own[-1].index >= size):
        own_anchors(evidence, since=size)
        for name, table in tables_of([own_rows(evidence.own)]).items():
            with cache.writing(name, OWN) as file:
                write_part(table, file)


def _merge(cache: Cache, name: str, part: str, table: Any, ids: Any) -> None:
    if (old_file := cache.path(name, part)) is not None:
        old = read_part(old_file).cast(table.schema)
        kept = old.filter(pc.invert(pc.is_in(old["id" if name == "deliberations" else "deliberation"], ids)))
        if len(kept) == len(old) and not len(table):
            return
        table = pa.concat_tables([kept, table])
    elif not len(table):
        return
    with cache.writing(name, part) as file:
        write_part(table, file)
