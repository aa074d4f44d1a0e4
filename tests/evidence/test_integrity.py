"""Damage to a ledger, and what even the holder of its key cannot do."""

import json
import shutil
import subprocess

import msgspec
import pytest

from histories import opened, sign_again
from panels import TEXTS, answer, honest, leaky, opening, record
from support import UNSWAYED, cli, lines
from unswayed import InputError, IntegrityError, Ledger
from unswayed.drafting.statements import sign
from unswayed.format.content import pack
from unswayed.format.encoding import b64, canonical_struct
from unswayed.format.merkle import leaf_hash
from unswayed.format.record import Record, Signed
from unswayed.format.signing import Signer
from unswayed.format.statement import Entry, sign_statement
from unswayed.recording.keyring import Keyring
from unswayed.server.admission import Authentic, admit
from unswayed.store.reading import read
from unswayed_verifier import verify


def stored(folder, id="d"):
    with read(folder) as reader:
        return list(map(Record.unverified, reader.chain(id)))


def relog(folder, statements):
    """Write a log of these signed statements, with every hash and the checkpoint put right."""
    prev = None
    with opened(folder) as database:
        database.execute("DELETE FROM entries")
        database.execute("DELETE FROM contents")
        for index, one in enumerate(statements):
            time = getattr(getattr(one, "entry", None), "time", 0)
            signature = one.entry.signature if isinstance(one, Record) else one.signature
            entry = Entry(index=index, number=index, prev=prev, time=time, signature=signature, statement=one.statement)
            data = canonical_struct(entry)
            prev = b64(leaf_hash(data))
            database.execute(
                "INSERT INTO entries VALUES (?, 'd', ?, ?, ?, '')", (index, index, one.statement.kind, data)
            )
            if one.openings:
                database.execute("INSERT INTO contents VALUES (?, ?)", (index, pack(one.openings)))
    sign_again(folder)


@pytest.fixture
def folder(ledger, home):
    record(ledger, honest())
    ledger.close()
    return home / "ledger"


def test_changed_word_in_the_file_gives_exit_3_and_names_the_entry(folder):
    cli("list")
    file = folder / "ledger.sqlite"
    file.write_bytes(file.read_bytes().replace(b"cheaper", b"dearer!"))
    result = json.loads(cli("verify", "--json", "--junit", "out.xml", status=3).stdout)
    assert (result["integrity"], result["entry"], result["deliberations"]) == ("fail", 5, [])
    for command in (["list"], ["query", "FROM answers"], ["prove", "d", "-o", "b"], ["export", "e"]):
        assert "entry 5" in cli(*command, status=3).stderr
    assert sorted(file.name for file in folder.parent.iterdir()) == ["cache", "keys", "ledger", "out.xml"]


@pytest.mark.parametrize("harm", [b"", b"not a database" * 1000], ids=["empty", "garbage"])
def test_destroyed_file_is_damage(folder, harm):
    (folder / "ledger.sqlite").write_bytes(harm)
    cli("verify", status=3)


def test_writer_does_not_sign_on_top_of_a_doctored_tree(folder):
    with opened(folder) as database:
        database.execute("UPDATE entries SET nodes = zeroblob(length(nodes)) WHERE idx = 7")
    assert cli("record", stdin=lines(honest("next")), status=3).stdout == ""


def test_log_written_again_unchanged_verifies(folder):
    relog(folder, stored(folder))
    assert verify().deliberations[0].verdict == "pass"


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ([0, 1, 2, 3, 4, 5, 7, 6], "does not come before it"),  # the lock moved ahead of an answer
        ([0, 1, 2, 3, 4, 5, 6, 8], "does not come before it"),  # a reveal without the lock that it saw
        ([0, 1, 2, 3, 4, 4], "repeats"),  # to accuse someone of answering twice
    ],
)
def test_keyholder_cannot_reorder_drop_or_repeat_statements(folder, order, cause):
    records = stored(folder)
    relog(folder, [records[number] for number in order])
    with pytest.raises(IntegrityError, match=cause):
        verify()


def test_keyholder_cannot_speak_for_a_participant_or_copy_a_commitment(ledger, home):
    record(ledger, [opening(), answer("ana")])
    chain, ana = ledger._log.chain("d"), stored(home / "ledger")[1]
    ledger.close()
    start, bo = stored(home / "ledger"), Keyring().named("bo")
    relog(home / "ledger", [*start, sign(Signer(), "answer", chain, {"text": "I take it back."}, seat=0, round=1)])
    with pytest.raises(IntegrityError, match="not signed with the key of 'ana'"):
        verify()
    copied = msgspec.structs.replace(ana.statement, author=bo.key, seat=1)
    relog(home / "ledger", [*start, Signed(copied, sign_statement(copied, bo), ana.openings)])
    with pytest.raises(IntegrityError, match="not what was signed"):
        verify()


def submit(ledger, signed):
    with ledger._log.writer.transaction():
        return admit(ledger._log.writer, Authentic("d", signed, {}))


def test_statement_sent_twice_is_stored_once_and_fits_no_other_ledger(ledger, home):
    with Ledger.init(home / "other") as other:
        for each in (ledger, other):
            each.record(opening())
        signed = sign(Signer(), "answer", ledger._log.chain("d"), {"text": TEXTS["ana"]}, seat=0, round=1)
        assert [submit(ledger, signed).index for _ in range(2)] == [1, 1]
        with pytest.raises(InputError):
            submit(other, signed)


def test_reveal_signed_before_the_lock_was_seen_attests_nothing(ledger):
    record(ledger, honest()[:7])
    early = sign(Keyring().named("cy"), "reveal", ledger._log.chain("d"), {}, seat=2)
    ledger.deliberation("d").lock()
    submit(ledger, early)
    assert verify().deliberations[0].gates["G2"] == "unproven"


def test_newer_format_says_to_upgrade(folder, home):
    cli("prove", "d", "-o", "bundle")
    cli("export", "export")
    with opened(folder) as database:
        database.execute("PRAGMA user_version = 3")
    for file, key in ((home / "bundle", "unswayed_bundle"), (home / "export/manifest.json", "unswayed_export")):
        file.write_text(json.dumps(json.loads(file.read_text()) | {key: 99, "novelty": True}))
    for where in (folder, "bundle", "export"):
        assert "Upgrade" in cli("verify", where, status=2).stderr


def snapshot(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


@pytest.mark.parametrize("files", ["closed", "with its log", "without the log's index"])
def test_reading_writes_nothing_into_the_folder(ledger, home, files):
    record(ledger, leaky())
    if files == "closed":
        ledger.close()
    ignore = shutil.ignore_patterns("*-shm") if files.startswith("without") else None
    copy = shutil.copytree(home / "ledger", home / "copy", ignore=ignore)
    before = snapshot(copy)
    cli("verify", copy, status=1)
    assert "bo" in cli("--ledger", copy, "query", "contaminated").stdout
    assert snapshot(copy) == before
    # Permissions do not bind root, so where it can the test also mounts the folder read-only.
    mounted = f'mount --bind -o ro "$0" "$0" || exit 99; exec {UNSWAYED} verify "$0"'
    if shutil.which("unshare") and subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode == 0:
        assert subprocess.run(["unshare", "-m", "sh", "-c", mounted, copy], capture_output=True).returncode in (1, 99)


def test_ledger_whose_writer_died_after_the_logs_header_is_read(ledger, home):
    record(ledger, honest())
    crashed = {suffix: (home / f"ledger/ledger.sqlite{suffix}").read_bytes() for suffix in ("-wal", "-shm")}
    ledger.close()
    (home / "ledger/ledger.sqlite-wal").write_bytes(crashed["-wal"][:32])
    (home / "ledger/ledger.sqlite-shm").write_bytes(bytes(len(crashed["-shm"])))
    assert verify().size == 14


def test_large_ledger_is_verified_by_workers_with_the_same_result(ledger, home):
    cli("record", stdin=lines(event for n in range(220) for event in (honest if n % 7 else leaky)(f"d{n}")))
    verdicts = [one["verdict"] for one in json.loads(cli("verify", "--json", status=1).stdout)["deliberations"]]
    assert verdicts == ["pass" if n % 7 else "fail" for n in range(220)]
    with opened(home / "ledger") as database:
        database.execute(
            "DELETE FROM contents WHERE idx = (SELECT idx FROM entries WHERE deliberation = 'd200' AND number = 4)"
        )
    assert json.loads(cli("verify", "--json", "--id", "d1", status=3).stdout)["entry"] > 2000
