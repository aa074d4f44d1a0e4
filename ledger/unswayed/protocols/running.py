"""One entry point for every spec."""

from typing import overload

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed.ledger import Ledger
from unswayed.protocols.panel import Result, run_panel
from unswayed.protocols.proposer import Proposer
from unswayed.protocols.specs import Panel, Stream
from unswayed.protocols.stream_state import Winner


@overload
def run(spec: Panel, ledger: Ledger, *, progress: Progress | None = None) -> Result: ...
@overload
def run(spec: Stream, ledger: Ledger, *, progress: Progress | None = None) -> list[Winner]: ...
def run(spec: Panel | Stream, ledger: Ledger, *, progress: Progress | None = None) -> Result | list[Winner]:
    """Run a spec on its models and record it, or resume it where it stopped. A stream returns its new winners.

    `progress(done, total)` is called after each turn or tick. Raises InputError for a bad or changed spec, and
    ModelError where the models cannot be reached; what was recorded is kept.
    """
    report = progress or (lambda done, total: None)
    return run_panel(spec, ledger, report) if isinstance(spec, Panel) else _run_stream(spec, ledger, report)


def _run_stream(spec: Stream, ledger: Ledger, progress: Progress) -> list[Winner]:
    proposer = Proposer(spec, ledger)
    tail, observations = proposer._tail, dict(enumerate(spec.observations, 1))
    if tail.ticks in observations and observations[tail.ticks] != tail.observation:
        raise InputError(
            f"tick {tail.ticks} of {spec.id!r} had another observation than the spec lists in that place. "
            "Add new observations at the end, or choose another id."
        )
    total, winners = spec.ticks or len(observations) or 1, []
    while tail.ticks < total:
        winners.append(proposer.tick(observations.get(tail.ticks + 1)))
        progress(tail.ticks, total)
    if spec.close:
        proposer.close()
    return winners
