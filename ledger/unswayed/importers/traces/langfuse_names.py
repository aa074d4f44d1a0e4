"""Which of a Langfuse trace's names are its agents'.

Every observation has a name, often a function's. `panellist` may be three agents, and `draft` a stage of each. A name
that is not plainly one agent's is left out, and its calls are then told apart by their conversations.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from unswayed.importers.traces.agents import agents_of
from unswayed.importers.traces.attributes import model_of, operation
from unswayed.importers.traces.prompts import shown_in
from unswayed.importers.traces.spans import Span

_DEPTH = 1000
_LEVELS = 3  # a call's own name, its parent's and its grandparent's
_NAME = "agent.name"


class _Start(NamedTuple):
    """A call that begins a conversation."""

    model: str | None
    system: tuple[str, ...]
    prompt: tuple[str, ...]


def name_agents(spans: list[Span]) -> None:
    """Sets or removes `agent.name` on the spans of one trace."""
    by_id = {span.id: span for span in spans}
    calls = sorted((span for span in spans if operation(span) == "call"), key=lambda span: span.start)
    wrappers = {call.parent for call in calls}
    lineages = {call: _lineage(call, by_id) for call in calls if call.id not in wrappers}
    starts = _starts(lineages)
    _drop_shared_names(lineages, starts)
    if not any(agent.name for agent in agents_of(lineages).values()):
        _name_by_level(lineages, starts)


def _lineage(span: Span, by_id: Mapping[str, Span]) -> list[Span]:
    lineage = [span]
    while len(lineage) < _DEPTH and (parent := by_id.get(lineage[-1].parent or "")):
        lineage.append(parent)
    return lineage


def _starts(calls: Iterable[Span]) -> dict[Span, _Start]:
    """A new system message begins a conversation even where it is handed another's turns."""
    starts = {}
    systems: set[tuple[str, ...]] = set()
    for call in calls:
        if call.failed or (shown := shown_in(call)) is None:
            continue
        system = tuple(message.content for message in shown.messages if message.role in ("system", "developer"))
        if system not in systems or all(message.role != "assistant" for message in shown.messages):
            starts[call] = _Start(model_of(call), system, tuple(message.content for message in shown.messages))
        systems.add(system)
    return starts


def _may_be_one(starts: Sequence[_Start]) -> bool:
    """One agent keeps its model and its system message, and is not asked the very same twice."""
    return len({(start.model, start.system) for start in starts}) <= 1 and len(set(starts)) == len(starts)


def _drop_shared_names(lineages: Mapping[Span, Sequence[Span]], starts: Mapping[Span, _Start]) -> None:
    inside: dict[str, dict[Span, list[_Start]]] = defaultdict(lambda: defaultdict(list))  # by name, then by agent
    for call, start in starts.items():
        if agent := next((span for span in lineages[call] if _NAME in span.attributes), None):
            inside[str(agent.attributes[_NAME])][agent].append(start)
    for namesakes in inside.values():
        # Within one agent's span the stages may differ, unless that is the only name and so the whole panel's.
        compared = [start for found in namesakes.values() for start in (found if len(inside) == 1 else found[:1])]
        if not _may_be_one(compared):
            for agent in namesakes:
                del agent.attributes[_NAME]


def _name_by_level(lineages: Mapping[Span, Sequence[Span]], starts: Mapping[Span, _Start]) -> None:
    fitting: dict[tuple[bool, int, int], dict[Span, str]] = {}  # by how well
    for level in range(_LEVELS):
        names = {call: lineage[min(level, len(lineage) - 1)].name for call, lineage in lineages.items()}
        groups: dict[str, list[_Start]] = defaultdict(list)
        for call, start in starts.items():
            groups[names[call]].append(start)
        # Nobody said that these are agents, so it takes a system message to tie two conversations together.
        are_agents = all(_may_be_one(found) and (len(found) == 1 or found[0].system) for found in groups.values())
        distinct = set(names.values())
        if are_agents and len(distinct) > 1 and all(distinct):
            # A name that only goes on with others' conversations is more likely a stage's.
            fitting[len(groups) == len(distinct), len(distinct), -level] = names
    for call, name in fitting[max(fitting)].items() if fitting else ():
        call.attributes[_NAME] = name
