"""From rows of answers to runs, whether they came from CSV, a workbook or JSON. A row may hold several rounds."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from unswayed.capture.requests import read_request
from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.capture.values import load_object
from unswayed.common.folding import normalize
from unswayed.common.spreadsheet import Row, Table
from unswayed.importers.clipping import add_attribute
from unswayed.importers.observed import Observed, Turn
from unswayed.importers.rows import advice
from unswayed.importers.rows.cells import answer_in, count, fault, has_value, meant_in, times, value_in
from unswayed.importers.rows.columns import Columns
from unswayed.importers.rows.grouping import Group, groups, labels_of, truth_of
from unswayed.importers.rows.unread_columns import doubt_unread
from unswayed.importers.source import Source

_HINT = "Add a `prompt` column with all that each participant was shown"
_OF_A_REQUEST = ("messages", "input", "model")  # a prompt may be logged as the whole body of its request


class _Round(NamedTuple):
    """One answer of each row. `number` is None if that is all that a row holds. `when` has the times by line."""

    number: int | None
    columns: Mapping[str, str]
    when: dict[int, int]
    top_confidence: int


class _Spellings:
    """A name or a label keeps its first spelling all through a table, or one panel or condition would count as two."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}

    def of(self, column: str, text: str) -> str:
        return self._first.setdefault((column, _folded(text)), text)


def runs_in(table: Table, source: Source, origin: str = "") -> Iterator[Observed]:
    """`origin` is the sheet or the path. It goes into the ids, so that each of a file's tables can be imported."""
    columns = Columns(source.columns, table.header.places)
    for missing in columns.missing(table.header.places).values():
        raise advice.ColumnsError(
            f"there is no column {missing!r}. The header has: {advice.listed(table.columns)}.",
            advice.as_rows(source, table.columns, source.rows),
        )
    named = [row for row in table.rows if row.get(columns["participant"])]
    rounds = [
        _Round(
            number if columns.rounds > 1 else None,
            own,
            times(named, own["time"], source.date_order),
            columns.top_confidence,
        )
        for number, own in enumerate(columns.by_round(), 1)
    ]
    if unread := _unread(table, columns):
        names = ", ".join(unread[:30])
        source.warn(f"not read: {names}. Map a column with --column FIELD=NAME.")
    spellings = _Spellings()
    for group in groups(table.rows, columns, source):
        part = f"{origin}-{group.name}" if origin else group.name
        yield _run(part, group, columns, rounds, set(unread), spellings, source)


def _unread(table: Table, columns: Columns) -> list[str]:
    read = {place for name, places in table.header.places.items() if columns.reads(name) for place in places}
    return [column for place, column in enumerate(table.columns) if column and place not in read]


def _folded(name: str) -> str:
    return " ".join(normalize(name).casefold().split())


def _run(
    part: str,
    group: Group,
    columns: Columns,
    rounds: list[_Round],
    unread: set[str],
    spellings: _Spellings,
    source: Source,
) -> Observed:
    rows = group.rows
    if len(rounds) > 1:
        _require_one_row_each(rows, columns["participant"])
    # What the question holds is excused, so where rows differ it is the shortest, and the others count as shown.
    question = min(filter(None, (answer_in(row, columns["question"]) for row in rows)), key=len, default="")
    turns = [_turn(row, round, question) for round in rounds for row in rows]
    stated = [round.when[row.line] / 1e6 for round in rounds for row in rows if row.line in round.when]
    from_zero = any(turn.round == 0 for turn in turns)
    for turn in turns:
        turn.by = spellings.of(columns["participant"], turn.by)
        if turn.round is not None:
            turn.round += from_zero
    doubt_unread(turns, rows * len(rounds), unread)
    answered_again = len(turns) > len({turn.by for turn in turns})
    run = Observed(
        part,
        question,
        hint=_HINT,
        at=min(stated, default=None),
        caveat=group.caveat,
        truth=truth_of(rows, columns["truth"], source),
        inferred_rounds=answered_again and any(turn.round is None for turn in turns),
        labels={key: spellings.of(key, value) for key, value in labels_of(rows, columns.all("label")).items()},
    )
    for row, turn in zip(rows, turns, strict=False):
        run.seat(turn.by, status=row.number(columns["status"]) if has_value(row, columns["status"]) else None)
    if len(stated) == len(turns):
        turns.sort(key=lambda turn: (turn.at, 0 if source.in_order else turn.round or 1))
    elif not source.in_order:
        turns.sort(key=lambda turn: turn.round or 1)
    for turn in turns:
        if turn.text or turn.stance:
            run.answer(turn)
        else:
            run.absent(turn.by, "the row has no answer", turn.locator)
    return run


def _require_one_row_each(rows: list[Row], column: str) -> None:
    """A row holds all of someone's rounds, so a second row belongs to another deliberation."""
    first: dict[str, Row] = {}
    for row in rows:
        if (earlier := first.setdefault(_folded(row.get(column)), row)) is not row:
            cause = f"{row.get(column)[:60]!r} already has a row in this deliberation, at {earlier.place}"
            raise fault(row, column, f"{cause}. Name the columns that tell the two apart: --column deliberation=A,B")


def _turn(row: Row, round: _Round, question: str) -> Turn:
    columns, micros = round.columns, round.when.get(row.line)
    text, meant = answer_in(row, columns["text"]), meant_in(row, columns["text"])
    return Turn(
        row.get(columns["participant"]),
        text or None,
        row.place if round.number is None else f"{row.place}, column {columns['text']!r}",
        _shown(row, columns, question),
        at=None if micros is None else micros / 1e6,
        model=value_in(row, columns["model"]) or None,
        round=count(row, columns["round"]) if has_value(row, columns["round"]) else round.number,
        # Once the text has left its sheet, nothing tells what `1.250` meant there.
        stance=meant_in(row, columns["stance"]) or (meant if meant != text else None),
        confidence=_confidence(row, columns["confidence"], round.top_confidence),
    )


def _confidence(row: Row, column: str, top: int) -> float | None:
    if not has_value(row, column) or (rating := row.number(column)) is None:
        return None
    if not 0 <= rating <= top:
        remedy = "Write it as 0.8 or 80%, or end the option with the top of the scale, as in --column confidence=NAME/7"
        raise fault(row, column, f"{row.get(column)!r} is not from 0 to {top}. {remedy}")
    return rating if row.get(column).endswith("%") else rating / top


def _shown(row: Row, columns: Mapping[str, str], question: str) -> Shown | None:
    prompt = value_in(row, columns["prompt"])
    request = load_object(prompt) or {}
    is_request = not request.keys().isdisjoint(_OF_A_REQUEST)
    shown = read_request(request) if is_request else Shown()
    if system := value_in(row, columns["system_prompt"]):
        add_attribute(shown, system, "system")
    if not prompt:
        shown.lacks(NO_PROMPT)
    elif not is_request:
        add_attribute(shown, prompt)
    if (asked := answer_in(row, columns["question"])) != question:
        shown.add("user", asked)
    return shown if shown.messages else None
