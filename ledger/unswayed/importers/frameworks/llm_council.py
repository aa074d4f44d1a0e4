"""llm-council's conversations. Each question is one run: answers, then rankings of them, then the chairman."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from unswayed.capture.replies import said
from unswayed.capture.values import fields, items
from unswayed.drafting.events import Synthesis
from unswayed.importers.observed import Observed, Turn
from unswayed.importers.shapes import shaped
from unswayed.importers.source import Source

_HINT = "llm-council stores no prompts, and some versions add earlier turns. Call its models through `unswayed proxy`"
_CHAIRMAN = "chairman"


class _Response(Struct):
    model: str
    response: str | None


class _Ranking(Struct):
    model: str
    ranking: str | None


class _Stages(Struct):
    stage1: list[_Response]
    stage2: list[_Ranking] | None = None
    stage3: _Response | None = None


class _Conversation(Struct):
    messages: list[dict[str, Any]]
    created_at: str | float | None = None


def _unwrapped(value: Any) -> Any:
    """Some forks nest a conversation, or a message's stages, under one more key."""
    return fields(value).get("council_deliberation") or value


def recognises(source: Source) -> bool:
    messages = items(fields(_unwrapped(source.first)).get("messages"))
    return any({"stage1", "stage2"} & fields(_unwrapped(message)).keys() for message in messages)


def read(source: Source) -> Iterator[Observed]:
    number = 0
    for root, document in source.roots:
        conversation, question = shaped(_unwrapped(document), _Conversation, root), ""
        for place, message in enumerate(conversation.messages):
            if message.get("role") == "user":
                question = said(message.get("content"))
            elif any(key.startswith("stage") for key in fields(_unwrapped(message))):
                number += 1
                run = Observed(str(number), question, hint=_HINT, at=conversation.created_at)
                path = f"{root}.messages[{place}]"
                _deliberate(run, shaped(_unwrapped(message), _Stages, path), path)
                yield run


def _names(models: list[str]) -> list[str]:
    """A model may sit on the council twice."""
    seen: Counter[str] = Counter()
    names = []
    for model in models:
        seen[model] += 1
        names.append(model if seen[model] == 1 else f"{model} #{seen[model]}")
    return names


def _deliberate(run: Observed, stages: _Stages, path: str) -> None:
    members = _names([member.model for member in stages.stage1])
    for place, (name, member) in enumerate(zip(members, stages.stage1, strict=True)):
        run.answer(Turn(name, member.response or "", f"{path}.stage1[{place}]", model=member.model))
    rankings = stages.stage2 or []
    rankers = _names([ranking.model for ranking in rankings])
    for name in rankers:
        if name not in members:  # it gave no position of its own, so its ranking is a judge's
            run.absent(run.seat(name, moderator=True), "it ranked the answers, but gave none", f"{path}.stage1")
        run.expose(name, members, f"{path}.stage2: a council's ranking stage shows every first answer to every member")
    for place, (name, ranking) in enumerate(zip(rankers, rankings, strict=True)):
        run.answer(Turn(name, ranking.ranking or "", f"{path}.stage2[{place}]", model=ranking.model, round=2))
    final = stages.stage3
    if final and final.response and final.model != "error" and not final.response.startswith("Error: "):
        chairman = run.seat(_names([*members, _CHAIRMAN])[-1], moderator=True)
        run.expose(chairman, members + rankers, f"{path}.stage3: a council's chairman is shown both earlier stages")
        noted = {"model": final.model}
        run.add(Synthesis(id=run.id, by=chairman, text=final.response, locator=f"{path}.stage3", run=noted))
