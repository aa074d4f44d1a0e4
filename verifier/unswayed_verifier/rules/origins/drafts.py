"""Assistants' turns in prompts. Each is a recorded output, a worked example, or else a draft of its first reader's."""

import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.accounted import messages_of
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.text.text import EXCERPT, LONG, Text
from unswayed_verifier.rules.view import View

_TOOL_NAME = 30  # letters


class _Turn(NamedTuple):
    record: Record
    stretch: Stretch


class _Setting(NamedTuple):
    precedes_question: bool  # it answers something else, and the question is first asked later
    follows_question: bool  # it is asked in the user's message just before


def drafts_of(
    view: View, stretches: dict[int, list[Stretch]], recorded: list[Output], question: Text
) -> Iterator[Output]:
    """On the way, this marks each turn's stretch: as an `example` or a `reply`, and with its `readers`."""
    turns: dict[str, list[_Turn]] = defaultdict(list)  # by skeleton
    for number, some in stretches.items():
        for stretch in some:
            if stretch.channel == "turn":
                turns[stretch.text.skeleton].append(_Turn(view.records[number], stretch))
    written: dict[str, int] = {}  # by skeleton, since which entry
    by_author: dict[int, list[Output]] = defaultdict(list)
    for output in recorded if turns else ():
        by_author[output.author].append(output)
        for part in (output.text, output.reply, *output.long_parts()):
            written.setdefault(part.skeleton, output.number)
    for skeleton, copies in turns.items():
        record, stretch = copies[0]
        if written.get(skeleton, record.number) < record.number or _is_joined(copies[0], by_author[record.seat]):
            continue
        _mark(copies, _setting(view, copies[0], question), is_early=not recorded or record.number <= recorded[0].number)
        if not stretch.example and stretch.text.reaches(LONG):
            yield Output(record, record.seat, record.number, stretch.text, "draft", prompted=False)


def _mark(copies: list[_Turn], setting: _Setting, *, is_early: bool) -> None:
    """`is_early` says that the first copy was logged before any output."""
    record, first = copies[0]
    peers = next((turn.record for turn in copies if turn.record.seat != record.seat), None)
    is_example = setting.precedes_question
    if peers is not None and is_early and not is_example:
        # A long reply to the question itself, in two prompts that differ, is rather a shared history.
        is_reply = setting.follows_question and first.text.reaches(EXCERPT)
        is_example = not is_reply or messages_of(record) == messages_of(peers)
    first.reply = setting.follows_question and peers is None
    readers = frozenset(turn.record.seat for turn in copies)
    for turn in copies:
        turn.stretch.example, turn.stretch.readers = is_example, readers


def _is_joined(turn: _Turn, own: list[Output]) -> bool:
    """Whether a turn is made of its reader's recorded steps, such as a comment and a call, and the names of tools."""
    last = bisect.bisect_left(own, turn.record.number, key=lambda output: output.number)
    rest, steps = turn.stretch.text.skeleton, 0
    for output in reversed(own[:last]):
        if output.text.skeleton and output.text.skeleton in rest:
            rest, steps = rest.replace(output.text.skeleton, "", 1), steps + 1
            if len(rest) <= steps * _TOOL_NAME:
                return True
    return False


def _setting(view: View, turn: _Turn, question: Text) -> _Setting:
    def asks(message: Message) -> bool:
        is_asking = message.role != "assistant" and bool(question.skeleton)
        return is_asking and question.skeleton in view.text(message.content).skeleton

    messages = messages_of(turn.record)
    place = messages.index(turn.stretch.message)
    if place == 0 or messages[place - 1].role != "user":
        return _Setting(precedes_question=False, follows_question=False)
    precedes = not any(map(asks, messages[:place])) and any(map(asks, messages[place + 1 :]))
    return _Setting(precedes, asks(messages[place - 1]))
