"""The checker and `verify` give the same judgement of every bundle. `make agreement` runs these at length."""

import collections
import json

import pytest

from checker.approving import approval_for
from checker.comparing import agreed
from checker.nearly import nearly_passing
from checker.random_panels import random_panel
from checker.random_streams import random_stream
from checker.tampering import signed_nonsense, tampered
from outcomes import HINT, MODERATED, TWO, approval, ask, framed
from panels import QUESTION, answer, event, opening, record, with_id
from reruns import remembering
from simulator import simulate
from support import ROOT, cli, lines, shared
from unswayed_verifier import prove, verify

SIZES = pytest.mark.parametrize("times", [1, pytest.param(40, marks=pytest.mark.slow)])
SHARES = pytest.mark.parametrize("stride", [6, pytest.param(1, marks=pytest.mark.slow)])
BLANKS = ("{{same:", "{{own}}", "{{allowed}}", "{{result}}", "{{time}}", "{{id}}", "{{outside:")


def verdicts(judgements):
    return collections.Counter(judgement["verdict"] for judgement in judgements.values())


def approved_passes(judgements):
    return sum(judgement["verdict"] == "pass" and bool(judgement["approved_by"]) for judgement in judgements.values())


def runs_in(*folders):
    """The events of each deliberation, under an id that says which file it is from."""
    runs = collections.defaultdict(list)
    for folder in folders:
        for file in sorted(shared(folder).glob("*.jsonl")):
            for one in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
                id = f"{file.stem}.{one['id']}"
                runs[id].append(one | {"id": id})
    return runs


def closed(events):
    """A bundle without its close is unproven, which would hide all other differences between pass and unproven."""
    is_closed = any(event["event"] == "close" for event in events)
    return events if is_closed else [*events, {"event": "close", "id": events[0]["id"]}]


@SHARES
def test_on_realistic_runs_with_and_without_approvals(ledger, stride):
    runs = dict(list(runs_in("cases", "runs/events", "runs/pipelines", "runs/service").items())[::stride])
    cli("record", stdin="".join(lines(closed(events)) for events in runs.values()))
    files = {id: prove(id) for id in runs}
    files |= {f"{id} without prompts": prove(id, withhold_prompts=True) for id in list(runs)[::5]}
    approvals = ""
    for width in ("narrow", "wide"):
        events = lines(approval_for(run, is_wide=width == "wide") for run in runs.values())
        cli("record", stdin=events)
        files |= {f"{id} with a {width} approval": prove(id) for id in runs}
        approvals += events
    judgements = agreed(files)
    assert all(blank in approvals for blank in BLANKS)
    assert min(verdicts(judgements)[verdict] for verdict in ("pass", "fail", "unproven")) >= len(runs) / 5
    assert approved_passes(judgements) >= len(runs) / 5


def test_on_a_model_that_is_asked_after_a_person_has_answered(ledger):
    prompts = {"bare": QUESTION, "more": f"{QUESTION} Be brief."}
    for id, prompt in prompts.items():
        seats = opening("observed", [{"name": "ana", "kind": "person"}, "bo"])
        record(ledger, closed(with_id(id, [seats, answer("ana", prompt=None), answer("bo", prompt=prompt)])))
    assert verdicts(agreed({id: prove(id) for id in prompts})) == {"pass": 1, "unproven": 1}


def test_on_scenes_that_random_runs_seldom_have(ledger):
    ana, ids = answer("ana", "It is 3f9a8c21d4.", stance="low"), approval(framed(QUESTION), framed("See {{id}}"))
    late = answer("bo", at="2026-12-31T10:00:30Z")
    scenes = {
        "welcome": ("pass", event("remark", by="mo", text="Welcome."), ana, answer("bo")),
        "random-id": ("pass", ana, answer("bo", prompt="See b71e04aa9c"), ids),
        "anas-id": ("unproven", ana, answer("bo", prompt="See 3f9a8c21d4"), ids),
        "in-order": ("pass", ana, late, event("notice", text=HINT, at="2026-12-31T10:00:30Z")),
        "out-of-order": ("unproven", ana, late, ask("bo", HINT, at="2026-12-31T10:00:20Z")),
        "a-fact": ("unproven", ana, answer("bo", prompt="Ana rating: low")),
        "a-vote": ("fail", ana, answer("bo", prompt="Ana rated: low")),
    }
    for id, (_, *events) in scenes.items():
        seats = opening("observed", MODERATED if id == "welcome" else TWO, subject=id)
        record(ledger, closed(with_id(id, [seats, *events])))
    judgements = agreed({id: prove(id) for id in scenes})
    assert [judgements[id]["verdict"] for id in scenes] == [verdict for verdict, *_ in scenes.values()]


@SIZES
@pytest.mark.parametrize("make", [random_panel, random_stream], ids=["panels", "streams"])
def test_on_random_runs_with_approvals(make, times):
    judgements = agreed({seed: make(seed) for seed in range(80 * times)})
    assert min(verdicts(judgements)[verdict] for verdict in ("pass", "fail", "unproven")) >= 5 * times
    assert approved_passes(judgements) >= 3 * times


@SIZES
def test_on_panels_that_nearly_pass(times):
    counts = verdicts(agreed({seed: nearly_passing(seed) for seed in range(80 * times)}))
    assert min(counts[verdict] for verdict in ("pass", "fail", "unproven")) >= 5 * times


@SIZES
def test_on_simulated_runs_that_the_ledger_recorded(ledger, times):
    cli("record", stdin="".join(lines(simulate(seed).events) for seed in range(12 * times)))
    files = {f"seed-{seed}": prove(f"seed-{seed}") for seed in range(12 * times)}
    files |= {f"{name} withheld": prove(name, withhold_prompts=True) for name in list(files)[::4]}
    assert verdicts(agreed(files))["fail"] >= times


@SIZES
def test_on_tampered_bundles(times):
    bundles = [file.read_bytes() for file in sorted((ROOT / "tests/release/format1").glob("*.bundle.json"))]
    files = {seed: tampered(bundles[seed % len(bundles)], seed) for seed in range(30 * times)}
    assert verdicts(agreed(files))["damaged"] >= 25 * times


@SIZES
def test_on_nonsense_that_is_properly_signed(times):
    counts = verdicts(agreed({seed: signed_nonsense(seed) for seed in range(80 * times)}))
    assert counts["damaged"] >= 20 * times and counts["unproven"] >= 4 * times


@SIZES
def test_on_reruns_with_all_kinds_of_memory(ledger, times):
    seeds = range(30 * times)
    cli("record", stdin="".join(lines(remembering(seed)) for seed in seeds))
    files = {seed: prove(f"again-{seed}") for seed in seeds}
    judgements = agreed(files | {f"{seed} withheld": prove(f"again-{seed}", withhold=["bo"]) for seed in seeds[::5]})
    assert min(verdicts(judgements)[verdict] for verdict in ("pass", "fail", "unproven")) >= 3 * times
    # A bundle has only a part of the earlier run, and must still give the ledger's verdict.
    whole = {one.id: one for one in verify().deliberations}
    for seed in seeds:
        statuses = [[one.entry, one.status, one.basis, one.saw] for one in whole[f"again-{seed}"].answers]
        assert (judgements[seed]["gates"], judgements[seed]["answers"]) == (whole[f"again-{seed}"].gates, statuses)
