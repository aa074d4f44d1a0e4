"""The queries that read the store's tables. Nothing that they return has been verified."""

from collections.abc import Iterator

from unswayed.format import limits
from unswayed.format.content import PERMANENT, pack
from unswayed.format.errors import IntegrityError, damaged
from unswayed.format.record import Record, Stored
from unswayed.store import deltas
from unswayed.store.database import Database, Head, Row
from unswayed.store.deltas import Kept
from unswayed.store.read_cache import ReadCache

_PAGE = 4096
_OPENS = 128  # in one page. Each has a question, which may be large
_PAGE_BYTES = 8 * 2**20
_SMALL_BYTES = 1024  # an opening that a skeleton keeps. Every name is smaller
_JOINED = "FROM entries e LEFT JOIN contents c ON c.idx = e.idx WHERE"
_IN_RANGE = "e.deliberation = ? AND e.number >= ? AND e.number < ? ORDER BY e.number"
_KEPT = f"SELECT e.number, e.idx, e.data, c.data {_JOINED}"
_STORED_BYTES = "length(e.data) + coalesce(length(c.data), 0)"
_HEADER = f"substr(c.data, 1, {deltas.HEADER_BYTES})"
_SKELETON = f"""
    SELECT e.number, e.idx, e.data,
        CASE WHEN e.kind IN ('open', 'join', 'erasure') THEN (SELECT c.data FROM contents c WHERE c.idx = e.idx) END
    FROM entries e WHERE {_IN_RANGE} LIMIT {_PAGE}
"""


class Reader:
    """Where a method takes an `id`, it gives that deliberation's entries with numbers from `start` up to `stop`."""

    def __init__(self, database: Database, cache: ReadCache | None = None) -> None:
        self.database, self._cache = database, cache

    def head(self) -> Head:
        rows = self.database.execute("SELECT vkey, checkpoint FROM head")
        if len(rows) != 1 or not isinstance(rows[0][0], str) or not isinstance(rows[0][1], bytes):
            raise IntegrityError("the ledger does not hold exactly one key and checkpoint. Compare it with a backup.")
        return Head(*rows[0])

    def extent(self) -> tuple[int, int]:
        """The lowest index in use, and one past the highest."""
        ((low, high, content),) = self.database.execute(
            "SELECT (SELECT min(idx) FROM entries), (SELECT max(idx) FROM entries), (SELECT max(idx) FROM contents)"
        )
        return low or 0, max(-1 if high is None else high, -1 if content is None else content) + 1

    def rows(self, start: int, stop: int) -> Iterator[Row]:
        sql = "SELECT idx, deliberation, number, kind, data, nodes FROM entries WHERE idx >= ? AND idx < ? ORDER BY idx"
        for low in range(start, stop, _PAGE):
            yield from map(Row._make, self.database.execute(sql, (low, min(low + _PAGE, stop))))

    def node(self, level: int, position: int) -> bytes:
        """A hash of the tree, which is kept with the last leaf below it."""
        index = ((position + 1) << level) - 1
        rows = self.database.execute("SELECT nodes FROM entries WHERE idx = ?", (index,))
        if not rows or not isinstance(rows[0][0], bytes) or len(rows[0][0]) < 32 * (level + 1):
            raise damaged(index, "it or its part of the tree is missing")
        return rows[0][0][32 * level : 32 * (level + 1)]

    # With whole openings

    def chain(self, id: str, start: int = 0, stop: int = limits.INTEGER) -> list[Stored]:
        """All at once. Where a deliberation may be huge, ask for its `size` first."""
        rows = self._kept(id, start, stop)
        uses: deltas.LastUses = {}
        deltas.note_uses(rows, uses)
        known = self._known(id, uses)
        if any(use[0] < start and use not in known for use in uses):
            return list(self.scan(id, start, stop))
        return list(self._whole(id, deltas.expand(rows, uses, start, known)))

    def scan(self, id: str, start: int = 0, stop: int = limits.INTEGER) -> Iterator[Stored]:
        """One at a time, in memory that does not grow with the deliberation's text."""
        uses: deltas.LastUses = {}
        known: deltas.Sources = {}
        low, high = start, stop
        while low < high:  # back through the rows that are copied from
            deltas.note_uses(self._paged(id, low, high), uses)
            known = self._known(id, uses)
            earliest = min((use[0] for use in uses if use not in known), default=low)
            low, high = (deltas.block_start(earliest) if earliest < low else low), low
        return self._whole(id, deltas.expand(self._paged(id, low, stop), uses, start, known))

    def _known(self, id: str, uses: deltas.LastUses) -> deltas.Sources:
        return {} if self._cache is None else self._cache.sources(id, uses)

    def _whole(self, id: str, numbered: Iterator[tuple[int, Stored]]) -> Iterator[Stored]:
        return (stored for _, stored in numbered) if self._cache is None else self._cache.noting(id, numbered)

    def contents(self, start: int, stop: int) -> list[tuple[int, bytes]]:
        """The packed content of the entries with indexes from `start` up to `stop`, by index."""
        rows = self.database.execute(
            "SELECT c.idx, c.data, e.deliberation, e.number FROM contents c LEFT JOIN entries e ON e.idx = c.idx"
            " WHERE c.idx >= ? AND c.idx < ? ORDER BY c.idx",
            (start, stop),
        )
        contents = {index: row for index, row, _, _ in rows}
        numbers: dict[str, list[int]] = {}
        for _, row, id, number in rows:
            if deltas.is_delta(row) and id is not None:
                numbers.setdefault(id, []).append(number)
        for id, some in numbers.items():
            whole = self.scan(id, some[0], some[-1] + 1)
            contents.update((stored.entry, stored.packed) for stored in whole if stored.packed is not None)
        return list(contents.items())

    def spans(self, stop: int) -> Iterator[tuple[int, int]]:
        """The indexes below `stop` in ranges whose `contents` fit in memory."""
        sql = f"SELECT idx, length(data), {_HEADER} FROM contents c WHERE idx >= ? AND idx < ? ORDER BY idx"
        for low in range(0, stop, _PAGE):
            start, high, waiting = low, min(low + _PAGE, stop), 0
            for index, length, header in self.database.execute(sql, (low, high)):
                if waiting >= _PAGE_BYTES:
                    yield start, index
                    start, waiting = index, 0
                waiting += _whole_size(length, header)
            yield start, high

    def retirements(self, id: str) -> list[Stored]:
        sql = "SELECT number FROM entries WHERE deliberation = ? AND kind = 'retirement' ORDER BY number"
        numbers = [number for (number,) in self.database.execute(sql, (id,))]
        return [stored for number in numbers for stored in self.chain(id, number, number + 1)]

    # Without large content

    def length(self, id: str) -> int:
        ((last,),) = self.database.execute("SELECT max(number) FROM entries WHERE deliberation = ?", (id,))
        return 0 if last is None else int(last) + 1

    def unclosed(self) -> list[str]:
        """The ids of the deliberations that have no `close`."""
        of_kind = "SELECT deliberation FROM entries WHERE kind = "
        return [id for (id,) in self.database.execute(f"{of_kind} 'open' EXCEPT {of_kind} 'close'")]

    def ends(self, id: str) -> tuple[int, bytes] | None:
        """The index of its first entry, and the bytes of its last."""
        sql = "SELECT {} FROM entries WHERE deliberation = ? ORDER BY number {} LIMIT 1"
        ((first, last),) = self.database.execute(
            f"SELECT ({sql.format('idx', 'ASC')}), ({sql.format('data', 'DESC')})", (id, id)
        )
        return None if first is None else (first, last)

    def size(self, id: str, start: int = 0) -> int:
        """The bytes of the entries and of their whole content, which `limits.DELIBERATION_BYTES` bounds."""
        sql = f"SELECT e.number, length(e.data), length(c.data), {_HEADER} {_JOINED} {_IN_RANGE} LIMIT {_PAGE}"
        size = 0
        while "\0" not in id:
            page = self.database.execute(sql, (id, start, limits.INTEGER))
            size += sum(entry + _whole_size(length, header) for _, entry, length, header in page)
            if len(page) < _PAGE:
                break
            start = page[-1][0] + 1
        return size

    def skeleton(self, id: str, start: int = 0, stop: int = limits.INTEGER) -> Iterator[Stored]:
        """With no more content than a `Chain` is built from: the small openings of `open`, `join` and `erasure`."""
        while "\0" not in id:
            page = list(map(Kept._make, self.database.execute(_SKELETON, (id, start, stop))))
            yield from map(_without_large, page)
            if len(page) < _PAGE:
                return
            start = page[-1].number + 1

    def bare(self, id: str) -> Iterator[Record]:
        """The `skeleton` as records."""
        return map(Record.unverified, self.skeleton(id))

    def fields(self, index: int) -> dict[str, int]:
        """The length of each opening that is stored for the entry with this index."""
        rows = self.database.execute("SELECT data FROM contents WHERE idx = ?", (index,))
        try:
            return deltas.lengths(deltas.decode(rows[0][0] if rows else None))
        except ValueError:
            raise damaged(index, "its stored content is malformed") from None

    def has_erasure(self, id: str, start: int) -> bool:
        sql = "SELECT 1 FROM entries WHERE deliberation = ? AND number >= ? AND kind = 'erasure' LIMIT 1"
        return bool(self.database.execute(sql, (id, start)))

    def erased_since(self, start: int) -> list[str]:
        """The deliberations with an erasure from this index on."""
        sql = "SELECT DISTINCT deliberation FROM entries WHERE idx >= ? AND kind = 'erasure'"
        return [id for (id,) in self.database.execute(sql, (start,))]

    def opens(self, start: int) -> Iterator[tuple[str, Stored]]:
        """Each `open` from this index on, with its deliberation's id. A first entry has nothing to copy from."""
        sql = f"SELECT e.deliberation, e.idx, e.data, c.data {_JOINED} e.kind = 'open' AND e.idx >= ? ORDER BY e.idx"
        while page := self.database.execute(f"{sql} LIMIT {_OPENS}", (start,)):
            yield from ((id, Stored(index, data, packed)) for id, index, data, packed in page)
            start = page[-1][1] + 1

    # As they are kept

    def _kept(self, id: str, start: int, stop: int) -> list[Kept]:
        if "\0" in id:
            return []
        return list(map(Kept._make, self.database.execute(f"{_KEPT} {_IN_RANGE}", (id, start, stop))))

    def _paged(self, id: str, start: int, stop: int) -> Iterator[Kept]:
        sql = f"SELECT e.number, {_STORED_BYTES} {_JOINED} {_IN_RANGE} LIMIT {_PAGE}"
        while "\0" not in id and (sizes := self.database.execute(sql, (id, start, stop))):
            waiting = 0
            for number, size in sizes:
                waiting += size
                if waiting >= _PAGE_BYTES or number == sizes[-1][0]:
                    yield from self._kept(id, start, number + 1)
                    start, waiting = number + 1, 0
            if len(sizes) < _PAGE:
                return


def _whole_size(length: int | None, header: bytes) -> int:
    return deltas.declared_size(header) if deltas.is_delta(header) else length or 0


def _without_large(kept: Kept) -> Stored:
    if not isinstance(kept.row, bytes) or (len(kept.row) <= _SMALL_BYTES and not deltas.is_delta(kept.row)):
        return Stored(kept.entry, kept.data, kept.row)
    try:
        openings = deltas.literal_openings(deltas.decode(kept.row))
    except ValueError:
        return Stored(kept.entry, kept.data, kept.row)
    small = {field: one for field, one in openings.items() if len(one) <= _SMALL_BYTES or field in PERMANENT}
    return Stored(kept.entry, kept.data, pack(small))
