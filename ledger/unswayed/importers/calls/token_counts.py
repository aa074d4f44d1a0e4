"""Counts of tokens, as the only sign of some parts that a log omits. Calls come in the order of their starts.

A call may continue an earlier reply by its id, as with `previous_response_id`. It is cleared if the count leaves no
room for a peer's exchange beside its own prompt. Both are counted low, so that an error gives doubt.
"""

import re
from collections import Counter

from unswayed.capture.opaque import quoted
from unswayed.importers.calls.call import Call, Omission

_UNLOGGED = "the log would not show that the call continues a peer's reply by its id"
_FRAME = 3  # the fewest tokens that mark out a message
_MOST_AROUND_A_TOOL = 500  # tokens of the provider's own text
_SHORTEST_ANSWER = 12  # tokens. Fewer may lie between any two prompts
_BYTES_OF_A_FURTHER_TOKEN = 4  # far fewer than prose has, within a word
_IDEOGRAPHS = r"\u3040-\u9fff\uac00-\ud7af"
_MARKS = r"!-/:-@\[-`{-~"
# A tokenizer cuts text into words, short numbers and runs of marks before it encodes each, so each is a token or more.
_PIECE = re.compile(
    rf"[{_IDEOGRAPHS}]{{1,3}}|[ {_MARKS}]?[^\s0-9{_MARKS}{_IDEOGRAPHS}]+(?:'[a-z]+)?|[0-9]{{1,3}}| ?[{_MARKS}]+"
)


def doubt_by_tokens(calls: list[Call], late: set[Call], cure: str) -> None:
    """Only a `late` call can have come after a peer's reply. The others show what a prompt takes with none."""
    exposed = [call for call in calls if Omission.EARLIER_REPLY in call.omits and not call.failed]
    if not exposed:
        return
    exchanges = sorted(((_exchange(call), place, call) for place, call in enumerate(calls) if call.is_final))
    yardsticks = {call.model: call for call in reversed(exposed) if call not in late}
    previous: dict[str, Call] = {}
    for call in exposed:
        earlier, previous[call.by] = previous.get(call.by), call
        if call not in late or _only_returns_results(call):
            continue
        smallest = next((size for size, _, peers in exchanges if peers.by != call.by and peers.precedes(call)), None)
        if smallest is None:
            continue
        alike = [one for one in (yardsticks.get(call.model), earlier) if one and one.model == call.model]
        own = _fewest_tokens(call) + max((_uncounted(one, call) for one in alike), default=0)
        if not call.tokens_read:
            call.doubt(f"{_UNLOGGED}, and no count of tokens rules that out", f"Record token usage. {cure}")
        elif call.tokens_read >= own + smallest:
            call.doubt(f"{_UNLOGGED}, and the {call.tokens_read:,} tokens read leave room for one", cure)


def doubt_surplus(calls: list[Call], late: set[Call], cure: str) -> None:
    """A tool that is offered and never called shows only in the count, which then grows while the prompt does not."""
    counted = [call for call in calls if call.omits and call.tokens_read and _is_a_plain_opening(call)]
    yardsticks = {call.model: call for call in reversed(counted) if call not in late}
    for call in counted:
        yardstick = yardsticks.get(call.model)
        if call in late and yardstick and call.tokens_read > _most_tokens(call, yardstick):
            more = f"{call.tokens_read - yardstick.tokens_read:,} more than {quoted(yardstick.by)}"
            call.doubt(f"the model read more than is logged: {call.tokens_read:,} tokens, {more}", cure)


def _is_a_plain_opening(call: Call) -> bool:
    """What a file or an earlier turn takes varies too much to tell anything."""
    is_an_opening = all(message.role == "user" for message in call.turns)
    return is_an_opening and call.shown is not None and all(item.unknown for item in call.shown.opaque)


def _most_tokens(call: Call, yardstick: Call) -> int:
    """What the yardstick took, with the words that it lacked counted high, and those that only it had counted low."""
    had = set(yardstick.shown.messages if yardstick.shown else ())
    added = [message for message in (call.shown.messages if call.shown else ()) if message not in had]
    frames = sum(_MOST_AROUND_A_TOOL if message.role == "tools" else _FRAME for message in added)
    own, its = _all_pieces(call), _all_pieces(yardstick)
    new = sum(1 + len(piece.encode()) // 2 for piece in (own - its).elements())
    return yardstick.tokens_read + frames + new - (its - own).total() // 2


def _all_pieces(call: Call) -> Counter[str]:
    return _pieces(call) + _pieces(call, of_schemas=True)


def _only_returns_results(call: Call) -> bool:
    """A provider takes a result only after the call that asked for it, so this continues its author's own reply."""
    return call.returns_a_result and all(message.role != "assistant" for message in call.messages)


def _pieces(call: Call, *, of_schemas: bool = False) -> Counter[str]:
    """The provider rewrites tools and schemas, and so may shorten them."""
    pieces: Counter[str] = Counter()
    for message in call.shown.messages if call.shown else ():
        if of_schemas == (message.role == "tools" or (message.role == "system" and message.content.startswith("{"))):
            pieces.update(_PIECE.findall(message.content))
    return pieces


def _fewest_tokens(call: Call) -> int:
    return _pieces(call).total() + _FRAME * len(call.messages)


def _uncounted(yardstick: Call, call: Call) -> int:
    """Of the tokens that the yardstick took beyond the fewest, those that the call must take too."""
    if not (yardstick.shown and call.shown and set(yardstick.shown.opaque) <= set(call.shown.opaque)):
        return 0
    if yardstick.shown.gap or _only_returns_results(yardstick):
        return 0
    schemas = _pieces(yardstick, of_schemas=True) - _pieces(call, of_schemas=True)
    dropped = _pieces(yardstick) - _pieces(call) + schemas
    further = sum(len(piece.encode()) // _BYTES_OF_A_FURTHER_TOKEN for piece in dropped.elements())
    return max(yardstick.tokens_read - _fewest_tokens(yardstick) - further - schemas.total(), 0)


def _exchange(call: Call) -> int:
    """The fewest tokens that going on from a reply adds. Its instructions and its reasoning are not carried over.

    Where the tools are not logged either, the answer alone may stand in one's description.
    """
    answer = len(_PIECE.findall(call.choice.text))
    whole = answer + _FRAME + sum(len(_PIECE.findall(message.content)) + _FRAME for message in call.turns)
    return min(whole, max(answer, _SHORTEST_ANSWER)) if Omission.TOOLS in call.omits else whole
