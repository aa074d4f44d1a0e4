import itertools
import random
import shutil
from collections import Counter
from pathlib import Path

from panels import judged, record
from simulator import simulate
from unswayed.drafting.events import to_event
from unswayed.drafting.scratch import Scratch
from unswayed.format.content import PERMANENT
from unswayed_verifier import export, prove, query, verify
from unswayed_verifier.core.chains import without
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.view import View
from unswayed_verifier.tables import parts
from unswayed_verifier.tables.schema import TABLES


def test_no_exposed_answer_is_accounted_no_findable_one_independent_and_no_blind_one_contaminated(share):
    seen = Counter()
    # The first seeds leak a pasted draft, or leave out the prompt after a logged one.
    for seed in [637, 1039, 2061, 7117, 14846, *share(range(20_000), 400)]:
        history = simulate(seed)
        for answer in judged(*history.events).answers:
            exposed, findable = history.exposed[answer.by, answer.round], history.findable[answer.by, answer.round]
            assert not (exposed and answer.accounted), (seed, answer)
            assert not (findable and answer.status == "independent"), (seed, answer)
            assert exposed or answer.status != "contaminated", (seed, answer)
            truth = "findable" if findable else "reworded" if exposed else "blind"
            seen[truth, "accounted" if answer.accounted else answer.status] += 1
    assert min(seen["blind", "accounted"], seen["findable", "contaminated"]) > 0.15 * seen.total()
    assert seen["reworded", "independent"] > 0.01 * seen.total()  # where only `accounted` stands in the way
    print(dict(seen))


def test_removing_evidence_earns_no_pass_and_makes_no_accusation(share):
    removals = 0
    for seed in share(range(5_000), 150):
        scratch, chance = Scratch(), random.Random(seed)
        records = [scratch.append(to_event(event)) for event in simulate(seed).events]
        view = View(scratch.chains[f"seed-{seed}"], records)
        fields = [(one.number, field) for one in records for field in one.openings if field not in PERMANENT]
        before = judge(view).judgement.gates
        for count in (1, 1, 1, 2, 5, len(fields)):
            gone = set(chance.sample(fields, count))
            after = judge(View(*without(view.chain, records, gone))).judgement.gates
            assert all(after[gate] in (before[gate], "unproven") for gate in before), (seed, gone, before, after)
            removals += after != before
    assert removals > 100
    print(f"{removals} removals changed a gate, each to unproven")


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
