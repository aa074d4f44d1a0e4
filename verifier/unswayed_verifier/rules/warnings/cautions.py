"""Warnings about how a deliberation was run: signs worth a look, none of which is evidence."""

from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed_verifier.rules.entries import TALK
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.gates.attendance import absences
from unswayed_verifier.rules.gates.silent_start import reveals
from unswayed_verifier.rules.proof.approval import is_a_panellists
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.signers import is_listed
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.view import View


def procedure(view: View) -> Iterator[Finding]:
    """Absences, discarded attempts and blocked prompts."""
    for record in absences(view):
        message = f"{view.name(record.seat)} was absent{reason(view, record)}"
        yield warning("absence", record.index, message, view.participant(record))
    for record in view.all("attempt"):
        whose = f" of {view.name(record.seat)}" if record.seat >= 0 else ""
        message = f"a reply{whose} was discarded{reason(view, record)}"
        yield warning("discarded-attempt", record.index, message, view.participant(record))
    for record in view.all("blocked"):
        message = f"a prompt for {view.name(record.seat)} was blocked, and never shown{reason(view, record)}"
        yield warning("blocked", record.index, message, view.participant(record))


def rerun(view: View, earlier: Earlier | None) -> Iterator[Finding]:
    if earlier and earlier.same == "subject":
        other = one_line(earlier.view.chain.id)
        message = f"it has the subject of the earlier run {other!r}. Check that no unwelcome result was set aside"
        yield warning("rerun", view.chain.opening.index, message)


def cross_talk(view: View) -> Iterator[Finding]:
    """Talk in a structure, which its gate does not judge, while it could still sway an answer."""
    last_answer = max((answer.number for answer in view.all("answer")), default=0)
    for record in view.records[:last_answer]:
        if record.kind in TALK:
            name = view.name(record.seat)
            message = f"{name} made a {record.kind} that all could see, outside the declared structure"
            yield warning("cross-talk", record.index, message, view.participant(record))


def reason(view: View, record: Record) -> str:
    """The reason that an entry gives, to end a message with, unless that would show something sealed."""
    given = record.content.reason or record.content.cancelled
    if not given or record.number in view.sealed or view.gives_away(given):
        return ""
    return f": {one_line(given, 240)}"


def senior_first(view: View, locked: dict[int, Assessed]) -> Iterator[Finding]:
    seats, revealed = view.chain.seats, reveals(view, locked)
    statuses = [status for seat in locked if (status := seats[seat].status) is not None]
    if view.chain.opening.statement.order == "status" or not (statuses and revealed):
        return
    first = revealed[0]
    if seats[first.seat].status == max(statuses) > min(statuses):
        message = f"{view.name(first.seat)} has the highest status, and was revealed first"
        yield warning("senior-first", first.index, message, view.participant(first))


def own_approvals(view: View) -> Iterator[Finding]:
    for record in view.all("approval"):
        if is_a_panellists(view, record):
            message = "a panellist signed this approval, so it does not count. Ask someone who is not on the panel"
            yield warning("own-approval", record.index, message, record.content.by)
        elif not is_listed(view.signers.approvers, record):
            message = (
                f"this approval does not count: your trust file does not list its key, {record.statement.author}, for "
                "this approver. Add the key, or ask a listed approver"
            )
            yield warning("unlisted-approver", record.index, message, record.content.by)


def caveats(view: View) -> Iterator[Finding]:
    """What the recorder itself flagged, once for each wording."""
    said: set[str] = set()
    for record in view.records:
        caveat = record.content.caveat
        if caveat and caveat not in said and not view.gives_away(caveat):
            said.add(caveat)
            yield warning("caveat", record.index, one_line(caveat, 400))
