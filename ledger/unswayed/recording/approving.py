"""Signing one approval into many deliberations."""

from collections.abc import Sequence

from unswayed.common.progress import Progress
from unswayed.drafting.approval_file import Approved
from unswayed.drafting.events import to_event
from unswayed.recording.log import Log

_AT_ONCE = 200  # approvals in one transaction


def sign_into(log: Log, ids: Sequence[str], approved: Approved, progress: Progress | None = None) -> None:
    """A deliberation whose latest approval is this one gets no second copy."""
    for start in range(0, len(ids), _AT_ONCE):
        due = (id for id in ids[start : start + _AT_ONCE] if not _has(log, id, approved))
        events = [to_event(approved.event(id)) for id in due]
        if events and (refusal := log.append(events).refusal):
            raise refusal
        if progress:
            progress(min(start + _AT_ONCE, len(ids)), len(ids))


def _has(log: Log, id: str, approved: Approved) -> bool:
    numbers = [heading.number for heading in log.outline(id) if heading.kind == "approval"]
    latest = log.record(id, numbers[-1]).content if numbers else None
    return latest is not None and (latest.by, latest.templates) == (approved.by, approved.templates)
