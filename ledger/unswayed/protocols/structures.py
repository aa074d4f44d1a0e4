"""For each protocol of a panel: who waits for whom in a round, and who sees which answers."""

import graphlib
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile

from unswayed.protocols.opening import seeded
from unswayed.protocols.specs import Panel
from unswayed.recording.deliberation import Answer


def is_blind(spec: Panel, round: int) -> bool:
    return spec._blind and round == 1


def waits(spec: Panel, round: int) -> dict[str, list[str]]:
    """Each agent, with those whose turn must be over before its own."""
    names = [agent.name for agent in spec.agents]
    before: dict[str, list[str]] = {name: [] for name in names}
    if is_blind(spec, round) or spec.protocol in ("silent-start", "ensemble"):
        return before
    if spec.shuffle:
        seeded(spec, "shuffle", round).shuffle(names)
    for first, second in (spec.edges or ()) if spec.protocol == "graph" else pairwise(names):
        before[second].append(first)
    return before


def visible(spec: Panel, name: str, round: int, answers: Sequence[Answer]) -> list[Answer]:
    """The answers that an agent is shown, out of all so far in the order of the log. Gate S1 allows exactly these."""
    if spec.protocol == "silent-start" or is_blind(spec, round):
        return [answer for answer in answers if answer.round < round]
    allowed: Iterator[Answer] = reversed(() if spec.protocol == "ensemble" else answers)
    if spec.edges is not None:
        parents = {parent for parent, child in spec.edges if child == name}
        allowed = (answer for answer in allowed if answer.by in parents)
    latest = [answer for answer in islice(allowed, spec.last_n) if not is_blind(spec, answer.round)]
    return [*takewhile(lambda answer: is_blind(spec, answer.round), answers), *reversed(latest)]


def seeing_in_round_one(spec: Panel) -> set[str]:
    """The agents who are shown an answer at their first turn, if nobody fails."""
    order = list(graphlib.TopologicalSorter(waits(spec, 1)).static_order())
    answers = [Answer(0, name, 1, "", None, None) for name in order]
    return {name for place, name in enumerate(order) if visible(spec, name, 1, answers[:place])}
