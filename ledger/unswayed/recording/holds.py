"""Reading the holds of many deliberations, and recording an event in each."""

from collections.abc import Sequence

from unswayed.common.progress import Progress
from unswayed.drafting.events import Event, to_event
from unswayed.drafting.retention import standing_holds
from unswayed.format.content import NEVER_ERASED
from unswayed.recording.log import Log

_AT_ONCE = 200  # events in one transaction


def holds_on(log: Log, id: str) -> tuple[str, ...]:
    """The reasons of the holds that stand."""
    return standing_holds(log.record(id, one.number) for one in log.outline(id) if one.kind in NEVER_ERASED)


def record_all(log: Log, events: Sequence[Event], progress: Progress | None = None) -> None:
    for start in range(0, len(events), _AT_ONCE):
        if refusal := log.append(list(map(to_event, events[start : start + _AT_ONCE]))).refusal:
            raise refusal
        if progress:
            progress(min(start + _AT_ONCE, len(events)), len(events))
