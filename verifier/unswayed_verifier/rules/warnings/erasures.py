"""Warnings about erasures: that there was one, and that a hold or `keep_until` stood against it."""

from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed.common.times import from_micros, iso
from unswayed.drafting.retention import retention_of
from unswayed.format.record import Record
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.view import View
from unswayed_verifier.rules.warnings.cautions import reason


def erasures(view: View) -> Iterator[Finding]:
    """An erasure's time is the log's own, never a claimed one."""
    for erasure in view.all("erasure"):
        yield warning("erasure", erasure.index, f"content was erased{reason(view, erasure)}")
        retention = retention_of(view.chain.opening, view.records[: erasure.number])
        for hold in retention.holds:
            message = f'content was erased while the hold "{one_line(hold, 240)}" forbade it'
            yield warning("erased-under-hold", erasure.index, message)
        if retention.is_early(erasure.entry.time):
            until = iso(from_micros(retention.keep_until or 0))
            message = f"content that was to be kept until {until} was erased sooner, {_override(view, erasure)}"
            yield warning("erased-early", erasure.index, message)


def _override(view: View, erasure: Record) -> str:
    override = erasure.content.override
    if "override" not in erasure.statement.content:
        return "and no override was stated"
    if override is None or view.gives_away(override):
        return "under an override that is withheld"
    return f"under the override: {one_line(override, 400)}"
