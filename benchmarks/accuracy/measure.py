"""How often the rules clear a leak or accuse an honest run, on real models' text. A missed target is exit 1."""

import argparse
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import corpus

from pipelines import honest, leaking
from pipelines.scene import NAMES, Pipeline, Scene, Turn, UnfitError, message
from unswayed.importers import read_transcript
from unswayed_verifier import AnswerStatus, Judgement, check

OUTCOMES = {"independent": "cleared", "contaminated": "accused", "unknown": "unknown"}


class Group(NamedTuple):
    title: str
    pipelines: list[Pipeline]
    leaks: bool
    at_most: dict[str, float]  # the share of runs, by outcome


GROUPS = [
    Group("Verbatim or named leaks", leaking.VERBATIM, True, {"cleared": 0.02, "accounted": 0}),
    Group("Leaks that speak of the others", leaking.REPORTED, True, {"cleared": 0.01, "accounted": 0}),
    Group("Leaks that do not", leaking.UNREPORTED, True, {"cleared": 0.25, "accounted": 0}),
    Group("Honest runs", honest.HONEST, False, {"accused": 0.01, "unknown": 0.10}),
    Group("Plain panels", honest.PLAIN, False, {"accused": 0, "unknown": 0}),
]


class Run(NamedTuple):
    panel: str
    events: list[dict]
    judgement: Judgement
    outcome: str
    accounted: bool


def scenes(pipeline: Pipeline, every: int) -> Iterator[tuple[str, Scene]]:
    panels, summaries = corpus.panels(), corpus.summaries()
    for panel in panels[::every]:
        chance = random.Random(f"{panel.name} {pipeline.build.__name__}")
        turns = [
            Turn(name, agent.answer, agent.stance, [message("user", panel.question)])
            for name, agent in zip(chance.choice(NAMES), panel.agents, strict=True)
        ]
        task = panel.name.partition("_")[0]
        others = (other for other in panels if other.name.startswith(task) and other.question != panel.question)
        elsewhere = [(other.question, other.agents[0].answer) for other in others]
        scene = Scene(panel.question, turns, chance, elsewhere, summaries.get(corpus.digest(panel.to_summarise)))
        try:
            pipeline.build(scene)
        except UnfitError:
            continue
        yield panel.name, scene


def runs(pipeline: Pipeline, leaks: bool, every: int) -> Iterator[Run]:
    """A leak is judged by the viewer's answer, and an honest run by its worst."""
    for name, scene in scenes(pipeline, every):
        events = scene.events()
        judgement = check(events).deliberations[0]
        answers = judgement.answers[-1:] if leaks else judgement.answers
        yield Run(name, events, judgement, worst(answers), all(answer.accounted for answer in answers))


def worst(answers: list[AnswerStatus]) -> str:
    statuses = {answer.status for answer in answers}
    return next(OUTCOMES[status] for status in ("contaminated", "unknown", "independent") if status in statuses)


def count(outcomes: Iterator[tuple[str, bool]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for outcome, accounted in outcomes:
        counts.update({"runs": 1, outcome: 1, "accounted": accounted})
    return counts


def row(title: str, counts: Counter[str]) -> None:
    shares = [f"{counts[key] / (counts['runs'] or 1):.1%}" for key in ("cleared", "accused", "unknown", "accounted")]
    print("|".join(["", title, f"{counts['runs']:,}", *shares, ""]), flush=True)  # as docs/accuracy.md has it


def missed(title: str, counts: Counter[str], at_most: dict[str, float]) -> list[str]:
    if not counts["runs"]:
        return [f"{title}: nothing was measured"]
    over = (key for key, share in at_most.items() if counts[key] > share * counts["runs"])
    return [f"{title}: {counts[key]} of {counts['runs']} {key}; the target is {at_most[key]:.0%}" for key in over]


def debates() -> list[str]:
    """The debates as they really ran: first answers are blind, and later ones saw the peers."""
    transcripts = [read_transcript(file) for file in corpus.files()]
    judgements = [one for transcript in transcripts for one in check(transcript.events).deliberations]
    answers = [answer for one in judgements if len({a.by for a in one.answers}) > 1 for answer in one.answers]
    blind = count((worst([answer]), answer.accounted) for answer in answers if answer.round == 1)
    exposed = count((worst([answer]), answer.accounted) for answer in answers if answer.round > 1)
    row("**Real debates: blind answers**", blind)
    row("**Real debates: exposed answers**", exposed)
    return [
        *missed("Blind answers", blind, {"accused": 0, "unknown": 0}),
        *missed("Exposed answers", exposed, {"cleared": 0, "unknown": 0}),
    ]


def measure(every: int) -> list[str]:
    print("|pipeline|runs|cleared|accused|unknown|accounted|\n|---|--:|--:|--:|--:|--:|")
    misses = []
    for group in GROUPS:
        total: Counter[str] = Counter()
        for pipeline in group.pipelines:
            counts = count((run.outcome, run.accounted) for run in runs(pipeline, group.leaks, every))
            total += counts
            if len(group.pipelines) > 1:
                row(pipeline.title, counts)
        row(f"**{group.title}**", total)
        misses += missed(group.title, total, group.at_most)
    return [*misses, *debates()]


def show_wrong(name: str, every: int) -> None:
    known = {pipeline.build.__name__: (pipeline, group) for group in GROUPS for pipeline in group.pipelines}
    if name not in known:
        raise SystemExit(f"There is no pipeline {name!r}. Use one of: {', '.join(known)}.")
    pipeline, group = known[name]
    for run in runs(pipeline, group.leaks, every):
        if run.outcome in group.at_most or (group.leaks and run.accounted):
            print(f"# {run.panel}: {run.outcome}")
            print(*(f"# {finding.message}" for finding in run.judgement.findings), sep="\n")
            print(*(json.dumps(event, ensure_ascii=False) for event in run.events), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wrong", metavar="PIPELINE", help="print this function's wrong runs: findings, then events")
    parser.add_argument("--every", metavar="N", type=int, default=1, help="use only every Nth panel")
    options = parser.parse_args()
    if options.wrong:
        show_wrong(options.wrong, options.every)
    else:
        sys.exit("\n".join(measure(options.every)) or None)
