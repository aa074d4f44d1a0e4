"""Running the SQL: from the verified tables to each panel's sums."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from string import Template
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from unswayed.common.stances import Quantity, stance_key
from unswayed_verifier.analysis.bootstrap import BATCHES, Sums
from unswayed_verifier.analysis.results import Flow
from unswayed_verifier.tables.sql import Connection

MOST_MEMBERS = 100  # for comparing pairs, of which there are half the square
_EXACT = 10**15  # below this, a DOUBLE tells whole numbers apart
_LARGEST = 10**60  # whose square can still be summed
# `stance_key` reads these as a cast does, and there may be a million different ones.
_PLAIN_NUMBER = r"-?[0-9]{1,14}(\.[0-9]{1,40})?"


Columns: TypeAlias = dict[str, NDArray[Any]]


class Moves(NamedTuple):
    """What moves.sql gives. `stances` and `sights` are by round, question and seat, and `truth` is by question.

    A sight is a row of `seats_seen`, which tells who had been seen.
    """

    stances: NDArray[np.float64]
    sights: NDArray[np.int64]
    truth: NDArray[np.float64]
    seats_seen: NDArray[np.bool_]


@dataclass(frozen=True)
class PanelSums:
    """`whole` is summed over questions, and `answers` over all the members' answers. Pairs are by their seats.

    `seats` counts the members of all its deliberations. A pooled panel has `names`, but no `members` or `pairs`.
    """

    names: list[str]
    pooled: bool
    condition: str | None
    deliberations: int
    seats: int
    numeric: bool
    has_sights: bool
    whole: Sums
    answers: Sums
    members: dict[str, Sums]
    pairs: dict[tuple[int, int], Sums]
    any_blind_pair: Sums
    any_last_pair: Sums
    contact: Sums
    contact_by_pair: list[Sums]
    moves: Moves
    contests: Columns
    flows: list[Flow]

    @property
    def size(self) -> float:
        return self.seats / self.deliberations


class StreamRows(NamedTuple):
    voices: list[str]
    condition: str | None
    deliberations: int
    candidates: Columns


class _Grouped:
    """A query's rows, which are in the order of its `keys`, by those keys or by the first alone."""

    def __init__(self, result: Connection, *keys: str) -> None:
        self._columns: Columns = {name: np.asarray(data) for name, data in result.fetchnumpy().items()}
        self._rows: dict[tuple[int, ...], slice] = {}
        self._parts: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        table = np.column_stack([self._columns[key] for key in keys])
        starts = np.flatnonzero(np.diff(table, axis=0, prepend=-1).any(axis=1)).tolist()
        for start, stop in itertools.pairwise([*starts, len(table)]):
            key = tuple(table[start].tolist())
            self._rows[key] = slice(start, stop)
            self._rows[key[:1]] = slice(self._rows.get(key[:1], self._rows[key]).start, stop)
            self._parts[key[0]].append(key)

    def columns(self, *key: int) -> Columns:
        rows = self._rows.get(key, slice(0))
        return {name: column[rows] for name, column in self._columns.items()}

    def parts(self, first_key: int) -> list[Columns]:
        return [self.columns(*key) for key in self._parts[first_key]]


def _run(connection: Connection, name: str, **values: int) -> Connection:
    script = resources.files(__package__).joinpath(f"sql/{name}.sql").read_text("utf-8")
    return connection.execute(Template(script).substitute(batches=BATCHES, most_members=MOST_MEMBERS, **values))


def gather_answers(connection: Connection, pooled: bool, assume_blind: bool) -> None:
    """Makes `panels` and `said`, from `chosen`, `given_truths` and `interpreted_answers`."""
    _run(connection, "panels", pooled=pooled, assume_blind=assume_blind)


def _meaning(spelling: str) -> tuple[str, float | None]:
    """Equal for equal stances. A currency sign is dropped, since a truth is usually written without."""
    key = stance_key(spelling)
    if not isinstance(key, Quantity):
        return key, None
    if abs(key.value) < _EXACT:
        return "", float(key.value)
    return str(key.value), float(key.value) if abs(key.value) < _LARGEST else None


def _code_spellings(connection: Connection) -> None:
    """Makes `spellings`, which gives equal stances one `code`, and numbers their value."""
    connection.execute(f"""
        CREATE TEMP TABLE written AS
        SELECT spelling, regexp_full_match(spelling, '{_PLAIN_NUMBER}') AS plain
        FROM (SELECT stance AS spelling FROM said UNION SELECT unnest([truth, outcome]) FROM questions)
        WHERE spelling IS NOT NULL""")
    spellings = [
        spelling for (spelling,) in connection.execute("SELECT spelling FROM written WHERE NOT plain").fetchall()
    ]
    meanings = list(map(_meaning, spellings))
    columns = {
        "spelling": pa.array(spellings, pa.string()),
        "words": pa.array([words for words, _ in meanings], pa.string()),
        "number": pa.array([number for _, number in meanings], pa.float64()),
    }
    connection.register("meanings", pa.table(columns))
    connection.execute("""
        CREATE TEMP TABLE spellings AS
        SELECT spelling, dense_rank() OVER (ORDER BY number, words)::INTEGER AS code, number
        FROM (FROM meanings WHERE words <> '' OR number IS NOT NULL
              UNION ALL SELECT spelling, '', spelling::DOUBLE FROM written WHERE plain);
        DROP TABLE written""")


def _added(rows: Columns) -> Columns:
    """The sums of several members or pairs added together, batch by batch."""
    added = {name: np.bincount(rows["batch"], column) for name, column in rows.items()}
    return added | {"batch": np.arange(len(added["batch"]))}


def _moves(rows: Columns, seen: Columns, seats: int) -> Moves:
    questions, question = np.unique(rows["question"], return_inverse=True)
    sights = np.unique(np.concatenate([[0], rows["sight"], seen["sight"]]))  # nobody is in sight 0
    shape = (rows["round"].max(initial=1), len(questions), seats)
    cell = (rows["round"] - 1, question, rows["seat"])
    moves = Moves(
        stances=np.full(shape, np.nan),
        sights=np.zeros(shape, np.int64),
        truth=np.full(len(questions), np.nan),
        seats_seen=np.zeros((len(sights), seats), bool),
    )
    moves.stances[cell], moves.truth[question] = rows["stance"], rows["truth"]
    moves.sights[cell] = np.searchsorted(sights, rows["sight"])
    moves.seats_seen[np.searchsorted(sights, seen["sight"]), seen["seat"]] = True
    return moves


_PANELS = """
WITH rosters_of AS (
    SELECT DISTINCT panel, roster FROM questions
), names_of AS (
    SELECT panel, list_sort(list(DISTINCT name)) AS names FROM rosters_of JOIN members USING (roster) GROUP BY panel
), seeing AS (
    SELECT DISTINCT panel FROM turns JOIN asked USING (question) SEMI JOIN seats_seen USING (roster, sight)
    WHERE round > 1
)
SELECT panel, names, condition, deliberations, seats, numeric, panel IN (FROM seeing)
FROM panels JOIN kinds USING (panel) JOIN names_of USING (panel) ORDER BY panel
"""
_SEATS_SEEN = "SELECT panel, sight, seat FROM seats_seen JOIN panels ON roster = kept_apart ORDER BY panel"


def sum_panels(connection: Connection, pooled: bool) -> Iterator[PanelSums]:
    """By condition, and then the largest panel first. It follows `gather_answers`."""
    _code_spellings(connection)
    _run(connection, "positions")
    [(last_seat,)] = connection.execute("SELECT coalesce(max(seat), 0) FROM members").fetchall()
    _run(connection, "pressed", last_seat=last_seat)
    wholes = _Grouped(_run(connection, "panel-sums"), "panel")
    members = _Grouped(_run(connection, "member-sums"), "panel", "seat")
    pairs = _Grouped(_run(connection, "pair-sums", pooled=pooled), "panel", "one", "other")
    any_pairs = _Grouped(_run(connection, "any-pair-sums"), "panel", "is_blind")
    contacts = _Grouped(_run(connection, "contact-sums", pooled=pooled), "panel", "member", "source")
    flows = defaultdict(list)
    for panel, *flow in _run(connection, "flows").fetchall():
        flows[panel].append(Flow(*flow))
    contests = _Grouped(_run(connection, "contests"), "panel")
    moves = _Grouped(_run(connection, "moves", pooled=pooled), "panel")
    seen = _Grouped(connection.execute(_SEATS_SEEN), "panel")
    for panel, names, condition, size, seats, numeric, has_sights in connection.execute(_PANELS).fetchall():
        named = [] if pooled else names
        paired = itertools.combinations(range(len(named) if len(named) <= MOST_MEMBERS else 0), 2)
        yield PanelSums(
            names=names,
            pooled=pooled,
            condition=condition,
            deliberations=size,
            seats=seats,
            numeric=numeric,
            has_sights=has_sights,
            whole=Sums(wholes.columns(panel), size),
            answers=Sums(_added(members.columns(panel)), size),
            members={name: Sums(members.columns(panel, seat), size) for seat, name in enumerate(named)},
            pairs={pair: Sums(pairs.columns(panel, *pair), size) for pair in paired},
            any_blind_pair=Sums(any_pairs.columns(panel, True), size),
            any_last_pair=Sums(any_pairs.columns(panel, False), size),
            contact=Sums(_added(contacts.columns(panel)), size),
            contact_by_pair=[Sums(pair, size) for pair in contacts.parts(panel) if pair["saw"].any()],
            moves=_moves(moves.columns(panel), seen.columns(panel), len(named)),
            contests=contests.columns(panel),
            flows=flows[panel],
        )


def list_streams(connection: Connection, pooled: bool) -> list[StreamRows]:
    """From `chosen_streams`."""
    candidates = _Grouped(_run(connection, "streams", pooled=pooled), "choir")
    choirs = connection.execute("""
        SELECT choir, list_sort(list_distinct(flatten(list(voices)))), any_value(condition), count(*)
        FROM choirs GROUP BY choir ORDER BY choir""").fetchall()
    return [StreamRows(voices, condition, size, candidates.columns(choir)) for choir, voices, condition, size in choirs]
