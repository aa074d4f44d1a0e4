"""Whose call a span is: the names that frameworks give their agents, and the ids that tell namesakes apart."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from unswayed.capture.values import fields, words
from unswayed.importers.calls.call import NamedBy
from unswayed.importers.traces.attributes import name_in_title, object_of, operation, text_of
from unswayed.importers.traces.graph_nodes import Node, is_graph, metadata_of, nodes_of
from unswayed.importers.traces.spans import Span

_NAMES = ("gen_ai.agent.name", "agent.name", "agent_name", "ai.telemetry.functionId")
_NAMES_ON_AN_AGENT = ("graph.node.id", "traceloop.entity.name")  # CrewAI's, and OpenLLMetry's
_OF_A_LIBRARY = re.compile(r"\.|^(agent|Agent|Runnable\w*|Agent workflow|AgentExecutor)$")
_DEFAULT_NAMES = words("agent LangGraph")  # what an agent that was given no name is called


@dataclass(frozen=True)
class Agent:
    name: str = ""  # empty if none is found
    instance: str | None = None
    named_by: NamedBy = field(default="node", compare=False)


def agents_of(lineages: Mapping[Span, Sequence[Span]]) -> dict[Span, Agent]:
    """`lineages` gives some spans of one trace, each followed by its ancestors."""
    spans = dict.fromkeys(span for lineage in lineages.values() for span in lineage)
    metadata = {span: metadata_of(span) for span in spans}
    own = {span: Agent(_name_on(span, metadata[span]), _id_on(span)) for span in spans}
    named = {span: _nearest([own[ancestor] for ancestor in lineage]) for span, lineage in lineages.items()}
    nodes = {span: _as_agent(path) for span, path in nodes_of(lineages, metadata).items()}
    calls = [span for span in lineages if operation(span) == "call"]
    names_in: dict[str, set[str]] = defaultdict(set)  # by node
    for span in calls:
        names_in[nodes[span].name].add(named[span].name)
    # One name over all the nodes of a graph is the panel's, not a member's.
    is_the_graphs = len({named[span] for span in calls}) == 1 and len(names_in) > 1
    agents = {}
    for span, agent in named.items():
        node = nodes[span]
        is_the_users = any(metadata[near].get("agent_name") == agent.name for near in lineages[span][:2])
        if not agent.name and agent.instance:
            agents[span] = Agent(agent.instance, agent.instance, "id")
        elif node.name and (not agent.name or (is_the_graphs and not is_the_users)):
            agents[span] = node
        elif not agent.name:
            agents[span] = Agent(next(filter(None, map(_title_of, lineages[span])), ""))
        else:
            copy = node.instance if names_in[node.name] == {agent.name} else None  # each of the node's tasks is one
            named_by: NamedBy = "user" if is_the_users else "id" if agent.instance else "agent"
            agents[span] = Agent(agent.name, agent.instance or copy, named_by)
    return agents


def bears_a_name(span: Span) -> bool:
    """Whether the span itself says which agent it is, and does not only lie inside one."""
    return bool(_name_on(span, {}) or _id_on(span))


def _as_agent(path: Sequence[Node]) -> Agent:
    if not path:
        return Agent()
    return Agent(path[-1].name, str([(place, node.rank) for place, node in enumerate(path) if node.rank]))


def _nearest(lineage: Sequence[Agent]) -> Agent:
    """The nearest name, with the nearest id that goes with it."""
    found = Agent()
    for agent in lineage:
        if found.name and agent.name not in ("", found.name):
            break
        # An id further up, with no name, is that of whatever runs this agent.
        instance = agent.instance if agent.name or not found.name else None
        found = Agent(found.name or agent.name, found.instance or instance)
    return found


def _name_on(span: Span, metadata: Mapping[str, Any]) -> str:
    names = [metadata.get("agent_name"), metadata.get("lc_agent_name")]
    if not is_graph(span):
        names.append(text_of(span, *_NAMES))
    if not is_graph(span) and operation(span) == "agent":
        names += [text_of(span, *_NAMES_ON_AN_AGENT), name_in_title(span)]
        names += [span.name.removesuffix(".run")] if "smolagents.max_steps" in span.attributes else []
    return next((name.strip() for name in names if isinstance(name, str) and name not in _DEFAULT_NAMES), "")


def _title_of(span: Span) -> str:
    """OpenInference names an agent by its span. Where a library named that after a class or a method, it is no name."""
    is_an_agent = text_of(span, "openinference.span.kind") == "AGENT" and "langgraph_node" not in metadata_of(span)
    return span.name.strip() if is_an_agent and not _OF_A_LIBRARY.search(span.name) else ""


def _id_on(span: Span) -> str | None:
    if "crew_id" in span.attributes:
        id = fields(object_of(span, "input.value").get("agent")).get("id")
        return str(id) if id else None
    return None if is_graph(span) else text_of(span, "gen_ai.agent.id", "agent.id")
