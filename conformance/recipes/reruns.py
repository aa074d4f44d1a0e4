"""Bundles that take along the run which their panel repeats, and the `gap`."""

from collections.abc import Iterator

from forge import Event, Json, Log
from recipes import Recipe
from stories import CLOSE, QUESTION, TEXTS, answer, honest, opening

_COPY = {"entry": 4, "of": 1, "contact": True}  # bo's prompt holds ana's earlier answer
_GAP: Event = {"kind": "gap", "v": 3, "content": {"reason": "A span came late."}}


def _rerun(copy: Json | None = _COPY, subject: str = "File 7", memory: str = TEXTS[0], **earlier: object) -> Json:
    """Both prompts are logged before any answer, so only the earlier run speaks against it."""
    observed = {"protocol": "observed", "v": 3}
    first = opening(**observed, id="first", content={"subject": "file 7"}, withhold=["question", "name1"])
    asks = [{"kind": "ask", "seat": seat, "content": {"prompt": text}} for seat, text in enumerate((QUESTION, memory))]
    answers = [answer(seat, {"text": "A table.", "prompt": None}) for seat in (0, 1)]
    again = [opening(**observed, content={"subject": subject}), *asks, *answers, CLOSE]
    log = Log([first, answer(0, id="first", withhold=["prompt"]), *again])
    carried = {"id": "first", "entries": log.bundle("first")["entries"], "copies": [copy] if copy else []}
    return log.bundle() | {"unswayed_bundle": 3, "earlier": carried | earlier}


def _cases() -> Iterator[tuple[str, str, str, Json]]:
    yield "contact", "fail", "G1. An early prompt holds a peer's answer on the same subject.", _rerun()
    yield "unlisted", "pass", "A copy that is not listed may be excused by an earlier prompt.", _rerun(None)
    yield "listed-as-doubt", "unproven", "G1. So may one that is no contact.", _rerun(_COPY | {"contact": False})
    yield "not-shown", "unproven", "G1. A listed copy that is not there accuses nobody.", _rerun(memory=QUESTION)
    yield "other-subject", "unproven", "G1. Contact needs the same subject.", _rerun(subject="File 8")
    yield "other-id", "damaged", "Step 3. Its entries open another deliberation.", _rerun(id="second")
    yield "empty", "damaged", "The earlier run has no entries.", _rerun(entries=[])
    yield "in-layout-1", "damaged", "Only layout 3 has an earlier run.", _rerun() | {"unswayed_bundle": 1}
    own = honest()
    itself = {"id": "panel", "entries": own["entries"], "copies": []}
    yield "of-itself", "damaged", "A panel cannot repeat itself.", own | {"unswayed_bundle": 3, "earlier": itself}


def recipes() -> Iterator[Recipe]:
    for name, result, reason, evidence in _cases():
        yield Recipe(f"rerun-{name}", result, reason, evidence)
    yield Recipe("gap-after-close", "unproven", "The record is incomplete.", honest(close=[CLOSE, _GAP]))
    by_a_panellist = honest(close=[CLOSE, _GAP | {"by": "ana"}])
    yield Recipe("gap-by-panellist", "damaged", "Step 5. Only the facilitator signs a gap.", by_a_panellist)
