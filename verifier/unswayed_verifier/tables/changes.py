"""Which cached deliberations have changed, and taking their rows out."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from unswayed.format.encoding import b64
from unswayed.format.errors import damaged
from unswayed_verifier.core.evidence import Tip
from unswayed_verifier.core.verified import VerifiedLog
from unswayed_verifier.tables.cache import Cache, Known
from unswayed_verifier.tables.parts import part_of, read_part, write_part
from unswayed_verifier.tables.schema import TABLES

APPENDED = "appended"  # the part with the latest ticks of streams that have not been judged since


class Ends:
    """Where the cache has each deliberation end."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._parts: dict[str, dict[str, Known]] = {}

    def of(self, id: str) -> Known | None:
        if id in self._cache.manifest.unjudged:
            return self._cache.manifest.unjudged[id]
        opened = self._cache.evidence.opened(id)
        return None if opened is None else self._in_part(part_of(opened)).get(id)

    def _in_part(self, part: str) -> dict[str, Known]:
        if part not in self._parts:
            self._parts[part] = known = {}
            for id, entry, entries, head in _rows(self._cache, part, ["id", "entry", "entries", "head"]):
                known[id] = Known(entry, Tip(entries - 1, head), Tip(entries - 1, head))
        return self._parts[part]


def _rows(cache: Cache, part: str, columns: list[str]) -> list[tuple[Any, ...]]:
    file = cache.path("deliberations", part)
    return [] if file is None else list(zip(*read_part(file, columns).to_pydict().values(), strict=True))


def note(cache: Cache, log: VerifiedLog) -> None:
    """Mark what has changed as unjudged. The rows of what was erased go at once."""
    manifest, ends = cache.manifest, Ends(cache)
    erased, grown = [], cache.supplied(manifest)
    supplied = grown.copy()
    for id, run in log.runs.items():
        end = Tip(run.number + run.count - 1, b64(run.head))
        if run.number == 0:
            manifest.unjudged[id] = Known(run.first, end)
            continue
        before = ends.of(id)
        if before is None or before.end != (run.number - 1, run.follows):
            raise damaged(run.first, "it does not go on from the entries that were verified before")
        manifest.unjudged[id] = Known(before.entry, end, before.tabled)
        grown.append(id)
        if run.erases:
            erased.append(id)
    # An erasure in a stream also changes the findings of the one that continues it. A rerun's rest on its earlier run.
    emptied = [*erased, *_naming(cache, "continues", set(erased)), *_naming(cache, "repeats", set(grown))]
    by_part: dict[str, list[str]] = defaultdict(list)
    for id in (*emptied, *supplied):
        if (known := ends.of(id)) is not None:
            manifest.unjudged[id] = Known(known.entry, known.end)
            by_part[part_of(known.entry)].append(id)
        manifest.awaiting.pop(id, None)
    for part, ids in by_part.items():
        replace_rows(cache, part, ids, {})
        replace_rows(cache, APPENDED, ids, {})


def _naming(cache: Cache, column: str, ids: set[str]) -> list[str]:
    """The deliberations that have one of these in a column. They were opened later, so earlier parts are not read."""
    first = part_of(min((cache.evidence.opened(id) or 0 for id in ids), default=0))
    parts = [part for part in cache.manifest.files["deliberations"] if ids and part >= first]
    return [id for part in parts for id, named in _rows(cache, part, ["id", column]) if named in ids]


def replace_rows(cache: Cache, part: str, ids: Collection[str], tables: Mapping[str, Any]) -> None:
    """In one part, take out these deliberations' rows, and add those of `tables`."""
    taken = pa.array(ids, pa.string())
    for name in TABLES:
        added = tables[name] if name in tables and len(tables[name]) else None
        rows = [] if added is None else [added]
        if (file := cache.path(name, part)) is not None:
            old = read_part(file)
            kept = old.filter(pc.invert(pc.is_in(old["id" if name == "deliberations" else "deliberation"], taken)))
            if added is None and len(kept) == len(old):
                continue
            rows.insert(0, kept if added is None else kept.cast(added.schema))
        if rows:
            with cache.writing(name, part) as new_file:
                write_part(pa.concat_tables(rows), new_file)
