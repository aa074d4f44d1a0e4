"""Who took part: the absences that stand, and the panellists of whom nothing is recorded."""

from unswayed.format.record import Record
from unswayed_verifier.rules.view import View

_NAMED = 5


def absences(view: View) -> list[Record]:
    """The `absent` entries, less those of someone who then gave their first answer in time."""
    return [record for record in view.all("absent") if not _came_after_all(view, record)]


def _came_after_all(view: View, absent: Record) -> bool:
    chain = view.chain
    first = chain.answered.get(absent.seat)
    if first is None or first < absent.number or view.records[first].round > 1:
        return False
    return chain.lock is None or first < chain.lock


def was_captured(view: View) -> bool:
    """Whether the answers were taken from calls to a model, by the proxy or from a trace."""
    return any("call" in answer.statement.content for answer in view.all("answer"))


def missing_panellists(view: View) -> list[int]:
    """The seats of those who have neither answered nor been marked absent."""
    chain, absent = view.chain, {record.seat for record in view.all("absent")}
    unheard = (seat for seat in range(len(chain.seats)) if seat not in chain.answered and seat not in absent)
    return [seat for seat in unheard if not chain.is_moderator(seat)]


def awaited_answers(view: View) -> str | None:
    """The missing panellists, as what a gate waits for."""
    missing = missing_panellists(view)
    if not missing:
        return None
    names = ", ".join(view.name(seat) for seat in missing[:_NAMED])
    more = f" and {len(missing) - _NAMED:,} more" if len(missing) > _NAMED else ""
    return (
        f"an answer from {names}{more}. Check that every panellist's calls are recorded; "
        "mark one who did not take part `absent`, and one who only organises a moderator"
    )
