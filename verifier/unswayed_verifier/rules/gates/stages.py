"""The part of G1 that asks whether a first answer is the one that matters, where nobody said what the rounds are.

In a debate, an agent goes on with its own answer in hand. One that starts afresh was perhaps only preparing before, as
by rewriting a query, or is on another case. Then its blind first answer proves nothing.
"""

from collections import defaultdict
from collections.abc import Iterator

from unswayed.format.record import Record
from unswayed.voices.completion import split_reasoning
from unswayed_verifier.rules.entries import OUTPUTS, has_prompt, messages_of
from unswayed_verifier.rules.gates.attendance import was_captured
from unswayed_verifier.rules.proof.lines import squeezed
from unswayed_verifier.rules.proof.narrow_blanks import unserialised
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.text.readable import readable
from unswayed_verifier.rules.view import View

_TELLING = 24  # characters from which a text is recalled by a message that holds it. A shorter one must be the message
_IF_A_RETRY = "If that was a retry, its answer is the one that counts, so pass --judge last"


def rounds_were_inferred(view: View) -> bool:
    """Whether a recorder numbered each one's answers as they came, without being told what the rounds are."""
    return bool(view.chain.opening.statement.inferred_rounds) or was_captured(view)


def in_doubt(view: View, first_answers: list[Assessed], assessed: list[Assessed]) -> list[Finding]:
    afresh = list(_fresh_starts(view, first_answers))
    return afresh or list(_second_tries(view, assessed))


def _fresh_starts(view: View, first_answers: list[Assessed]) -> Iterator[Finding]:
    """One for each panellist who answered, and then got a prompt that recalls neither that answer nor their first.

    After a first answer that may have been a call to a tool, any prompt may bring its result.
    """
    watched = {one.answer.seat for one in first_answers if one.status != "contaminated"}
    outputs: dict[int, list[Record]] = defaultdict(list)  # by seat, since their latest answer
    first: dict[int, list[Record]] = {}  # by seat: their first answer, after the outputs that led to it
    due: dict[int, list[Record]] = {}  # the same for their latest, until a prompt has followed it
    for record in view.records:
        seat = record.seat
        if seat not in watched:
            continue
        latest = due.pop(seat, None) if has_prompt(record) else None
        if latest and _is_unsure(first[seat][-1]):
            watched.remove(seat)
            yield _perhaps_a_call(view, record, first[seat][-1])
        elif latest and not _recalls(record, latest) and not _recalls(record, first[seat]):
            watched.remove(seat)
            yield _afresh(view, record, latest[-1])
        if record.kind in OUTPUTS:
            outputs[seat].append(record)
        if record.kind == "answer":
            due[seat] = outputs.pop(seat)
            first.setdefault(seat, due[seat])


def _second_tries(view: View, assessed: list[Assessed]) -> Iterator[Finding]:
    """Of each blind panellist whose second answer saw a peer. If that was a retry, it is the answer that was used.

    It cannot be of a second round while someone has yet to answer. If nobody else answers again, it may be either.
    """
    by_seat: dict[int, list[Assessed]] = defaultdict(list)
    for one in assessed:
        by_seat[one.answer.seat].append(one)
    again = [answers[:2] for answers in by_seat.values() if len(answers) > 1]
    last_first = max((answers[0].answer.number for answers in by_seat.values()), default=0)
    for first, second in again:
        if first.exposures or not second.exposures:
            continue
        answer, name, peer = second.answer, view.participant(second.answer), view.name(second.exposures[0].source)
        what = f"{view.name(answer.seat)} answered blind (entry {first.answer.index}), and again after seeing {peer}"
        if answer.number < last_first:
            message = f"{what}, while others had yet to answer. {_IF_A_RETRY}. Otherwise pass --judge first"
            yield Finding("G1", "unproven", answer.index, message, "stages", name)
        elif len(again) == 1:
            yield warning("second-try", answer.index, f"{what}. Nobody else answered again. {_IF_A_RETRY}", name)


def _is_unsure(answer: Record) -> bool:
    """As its recorder noted. Withholding the note must not earn a pass."""
    return answer.lacks("run") or bool((answer.content.run or {}).get("unsure"))


def _recalls(prompt: Record, outputs: list[Record]) -> bool:
    """By an id that a reply gave out, or by the words of the answer or of a step of the same call."""
    answer, issued = outputs[-1], {item for output in outputs for item in output.content.issued or ()}
    if any(item.hash in issued for item in prompt.content.opaque or ()):
        return True
    calls = [one for one in outputs if one is answer or (one.content.call and one.content.call == answer.content.call)]
    texts = [text for one in calls if (text := split_reasoning(one.content.text or "")[1].strip())]
    messages = [message.content for message in messages_of(prompt)]
    if any(text == one or (len(text) >= _TELLING and text in one) for text in texts for one in messages):
        return True
    plain = [_plain(message) for message in messages]
    recalled = any(len(text) >= _TELLING and text in one for text in map(_plain, texts) for one in plain)
    return recalled or not set(map(unserialised, texts)).isdisjoint(map(unserialised, messages))


def _plain(text: str) -> str:
    return squeezed(readable(text)).replace('"', "").replace("'", "")


def _afresh(view: View, prompt: Record, answer: Record) -> Finding:
    name = view.name(answer.seat)
    message = (
        f"{name} answered (entry {answer.index}), and then got a prompt (entry {prompt.index}) that does not recall "
        "that answer, which may have been only a stage of the work, or for another case. Give each case a deliberation "
        "of its own. Or pass --judge last if the last answer is the one that counts, or --judge first"
    )
    return Finding("G1", "unproven", prompt.index, message, "stages", view.participant(answer))


def _perhaps_a_call(view: View, prompt: Record, answer: Record) -> Finding:
    message = (
        f"{view.name(answer.seat)}'s first reply (entry {answer.index}) may be an answer or a call to a tool, and a "
        f"prompt followed it (entry {prompt.index}). Pass --judge first if it is the answer, or else --judge last"
    )
    return Finding("G1", "unproven", prompt.index, message, "stages", view.participant(answer))
