"""Gate V3: no losing candidate comes back in a later prompt.

A loser is an output, as origins.py has them, and its tick is its author. What that tick was given is not the loser's,
and what has won may be remembered. Besides, a loser counts at any length under its voice's name.
"""

from collections.abc import Iterator
from typing import NamedTuple

from unswayed.common.printable import one_line
from unswayed.format.names import fold_voice
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.accounted import messages_of
from unswayed_verifier.rules.origins.cuts import mark_of_a_cut
from unswayed_verifier.rules.origins.origins import Origins
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.results import Finding, Severity
from unswayed_verifier.rules.streams.examples import block_at
from unswayed_verifier.rules.streams.previews import Starts
from unswayed_verifier.rules.streams.turns import Loser, Turn, given_to, losers_of, turns_of
from unswayed_verifier.rules.streams.voice_labels import (
    Label,
    LabelReader,
    Saying,
    VoiceKey,
    key_of,
    sayings_in,
    split_sayings,
)
from unswayed_verifier.rules.streams.voices import Stream
from unswayed_verifier.rules.text.spans import Cover, Span
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import at_place, quote

_AGENT = 2**62  # who is shown every prompt. No tick has this index
_EXAMPLE_OR_REPLY = (
    "that tick's prompt had it too, as a worked example or as a reply shown back for a retry. Record each retry as an "
    "`attempt`, and keep an example in one place, with its `selected:` line"
)
_ONLY_ITS_START = "it holds only the start, which another text may have too. Let the agent remember only the winners"


class _Return(NamedTuple):
    """A loser in a prompt. `doubt` says how else it may have come there."""

    loser: Loser
    text: Text
    span: Span
    doubt: str | None = None


class _Said:
    """What each voice has said so far, to look labels up in."""

    def __init__(self) -> None:
        self._lost: dict[VoiceKey, Loser] = {}
        self._lost_starts, self._won_starts = Starts(), Starts()
        self._won: set[VoiceKey] = set()
        self._winners_starts: set[VoiceKey] = set()
        self._unread_winners: list[tuple[str, str]] = []  # they matter only once a label holds a loser

    def lose(self, loser: Loser) -> None:
        for said in loser.labelled:
            if said not in self._lost:
                self._lost[said] = loser
                self._lost_starts.add(said)

    def win(self, voice: str, text: str) -> None:
        self._unread_winners.append((voice, text))

    def returns(self, text: Text, labels: list[Label]) -> Iterator[_Return]:
        for sayings in [*([one] for one in split_sayings(labels)), *(label.sayings for label in labels)]:
            for place, said in enumerate(sayings):
                if loser := self._lost.get(said.voice_key):
                    if not self._is_a_winners(sayings[: place + 1]):
                        yield _Return(loser, text, said.span)
                    break

    def previews(self, text: Text, labels: list[Label]) -> Iterator[_Return]:
        for label in labels:
            for said in label.sayings:
                whole = self._lost_starts.going_on(said.voice_key)
                if whole is not None and whole != said.voice_key:
                    self._read_winners()
                    if not self._won_starts.going_on(said.voice_key) and not self._is_a_winners(label.sayings):
                        yield _Return(self._lost[whole], text, said.span, _ONLY_ITS_START)
                    break

    def _read_winners(self) -> None:
        while self._unread_winners:
            voice, raw = self._unread_winners.pop()
            text = Text(raw)
            first_line, *starts = sayings_in(text.readable, fold_voice(voice), 0, len(text.readable))
            whole = VoiceKey(fold_voice(voice), key_of(text))
            if whole not in self._won:
                self._won_starts.add(whole)
            self._won |= {whole, first_line.voice_key}
            self._winners_starts.update(start.voice_key for start in starts)

    def _is_a_winners(self, sayings: list[Saying]) -> bool:
        """Whether the whole line is a winner, or starts as one."""
        self._read_winners()
        line, *shorter = (said.voice_key for said in sayings)
        return line in self._won or any(start in self._won or start in self._winners_starts for start in shorter)


class _Gate:
    def __init__(self, stream: Stream) -> None:
        self._stream, self._view = stream, stream.view
        streams = [stream.previous, stream] if stream.previous else [stream]
        self._turns = [turn for one in streams for turn in turns_of(one)]
        self._reader = LabelReader([name for one in streams for name in one.view.chain.names])
        self._losers_of = {turn: list(losers_of(turn)) for turn in self._turns}
        self._said = _Said()
        self._echoed = _Said()  # the losers that repeat a worked example
        self._text_lost = False
        decided = [turn for turn in self._turns if turn.decided]
        self._given = {turn: given_to(turn, self._losers_of[turn], self._reader) for turn in decided}
        self._losers = {_output(loser): loser for loser in self._new_losers(decided)}
        self._origins = Origins(list(self._losers), Text(self._view.chain.opening.content.question or ""))
        for turn in decided:
            tick = turn.calls[-1].index
            for text in self._given[turn].texts:
                self._origins.give(text, tick, tick)
            self._origins.keep(turn.stream.view.text(turn.winner), _AGENT, tick)

    def _new_losers(self, turns: list[Turn]) -> Iterator[Loser]:
        """A model may say the same at every tick. Only the first time that it was not given can be the origin."""
        known: set[tuple[str, bool]] = set()
        for turn in turns:
            for loser in self._losers_of[turn]:
                whole, is_example = loser.text.skeleton, self._is_example(loser)
                if (whole, is_example) not in known and not any(
                    whole in one.skeleton for one in self._given[turn].texts
                ):
                    known.add((whole, is_example))
                    yield loser

    def findings(self) -> Iterator[Finding]:
        for turn in self._turns:
            for record in turn.calls:
                if turn.stream is self._stream:
                    yield from self._leaks(turn, record)
                    yield from self._gaps(turn, record)
                yield from self._lost_text(turn, record)
            self._remember(turn)

    def _remember(self, turn: Turn) -> None:
        if turn.decided is None:
            return
        winner = turn.decided.selected or ""
        for text in dict.fromkeys([turn.winner, *turn.decided.parts[winner]]):
            self._said.win(winner, text)
            self._echoed.win(winner, text)
        for loser in self._losers_of[turn]:
            (self._echoed if self._is_example(loser) else self._said).lose(loser)

    def _is_example(self, loser: Loser) -> bool:
        return loser.voice_key in self._given[loser.turn].examples

    def _prompt(self, record: Record) -> list[Text]:
        return [self._view.text(message.content) for message in messages_of(record)]

    def _returns(self, record: Record) -> Iterator[_Return]:
        for text in self._prompt(record):
            labels = self._reader.labels(text)
            yield from self._said.returns(text, labels)
            yield from (found for found in self._said.previews(text, labels) if not self._was_given(found))
            for found in self._echoed.returns(text, labels):
                example = self._given[found.loser.turn].examples[found.loser.voice_key]
                if not example.excuses(block_at(text, labels, found.span[0])):
                    yield found._replace(doubt=_EXAMPLE_OR_REPLY)
            for passage in self._origins.trace(text, _AGENT, record.index):
                loser = self._losers[passage.source]
                # A memory may hold a winner, or an observation that a loser repeated, any number of times.
                explained = passage.extent == "whole" and passage.doubt is not None
                if not explained and not (self._is_example(loser) and _is_labelled(passage.span, loser, labels)):
                    yield _Return(loser, text, passage.span, passage.doubt)

    def _was_given(self, found: _Return) -> bool:
        """As where a voice goes on from the words that its instructions, or a worked example, began with."""
        start = "".join(found.text.words_in(found.span))
        given = self._given[found.loser.turn]
        return any(start in text.skeleton for text in given.texts) or any(start in one.key for one in given.examples)

    def _leaks(self, turn: Turn, record: Record) -> Iterator[Finding]:
        """One finding for each loser, on the best evidence."""
        best: dict[tuple[Turn, str], _Return] = {}
        for found in self._returns(record):
            whose = (found.loser.turn, found.loser.voice)
            if whose not in best or (best[whose].doubt and not found.doubt):
                best[whose] = found
        for loser, text, span, doubt in best.values():
            missing = self._text_lost or not self._given[loser.turn].complete
            if missing or loser.turn.stream.view.chain.opening.lacks("question"):
                doubt = "text that could explain this is not at hand"
            excerpt = self._view.excerpt(record, text, span)
            what = "discarded" if loser.record.kind == "attempt" else "losing"
            message = (
                f"the prompt of {self._call(turn, record)} ({at_place(record)}) holds {one_line(loser.voice)}'s {what} "
                f"candidate of {self._tick(loser.turn)} (entry {loser.record.index}){quote(excerpt)}. "
                + (f"But {doubt}" if doubt else "Let the agent remember only the winners")
            )
            severity: Severity = "unproven" if doubt else "fail"
            yield Finding("V3", severity, record.index, message, "loser-returns", loser.voice, excerpt)

    def _gaps(self, turn: Turn, record: Record) -> Iterator[Finding]:
        if record.lacks("prompt"):
            why = "is erased or withheld"
        elif record.kind == "tick" and all(text.blank for text in self._prompt(record)):
            why = "was not recorded. Log it with the tick"
        elif not {"prompt_gap", "opaque"}.isdisjoint(record.statement.content):
            why = "cannot be searched in full"
        elif turn is not self._turns[0] and any(map(self._is_cut, messages_of(record))):
            why = "has the mark of a cut. Log it whole"
        else:
            return
        yield Finding("V3", "unproven", record.index, f"the prompt of {self._call(turn, record)} {why}", "no-prompt")

    def _is_cut(self, message: Message) -> bool:
        return mark_of_a_cut(Stretch.whole(message, self._view.text(message.content), "user"), []) is not None

    def _lost_text(self, turn: Turn, record: Record) -> Iterator[Finding]:
        unreadable = record.lacks("text") or record.lacks("completion") or bool(turn.stream.view.chain.nameless)
        if unreadable and not self._text_lost:
            self._text_lost = True
            message = f"the candidates of {self._call(turn, record)} are erased or withheld"
            yield Finding("V3", "unproven", max(record.index, self._view.chain.opening.index), message, "missing-text")

    def _tick(self, turn: Turn) -> str:
        return f"tick {turn.number}" + ("" if turn.stream is self._stream else " of the stream before")

    def _call(self, turn: Turn, record: Record) -> str:
        return ("an attempt at " if record.kind == "attempt" else "") + self._tick(turn)


def _output(loser: Loser) -> Output:
    tick = loser.turn.calls[-1].index
    return Output(loser.record, author=tick, number=tick, text=loser.text)


def _is_labelled(span: Span, loser: Loser, labels: list[Label]) -> bool:
    """Of a loser with several lines, only the first stands beside the name."""
    start, stop = span
    checked = (start, start + 1) if "\n" in loser.text.readable else (start, stop)
    return Cover(label.sayings[0].span for label in labels).holds(checked)


def losers_stay_out(stream: Stream) -> Iterator[Finding]:
    return _Gate(stream).findings()
