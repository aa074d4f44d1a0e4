"""Personas drawn from a user's survey file, by seed and weight."""

import logging
import random
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from unswayed.common.bounded_reading import read_at_most
from unswayed.common.folding import fold
from unswayed.common.spreadsheet import Row, Table, fold_column, read_table
from unswayed.format.errors import InputError
from unswayed.models.fields import check_fields
from unswayed.protocols import anes
from unswayed.protocols.conditions import Condition
from unswayed.protocols.templates import check_template, fill

_log = logging.getLogger(__name__)
SURVEY_BYTES = 256 * 2**20
_HEAVIEST = 1e100  # so that the weights have a sum
_EMPTY = ("", "na", "n/a", "#n/a", "nan", "null")
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_IDEOLOGIES = ("very liberal", "liberal", "moderate", "conservative", "very conservative")


@dataclass(frozen=True)
class Survey:
    """A CSV file with one respondent a row. `ideology` and `where` narrow the draw.

    `mapping` is "anes", or gives for each column a sentence that holds `${value}`, or a sentence for each value.
    `weight` names the column of weights; it defaults to `weight`, where the file has that.
    """

    file: str | Path
    _: KW_ONLY
    mapping: Literal["anes"] | Annotated[Mapping[str, str | Mapping[str, str]], Meta(min_length=1)] = "anes"
    weight: str | None = None
    ideology: str | None = None
    where: str | None = None

    def __post_init__(self) -> None:
        check_fields(self, "the survey", skip=("file",))
        if not isinstance(self.file, str | Path) or "\0" in str(self.file):
            raise InputError("the survey: `file` is not a path. Give the CSV file's name.")
        for column, sentence in self._sentences.items():
            if isinstance(sentence, str):
                check_template(sentence, f"the survey: the sentence for {column!r}", "value")
        if self.ideology is not None and fold(self.ideology) not in map(fold, _IDEOLOGIES):
            raise InputError(f"the ideology {self.ideology!r} is unknown. Choose one of: {', '.join(_IDEOLOGIES)}.")
        self._conditions()

    @property
    def _sentences(self) -> Mapping[str, str | Mapping[str, str]]:
        return anes.SENTENCES if isinstance(self.mapping, str) else self.mapping

    def _conditions(self) -> list[Condition]:
        column = "ideo5" if self.mapping == "anes" else "ideology"
        # "Liberal" takes in the very liberal, and "conservative" the very conservative.
        by_ideology = self.ideology and f"{column} in ('{fold(self.ideology)}', 'very {fold(self.ideology)}')"
        return [Condition(text) for text in (by_ideology, self.where) if text]


@dataclass(frozen=True)
class _Respondent:
    row: Row
    from_anes: bool

    def text(self, column: str) -> str:
        if self._derives(column):
            age = self.number(column)
            return "" if age is None else f"{age:g}"
        cell = self._cell(column)
        return anes.label(fold_column(column), cell) if self.from_anes else cell

    def number(self, column: str) -> float | None:
        if self._derives(column):
            born = self.number("birthyr")
            if born is not None and not anes.YEAR - 125 <= born <= anes.YEAR:
                place = f"{self.row.header.file}: line {self.row.line}"
                raise InputError(f"{place}: {self._cell('birthyr')!r} is no year of birth. Write it as 1990.")
            return None if born is None else anes.YEAR - born
        return self.row.number(column) if self._cell(column) else None

    def _cell(self, column: str) -> str:
        cell = " ".join(self.row.get(column).split())
        return "" if cell.lower() in _EMPTY or (self.from_anes and anes.is_unanswered(cell)) else cell

    def _derives(self, column: str) -> bool:
        return self.from_anes and fold_column(column) == "age" and not self._cell(column)


class Respondents:
    """Reads each file once, and filters it once for each survey, however many agents are drawn."""

    def __init__(self) -> None:
        self._files: dict[tuple[Path, frozenset[str]], tuple[Table, str]] = {}
        self._pools: dict[str, tuple[list[_Respondent], list[float]]] = {}

    def draw(self, survey: Survey, chance: random.Random) -> dict[str, Any]:
        """One respondent's persona under `profile`, and where it came from. Raises InputError."""
        path = Path(survey.file)
        source = (path, frozenset([*survey._sentences, survey.weight or "weight"]))
        if source not in self._files:
            self._files[source] = _read(*source)
        table, digest = self._files[source]
        if repr(survey) not in self._pools:
            self._pools[repr(survey)] = _pool(survey, table)
        (respondent,) = chance.choices(*self._pools[repr(survey)])
        values = {column: value for column in survey._sentences if (value := respondent.text(column))}
        sentences = {column: _sentence(survey._sentences[column], value) for column, value in values.items()}
        for column in (column for column, sentence in sentences.items() if sentence is None):
            place = f"{path}: line {respondent.row.line}, column {column!r}"
            _log.warning(f"{place}: `mapping` has no sentence for {values[column]!r}, so the persona leaves it out.")
        persona = " ".join(filter(None, sentences.values()))
        if not persona:
            raise InputError(
                f"{path}: line {respondent.row.line} gives no sentence. Extend `mapping`, or filter it out."
            )
        return {"profile": persona, "file": path.name, "sha256": digest, "line": respondent.row.line, "row": values}


def _read(path: Path, wanted: frozenset[str]) -> tuple[Table, str]:
    data = read_at_most(
        path,
        SURVEY_BYTES,
        name=str(path),
        if_unreadable="Check the survey's `file`.",
        if_too_large="Keep only the columns that you use.",
    )
    return read_table(data, str(path), wanted=wanted), sha256(data).hexdigest()


def _pool(survey: Survey, table: Table) -> tuple[list[_Respondent], list[float]]:
    """The rows that may be drawn, and their weights. A row without a weight stands for nobody."""
    from_anes, conditions = survey.mapping == "anes", survey._conditions()
    weight = survey.weight or ("weight" if from_anes or table.has("weight") else None)
    filtered = list(dict.fromkeys(column for condition in conditions for column in condition.columns))
    for column in [*filtered, *filter(None, [weight]), *(() if from_anes else survey._sentences)]:
        if not table.has(column) and not (from_anes and fold_column(column) == "age" and table.has("birthyr")):
            raise InputError(f"{survey.file} has no column {column!r}. It has: {', '.join(table.columns[:40])}.")
    everyone = [_Respondent(row, from_anes) for row in table.rows]
    # A spreadsheet's row of totals would weigh as much as all the respondents together.
    if everyone and _TOTAL.fullmatch(next(filter(None, map(str.strip, everyone[-1].row.cells)))):
        everyone.pop()
    if not everyone:
        raise InputError(f"{survey.file} has no row under its header. Add one for each respondent.")
    pool, weights = [], []
    for respondent in everyone:
        share = respondent.number(weight) if weight else 1
        if share is not None and not 0 <= share < _HEAVIEST:
            place = f"{survey.file}: line {respondent.row.line}"
            raise InputError(f"{place} has the weight {share:g}, which no respondent can have. Correct or empty it.")
        if share and all(condition.holds(respondent) for condition in conditions):
            pool.append(respondent)
            weights.append(share)
    if not pool:
        held = {column: sorted({respondent.text(column) for respondent in everyone} - {""}) for column in filtered}
        choices = " ".join(f"`{column}` holds: {', '.join(values[:20])}." for column, values in held.items())
        raise InputError(f"{survey.file}: no row with a weight matches the filter. {choices or 'Fill in the weights.'}")
    return pool, weights


def _sentence(wording: str | Mapping[str, str], value: str) -> str | None:
    if isinstance(wording, str):
        return fill(wording, value=value)
    return next((sentence for key, sentence in wording.items() if _plain(key) == _plain(value)), None)


def _plain(value: str) -> str:
    """Without a full stop, or the `.0` that a code gets in a column with gaps."""
    return re.sub(r"(?<=[0-9])[.,]00?$|\.$", "", fold(value))
