"""From rows with one answer each to runs, whether they came from CSV, a workbook or JSON."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator

from unswayed.capture.requests import read_request
from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.capture.values import load_object
from unswayed.common.folding import fold, normalize
from unswayed.common.spreadsheet import Row, Table
from unswayed.common.stances import stance_key
from unswayed.importers.clipping import add_attribute
from unswayed.importers.observed import Observed, Turn
from unswayed.importers.rows import advice
from unswayed.importers.rows.cells import answer_in, count, fault, has_value, times, value_in
from unswayed.importers.rows.columns import Columns
from unswayed.importers.rows.json_rows import JsonRow
from unswayed.importers.rows.unread_columns import doubt_unread
from unswayed.importers.source import Source

_HINT = "Add a `prompt` column with all that each participant was shown"
_OF_A_REQUEST = ("messages", "input", "model")  # a prompt may be logged as the whole body of its request


def runs_in(table: Table, source: Source, origin: str = "") -> Iterator[Observed]:
    """`origin` is the sheet or the path. It goes into the ids, so that each of a file's tables can be imported."""
    columns = Columns(source.columns)
    if missing := columns.missing(table.header.places):
        raise advice.ColumnsError(
            f"there is no column {source.columns.get(missing[0], missing[0])!r}. "
            f"The header has: {advice.listed(table.columns)}.",
            advice.as_rows(source, table.columns, source.rows),
        )
    if unread := _unread(table, columns):
        names = ", ".join(unread[:30])
        source.warn(f"not read: {names}. Map a column with --column FIELD=NAME.")
    when = times(table.rows, columns["time"], source.date_order)
    for name, rows in _deliberations(table.rows, columns).items():
        yield _run(f"{origin}-{name}" if origin else name, rows, columns, when, set(unread), source)


def _unread(table: Table, columns: Columns) -> list[str]:
    read = {place for name, places in table.header.places.items() if columns.reads(name) for place in places}
    return [column for place, column in enumerate(table.columns) if column and place not in read]


def _deliberations(rows: list[Row], columns: Columns) -> dict[str, list[Row]]:
    """By the `deliberation` column. Failing that, one for each question of each part of the file."""
    if any(answer_in(row, columns["deliberation"]) for row in rows):
        return _grouped(rows, columns["deliberation"], str)
    parts = defaultdict(list)
    for row in rows:
        parts[row.part if isinstance(row, JsonRow) else ""].append(row)
    groups = (group for part in parts.values() for group in _grouped(part, columns["question"], _question_key).values())
    return {str(number): group for number, group in enumerate(groups, 1)}


@functools.lru_cache(maxsize=256)  # it is asked for each row
def _question_key(question: str) -> str:
    """One question that is typed in two ways must not split a panel, or a leak between the halves would not show."""
    return fold(question).rstrip(".?!") or question


def _grouped(rows: list[Row], column: str, key: Callable[[str], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(answer_in(row, column))].append(row)
    if "" in groups and len(groups) > 2:
        raise fault(groups[""][0], column, "the cell is empty, so the row belongs to no deliberation. Fill it in")
    return {max(groups): rows} if "" in groups else groups


def _run(
    part: str, rows: list[Row], columns: Columns, when: dict[int, int], unread: set[str], source: Source
) -> Observed:
    # What the question holds is excused, so where rows differ it is the shortest, and the others count as shown.
    question = min(filter(None, (answer_in(row, columns["question"]) for row in rows)), key=len, default="")
    stated = [when[row.line] / 1e6 for row in rows if row.line in when]
    turns = [_turn(row, columns, question, when.get(row.line)) for row in rows]
    from_zero = any(turn.round == 0 for turn in turns)
    spellings: dict[str, str] = {}
    for turn in turns:
        turn.by = spellings.setdefault(" ".join(normalize(turn.by).casefold().split()), turn.by)
        if turn.round is not None:
            turn.round += from_zero
    doubt_unread(turns, rows, unread)
    answered_again = len(turns) > len(spellings)
    inferred = answered_again and any(turn.round is None for turn in turns)
    at, truth = min(stated, default=None), _truth(rows, columns["truth"], source)
    run = Observed(part, question, hint=_HINT, at=at, truth=truth, inferred_rounds=inferred)
    for name in spellings.values():
        run.seat(name)
    if len(stated) == len(rows):
        turns.sort(key=lambda turn: (turn.at, 0 if source.in_order else turn.round or 1))
    elif not source.in_order:
        turns.sort(key=lambda turn: turn.round or 1)
    for turn in turns:
        if turn.text or turn.stance:
            run.answer(turn)
        else:
            run.absent(turn.by, "the row has no answer", turn.locator)
    return run


def _truth(rows: list[Row], column: str, source: Source) -> str | None:
    """It changes no verdict, so a doubtful one does not refuse the file."""
    stated = {stance_key(answer_in(row, column)): row for row in reversed(rows) if answer_in(row, column)}
    if len(stated) > 1:
        one, other = (row.place for row in list(stated.values())[:2])
        source.warn(f"the truth at {one} is not that at {other}, so it is left out.")
    return answer_in(next(iter(stated.values())), column) if len(stated) == 1 else None


def _turn(row: Row, columns: Columns, question: str, micros: int | None) -> Turn:
    by = row.get(columns["participant"])
    if not by:
        raise fault(row, columns["participant"], "the cell is empty. Say who answered, or delete the row")
    return Turn(
        by,
        answer_in(row, columns["text"]) or None,
        row.place,
        _shown(row, columns, question),
        at=None if micros is None else micros / 1e6,
        model=value_in(row, columns["model"]) or None,
        round=count(row, columns["round"]) if has_value(row, columns["round"]) else None,
        stance=answer_in(row, columns["stance"]) or None,
        confidence=_confidence(row, columns["confidence"]),
    )


def _confidence(row: Row, column: str) -> float | None:
    confidence = row.number(column) if has_value(row, column) else None
    if confidence is not None and not 0 <= confidence <= 1:
        raise fault(row, column, f"{row.get(column)!r} is not from 0 to 1. Write it as 0.8 or 80%")
    return confidence


def _shown(row: Row, columns: Columns, question: str) -> Shown | None:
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
