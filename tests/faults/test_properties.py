import itertools
import random
import shutil
from collections import Counter
from pathlib import Path

from panels import judged, record
from simulator import simulate
from steering import STEERINGS, honest_run
from unswayed.drafting.events import to_event
from unswayed.drafting.scratch import Scratch
from unswayed.format.content import PERMANENT
from unswayed_verifier import export, prove, query, verify
from unswayed_verifier.core.chains import without
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.view import View
from unswayed_verifier.tables import parts
from unswayed_verifier.tables.schema import TABLES


def test_steered_prompt_never_passes_unless_the_change_is_one_that_the_rules_leave_free(share):
    seen = Counter()
    for seed in share(range(6_000), 72):
        run = honest_run(seed)
        assert judged(*run.events(run.prompt)).gates[run.gate] == "pass", seed
        for steer in STEERINGS:
            chance = random.Random(f"{run.secret} {steer.__name__}")
            prompt, is_free = steer(run.prompt, chance.randrange(len(run.prompt)), run.secret, chance)
            if not is_free:
                assert judged(*run.events(prompt)).gates[run.gate] != "pass", (seed, steer.__name__, prompt)
                seen[run.gate, steer] += 1
    assert len(seen) == 3 * len(STEERINGS)


def test_no_exposed_answer_is_independent_and_no_blind_one_contaminated(share):
    seen = Counter()
    # The first seeds leak a pasted draft, or leave out the prompt after a logged one.
    for seed in [637, 1039, 2061, 7117, 14846, *share(range(20_000), 400)]:
        history = simulate(seed)
        for answer in judged(*history.events).answers:
            exposed, findable = history.exposed[answer.by, answer.round], history.findable[answer.by, answer.round]
            assert not (exposed and answer.status == "independent"), (seed, answer)
            assert exposed or answer.status != "contaminated", (seed, answer)
            truth = "findable" if findable else "reworded" if exposed else "blind"
            seen[truth, answer.status] += 1
    assert min(seen["blind", "independent"], seen["findable", "contaminated"]) > 0.15 * seen.total()
    assert seen["reworded", "unknown"] > 0.01 * seen.total()  # where only the proof stands in the way
    print(dict(seen))


def test_removing_evidence_earns_no_pass_and_makes_no_accusation(share):
    removals = 0
    for seed in share(range(5_000), 150):
        view, chance = _recorded(simulate(seed).events), random.Random(seed)
        fields = _erasable(view)
        removals += _changes(view, [chance.sample(fields, count) for count in (1, 1, 1, 2, 5, len(fields))], seed)
    assert removals > 100
    print(f"{removals} removals changed a gate, each to unproven")


def test_removing_any_one_field_of_a_steered_run_earns_no_pass(share):
    removals = 0
    for seed in share(range(1_200), 36):
        run, chance = honest_run(seed), random.Random(seed)
        prompt, _ = chance.choice(STEERINGS)(run.prompt, chance.randrange(len(run.prompt)), run.secret, chance)
        view = _recorded(run.events(prompt))
        removals += _changes(view, [[field] for field in _erasable(view)], seed)
    assert removals > 10


def _recorded(events):
    scratch = Scratch()
    records = [scratch.append(to_event(event)) for event in events]
    return View(scratch.chains[events[0]["id"]], records)


def _erasable(view):
    return [(one.number, field) for one in view.records for field in one.openings if field not in PERMANENT]


def _changes(view, removals, seed):
    """How many of the removals change a gate. None may change one to anything but unproven."""
    before, changes = judge(view).judgement.gates, 0
    for gone in removals:
        after = judge(View(*without(view.chain, view.records, set(gone)))).judgement.gates
        assert all(after[gate] in (before[gate], "unproven") for gate in before), (seed, gone, before, after)
        changes += after != before
    return changes


def test_incremental_tables_equal_rebuilt_ones_and_all_forms_agree(ledger, home, monkeypatch, share):
    monkeypatch.setattr(parts, "PART_ENTRIES", 40)
    seeds, chance = share(range(100), 12), random.Random(1)
    for group in (seeds[start : start + 3] for start in range(0, len(seeds), 3)):
        mixed = [
            event
            for events in itertools.zip_longest(*(simulate(seed).events for seed in group))
            for event in events
            if event
        ]
        cut = chance.randrange(len(mixed))
        for events in (mixed[:cut], mixed[cut:]):
            record(ledger, events)
            query("failed")
        export("export")
    grown = {table: query(f"FROM {table}") for table in TABLES}
    shutil.rmtree(home / "cache")
    assert grown == {table: query(f"FROM {table}") for table in TABLES}
    judgements = verify().deliberations
    assert len(judgements) == len(seeds) and verify("export").deliberations == judgements
    for judgement in judgements:
        Path("bundle").write_bytes(prove(judgement.id))
        assert verify("bundle").deliberations == [judgement]
