"""A row for each message that a reader was shown. Pure.

A conversation sends all its earlier messages again with each call. Such a message keeps the row that it has, so the
table grows with what is new in each prompt, and not with the square of a run's length.
"""

from collections import Counter
from collections.abc import Iterable

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.view import View
from unswayed_verifier.tables.schema import PromptRow
from unswayed_verifier.tables.timing import timed


def prompt_rows(view: View, shown: Iterable[Record]) -> list[PromptRow]:
    """`shown` are the records without what is sealed. A prompt that is not at hand gets one row, without text."""
    rows: list[PromptRow] = []
    # By reader, message, and which copy of it within one prompt this is.
    known: dict[tuple[int, Message, int], PromptRow] = {}
    for record in shown:
        if "prompt" not in record.statement.content or record.kind == "blocked":  # nobody was shown that
            continue
        when, reader, prompt = timed(record), view.participant(record), record.content.prompt
        if prompt is None or view.secrets.precede(record):
            rows.append(PromptRow(*when, reader, None, None, None, None, record.index))
            continue
        seat = record.seat
        copies: Counter[Message] = Counter()
        for position, message in enumerate([Message("user", prompt)] if isinstance(prompt, str) else prompt, 1):
            copies[message] += 1
            key = (seat, message, copies[message])
            if key in known:
                known[key].last_entry = record.index
            else:
                known[key] = PromptRow(
                    *when, reader, position, message.role, message.name, message.content, record.index
                )
                rows.append(known[key])
    return rows
