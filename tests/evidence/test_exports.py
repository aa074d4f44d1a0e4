import shutil
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from approved_runs import approval
from histories import every_kind
from panels import TEXTS, answer, ending, honest, leaky, opening, record
from support import cli, lines
from unswayed import Ledger
from unswayed_verifier import export, query, verify
from unswayed_verifier.tables import named, parts
from unswayed_verifier.tables.schema import TABLES


def test_export_opens_in_other_tools_and_gives_the_same_tables(ledger):
    import pandas

    every_kind(ledger)
    record(ledger, [approval(id="chain")])
    export("out", with_sealed=True)
    assert verify("out") == verify()
    plain = duckdb.connect()
    for table in (*TABLES, "losers"):
        ours = query(f"FROM {table} ORDER BY ALL")
        assert len(ours) > 0 and query(f"FROM {table} ORDER BY ALL", "out") == ours
        plain.execute(f"CREATE VIEW {table} AS FROM 'out/{table}/*.parquet'")
        assert (
            len(plain.table(table))
            == len(pq.read_table(f"out/{table}"))
            == len(pandas.read_parquet(f"out/{table}"))
            == len(ours)
        )
    for name in named.names():
        assert len(plain.execute(named.sql(name, {})).fetchall()) == len(query(name))


def rewrite(path, change):
    pq.write_table(change(pq.read_table(path)), path)


def whitewash(table):
    return table.set_column(table.schema.get_field_index("verdict"), "verdict", pa.array(["pass"] * len(table)))


@pytest.mark.parametrize(
    "doctor",
    [
        lambda out: rewrite(out / "deliberations/000000.parquet", whitewash),
        lambda out: rewrite(out / "exposures/000000.parquet", lambda table: table.slice(1)),
        lambda out: (out / "findings/000000.parquet").unlink(),
        lambda out: (out / "manifest.json").unlink(),
        lambda out: shutil.copy(out / "answers/000000.parquet", out / "answers/more.parquet"),
        lambda out: shutil.copy(out / "answers/000000.parquet", out / "answers.parquet"),
        lambda out: (out / "log/000000.parquet").write_bytes(b"PAR1"),
    ],
)
def test_doctored_table_is_damage_even_after_it_was_cached(ledger, home, doctor):
    record(ledger, leaky())
    export("out")
    cli("--ledger", "out", "list")
    doctor(home / "out")
    cli("verify", "out", status=3)
    cli("--ledger", "out", "query", "FROM deliberations", status=3)


def test_exporting_again_rewrites_only_what_changed(ledger, monkeypatch):
    monkeypatch.setattr(parts, "PART_ENTRIES", 14)
    record(ledger, [*honest("a"), *honest("b")[:5], *honest("c")])
    export("out")
    before = {file: file.stat().st_ino for file in Path("out").glob("answers/0*")}
    record(ledger, [*honest("b")[5:], *honest("e")])
    export("out")
    assert [file.name for file, inode in before.items() if file.stat().st_ino == inode] == ["000000.parquet"]
    assert verify("out") == verify()


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 3] ^= 1
    file.write_bytes(data)


def misname_in_the_manifest(file):
    manifest = Path("backup/manifest.json")
    manifest.write_text(manifest.read_text().replace(file.relative_to("backup").as_posix(), "log/000009.parquet"))


@pytest.mark.parametrize("harm", [flip_a_bit, misname_in_the_manifest, Path.unlink])
@pytest.mark.parametrize("folder", ["log", "answers"])
def test_exporting_again_mends_a_damaged_backup(ledger, monkeypatch, harm, folder):
    monkeypatch.setattr(parts, "PART_ENTRIES", 14)
    record(ledger, [*honest("a"), *honest("b")])
    for _ in range(2):
        export("backup", with_sealed=True)
    sound = Path("backup/log/000001.parquet").stat().st_ino
    harm(Path("backup", folder, "000000.parquet"))
    export("backup", with_sealed=True)
    assert Path("backup/log/000001.parquet").stat().st_ino == sound
    cli("--ledger", "restored", "restore", "backup")
    assert verify("restored") == verify("backup") == verify()


def test_export_overwrites_nothing_that_is_not_its_own(ledger, home):
    record(ledger, honest())
    (home / "mine").mkdir()
    (home / "mine/notes.txt").write_text("mine")
    with Ledger.init(home / "other"):
        cli("--ledger", "other", "export", "theirs")
    for folder in ("mine", "theirs", "ledger", "ledger/inside", "mine/notes.txt"):
        cli("export", folder, status=2)
    assert (home / "mine/notes.txt").read_text() == "mine"
    cli("export", "out")
    (home / "out/README").write_text("for the auditor")
    cli("export", "out")
    assert (home / "out/README").exists()


def test_backup_restores_with_the_same_root_and_a_sealed_panel_goes_on(ledger):
    record(ledger, [opening(), *map(answer, TEXTS)])
    cli("export", "public")
    assert "--with-sealed" in cli("--ledger", "refused", "restore", "public", status=2).stderr
    cli("export", "backup", "--with-sealed")
    cli("restore", "backup", status=2)
    cli("--ledger", "restored", "restore", "backup")
    assert cli("--ledger", "restored", "checkpoint").stdout == ledger.checkpoint()
    cli("--ledger", "restored", "record", stdin=lines(ending()))
    assert verify("restored").deliberations[0].verdict == "pass"
