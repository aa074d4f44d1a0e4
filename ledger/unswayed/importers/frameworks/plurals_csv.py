"""Plurals' `to_dataframe()` as CSV. Its rows are not in speaking order, and it leaves the moderator out."""

from collections.abc import Iterator

from unswayed.format.errors import InputError
from unswayed.importers.frameworks.plurals_calls import Call, answer_all
from unswayed.importers.observed import PROXY_HINT, Observed
from unswayed.importers.rows.cells import count, has_value, table_with
from unswayed.importers.source import Source

_COLUMNS = ("agent_index", "turn", "response")


def recognises(source: Source) -> bool:
    return table_with(source, _COLUMNS) is not None


def read(source: Source) -> Iterator[Observed]:
    table = table_with(source, _COLUMNS)
    if table is None:
        raise InputError(f"the header lacks one of the columns {', '.join(_COLUMNS)}. Export the file again.")
    # Every prompt starts with the task, and the first call's is nothing else.
    prompts = [row.get("user_prompt") if has_value(row, "user_prompt") else "" for row in table.rows]
    task = min(filter(None, prompts), key=len, default="")
    task = task.partition("<start>")[0].strip()
    calls = [
        Call(
            count(row, "agent_index"),
            count(row, "turn"),
            task,
            row.get("system_prompt"),
            prompt,
            row.get("response"),
            row.get("model") or None,
            f"line {row.line}",
        )
        for row, prompt in zip(table.rows, prompts, strict=True)
    ]
    if calls:
        run = Observed("1", task, hint=PROXY_HINT)
        answer_all(run, sorted(calls, key=lambda call: (call.turn, bool(call.quotations))))
        yield run
