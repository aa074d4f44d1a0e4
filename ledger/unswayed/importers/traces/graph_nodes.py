"""Agents that are known only as the nodes of a LangGraph graph."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from unswayed.capture.values import as_count, fields, items, load_value, words
from unswayed.importers.traces.attributes import text_of
from unswayed.importers.traces.spans import Span

_METADATA_PREFIXES = ("traceloop.association.properties.", "langsmith.metadata.", "ai.telemetry.metadata.", "metadata.")
# A graph that was given no name, and the nodes inside LangGraph's ready-made agents.
_NAMELESS = words("LangGraph model agent tools call_model model_request generate_structured_response pre_model_hook")


class Node(NamedTuple):
    name: str
    rank: int = 0  # among the tasks that the node was sent in one step


class _Step(NamedTuple):
    """What the tasks of one node in one step have in common."""

    outer_tasks: tuple[str, ...]
    node: str
    number: str
    run: str | None  # the graph's span


def metadata_of(span: Span) -> Mapping[str, Any]:
    """What LangChain notes about a run."""
    metadata = dict(fields(load_value(span.attributes.get("metadata"))))
    for key, value in span.attributes.items():
        if key.startswith(_METADATA_PREFIXES):
            metadata[key.rpartition(".")[2]] = value
    return metadata


def is_graph(span: Span) -> bool:
    """OpenLLMetry calls a whole graph an agent, and gives it a new id for each run."""
    return span.attributes.get("gen_ai.provider.name") == "langgraph"


def nodes_of(
    lineages: Mapping[Span, Sequence[Span]], metadata: Mapping[Span, Mapping[str, Any]]
) -> dict[Span, tuple[Node, ...]]:
    """For each span, the nodes from the outermost graph down to its agent. Empty if it is in no graph."""
    ranks = _ranks(metadata)
    paths = {span: _path(lineage, metadata, ranks) for span, lineage in lineages.items()}
    stages = _stages(set(paths.values()))
    for span, path in paths.items():
        while len(path) > 1 and path[-1].name in stages:
            paths[span] = path = path[:-1]
    return paths


def _tasks(metadata: Mapping[str, Any]) -> list[str]:
    """From the outermost graph inwards, each as NODE:ID."""
    return [task for task in str(metadata.get("langgraph_checkpoint_ns") or "").split("|") if ":" in task]


def _node_of(task: str) -> str:
    return task.partition(":")[0]


def _ranks(metadata: Mapping[Span, Mapping[str, Any]]) -> dict[str, int]:
    """A node that is sent several tasks in one step is several agents, which are told apart by their order."""
    spans: dict[str, Span] = {}  # each task's own
    for span in sorted(metadata, key=lambda span: span.start):
        for task in _tasks(metadata[span])[-1:]:
            spans.setdefault(task, span)
    # A graph of several nodes that is run again starts a new round. A graph of one is run for each agent.
    has_several_nodes = len(set(map(_node_of, spans)) - _NAMELESS) > 1
    steps: dict[_Step, list[str]] = defaultdict(list)
    for task, span in spans.items():
        about, run = metadata[span], span.parent if has_several_nodes else None
        steps[_Step(tuple(_tasks(about)[:-1]), _node_of(task), str(about.get("langgraph_step")), run)].append(task)

    def order(task: str) -> list[int]:
        return list(map(as_count, items(load_value(metadata[spans[task]].get("langgraph_path")))))

    return {task: rank for tasks in steps.values() for rank, task in enumerate(sorted(tasks, key=order))}


def _path(
    lineage: Sequence[Span], metadata: Mapping[Span, Mapping[str, Any]], ranks: Mapping[str, int]
) -> tuple[Node, ...]:
    graph = next((text_of(span, "gen_ai.agent.name") for span in reversed(lineage) if is_graph(span)), None)
    about = next((metadata[span] for span in lineage if "langgraph_node" in metadata[span]), {})
    tasks = _tasks(about) or [str(about.get("langgraph_node", ""))]
    nodes = [Node(graph or ""), *(Node(_node_of(task), ranks.get(task, 0)) for task in tasks)]
    return tuple(node for node in nodes if node.name and node.name not in _NAMELESS and "Middleware" not in node.name)


def _stages(paths: set[tuple[Node, ...]]) -> set[str]:
    """A node that occurs under several others is a stage of a subgraph which they all run, and no agent."""
    parents: dict[str, set[Node]] = defaultdict(set)
    for path in paths:
        for parent, node in itertools.pairwise(path):
            parents[node.name].add(parent)
    return {name for name, found in parents.items() if len(found) > 1}
