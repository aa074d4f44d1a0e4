"""An export outlives the rules that computed its tables, and doctoring one never earns a pass."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from panels import TEXTS, answer, honest, leaky, opening, record
from support import cli
from unswayed import UnavailableError
from unswayed_verifier import export, verify
from unswayed_verifier.examining import judging
from unswayed_verifier.exports import pieces


def set_column(table, column, value):
    file = Path(f"out/{table}/000000.parquet")
    old = pq.read_table(file)
    values = pa.array([value] * len(old), old[column].type)
    pq.write_table(old.set_column(old.schema.get_field_index(column), column, values), file)


def restamp(**changes):
    file = Path("out/manifest.json")
    manifest = json.loads(file.read_text())
    del manifest["stamp"]
    file.write_text(json.dumps(manifest | changes))


@pytest.mark.parametrize("stamp", [{}, {"stamp": "another"}])
def test_whitewashed_verdict_is_stale_without_our_stamp_and_the_fresh_one_counts(ledger, stamp):
    record(ledger, leaky())
    export("out")
    set_column("deliberations", "verdict", "pass")
    set_column("answers", "status", "independent")
    Path("out/findings/000000.parquet").unlink()
    cli("verify", "out", status=3)
    restamp(**stamp)
    assert "d is pass there, and fail now" in cli("verify", "out", status=1).stdout
    assert json.loads(cli("verify", "out", "--json", status=1).stdout)["tables"] == "stale"
    assert "fail" in cli("--ledger", "out", "query", "SELECT verdict FROM deliberations").stdout


@pytest.mark.parametrize(
    "doctor",
    [
        lambda: set_column("answers", "text", "Something else."),
        lambda: set_column("answers", "participant", "eve"),
        lambda: set_column("deliberations", "opened", 0),
        lambda: set_column("deliberations", "source_file", "never-recorded.json"),
        lambda: Path("out/answers/000000.parquet").unlink(),
        lambda: shutil.copy("out/answers/000000.parquet", "out/answers/000009.parquet"),
    ],
)
def test_change_to_what_was_recorded_is_damage_under_any_stamp(ledger, doctor):
    record(ledger, honest())
    export("out")
    restamp(tables=99)
    assert verify("out").tables is None
    doctor()
    cli("verify", "out", status=3)


def test_stale_tables_fail_only_strictly_and_exporting_again_mends_them(ledger):
    record(ledger, honest())
    export("out")
    restamp()
    set_column("answers", "text", None)
    assert "no verdict differs" in cli("verify", "out").stdout
    cli("verify", "out", "--strict", status=1)
    export("out")
    assert verify("out") == verify()


def test_sealed_cell_cannot_be_filled_with_invented_text(ledger):
    record(ledger, [opening(), *map(answer, TEXTS)])
    export("out", with_sealed=True)
    restamp()
    set_column("answers", "text", "Invented.")
    cli("verify", "out", status=3)


def test_restore_reads_the_log_alone_and_verify_judges_each_once(ledger, monkeypatch):
    record(ledger, [*honest("a"), *leaky("b")])
    export("out", with_sealed=True)
    judged, judge = [], judging.judge
    monkeypatch.setattr(judging, "judge", lambda view, *a, **k: (judged.append(view.chain.id), judge(view, *a, **k))[1])
    verify("out")
    shutil.copytree("out/log", "backup/log")
    cli("--ledger", "restored", "restore", "backup")
    assert judged == ["a", "b"]
    assert verify("restored") == verify()


def test_part_is_cut_by_bytes(ledger, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 3000)
    record(ledger, [event for id in "abc" for event in honest(id)])
    export("out")
    assert sorted(file.stem for file in Path("out/log").iterdir()) == ["000000", "000000-001", "000000-002", "ledger"]
    assert verify("out") == verify()


def test_second_export_to_a_place_is_refused_while_the_first_runs(ledger, home):
    record(ledger, honest("a"))
    export("out")
    record(ledger, honest("b"))
    refusals = []

    def overlap(done, total):
        with pytest.raises(UnavailableError, match="under way") as refusal:
            export("out")
        refusals.append(refusal)

    export("out", progress=overlap)
    assert refusals and verify("out") == verify()
    assert not list(home.glob(".out*"))


def test_export_that_was_killed_between_its_renames_loses_nothing(ledger, home):
    record(ledger, honest())
    export("out")
    Path("out/README").write_text("for the auditor")
    Path("out").rename(".out.old")
    export("out")
    assert Path("out/README").exists() and not list(home.glob(".out*"))
