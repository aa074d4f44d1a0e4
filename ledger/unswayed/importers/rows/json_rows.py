"""The objects at a path of a JSON file, as the rows of a table.

    {"question": "Which?", "rounds": [{"round": 1, "answers": [{"participant": "ana", "text": "B"}]}]}

The path `rounds.answers` goes through every item of each list. A row takes what it lacks of its setting, here the
question and the round, from the objects around it. `*` goes through every value of an object, whose key is then
the column `key`.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from unswayed.capture.replies import said
from unswayed.capture.values import snake_case
from unswayed.common.spreadsheet import Header, Row, Table, fold_column
from unswayed.importers.rows.columns import Columns
from unswayed.importers.rows.json_paths import EVERY, from_frame, index_for, key_for, look_up, steps_of
from unswayed.importers.source import Source

_SETTING = ("deliberation", "question", "truth", "round", "time", "participant", "model", "label")
# A `prompt` further out is often just the question, so it counts as all that was shown only if the user names it.
_SETTING_IF_NAMED = ("prompt", "system_prompt")
_ROUND = re.compile(r"(?<![a-z])(round|turn|stage|step|phase|iteration)s?[-_0-9]*( |$)")
_KEY = "key"


class JsonRow(Row, frozen=True):
    """Its `line` only numbers it. Rows of different `part`s are different runs, unless they name one deliberation."""

    path: str
    part: str

    @property
    def place(self) -> str:
        return self.path


@dataclass(frozen=True)
class _Place:
    path: str
    part: str = ""
    name: str = ""  # the last key on the way
    setting: Mapping[str, Any] = field(default_factory=dict)  # by column


class _Walk:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._scalars = [column for name in _SETTING for column in columns.readings(name)]
        self._prompts = [
            column for name in _SETTING_IF_NAMED if name in columns.named for column in columns.readings(name)
        ]

    def rows(self, value: Any, steps: Sequence[str], place: _Place) -> Iterator[tuple[_Place, Any]]:
        if isinstance(value, list) and steps and (index := index_for(value, steps[0])) is not None:
            yield from self.rows(value[index], steps[1:], replace(place, path=f"{place.path}[{index}]"))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.member(item, steps, replace(place, path=f"{place.path}[{index}]"))
        elif isinstance(value, dict):
            yield from self._rows_of_object(value, steps, place)

    def _rows_of_object(
        self, value: dict[str, Any], steps: Sequence[str], place: _Place
    ) -> Iterator[tuple[_Place, Any]]:
        if not steps and (frame := from_frame(value)):
            yield from self.rows(frame, [], place)
        elif not steps and any(look_up(value, column) for column in self._columns.readings("text")):
            yield place, value
        elif not steps or steps[0] == EVERY:
            around = self._setting(value, place) if steps else place.setting
            for key, inner in value.items():
                inside = _Place(f"{place.path}.{key}", place.part, f"{place.name} {key}", {**around, _KEY: key})
                if steps[1:] or isinstance(inner, list):
                    yield from self.member(inner, steps[1:], inside)
                elif key not in around:
                    yield inside, self._named(key, inner)
        elif (found := key_for(value, steps[0])) is not None:
            inside = _Place(f"{place.path}.{found}", place.part, found, self._setting(value, place))
            yield from self.rows(value[found], steps[1:], inside)

    def member(self, value: Any, steps: Sequence[str], place: _Place) -> Iterator[tuple[_Place, Any]]:
        """One of several alike: a row, or what holds rows. That is a run of its own, unless it is plainly less."""
        if isinstance(value, dict) and not steps:
            yield place, value
            return
        is_round = _ROUND.search(snake_case(place.name)) or self._gives(value, "round", place)
        is_less = is_round or self._gives(value, "participant", place)
        yield from self.rows(value, steps, place if is_less else replace(place, part=place.path))

    def _gives(self, value: Any, name: str, place: _Place) -> bool:
        column = self._columns[name]
        return (column == _KEY and _KEY in place.setting) or (isinstance(value, dict) and bool(look_up(value, column)))

    def _setting(self, value: Mapping[str, Any], place: _Place) -> Mapping[str, Any]:
        setting = dict(place.setting)
        for column in *self._scalars, *self._prompts:
            found = look_up(value, column)
            if found and (column in self._prompts or not isinstance(found.value, dict | list)):
                setting[column] = found.value
        return setting

    def _named(self, key: str, value: Any) -> dict[str, Any]:
        """{"ana": "B"} or {"ana": {"text": "B"}} as a row."""
        row = value if isinstance(value, dict) else {self._columns["text"]: value}
        return row if look_up(row, self._columns["participant"]) else {self._columns["participant"]: key, **row}


def read_rows(source: Source, path: str) -> Table:
    columns, steps = Columns(source.columns), steps_of(path)
    walk = _Walk(columns)
    descend = walk.member if len(source.roots) > 1 else walk.rows
    found = (one for root, document in source.roots for one in descend(document, steps, _Place(root)))
    headers: dict[tuple[str, ...], Header] = {}
    rows: list[Row] = []
    for number, (place, value) in enumerate(found, 1):
        cells = _cells(value, place.setting, columns)
        names = tuple(cells)
        if names not in headers:
            headers[names] = _header(source.name, names)
        rows.append(JsonRow(number, list(cells.values()), headers[names], place.path.removesuffix(", $"), place.part))
    every = list(dict.fromkeys(name for names in headers for name in names))
    return Table(every, rows, _header(source.name, every))


def _header(file: str, names: Sequence[str]) -> Header:
    header = Header(file, "", {})
    for place, name in enumerate(names):
        header.places.setdefault(fold_column(name), []).append(place)
    return header


def _cells(row: Mapping[str, Any], setting: Mapping[str, Any], columns: Columns) -> dict[str, str]:
    """The columns that are read, under the names that they were asked by, and then the row's other keys."""
    values = {column: value for column, value in setting.items() if columns.reads(column)}
    values |= {column: found.value for column in sorted(columns.wanted) if (found := look_up(row, column))}
    values |= {column: _words(values[column]) for column in columns.readings("text") if column in values}
    entered = {fold_column(step) for column in values for step in steps_of(column)[:1]}
    values |= {key: value for key, value in row.items() if not columns.reads(key) and fold_column(key) not in entered}
    return {name: _text(value) for name, value in values.items()}


def _words(answer: Any) -> Any:
    """A chat message, or the list of its parts, stands for its text. Any other object is a structured answer."""
    if isinstance(answer, dict) and "role" in answer:
        return said(answer.get("content") or answer.get("parts")) or answer.get("tool_calls")
    if isinstance(answer, list) and all(isinstance(part, dict) and "type" in part for part in answer):
        return said(answer) or answer or None
    return answer


def _text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
