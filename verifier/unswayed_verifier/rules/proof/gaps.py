"""Where the record does not hold all that someone read. No approval fills a gap."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.entries import FACILITATOR, OUTPUTS, READS, TALK, lacks_what_was_read
from unswayed_verifier.rules.results import Told
from unswayed_verifier.rules.view import LOST_HINT, View, at_place, quote

CAPTURE_HINT = "Log it with `ask` before the call, or capture it with `unswayed proxy`"
_WHOLE_HINT = "Record the prompt whole, or capture it with `unswayed proxy`"
_STEP_HINT = "Log the prompt that followed it, or give the step and the answer one `call` if they were one reply"
_FOR_ALL = ("notice", "reveal", *TALK)  # kinds of entry
_CLUES = ("truncated", "omitted", "redacted", "char")
# [300 chars omitted] anywhere; and at the very end, [truncated], ... truncated or (+300 chars).
_CUT = re.compile(
    r"""[\[<(] [^\[\]<>()\n0-9]{0,20} [0-9][^\[\]<>()\n]{0,20} (?:truncated|omitted) [^\[\]<>()\n]{0,20} [\]>)]
      | (?:[\[<(]|\.\.\.|…) [^\[\]<>()\n]{0,30} (?:truncated|omitted|redacted|[0-9][ ](?:more[ ])?char(?:acter)?s)
        [^\[\]<>()\n]{0,30} [\]>)]? (?=\s*\Z)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


@dataclass
class Calls:
    """Whether the prompt of the call that gave one participant's output is on record."""

    is_fresh: bool = False  # a prompt was logged since their previous answer
    step: Record | None = None  # made since their latest prompt
    rounds: set[int] = field(default_factory=set)  # that an `ask` was for
    ids: set[str] = field(default_factory=set)  # of the calls that have a prompt
    is_runners: bool = False  # `unswayed run` logged their latest prompt. It offers no tools, so no step has a result
    blocked: Record | None = None  # a prompt that is said never to have been shown, if none was logged after it

    def prompted(self, record: Record) -> None:
        self.is_fresh, self.step, self.blocked = True, None, None
        self.is_runners = record.kind == "ask" and "step" in (record.content.run or {})
        if record.kind == "ask" and record.statement.round:
            self.rounds.add(record.statement.round)
        if record.content.call:
            self.ids.add(record.content.call)

    def wrote(self, output: Record) -> None:
        if output.kind == "answer":
            self.is_fresh, self.step = False, None
        elif output.kind == "step" and output.content.kind != "failure" and not self.is_runners:
            self.step = output

    def has_prompt(self, output: Record) -> bool:
        is_for_its_round = output.kind == "answer" and output.round in self.rounds
        return self.is_fresh or is_for_its_round or output.content.call in self.ids

    def unfollowed_step(self, output: Record) -> Record | None:
        """A step of an earlier call than this output's, whose result no recorded prompt has."""
        step, call = self.step, output.content.call
        is_same_call = call is not None and (call in self.ids or (step is not None and step.content.call == call))
        return None if is_same_call else step


def missing_prompt(calls: Calls, answer: Record, *, follows_a_peer: bool) -> Told | None:
    """For a model's answer."""
    if not calls.has_prompt(answer):
        return Told(f"no prompt was recorded for it (entry {answer.index})", CAPTURE_HINT)
    if follows_a_peer and (step := calls.unfollowed_step(answer)):
        return Told(f"no prompt was recorded after its step (entry {step.index})", _STEP_HINT)
    return None


def answered_though_blocked(calls: Calls, output: Record) -> Told | None:
    """Otherwise the prompt that was really answered could be logged as blocked, behind a harmless one."""
    if calls.blocked is None or output.content.call in calls.ids:
        return None
    what = f"its {output.kind} (entry {output.index}) follows a blocked prompt (entry {calls.blocked.index})"
    return Told(f"{what}, and no other was logged for it", CAPTURE_HINT)


def lost_prompt(record: Record) -> Told | None:
    """What the entry itself says is missing."""
    if lacks_what_was_read(record) or record.lacks("opaque"):
        what = "a notice" if record.kind == "notice" else "its prompt"
        return Told(f"{what} ({at_place(record)}) is erased or withheld", LOST_HINT)
    if "prompt_gap" in record.statement.content:
        gap = one_line(record.content.prompt_gap or "the reason was erased", 400).rstrip(".")
        reason, _, hint = gap.partition(". ")
        return Told(f"its prompt ({at_place(record)}) has a gap: {reason}", hint or _WHOLE_HINT)
    return None


def lost_first_opening(record: Record, first: Record) -> Told:
    what = f"its prompt ({at_place(record)}) cannot be compared with the first ({at_place(first)})"
    return Told(f"{what}, which is erased or withheld", LOST_HINT)


class Cuts(dict[str, re.Match[str] | None]):
    """A logger's mark of a cut, by text. Each distinct text is searched once."""

    def __missing__(self, text: str) -> re.Match[str] | None:
        lowered = text.encode().lower().decode()
        self[text] = mark = _CUT.search(text) if any(map(lowered.__contains__, _CLUES)) else None
        return mark


def cut_prompt(view: View, record: Record, messages: list[Message], cuts: Cuts) -> Told | None:
    """Two prompts that were cut may look the same and not be."""
    if record.kind == "notice" or not {"call", "run"}.isdisjoint(record.statement.content):
        return None  # we logged it ourselves, and so the model read the mark too
    for message in messages:
        if message.role != "tool" and (mark := cuts[message.content]):
            excerpt = view.recorded_excerpt(record, message.content, mark.span())
            return Told(f"its prompt ({at_place(record)}) has the mark of a cut{quote(excerpt)}", _WHOLE_HINT, excerpt)
    return None


def cached_answers(view: View) -> Iterator[tuple[Record, Told]]:
    """Each answer that was a peer's reply, served again: it has that reply's text, and its id or a cache's mark."""
    if all({"call", "issued", "run"}.isdisjoint(answer.statement.content) for answer in view.all("answer")):
        return
    # Or withholding the ids would hide it.
    is_withheld = any(one.lacks("issued") or one.lacks("run") for kind in OUTPUTS for one in view.all(kind))
    ids: dict[tuple[int, str | None], list[str]] = {}  # by seat and call. A reply's first output has them
    for output in (*view.all("step"), *view.all("attempt")):
        if output.content.call and output.content.issued:
            ids.setdefault((output.seat, output.content.call), output.content.issued)
    first: dict[tuple[str | None, str | None], Record] = {}  # by text, and by text and id
    for answer in view.all("answer"):
        text, issued = answer.content.text, answer.content.issued or ids.get((answer.seat, answer.content.call), [])
        originals = [first.setdefault((text, id), answer) for id in issued]
        same_text = first.setdefault((text, None), answer)
        if is_withheld or (answer.content.run or {}).get("cached"):
            originals.append(same_text)
        if text and (original := next((one for one in originals if one.seat != answer.seat), None)):
            what = f"it may be {view.describe(original)} again, from a cache"
            yield answer, Told(what, "Turn the cache off for the panel, so that each seat's model is really asked")


def logged_too_early(view: View) -> Iterator[tuple[Record, Told]]:
    """Each answer after which something was logged that, by the claimed times, its author may have read before it."""
    earliest: dict[int, tuple[int, Record]] = {}  # of the later entries, by reader. The facilitator's is for all
    for record in reversed(view.records):
        at, is_public = record.statement.at, record.kind in _FOR_ALL
        if at is None or not (is_public or record.kind in READS or record.kind == "expose"):
            continue
        for reader in (record.seat, FACILITATOR) if record.kind == "answer" else ():
            if reader in earliest and earliest[reader][0] < at:
                later = earliest[reader][1]
                what = f"the {later.kind} ({at_place(later)}) was logged after it, but has an earlier time"
                yield record, Told(what, "Log the entries in the order in which they happened, or mend their times")
                break
        reader = FACILITATOR if is_public else record.seat
        if (is_public or reader >= 0) and (reader not in earliest or at <= earliest[reader][0]):
            earliest[reader] = at, record
