"""Calls to OpenAI's Responses API whose tracer does not log `previous_response_id`.

Such a call may go on from a peer's reply, which shows only in how many tokens the model read. It is cleared if that
count leaves no room for the smallest earlier exchange beside its own prompt. Both are counted low, so that an error
gives doubt. Calls come in the order of their starts.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from unswayed.capture.shown import INSTRUCTING
from unswayed.format.vocabulary import Message
from unswayed.importers.calls.call import Call

_UNLOGGED = "this tracer does not log `previous_response_id`, so the call may have continued a peer's reply"
_CURES = "trace with OpenInference, or use `unswayed proxy`"
_FRAME = 3  # the fewest tokens that mark out a message
_BYTES_OF_A_FURTHER_TOKEN = 4  # far fewer than prose has, within a word
_YARDSTICKS = 8  # for each model
_IDEOGRAPHS = r"\u3040-\u9fff\uac00-\ud7af"
_MARKS = r"!-/:-@\[-`{-~"
# A tokenizer cuts text into words, short numbers and runs of marks before it encodes each, so each is a token or more.
_PIECE = re.compile(
    rf"[{_IDEOGRAPHS}]{{1,3}}|[ {_MARKS}]?[^\s0-9{_MARKS}{_IDEOGRAPHS}]+(?:'[a-z]+)?|[0-9]{{1,3}}| ?[{_MARKS}]+"
)


@dataclass
class _Prompt:
    call: Call
    pieces: Counter[str]
    schemas: Counter[str]  # the pieces of tools and schemas, which the provider rewrites and so may shorten
    frames: int

    @classmethod
    def of(cls, call: Call) -> "_Prompt":
        prompt = cls(call, Counter(), Counter(), _FRAME * len(call.messages))
        for message in call.shown.messages if call.shown else ():
            (prompt.schemas if _is_schema(message) else prompt.pieces).update(_PIECE.findall(message.content))
        return prompt

    @property
    def fewest_tokens(self) -> int:
        return self.pieces.total() + self.frames

    def uncounted_in(self, other: "_Prompt") -> int:
        """Of the tokens that this prompt took beyond the fewest, with nothing hidden, those the other takes too."""
        if not self.call.opaque <= other.call.opaque:
            return 0
        beyond = self.call.tokens_read - self.fewest_tokens
        words, schemas = self.pieces - other.pieces, self.schemas - other.schemas
        further = sum(len(piece.encode()) // _BYTES_OF_A_FURTHER_TOKEN for piece in (words + schemas).elements())
        return min(beyond, max(beyond - further - schemas.total(), 0))


def doubt_hidden_continuations(calls: list[Call], following: dict[Call, Call]) -> None:
    """A call to a tool can be continued only with its result, so no peer goes on from the middle of a loop of tools."""
    if not any(call.may_continue_unlogged for call in calls):
        return
    loops = {call: after for call, after in following.items() if call.choice.calls_tools and after.returns_a_result}
    callers = {after: call for call, after in loops.items()}
    replies = [call for call in calls if call.is_to_responses and call.end and not call.failed and call not in loops]
    replies.sort(key=lambda call: -(call.end or 0))
    smallest: dict[str, int] = {}  # each one's smallest exchange so far
    yardsticks: dict[str | None, list[_Prompt]] = defaultdict(list)  # by model
    later = {after for call, after in following.items() if not call.failed}
    for call in calls:
        while replies and replies[-1].precedes(call):
            ended = replies.pop()
            size = _exchange(ended)
            smallest[ended.by] = min(size, smallest.get(ended.by, size))
        if call.failed or not call.may_continue_unlogged:
            continue
        prompt, alike = _Prompt.of(call), yardsticks[call.model]
        if peers := [size for name, size in smallest.items() if name != call.by]:
            own = _in_a_loop(prompt, callers[call], alike) if call in callers else _own_tokens(prompt, alike)
            _weigh(call, own + min(peers))
        if call not in later and call.tokens_read and call.shown and not call.shown.gap and len(alike) < _YARDSTICKS:
            alike.append(prompt)


def _own_tokens(prompt: _Prompt, yardsticks: list[_Prompt]) -> int:
    return prompt.fewest_tokens + max((one.uncounted_in(prompt) for one in yardsticks), default=0)


def _in_a_loop(prompt: _Prompt, caller: Call, yardsticks: list[_Prompt]) -> int:
    """The fewest tokens of a call that returns a result. The call before it is weighed too, so its counts are firm."""
    call, before = prompt.call, _Prompt.of(caller)
    if caller.model != call.model:
        return _own_tokens(prompt, yardsticks)
    said = sum(len(_PIECE.findall(text)) for text in caller.said)
    written = max(caller.reply.tokens_written if caller.reply else 0, said)
    if not call.texts("assistant"):  # the provider keeps the conversation, and is sent only the results
        turns = [message for message in call.messages if message.role not in INSTRUCTING]
        new = sum(len(_PIECE.findall(turn.content)) + _FRAME for turn in turns if turn not in caller.messages)
        if _instructions(call) == _instructions(caller):
            return max(caller.tokens_read + written + new, _own_tokens(prompt, yardsticks))
        return _own_tokens(prompt, yardsticks) + written
    # Reasoning is read again only if it is handed back.
    unseen = written - said if call.opaque - caller.opaque else 0
    return _own_tokens(prompt, [before, *yardsticks]) + unseen


def _weigh(call: Call, with_a_peers: int) -> None:
    """`with_a_peers` is the fewest tokens that it would have read, had it gone on from a peer's reply."""
    cures = _CURES if call.returns_a_result else f"start all the first calls together, {_CURES}"
    if not call.tokens_read:
        call.doubt(f"{_UNLOGGED}, and no count of tokens rules that out", f"Record token usage, {cures}")
    elif call.tokens_read >= with_a_peers:
        call.doubt(f"{_UNLOGGED}: the {call.tokens_read:,} tokens read leave room for one", f"To rule it out, {cures}")


def _exchange(call: Call) -> int:
    """The fewest tokens that going on from a reply adds. Its instructions and its reasoning are not carried over."""
    texts = [message.content for message in call.messages if message.role not in INSTRUCTING]
    return sum(len(_PIECE.findall(text)) + _FRAME for text in (*texts, call.choice.text))


def _instructions(call: Call) -> list[Message]:
    return [message for message in call.shown.messages if message.role in INSTRUCTING] if call.shown else []


def _is_schema(message: Message) -> bool:
    return message.role == "tools" or (message.role in INSTRUCTING and message.content.startswith("{"))
