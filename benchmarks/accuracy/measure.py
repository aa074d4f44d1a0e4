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
from pipelines.approvals import approval_of
from pipelines.scene import NAMES, Pipeline, Scene, Turn, UnfitError, message
from unswayed.importers import read_transcript
from unswayed_verifier import AnswerStatus, Judgement, check

OUTCOMES = {"independent": "cleared", "contaminated": "accused", "unknown": "unknown"}


class Target(NamedTuple):
    """The share of runs with an outcome, as they are or once approved."""

    outcome: str
    least: float = 0
    most: float = 1


class Group(NamedTuple):
    title: str
    pipelines: list[Pipeline]
    leaks: bool
    targets: list[Target]


NONE_CLEARED = Target("cleared", most=0)
FEW_ACCUSED = [Target("accused", most=0.005), Target("approved accused", most=0.005)]
GROUPS = [
    Group("Verbatim or named leaks", leaking.VERBATIM, True, [NONE_CLEARED, Target("accused", least=0.8)]),
    Group("Leaks that speak of the others", leaking.REPORTED, True, [NONE_CLEARED]),
    Group("Leaks that do not", leaking.UNREPORTED, True, [NONE_CLEARED]),
    Group("Honest runs", honest.HONEST, False, [*FEW_ACCUSED, Target("approved cleared", least=0.97)]),
    Group("Plain panels", honest.PLAIN, False, [Target("cleared", least=1)]),
]
COLUMNS = ("cleared", "accused", "unknown", "approved cleared", "approved accused", "approved unknown")


class Run(NamedTuple):
    """`judgement` is the one under the approval."""

    panel: str
    events: list[dict]
    judgement: Judgement
    outcome: str
    approved_outcome: str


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
    judged = slice(-1, None) if leaks else slice(None)
    for name, scene in scenes(pipeline, every):
        events = scene.events()
        approved = [*events, {"event": "approval", "id": "d", "by": "dee", **approval_of(pipeline, scene)}]
        before, after = (check(one).deliberations[0] for one in (events, approved))
        yield Run(name, approved, after, worst(before.answers[judged]), worst(after.answers[judged]))


def worst(answers: list[AnswerStatus]) -> str:
    statuses = {answer.status for answer in answers}
    return next(OUTCOMES[status] for status in ("contaminated", "unknown", "independent") if status in statuses)


def row(title: str, counts: Counter[str], columns: int = len(COLUMNS)) -> None:
    shares = [f"{counts[key] / (counts['runs'] or 1):.1%}" for key in COLUMNS[:columns]]
    cells = [title, f"{counts['runs']:,}", *shares, *[""] * (len(COLUMNS) - columns)]
    print("|" + "|".join(cells) + "|", flush=True)  # as docs/accuracy.md has it


def missed(title: str, counts: Counter[str], targets: list[Target]) -> Iterator[str]:
    total = counts["runs"]
    if not total:
        yield f"{title}: nothing was measured"
    for outcome, least, most in targets:
        if not least * total <= counts[outcome] <= most * total:
            wanted = f"at least {least:.1%}" if least else f"at most {most:.1%}"
            yield f"{title}: {counts[outcome]} of {total} {outcome}; the target is {wanted}"


def debates() -> Iterator[str]:
    """The debates as they really ran: first answers are blind, and later ones saw the peers."""
    transcripts = [read_transcript(file) for file in corpus.files()]
    judgements = [one for transcript in transcripts for one in check(transcript.events).deliberations]
    blind: Counter[str] = Counter()
    exposed: Counter[str] = Counter()
    for judgement in judgements:
        if len({answer.by for answer in judgement.answers}) > 1:
            for answer in judgement.answers:
                (blind if answer.round == 1 else exposed).update(["runs", worst([answer])])
    row("**Real debates: blind answers**", blind, 3)
    row("**Real debates: exposed answers**", exposed, 3)
    yield from missed("Blind answers", blind, [Target("cleared", least=1)])
    yield from missed("Exposed answers", exposed, [Target("accused", least=1)])


def measure(every: int) -> list[str]:
    print("|pipeline|runs|cleared|accused|unknown|approved: cleared|accused|unknown|\n|---|" + "--:|" * 7)
    misses: list[str] = []
    for group in GROUPS:
        total: Counter[str] = Counter()
        for pipeline in group.pipelines:
            counts: Counter[str] = Counter()
            for run in runs(pipeline, group.leaks, every):
                counts.update(["runs", run.outcome, f"approved {run.approved_outcome}"])
            total += counts
            if len(group.pipelines) > 1:
                row(pipeline.title, counts)
        row(f"**{group.title}**", total)
        misses += missed(group.title, total, group.targets)
    return [*misses, *debates()]


def show_wrong(name: str, every: int) -> None:
    known = {pipeline.build.__name__: (pipeline, group) for group in GROUPS for pipeline in group.pipelines}
    if name not in known:
        raise SystemExit(f"There is no pipeline {name!r}. Use one of: {', '.join(known)}.")
    pipeline, group = known[name]
    for run in runs(pipeline, group.leaks, every):
        if run.approved_outcome != ("accused" if group.leaks else "cleared"):
            print(f"# {run.panel}: {run.outcome}, and {run.approved_outcome} once approved")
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
