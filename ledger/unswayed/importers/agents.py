"""Whose call a span is: the names that frameworks give their agents, and the ids that tell namesakes apart."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from unswayed.capture.values import fields, items, load_value, words
from unswayed.importers.span_attributes import operation, text_of
from unswayed.importers.spans import Span

_NAMES = ("gen_ai.agent.name", "agent.name", "agent_name", "ai.telemetry.functionId")
_NAMES_ON_AN_AGENT = ("graph.node.id", "traceloop.entity.name")  # CrewAI's, and OpenLLMetry's
_NAME_IN_TITLE = re.compile(r"invoke_agent (.+)|(.+)\._execute_core")
_DEFAULT_NAMES = words("agent LangGraph")  # what an agent that was given no name is called
_METADATA_PREFIXES = ("traceloop.association.properties.", "langsmith.metadata.", "metadata.")
# The nodes inside LangGraph's ready-made agents.
_INNER_NODES = words("model agent tools call_model model_request generate_structured_response pre_model_hook")

_Path = tuple["Agent", ...]


class Agent(NamedTuple):
    name: str = ""
    instance: str | None = None


def metadata_of(span: Span) -> Mapping[str, Any]:
    """What LangChain notes about a run."""
    metadata = dict(fields(load_value(span.attributes.get("metadata"))))
    for key, value in span.attributes.items():
        if key.startswith(_METADATA_PREFIXES):
            metadata[key.rpartition(".")[2]] = value
    return metadata


def agents_of(lineages: Mapping[Span, Sequence[Span]]) -> dict[Span, Agent]:
    """`lineages` gives some spans of one trace, each followed by its ancestors. An agent that is not found is empty."""
    metadata = {span: metadata_of(span) for span in {span for lineage in lineages.values() for span in lineage}}
    ranks = _ranks_of_tasks(metadata)
    paths = {span: _nodes(lineage, metadata, ranks) for span, lineage in lineages.items()}
    stages = _stages(set(paths.values()))
    named = {span: _named(lineage, metadata) for span, lineage in lineages.items()}
    nodes = {span: _node(path, stages) for span, path in paths.items()}
    nodes_under: dict[Agent, set[str]] = defaultdict(set)
    for span, agent in named.items():
        nodes_under[agent].add(nodes[span].name)
    agents = {}
    for span, agent in named.items():
        # One name over a whole graph is the panel's, not a member's.
        is_the_graphs = len(nodes_under) == 1 and len(nodes_under[agent]) > 1
        if not agent.name or is_the_graphs:
            agents[span] = nodes[span]
        else:
            agents[span] = Agent(agent.name, agent.instance or nodes[span].instance)
    return agents


def _named(lineage: Sequence[Span], metadata: Mapping[Span, Mapping[str, Any]]) -> Agent:
    """The nearest name, with the nearest id that goes with it."""
    found = Agent()
    for span in lineage:
        name = _name_on(span, metadata[span])
        if found.name and name and name != found.name:
            break
        found = Agent(found.name or name, found.instance or _id_on(span))
        if all(found):
            break
    if found.name:
        return found
    return Agent(found.instance or "")


def _name_on(span: Span, metadata: Mapping[str, Any]) -> str:
    names = [text_of(span, *_NAMES), metadata.get("lc_agent_name"), metadata.get("agent_name")]
    if operation(span) == "agent":
        title = _NAME_IN_TITLE.fullmatch(span.name)
        names += [text_of(span, *_NAMES_ON_AN_AGENT), title and (title[1] or title[2])]
    return next((name.strip() for name in names if isinstance(name, str) and name not in _DEFAULT_NAMES), "")


def _id_on(span: Span) -> str | None:
    if "crew_id" in span.attributes:
        crewai = fields(fields(load_value(span.attributes.get("input.value"))).get("agent"))
        return str(crewai["id"]) if crewai.get("id") else None
    return text_of(span, "gen_ai.agent.id", "agent.id")


def _tasks(metadata: Mapping[str, Any]) -> list[str]:
    """LangGraph's tasks from the outermost graph inwards, each as NODE:ID."""
    return [task for task in str(metadata.get("langgraph_checkpoint_ns") or "").split("|") if ":" in task]


def _ranks_of_tasks(metadata: Mapping[Span, Mapping[str, Any]]) -> dict[str, int]:
    """A node that is sent several tasks in one step is several agents. They are told apart by their order."""
    together: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(dict)
    for about in metadata.values():
        if tasks := _tasks(about):
            step = (*tasks[:-1], tasks[-1].partition(":")[0], str(about.get("langgraph_step")))
            place = items(load_value(about.get("langgraph_path")))
            together[step][tasks[-1]] = [number for number in place if isinstance(number, int)]
    return {
        task: rank
        for places in together.values()
        for rank, task in enumerate(sorted(places, key=lambda task: (places[task], task)))
    }


def _nodes(lineage: Sequence[Span], metadata: Mapping[Span, Mapping[str, Any]], ranks: Mapping[str, int]) -> _Path:
    about = next((metadata[span] for span in lineage if "langgraph_node" in metadata[span]), {})
    tasks = _tasks(about) or [str(about.get("langgraph_node", ""))]
    nodes = (Agent(task.partition(":")[0], str(ranks.get(task, 0))) for task in tasks)
    return tuple(
        node for node in nodes if node.name and node.name not in _INNER_NODES and "Middleware" not in node.name
    )


def _stages(paths: set[_Path]) -> set[str]:
    """A node that occurs under several others is a stage of a subgraph which they all run, and no agent."""
    parents: dict[str, set[Agent]] = defaultdict(set)
    for path in paths:
        for place, node in enumerate(path[1:]):
            parents[node.name].add(path[place])
    return {name for name, found in parents.items() if len(found) > 1}


def _node(path: _Path, stages: set[str]) -> Agent:
    while len(path) > 1 and path[-1].name in stages:
        path = path[:-1]
    if not path:
        return Agent()
    return Agent(path[-1].name, "/".join(node.instance or "" for node in path).lstrip("0/") or "0")
