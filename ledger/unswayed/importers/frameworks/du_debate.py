"""Du et al.'s debates: {question: [contexts, answer]} or {person: contexts}, with one chat context an agent."""

import itertools
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from unswayed.capture.shown import Shown
from unswayed.capture.values import fields, items
from unswayed.importers.observed import PROXY_HINT, Observed, Turn
from unswayed.importers.shapes import shaped
from unswayed.importers.source import Source

_FENCE = "```"


class _Message(Struct):
    role: str
    content: str | None

    def __post_init__(self) -> None:
        self.role = self.role.strip().casefold()


def _first(value: Any) -> Any:
    return next(iter(items(value)), None)


def _is_contexts(value: Any) -> bool:
    return "role" in fields(_first(_first(value)))


def recognises(source: Source) -> bool:
    return any(_is_contexts(value) or _is_contexts(_first(value)) for value in fields(source.first).values())


def read(source: Source) -> Iterator[Observed]:
    number = 0
    for root, document in source.roots:
        for key, value in shaped(document, dict[str, list[Any]], root).items():
            number += 1
            path = f"{root}[question {number}]"
            truth = None
            if not _is_contexts(value):
                truth = _truth(_first(value[1:]))
                value, path = _first(value), f"{path}[0]"
            yield _debate(str(number), key, truth, shaped(value, list[list[_Message]], path), path)


def _truth(answer: Any) -> str | None:
    """A choice's letter or a number. GSM8K's follows a worked solution and "####"."""
    if not isinstance(answer, str | int | float):
        return None
    return str(answer).rpartition("####")[2].strip() or None


def _debate(part: str, key: str, truth: str | None, contexts: list[list[_Message]], path: str) -> Observed:
    agents = [_turns(f"agent-{n}", context, f"{path}[{n}]") for n, context in enumerate(contexts)]
    # One agent's first prompt may hold a leak, and what the question holds is excused. So all must share it.
    asked = {next((message.content for message in context if message.role == "user"), None) for context in contexts}
    run = Observed(part, (asked.pop() if len(asked) == 1 else None) or key, hint=PROXY_HINT, truth=truth)
    for n, turns in enumerate(agents):
        run.seat(f"agent-{n}")
        if not turns:
            run.absent(f"agent-{n}", "its context holds no answer", f"{path}[{n}]")
    rounds = [[turn for turn in turns if turn] for turns in itertools.zip_longest(*agents)]
    if len({len(turns) for turns in agents if turns}) == 1:
        _answer_in_rounds(run, rounds[0], rounds[1:])
    else:  # the agents did not keep in step, so there is only the file's order
        for turn in itertools.chain(*agents):
            run.answer(turn)
    return run


def _answer_in_rounds(run: Observed, first: list[Turn], later: list[list[Turn]]) -> None:
    for turn in first:
        run.answer(turn)
    for earlier, current in itertools.pairwise([first, *later]):
        seen = {turn.by: _expose_quoted(run, turn, earlier) for turn in current}
        for place, turn in enumerate(current):
            # Until June 2023 the code showed later agents the answers of the same round.
            _expose_quoted(run, turn, [peer for peer in current[:place] if peer.by not in seen[turn.by]])
            run.answer(turn)


def _turns(name: str, context: list[_Message], path: str) -> list[Turn]:
    turns: list[Turn] = []
    shown = Shown()
    for place, message in enumerate(context):
        if message.role == "assistant":
            locator, prompt_locator = f"{path}[{place}]", f"{path}[{max(place - 1, 0)}]"
            turns.append(Turn(name, message.content or "", locator, shown, prompt_locator, round=len(turns) + 1))
            shown = Shown()
        else:
            shown.add(message.role, message.content)
    return turns


def _expose_quoted(run: Observed, turn: Turn, peers: list[Turn]) -> set[str]:
    """The format puts each peer's answer between fences, which show even one that is too short to search for."""
    prompt = "\n".join(message.content for message in turn.shown.messages) if turn.shown else ""
    fenced = set(map(str.strip, prompt.split(_FENCE)[1:-1]))
    quoted = [
        peer.by
        for peer in peers
        if (text := peer.text or "").strip() in fenced or ("`" in text and _FENCE + text + _FENCE in prompt)
    ]
    run.expose(turn.by, quoted, f"{turn.prompt_locator}: the round's prompt quotes the other agents' answers")
    return set(quoted)
