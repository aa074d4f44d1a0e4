"""Plurals' `to_json()`. Only prompts, responses and models are read: an agent's `kwargs` may hold its API key."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from msgspec import Struct

from unswayed.capture.values import fields
from unswayed.drafting.events import Synthesis
from unswayed.importers.frameworks.plurals_calls import Call, answer_all
from unswayed.importers.observed import PROXY_HINT, Observed
from unswayed.importers.shapes import shaped
from unswayed.importers.source import Source

_DEBATER = re.compile(r"^\[Debater [12]\] ")


class _Prompts(Struct):
    system: str | None = None
    user: str | None = None


class _Past(Struct):
    response: str | None
    prompts: _Prompts | None = None
    model: str | None = None
    all_responses: list[str | None] | None = None


class _Agent(Struct):
    history: list[_Past] | None
    original_task: str | None = None


class _Structure(Struct):
    responses: list[str | None]
    task: str | None = None
    final_response: str | None = None
    moderated: bool = False
    moderator_instructions: str | None = None


class _Export(Struct):
    structure_information: _Structure
    agent_information: list[_Agent]


def recognises(source: Source) -> bool:
    return bool({"structure_information", "agent_information"} & fields(source.first).keys())


def read(source: Source) -> Iterator[Observed]:
    for number, (root, document) in enumerate(source.roots, 1):
        yield _structure(str(number), shaped(document, _Export, root), root)


def _structure(part: str, export: _Export, root: str) -> Observed:
    structure = export.structure_information
    places: dict[str, deque[int]] = defaultdict(deque)
    for place, response in enumerate(structure.responses):
        places[_DEBATER.sub("", response or "")].append(place)
    calls = []
    for n, agent in enumerate(export.agent_information):
        for turn, past in enumerate(agent.history or (), 1):
            prompts, path = past.prompts or _Prompts(), f"{root}.agent_information[{n}].history[{turn - 1}]"
            discarded = [text for text in past.all_responses or () if text and text != past.response]
            task = structure.task or agent.original_task or ""
            calls.append(Call(n, turn, task, prompts.system, prompts.user, past.response, past.model, path, discarded))
    # `responses` is in speaking order, but only its text ties it to an agent. Of equal texts, blind calls came first.
    calls.sort(key=lambda call: (call.turn, bool(call.quotations)))
    spoken = {id(call): found.popleft() if (found := places[call.response or ""]) else 0 for call in calls}
    calls.sort(key=lambda call: (call.turn, spoken[id(call)]))
    tasks = (call.task for call in calls)
    run = Observed(part, structure.task or min(tasks, key=len, default=""), hint=PROXY_HINT)
    answer_all(run, calls, structure.moderator_instructions or "")
    for n, agent in enumerate(export.agent_information):
        if not agent.history:
            run.absent(f"agent-{n}", "the file holds no call of this agent", f"{root}.agent_information[{n}]")
    if structure.moderated and structure.final_response:
        moderator, locator = run.seat("moderator", moderator=True), f"{root}.structure_information.final_response"
        run.add(Synthesis(id=run.id, by=moderator, text=structure.final_response, locator=locator))
    return run
