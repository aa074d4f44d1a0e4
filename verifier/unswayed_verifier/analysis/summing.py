"""Running the SQL: from the verified tables to each panel's sums."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from importlib import resources
from string import Template
from typing import Any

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


@dataclass(frozen=True)
class PanelSums:
    """`whole` is summed over questions, and `answers` over all the members' answers. Pairs are by their seats."""

    names: list[str]
    deliberations: int
    numeric: bool
    whole: Sums
    answers: Sums
    members: list[Sums]
    pairs: dict[tuple[int, int], Sums]
    flows: list[Flow]


class _Grouped:
    """A query's rows, which are in the order of its `keys`, by those keys."""

    def __init__(self, result: Connection, *keys: str) -> None:
        self._columns: dict[str, NDArray[Any]] = {name: np.asarray(data) for name, data in result.fetchnumpy().items()}
        found, starts, sizes = np.unique(
            np.column_stack([self._columns[key] for key in keys]), axis=0, return_index=True, return_counts=True
        )
        self._rows = dict(zip(map(tuple, found.tolist()), map(slice, starts, starts + sizes), strict=True))

    def columns(self, *key: int) -> dict[str, NDArray[Any]]:
        rows = self._rows.get(key, slice(0))
        return {name: column[rows] for name, column in self._columns.items()}


def _run(connection: Connection, name: str, **numbers: int) -> Connection:
    script = resources.files(__package__).joinpath(f"sql/{name}.sql").read_text("utf-8")
    return connection.execute(Template(script).substitute(batches=BATCHES, most_members=MOST_MEMBERS, **numbers))


def gather_answers(connection: Connection) -> None:
    """Makes `panels` and `said`, from `chosen`, `given_truths` and `interpreted_answers`."""
    _run(connection, "panels")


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
        FROM (SELECT stance AS spelling FROM said UNION SELECT truth FROM questions) WHERE spelling IS NOT NULL""")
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


def _pooled(members: list[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """The members' sums added together, batch by batch."""
    batch = np.concatenate([member["batch"] for member in members])
    pooled = {name: np.bincount(batch, np.concatenate([member[name] for member in members])) for name in members[0]}
    return pooled | {"batch": np.arange(len(pooled["batch"]))}


def sum_panels(connection: Connection) -> list[PanelSums]:
    """The largest panel first. It follows `gather_answers`."""
    _code_spellings(connection)
    _run(connection, "positions")
    [(last_seat,)] = connection.execute("SELECT coalesce(max(seat), 0) FROM members").fetchall()
    _run(connection, "pressed", last_seat=last_seat)
    wholes = _Grouped(_run(connection, "panel-sums"), "panel")
    members = _Grouped(_run(connection, "member-sums"), "panel", "seat")
    pairs = _Grouped(_run(connection, "pair-sums"), "panel", "one", "other")
    flows = defaultdict(list)
    for panel, *flow in _run(connection, "flows").fetchall():
        flows[panel].append(Flow(*flow))
    listed = "SELECT panel, names, deliberations, numeric FROM panels JOIN kinds USING (panel) ORDER BY panel"
    panels = []
    for panel, names, size, numeric in connection.execute(listed).fetchall():
        seats = [members.columns(panel, seat) for seat in range(len(names))]
        paired = itertools.combinations(range(len(names) if len(names) <= MOST_MEMBERS else 0), 2)
        panels.append(
            PanelSums(
                names=names,
                deliberations=size,
                numeric=numeric,
                whole=Sums(wholes.columns(panel), size),
                answers=Sums(_pooled(seats), size),
                members=[Sums(seat, size) for seat in seats],
                pairs={pair: Sums(pairs.columns(panel, *pair), size) for pair in paired},
                flows=flows[panel],
            )
        )
    return panels
