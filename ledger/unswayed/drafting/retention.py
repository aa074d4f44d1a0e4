"""What keeps a deliberation from being erased: its holds, and its `keep_until`. Pure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unswayed.common.printable import one_line
from unswayed.common.times import from_micros, iso
from unswayed.format.errors import InputError
from unswayed.format.record import Record


class Retention(NamedTuple):
    """`holds` are the reasons of the holds that stand. `keep_until` is in microseconds."""

    holds: tuple[str, ...] = ()
    keep_until: int | None = None

    def is_early(self, when: int) -> bool:
        return self.keep_until is not None and when < self.keep_until


def standing_holds(records: Iterable[Record]) -> tuple[str, ...]:
    """Their reasons. A release lifts the earlier holds whose reason it names in `hold`; without that, all of them."""
    standing: dict[str, None] = {}
    for record in records:
        if record.kind == "hold":
            standing[record.content.reason or ""] = None
        elif record.kind == "release" and record.content.hold is not None:
            standing.pop(record.content.hold, None)
        elif record.kind == "release":
            standing.clear()
    return tuple(standing)


def retention_of(opening: Record, records: Iterable[Record]) -> Retention:
    """`records` must include the holds and releases, with their content."""
    return Retention(standing_holds(records), opening.statement.keep_until)


def require_free_to_erase(kept: Sequence[tuple[str, Retention]], now: int, override: str | None) -> None:
    """`kept` has each deliberation's id. No override lifts a hold."""
    if override is not None and not override.strip():
        raise InputError("the override is blank. Say why this must go before its time; that stays on the record.")
    if held := [(id, retention.holds[0]) for id, retention in kept if retention.holds]:
        id, reason = held[0]
        raise InputError(
            f'{id!r} is under the hold "{one_line(reason, 200)}"{_others(len(held), "held")}, so nothing was erased. '
            "Once the hold has ended, record that with `unswayed hold --release`."
        )
    early = [(id, retention.keep_until or 0) for id, retention in kept if retention.is_early(now)]
    if early and override is None:
        id, until = early[0]
        raise InputError(
            f"{id!r} is to be kept until {iso(from_micros(until))}{_others(len(early), 'not yet due')}, so nothing was "
            "erased. To erase it sooner, say why with --override (in Python, `override`). Reports will show that."
        )


def _others(number: int, state: str) -> str:
    return f" ({number:,} in all are {state})" if number > 1 else ""
