"""A column that is not read may hold more of what a participant was shown. Where it looks so, there is no pass."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from ahocorasick_rs import AhoCorasick

from unswayed.common.spreadsheet import Row, fold_column
from unswayed.importers.observed import Turn

_SHORTEST_CHARS = 30  # a shorter answer may stand in a column by chance
_OPENING_CHARS = 200  # enough of an answer to tell that it is quoted
_BETWEEN_WORDS = re.compile(r"(\\[nrt]|\W)+")


def _fold(text: str) -> str:
    return _BETWEEN_WORDS.sub(" ", text.casefold()).strip()


def doubt_unread(turns: Sequence[Turn], rows: Sequence[Row], unread: Collection[str]) -> None:
    """Leave a gap in the prompt of each row that holds a peer's answer in an unread column.

    A column that holds the answer in its author's row as well, such as the panel's result, is no prompt.
    """
    authors: dict[str, list[int]] = defaultdict(list)
    for number, turn in enumerate(turns if unread and any(turn.shown for turn in turns) else ()):
        if len(opening := _fold(turn.text or "")[:_OPENING_CHARS]) >= _SHORTEST_CHARS:
            authors[opening].append(number)
    if not authors:
        return
    automaton = AhoCorasick(list(authors))
    names = {fold_column(column): column for column in unread}

    @functools.cache
    def answers_in(cell: str) -> set[str]:
        return set(automaton.find_matches_as_strings(_fold(cell), overlapping=True))

    held = [{(name, found) for name, cell in _cells(row, names) for found in answers_in(cell)} for row in rows]
    for turn, findings in zip(turns, held, strict=True):
        for name, answer in sorted(findings):
            own = any(turns[author].by == turn.by or (name, answer) in held[author] for author in authors[answer])
            if turn.shown and not own:
                peer = turns[authors[answer][0]].by
                turn.shown.lacks(f"the column {names[name]!r} holds {peer}'s answer, and is not read as the prompt")


def _cells(row: Row, names: Collection[str]) -> list[tuple[str, str]]:
    places = ((name, place) for name, found in row.header.places.items() if name in names for place in found)
    return [(name, row.cells[place]) for name, place in places if place < len(row.cells)]
