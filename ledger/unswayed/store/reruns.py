"""Which earlier panel each panel repeats, from an index of the `open` entries.

A panel repeats the latest earlier one with the same subject or, if it has no subject, the same question. The ledger
stores nothing for this, so ledgers of any age have it. Each reader builds the index, and keeps it up as the log grows.

A run with the same subject in which no panellist had answered is passed over. Otherwise a run that the guard stopped
would hide the answers before it, and the same leak would pass at the next try.
"""

import contextlib
import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256

import apsw

from unswayed.common.gists import MATCHED, gist
from unswayed.format.content import WITHHELD, Openings, unpack
from unswayed.format.errors import IntegrityError, UnavailableError
from unswayed.format.record import Record, Stored
from unswayed.format.statement import UNKNOWN
from unswayed.format.vocabulary import OF_A_STREAM
from unswayed.store.connections import delaying_forks
from unswayed.store.tables import Reader

# `subject` and `question` are hashes, which an erasure overwrites. `hidden` says that a copy withholds one of the two.
_SCHEMA = """
    PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS opens (entry INTEGER PRIMARY KEY, id TEXT UNIQUE, subject, question, hidden);
    CREATE INDEX IF NOT EXISTS subjects ON opens (subject) WHERE subject IS NOT NULL;
    CREATE INDEX IF NOT EXISTS questions ON opens (question);
    CREATE INDEX IF NOT EXISTS hiding ON opens (entry) WHERE hidden;
    CREATE TABLE IF NOT EXISTS taken (size INTEGER)
"""
# A hidden panel may be anyone's earlier run, and anyone may be its own. Otherwise whoever hands over an export could
# part a rerun from its earlier run, by withholding a subject.
_EARLIER = """
    SELECT (SELECT id FROM opens WHERE entry = max(
        coalesce((SELECT max(entry) FROM opens WHERE hidden AND entry < o.entry), -1),
        coalesce(CASE
            WHEN o.hidden THEN (SELECT max(entry) FROM opens WHERE entry < o.entry)
            WHEN o.subject IS NULL THEN (SELECT max(entry) FROM opens WHERE question = o.question AND entry < o.entry)
            ELSE (SELECT max(entry) FROM opens WHERE subject = o.subject AND entry < o.entry)
        END, -1)
    )) FROM opens o WHERE id = ?
"""
_NEXT = """
    SELECT later.id FROM opens o JOIN opens later USING ({}) WHERE o.id = ? AND later.entry > o.entry
    ORDER BY later.entry LIMIT 1
"""
_ENTRY_IF_ONE_SUBJECT = "SELECT o.entry FROM opens o JOIN opens other USING (subject) WHERE o.id = ? AND other.id = ?"
_WAIT_MILLISECONDS = 600_000  # for another reader who is adding to the same file

Records = Callable[[str], Iterable[Record]]  # of a deliberation, by its id. They need no content but the rosters


class Reruns:
    """Threads may share one. It is in memory, unless it is given a `file` to last in."""

    def __init__(self, file: str = ":memory:") -> None:
        self._lock = threading.Lock()
        self._file = file
        self._beyond: dict[str, str | None] = {}  # what `_answered_before` gave for those that passed over a run
        with self._using():
            self._index = apsw.Connection(file)
            self._index.set_busy_timeout(_WAIT_MILLISECONDS)
            self._index.execute(_SCHEMA).fetchall()

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with delaying_forks(), self._lock:
                yield
        except apsw.Error as error:
            raise UnavailableError(f"cannot use the cache at {self._file}: {error}. Check the free space.") from None

    def take(self, id: str, index: int, entry: bytes, openings: Openings) -> None:
        """An `open`: a new one, or one of which something was erased."""
        if OF_A_STREAM not in entry:
            gists = (gist(openings.get(field)) for field in MATCHED)
            hashes = [sha256(text).digest()[:16] if text else None for text in gists]
            row = (index, id, *hashes, WITHHELD in map(openings.get, MATCHED))
            self._index.execute("INSERT OR REPLACE INTO opens VALUES (?, ?, ?, ?, ?)", row)

    def catch_up(self, reader: Reader) -> None:
        """Take what the store has gained since the last call. What is read here is not verified."""
        with self._using(), self._index:
            taken, size = int(self._index.execute("SELECT size FROM taken").get or 0), reader.extent()[1]
            if size <= taken:
                return
            erased = reader.erased_since(taken) if taken else []
            if erased:
                self._beyond.clear()
            self._take_stored((id, stored) for id in erased for stored in reader.chain(id, 0, 1))
            self._take_stored(reader.opens(taken))
            self._index.execute("DELETE FROM taken; INSERT INTO taken VALUES (?)", (size,))

    def _take_stored(self, opens: Iterable[tuple[str, Stored]]) -> None:
        for id, stored in opens:
            with contextlib.suppress(ValueError, TypeError):  # damage is for the verifier to report
                self.take(id, stored.entry, stored.data, unpack(stored.packed))

    def earlier(self, id: str, records: Records) -> str | None:
        with self._using():
            return self._answered_before(id, records) or self._latest_before(id)

    def _latest_before(self, id: str) -> str | None:
        latest: str | None = self._index.execute(_EARLIER, (id,)).get
        return latest

    def _answered_before(self, id: str, records: Records) -> str | None:
        """Each run is passed over only once, however many tries follow it."""
        passing = []
        while id not in self._beyond:
            found = self._latest_before(id)
            opened = self._index.execute(_ENTRY_IF_ONE_SUBJECT, (id, found)).get
            if found is None or opened is None or _has_an_answer(records(found), before=opened):
                break
            passing.append(id)
            id = found
        else:
            found = self._beyond[id]
        self._beyond |= dict.fromkeys(passing, found)
        return found

    def repeating(self, id: str, records: Records) -> list[str]:
        """The panels that repeat this one, in a ledger. Of those with its question, only the next one can."""

        def repeats_it(one: str) -> bool:
            return self.earlier(one, records) == id

        by_subject = itertools.takewhile(repeats_it, self._later(id, "subject"))
        by_question = filter(repeats_it, itertools.islice(self._later(id, "question"), 1))
        return list(dict.fromkeys([*by_subject, *by_question]))

    def _later(self, id: str, alike_in: str) -> Iterator[str]:
        while True:
            with self._using():
                id = self._index.execute(_NEXT.format(alike_in), (id,)).get
            if id is None:
                return
            yield id


def _has_an_answer(records: Iterable[Record], before: int) -> bool:
    """A panellist's. What cannot be read may be one, so that the verifier gets to look at it."""
    roles: list[str | None] = []
    try:
        for record in itertools.takewhile(lambda record: record.index < before, records):
            roles += [seat.role for seat in record.content.roster.seats] if record.content.roster else []
            if record.kind == UNKNOWN or (record.kind == "answer" and roles[record.seat] != "moderator"):
                return True
    except (IntegrityError, IndexError):
        return True
    return False


def kept_reruns(reader: Reader) -> Reruns:
    """For a program that judges one deliberation after another as the ledger grows: each `open` is read only once."""
    reruns = _kept(reader.database.name, reader.head().vkey)
    reruns.catch_up(reader)
    return reruns


@functools.lru_cache(maxsize=8)
def _kept(name: str, vkey: str) -> Reruns:
    return Reruns()
