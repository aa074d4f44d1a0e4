"""From a reply to events: which of it is a step, which an attempt, and which the answer."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from unswayed.capture.opaque import quoted
from unswayed.capture.replies import Choice, Reply
from unswayed.capture.shown import Shown
from unswayed.capture.thought_tags import split_thoughts
from unswayed.drafting.events import Answer, Attempt, Output, Step
from unswayed.format.vocabulary import Message
from unswayed.voices.completion import split_reasoning

BROKE_OFF = "the stream broke off"
_HUNG_UP = "the caller hung up before the reply reached it"
# Notes in an output's `run`, which standing_answers.py reads.
STANDS = "stands"  # if no answer follows, this is part of what stands for it
CONCLUDES = "concludes"  # the call is to a tool by which agents hand in their answers
FORCED = "forced"  # the model was not allowed to reply in words
CACHED = "cached"  # a cache served the reply. The verifier reads this one
UNSURE = "unsure"  # this answer may have been a call to a tool. The verifier reads this one
TRUNCATED = "truncated"  # it met its limit of tokens. The verifier reads this one

_CONCLUDING_TOOL = re.compile(r"final_(result|answer|output).*|submit(_answer)?|json_tool_call|set_model_response")
_LINE_START = r"^[ \t*#]{0,8}"
_THOUGHT = re.compile(r"\s*\W{0,4}Thought\b")
_FINAL_ANSWER = re.compile(rf"{_LINE_START}Final Answer\**:\**", re.MULTILINE)
_ACTION = re.compile(rf"{_LINE_START}Action ?\d*\**:\**\s*(.*)", re.MULTILINE)
_NAMES_A_TOOL = re.compile(r"[`{]|[\w.-]+ ?([\[(:{].*)?\s*$")
_PLAIN_WORD = re.compile(r"[^\W\d_]+\.?( \(.*\))?\s*")
_TOOL_OF_AN_ACTION = re.compile(r"`?(\w[\w. -]{0,200})")
_ENDS_THE_LOOP = re.compile(r"\W*(Finish\b|None\b|N/A)|(?s:.{0,60})Final Answer")
_CALL_IN_TEXT = re.compile(
    r"^[ \t]{0,20}(<tool_call>|<function[=_]|\[TOOL_CALLS\]|\*{0,2}Action Input\b)", re.MULTILINE
)


class _Piece(NamedTuple):
    event: Literal["step", "attempt", "answer"]
    text: str
    label: str = ""  # a step's kind, or an attempt's reason
    notes: dict[str, Any] | None = None
    tool: str | None = None  # that a step calls


@dataclass(frozen=True)
class Asked:
    """A call whose prompt is recorded."""

    id: str
    by: str
    call: str | None  # None leaves the call unended, for a reply of which not all is known
    shown: Shown
    model: str | None = None  # as requested
    credentials: Collection[str] = field(default=(), repr=False)  # which the reply may echo


def failure(asked: Asked) -> Step:
    """Ends a call that gave nothing. Left unended, it would put later prompts in doubt."""
    return Step(id=asked.id, by=asked.by, text="", kind="failure", call=asked.call)


def outputs_of(asked: Asked, reply: Reply) -> list[Output]:
    """At least one event. The answer, if there is one, is the last, and its round is for the caller to set."""
    first, *further = reply.choices or [Choice()]
    pieces = [piece for choice in further for piece in _unused(choice, "a further choice")]
    pieces += _first(first, broke_off=reply.broke_off, must_call=bool(asked.shown.must_call))
    return _events(asked, reply, pieces)


def undelivered(asked: Asked, reply: Reply) -> list[Output]:
    """For a caller that hung up with no word of the reply. None of it is an answer, or can stand for one."""
    pieces = [piece for choice in reply.choices for piece in _unused(choice, _HUNG_UP)]
    if all(piece.event != "attempt" for piece in pieces):
        pieces.append(_Piece("attempt", "", _HUNG_UP))
    return _events(asked, reply, pieces)


def _events(asked: Asked, reply: Reply, pieces: list[_Piece]) -> list[Output]:
    outputs = [_event(asked, piece) for piece in pieces] or [failure(asked)]
    for output in outputs:
        output.model = reply.model or asked.model
        output.run = {**(output.run or {}), CACHED: True} if reply.is_cached else output.run
    # The rest of the reply was formed after whatever the provider added, so this goes on its first event.
    results = [text for choice in reply.choices for text in choice.content.texts("foreign", "result")]
    outputs[0].prompt = [Message("tool", text) for text in results] or None
    outputs[0].prompt_gap = reply.gap or _excess(asked.shown, reply.tokens_read)
    outputs[0].issued = [*asked.shown.issued, *reply.issued] or None
    return outputs


def _excess(shown: Shown, tokens: int) -> str | None:
    if shown.gap or shown.could_fill(tokens):
        return None
    return f"the model read {tokens:,} tokens, which is far more than the recorded prompt holds"


def _event(asked: Asked, piece: _Piece) -> Output:
    notes = {key: value for key, value in (piece.notes or {}).items() if value}
    common: dict[str, Any] = {"id": asked.id, "by": asked.by, "call": asked.call, "run": notes or None}
    if piece.event == "step":
        return Step(text=piece.text, kind=piece.label, tool=piece.tool, **common)
    if piece.event == "attempt":
        return Attempt(text=piece.text, reason=piece.label, **common)
    return Answer(text=piece.text, **common)


def _first(choice: Choice, *, broke_off: bool, must_call: bool) -> Iterator[_Piece]:
    thoughts, text = _thoughts_and_words(choice)
    yield from thoughts
    if broke_off or choice.ending != "complete":
        yield from _unfinished(choice, text, broke_off=broke_off)
    elif choice.calls_tools:
        if text.strip():
            yield _Piece("step", text, "commentary", {STANDS: True})
        for call in choice.calls:
            notes = {CONCLUDES: bool(_CONCLUDING_TOOL.fullmatch(call.name)), FORCED: must_call}
            yield _Piece("step", call.text, "tool_call", notes | {STANDS: True}, call.name or None)
    elif _asks_for_a_tool(text):
        yield _Piece(
            "step", text, "tool_call", {STANDS: True, CONCLUDES: "final_answer(" in text}, _tool_named_in(text)
        )
    elif text.strip():
        yield _Piece("answer", text, notes={"finish": choice.finish})
    elif not choice.content.texts("commentary"):
        yield _Piece("attempt", "", "the reply was empty", {"finish": choice.finish})


def _unfinished(choice: Choice, text: str, *, broke_off: bool) -> Iterator[_Piece]:
    finish = quoted(choice.finish or "refusal")
    if broke_off:
        reason = BROKE_OFF
    elif choice.ending == "truncated":
        reason = f"the provider cut the reply short ({finish})"
    elif choice.ending == "refused":
        reason = "the model refused, or the provider withheld its reply"
    else:
        reason = f"the reply did not finish ({finish})"
    # A caller uses a reply that met its limit of tokens, or that it stopped itself, as if it were whole.
    stands = broke_off or choice.ending != "unfinished"
    texts = [piece for piece in (text, *(call.text for call in choice.calls)) if piece.strip()]
    for piece in texts or ([] if broke_off else [""]):
        notes = {"finish": choice.finish, STANDS: stands and bool(piece), TRUNCATED: choice.ending == "truncated"}
        yield _Piece("attempt", piece, reason, notes)


def _unused(choice: Choice, reason: str) -> Iterator[_Piece]:
    thoughts, text = _thoughts_and_words(choice)
    yield from thoughts
    for piece in (text, *(call.text for call in choice.calls)):
        if piece.strip():
            yield _Piece("attempt", piece, reason)


def _thoughts_and_words(choice: Choice) -> tuple[list[_Piece], str]:
    """Frameworks pass on only what follows a raw model's reasoning, so that must be searched for on its own."""
    tagged, text = split_thoughts(choice.text)
    thought, text = split_reasoning(text)
    text = text.lstrip() if thought else text
    final = _FINAL_ANSWER.search(text) if _THOUGHT.match(text) else None
    if final and text[final.end() :].strip() and not _asks_for_a_tool(text):
        thought, text = f"{thought}\n{text[: final.start()]}".strip(), text[final.end() :].strip()
    # Some servers give the same reasoning in two fields.
    reasoning = dict.fromkeys([*choice.content.texts("reasoning"), tagged, thought])
    pieces = [_Piece("step", piece, "reasoning") for piece in reasoning if piece.strip()]
    return pieces + [_Piece("step", piece, "commentary") for piece in choice.content.texts("commentary")], text


def _asks_for_a_tool(text: str) -> bool:
    """A call in plain text: ReAct's `Action:`, a code agent's block, or markup that the server did not parse."""
    if final := _FINAL_ANSWER.search(text):
        text = text[: final.start()]
    after_thought = bool(_THOUGHT.match(text))
    if _CALL_IN_TEXT.search(text) or (after_thought and not final and ("<code>" in text or "Code:\n```" in text)):
        return True
    action = _ACTION.search(text)
    if action is None or _ENDS_THE_LOOP.match(text, action.start(1)):
        return False
    return after_thought or bool(_NAMES_A_TOOL.match(action[1]))  # but not "Action: hold the release"


def may_be_a_recommendation(text: str) -> bool:
    """Of a call in plain text. `Action: approve` and `Action: Decline (fraud)` read like `Action: notes`."""
    actions = _ACTION.findall(text)
    is_in_a_loop = _THOUGHT.match(text) or _CALL_IN_TEXT.search(text)
    return bool(actions) and not is_in_a_loop and all(map(_PLAIN_WORD.fullmatch, actions))


def _tool_named_in(text: str) -> str | None:
    """By ReAct's `Action:` line, if it has just one."""
    actions = _ACTION.findall(text)
    named = _TOOL_OF_AN_ACTION.match(actions[0]) if len(actions) == 1 else None
    return named[1].strip() if named else None
