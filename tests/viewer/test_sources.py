"""All that it opens, and what it shows when that is damaged."""

import contextlib
import sqlite3

import pytest

from panels import honest, leaky, record
from support import cli, lines
from unswayed import Ledger
from unswayed.store.reading import LEDGER_FILE
from viewer.viewing import installed_viewer, viewing, words

COPIES = {
    "export": ("export", "copy"),
    "pack": ("report", "--pack", "copy"),
    "bundle": ("prove", "bad", "-o", "copy"),
}


@pytest.fixture
def recorded():
    with Ledger.init() as ledger:
        record(ledger, [*honest("good", subject="one"), *leaky("bad", subject="two")])
        return ledger.verifier_key


def replace_in_the_ledger(home, old, new):
    with contextlib.closing(sqlite3.connect(home / "ledger" / LEDGER_FILE)) as database, database:
        index, data = database.execute("SELECT idx, data FROM contents WHERE instr(data, ?)", [old]).fetchone()
        database.execute("UPDATE contents SET data = ? WHERE idx = ?", [data.replace(old, new), index])


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_shown_and_only_read_until_it_is_damaged(recorded, home, kind):
    cli(*COPIES[kind])
    with viewing("copy", "--as", "dee", "--key", recorded) as viewer:
        assert viewer.ids(verdict="fail", q="colleague") == ["bad"]
        assert all(fact in words(viewer.get()) for fact in (f"The {kind}'s signed", "granted", "read only"))
        assert viewer.marks("bad") == ["early", "leak", "first"]
        assert "deliberation?id=bad" in viewer.get("sql", name="contaminated").text
        for page in ("queue", "approve", "analysis"):
            viewer.get(page)
        patterns = {"export": "copy/log/*.parquet", "pack": "copy/bad*.json", "bundle": "copy"}
        for file in home.glob(patterns[kind]):
            file.write_bytes(file.read_bytes().replace(b"hosted", b"housed") if kind != "export" else b"PAR1")
        assert "Damaged" in words(viewer.get(status=409))


def test_transcripts_are_judged_as_check_does_and_claim_no_integrity(home):
    for name, events in {"a.jsonl": honest(), "b.jsonl": leaky()}.items():
        (home / name).write_text(lines(events))
    (home / "c.jsonl").write_text(lines(honest())[:-9])
    with viewing("a.jsonl", "b.jsonl", "c.jsonl") as viewer:
        assert (viewer.ids(verdict="pass"), viewer.ids(verdict="fail")) == (["d"], ["d (run 2)"])
        listed = words(viewer.get())
        assert "Left out: c.jsonl" in listed and "intact" not in listed + words(viewer.get("deliberation", id="d"))
        assert viewer.marks("d (run 2)") == ["early", "leak", "first"]
        (home / "c.jsonl").write_text(lines(honest("mended")))
        assert "mended" in viewer.ids()
    assert not (home / "cache").exists()


def test_damage_replaces_every_page_until_it_is_mended(recorded, home):
    with viewing() as viewer:
        viewer.get("deliberation", id="good")
        replace_in_the_ledger(home, b"hosted", b"housed")
        for page in ("", "deliberation?id=good", "queue", "sql", "analysis", "policy"):
            shown = words(viewer.get(page, status=409))
            assert "Damaged" in shown and "entry 5" in shown and "broker" not in shown
        replace_in_the_ledger(home, b"housed", b"hosted")
        assert viewer.ids() == ["bad", "good"]


@pytest.mark.parametrize("look", [lambda it: it.get("deliberation", 409, id="good"), lambda it: it.post("verify", 409)])
def test_damage_under_a_writer_shows_once_its_entry_is_read_again(recorded, home, look):
    with Ledger() as writer, viewing() as viewer:
        record(writer, honest("third", subject="three"))
        assert "none is damaged" in words(viewer.post("verify"))
        replace_in_the_ledger(home, b"hosted", b"housed")
        look(viewer)
        viewer.get(status=409)


def test_another_ledgers_key_shows_nothing(recorded, home):
    with Ledger.init(home / "other") as other, viewing("--key", other.verifier_key) as viewer:
        assert "good" not in words(viewer.get(status=409))


def test_the_installed_command_prints_its_address(recorded):
    with installed_viewer() as viewer:
        assert viewer.address.startswith("http://127.0.0.1:")
        assert viewer.ids() == ["bad", "good"]
        taken = cli("view", "--no-browser", "--port", viewer.origin.rpartition(":")[2], status=2)
    assert "Choose another --port" in taken.stderr
    assert "there is nothing at nowhere" in cli("view", "nowhere", status=2).stderr
