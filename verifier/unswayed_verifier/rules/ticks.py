"""A stream's ticks, each with its completion read."""

from dataclasses import dataclass

from unswayed.format.record import Record
from unswayed.voices.completion import Completion


@dataclass(frozen=True)
class Tick:
    record: Record
    number: int  # from 1
    completion: Completion | None  # None where the text is not at hand
