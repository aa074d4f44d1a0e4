"""A stream as turns: each tick with the attempts that it took, what it was given, and what lost in it."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from unswayed.format.names import fold_voice
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed.voices.completion import TAG, Completion, parse_completion
from unswayed_verifier.rules.accounted import messages_of
from unswayed_verifier.rules.streams.examples import Example, block_at, example_of
from unswayed_verifier.rules.streams.voice_labels import Label, LabelReader, Saying, VoiceKey, key_of, sayings_in
from unswayed_verifier.rules.streams.voices import Stream, Tick
from unswayed_verifier.rules.text.spans import Cover, Span
from unswayed_verifier.rules.text.text import Text

_RETRY = re.compile(
    r"\b(?:(?:previous|last|earlier|prior|first) (?:reply|response|answer|output|completion|attempt)"
    r"|(?:reply|response|answer|output|completion) (?:was|had|lacked|did not|didn't|lacks|is missing)"
    r"|you (?:wrote|replied|answered|said|forgot)|try again|retry)\b",
    re.IGNORECASE | re.ASCII,
)


@dataclass(eq=False)
class Turn:
    """The last turn of a stream has no tick yet."""

    stream: Stream
    number: int
    attempts: list[Record] = field(default_factory=list)
    tick: Tick | None = None

    @property
    def calls(self) -> list[Record]:
        return [*self.attempts, self.tick.record] if self.tick else self.attempts

    @property
    def decided(self) -> Completion | None:
        """Its completion, if that selects a winner."""
        completion = self.tick.completion if self.tick else None
        return completion if completion and completion.selected else None

    @property
    def winner(self) -> str:
        """The selected candidate, or nothing."""
        return self.decided.candidates[self.decided.selected or ""] if self.decided else ""


class Loser(NamedTuple):
    turn: Turn
    voice: str
    record: Record  # the tick, or one of its attempts
    text: Text
    voice_key: VoiceKey

    @property
    def labelled(self) -> list[VoiceKey]:
        """How it reads under its voice's name: whole, and by its first line if it has several."""
        readable = self.text.readable
        first_line = sayings_in(readable, self.voice_key.voice, 0, len(readable))[:1] if "\n" in readable else []
        return [said for said in (self.voice_key, *(line.voice_key for line in first_line)) if said.key]


@dataclass
class Given:
    """What a turn's prompts held, less the model's own words that were shown back to it.

    `examples` are losers that a prompt already had under their voice's name. The model repeated a worked example,
    which excuses that line where it stays in later prompts, and no other copy.
    """

    texts: list[Text] = field(default_factory=list)
    examples: dict[VoiceKey, Example] = field(default_factory=dict)
    complete: bool = True


def turns_of(stream: Stream) -> Iterator[Turn]:
    ticks, turn = iter(stream.ticks), Turn(stream, 1)
    for record in stream.view.records:
        if record.kind == "attempt":
            turn.attempts.append(record)
        elif record.kind == "tick":
            turn.tick = next(ticks)
            yield turn
            turn = Turn(stream, turn.number + 1)
    yield turn


def losers_of(turn: Turn) -> Iterator[Loser]:
    """Each candidate that was not selected, a discarded reply's too: whole, and as it stood under each tag."""
    if turn.tick is None or turn.decided is None:
        return
    roster = turn.stream.view.chain.names
    replies = [(turn.tick.record, turn.decided)]
    replies += [(attempt, parse_completion(attempt.content.text or "", roster)) for attempt in turn.attempts]
    for record, completion in replies:
        for voice, candidate in completion.candidates.items():
            if record.kind == "attempt" or voice != turn.decided.selected:
                for text in map(turn.stream.view.text, dict.fromkeys([candidate, *completion.parts[voice]])):
                    yield Loser(turn, voice, record, text, VoiceKey(fold_voice(voice), key_of(text)))


def given_to(turn: Turn, losers: list[Loser], reader: LabelReader) -> Given:
    given, view = Given(), turn.stream.view
    lost = {said: loser for loser in losers for said in loser.labelled}
    replies: list[Text] = []
    first_prompt_known = bool(turn.calls) and turn.calls[0].content.prompt is not None
    for record in turn.calls:
        given.complete &= not (record.lacks("prompt") or record.lacks("text"))
        for message in messages_of(record):
            text = view.text(message.content)
            if replies:
                kept, shown_back = _split_off(text, replies)
                # Without the first prompt, a line that a reply shares may also be one that it quoted.
                given.complete &= first_prompt_known or all(map(TAG.search, shown_back))
                text = Text("\n".join(kept))
            labels = reader.labels(text)
            echoes = _echoes(text, labels, lost)
            if echoes and not _is_unrecorded_reply(message, turn):
                for said, loser in echoes.items():
                    if loser.voice_key not in given.examples:
                        given.examples[loser.voice_key] = _example(turn, text, labels, said)
            given.texts.append(_without(text, Cover(itertools.starmap(_extent, echoes.items()))) if echoes else text)
        if record.kind == "attempt":
            replies.append(view.text(record.content.text or ""))
    return given


def _echoes(text: Text, labels: list[Label], lost: dict[VoiceKey, Loser]) -> dict[Saying, Loser]:
    """Where a prompt already has its tick's losers, whole and under their voices' names."""
    begun = {said: lost[said.voice_key] for label in labels for said in label.sayings if said.voice_key in lost}
    return {said: loser for said, loser in begun.items() if loser.text.skeleton in text.skeleton}


def _extent(echo: Saying, loser: Loser) -> Span:
    """A saying ends with its line, but the loser may go on."""
    start, stop = echo.span
    return (start, start + len(loser.text.readable)) if "\n" in loser.text.readable else (start, stop)


def _example(turn: Turn, text: Text, labels: list[Label], echo: Saying) -> Example:
    view, block = turn.stream.view, block_at(text, labels, echo.span[0])
    example = example_of(block, key_of(view.text(turn.winner)), view.chain.names)
    # It is no reply if retries are on record, or if it is older than this tick.
    before = messages_of(turn.stream.ticks[turn.number - 2].record) if turn.number > 1 else []
    lines = Text(block.lines).skeleton
    is_sure = bool(turn.attempts) or any(lines in view.text(message.content).skeleton for message in before)
    return Example(block, may_be_a_reply=False) if is_sure else example


def _is_unrecorded_reply(message: Message, turn: Turn) -> bool:
    """Whether a message that already holds this tick's candidates is plainly a malformed reply.

    An example is well-formed, or stands in instructions that speak of the selection, and from the first tick on. So may
    a reply, which examples.py looks into.
    """
    text, shown = turn.stream.view.text, parse_completion(message.content, turn.stream.view.chain.names)
    winner = key_of(text(turn.winner))
    if shown.fault() is None or winner not in text(message.content).skeleton:
        return False
    if message.role == "assistant" or _RETRY.search(message.content):
        return True
    if turn.number > 1:
        before = turn.stream.ticks[turn.number - 2].record
        return not any(winner in text(earlier.content).skeleton for earlier in messages_of(before))
    return message.role != "system" and "selected" not in text(message.content).words


def _split_off(prompt: Text, replies: list[Text]) -> tuple[list[str], list[str]]:
    """A retry's lines: those that have nothing of the earlier replies, and those that have."""
    wording = {gram for reply in replies for gram in reply.grams()}
    lines = {line for reply in replies for line in _line_skeletons(reply)}
    kept: list[str] = []
    shown_back: list[str] = []
    for line in prompt.readable.split("\n"):
        text = Text(line)
        is_theirs = text.skeleton in lines or not wording.isdisjoint(text.grams())
        (shown_back if is_theirs else kept).append(line)
    return kept, shown_back


def _line_skeletons(reply: Text) -> set[str]:
    return {Text(line).skeleton for line in reply.readable.split("\n")} - {""}


def _without(text: Text, cover: Cover) -> Text:
    return Text("\n".join(text.readable[start:stop] for start, stop in cover.gaps((0, len(text.readable)))))
