"""Gate V3: no losing candidate comes back in a later prompt, and all that a prompt holds is explained."""

from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed_verifier.rules.entries import has_prompt
from unswayed_verifier.rules.evidence.losers import Losers
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.gates.voices import Stream
from unswayed_verifier.rules.proof.explaining import Proof
from unswayed_verifier.rules.proof.unread import told_of
from unswayed_verifier.rules.results import Finding, Severity
from unswayed_verifier.rules.view import View, at_place, quote


def losers_stay_out(stream: Stream, proof: Proof) -> Iterator[Finding]:
    view = stream.view
    views = [stream.previous.view, view] if stream.previous else [view]
    calls = dict(call for one in views for call in _calls(one, "" if one is view else " of the stream before"))
    sightings = Losers(views, stream.ticks_with_the_previous).sightings
    yield from _lost_text(views, calls)
    for record in view.records:
        if record.index in calls:
            returns = [_returned(view, sighting, calls) for sighting in sightings.get(record.index, ())]
            yield from returns
            if all(finding.severity != "fail" for finding in returns):
                yield from _unexplained(view, record, proof, _call(record, calls))


def _calls(view: View, of: str) -> Iterator[tuple[int, str]]:
    """The index of each tick and attempt, with the tick that it belongs to."""
    number = 1
    for record in view.records:
        if record.kind in ("tick", "attempt"):
            yield record.index, f"tick {number}{of}"
            number += record.kind == "tick"


def _call(record: Record, calls: dict[int, str]) -> str:
    return ("an attempt at " if record.kind == "attempt" else "") + calls[record.index]


def _returned(view: View, sighting: Sighting, calls: dict[int, str]) -> Finding:
    record, loser, doubt, excerpt = sighting.record, sighting.source, sighting.doubt, sighting.excerpt(view)
    what = "discarded" if loser.record.kind == "attempt" else "losing"
    message = (
        f"the prompt of {_call(record, calls)} ({at_place(record)}) holds {one_line(loser.voice)}'s {what} "
        f"candidate of {calls[loser.record.index]} (entry {loser.record.index}){quote(excerpt)}. "
        + (f"But {doubt.why}" if doubt else "Let the agent remember only the winners")
    )
    severity: Severity = "unproven" if doubt else "fail"
    return Finding("V3", severity, record.index, message, "loser-returns", loser.voice, excerpt)


def _unexplained(view: View, record: Record, proof: Proof, call: str) -> Iterator[Finding]:
    if record.kind == "tick" and not has_prompt(record):
        message = f"the prompt of {call} was not recorded. Log it with the tick"
        yield Finding("V3", "unproven", record.index, message, "no-prompt")
    for reading in proof.readings.get(record.number, ()):
        if gap := reading.gap:
            yield Finding("V3", "unproven", record.index, f"at {call}, {gap.what}. {gap.remedy}", "no-prompt")
        elif reading.misfit:
            told = told_of(view, reading)
            message = f"no loser was found at {call}, but {told.what}. {told.remedy}"
            yield Finding("V3", "unproven", record.index, message, "unread", None, told.excerpt)


def _lost_text(views: list[View], calls: dict[int, str]) -> Iterator[Finding]:
    """Otherwise erasing a loser would erase the evidence of its return."""
    for view in views:
        for record in view.records:
            if record.index in calls and (record.lacks("text") or record.lacks("completion") or view.chain.nameless):
                message = f"the candidates of {_call(record, calls)} are erased or withheld"
                yield Finding(
                    "V3", "unproven", max(record.index, views[-1].chain.opening.index), message, "missing-text"
                )
                return
