"""The columns that every row of an entry starts with."""

from datetime import datetime
from typing import NamedTuple

from unswayed.common.times import from_micros
from unswayed.format.record import Record


class When(NamedTuple):
    deliberation: str
    entry: int
    time: datetime
    logged: datetime


def timed(record: Record) -> When:
    logged = from_micros(record.entry.time)
    time = logged if record.statement.at is None else from_micros(record.statement.at)
    return When(record.statement.id or "", record.index, time, logged)
