import json
import subprocess

import pytest

from panels import QUESTION, TEXTS, answer, event, honest, opening, record, sayings, stream, tick
from support import UNSWAYED, cli, installed, lines
from unswayed import InputError, Ledger, Participant
from unswayed.format import limits
from unswayed.format.signing import Signer
from unswayed.store.reading import read
from unswayed_verifier import verify

KEY = Signer(bytes(range(32))).key
IDENTITY = "ed25519:AQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="


def test_init_prints_only_the_key_and_keeps_secrets_out_of_the_ledger(home):
    key = cli("init", "--origin", "example.com/log").stdout
    assert key.startswith("example.com/log+") and key.count("\n") == 1
    assert "already a ledger" in cli("init", status=2).stderr
    cli("record", stdin=lines(honest()))
    assert [file.name for file in (home / "ledger").iterdir()] == ["ledger.sqlite"]
    assert b"PRIVATE" not in (home / "ledger/ledger.sqlite").read_bytes()
    assert {file.stat().st_mode & 0o777 for file in (home / "keys").rglob("*") if file.is_file()} == {0o600}
    assert json.loads(cli("verify", "--json", "--key", key.strip()).stdout)["deliberations"][0]["trust"] == [
        "ledger-key"
    ]


def test_keys_inside_the_ledgers_folder_are_refused(home):
    assert "inside the ledger" in cli("init", env={"UNSWAYED_KEYS": str(home / "ledger/keys")}, status=2).stderr


def test_entries_hold_no_name_and_no_text(ledger, home):
    record(ledger, honest(labels={"team": "billing"}))
    with read(home / "ledger") as reader:
        entries = [json.loads(row.data) for row in reader.rows(0, 100)]
    signed = json.dumps(entries)
    assert not any(secret in signed for secret in ('"ana"', "queue ", "broker", "billing", "0.9"))
    assert len({entry["statement"]["author"] for entry in entries}) == 4


def test_panel_in_a_few_lines_reveals_weakest_first(ledger):
    members = [Participant(name, kind="person", status=-rank) for rank, name in enumerate(TEXTS)]
    panel = ledger.open("d", QUESTION, members)
    for name, text in TEXTS.items():
        panel.answer(name, text, stance="same", confidence=0.5)
    assert [(one.text, one.confidence) for one in panel.answers()] == [(None, None)] * 3
    assert [(one.by, one.text) for one in panel.lock_and_reveal()] == list(TEXTS.items())[::-1]
    assert len(panel.lock_and_reveal()) == 3
    panel.synthesis("Agreed.")
    assert panel.close() == 9
    assert verify().deliberations[0].verdict == "pass"


@pytest.mark.parametrize(
    ("before", "bad", "cause"),
    [
        ([], event("lock"), "no deliberation 'd'"),
        ([], event("vote"), "one of: open"),
        ([], opening(colour="red"), "unknown field `colour`"),
        ([], opening("jury"), "The protocols are"),
        ([], opening(names=["ana", "ana"]), "listed twice"),
        ([], opening(names=[" "]), "not blank"),
        ([], opening(names=[]), "needs `participants`"),
        ([], opening(names=map(str, range(limits.PARTICIPANTS + 1))), "<= 1000"),
        ([], opening(names=[{"name": "ana", "key": IDENTITY}]), "not a usable public key"),
        ([], opening(names=[{"name": "ana", "key": KEY}, {"name": "bo", "key": KEY}]), "someone else"),
        ([], opening(at="01/02/2026"), "more than one way"),
        ([], opening(edges=[["ana", "bo"]]), "foreign"),
        ([], opening("debate"), "exactly two sides"),
        ([], opening("graph", edges=[["ana", "bo"], ["bo", "ana"]]), "cycle"),
        ([], opening("graph", edges=[["ana", "zed"]]), "'zed'"),
        ([], stream(continues="nothing"), "no stream"),
        ([], opening(details=json.loads('{"a":' * 40 + "1" + "}" * 40)), "nested"),
        ([opening()], opening(), "already open"),
        ([opening()], answer("zed", "Hi."), "no participant 'zed'"),
        ([opening()], answer("ana", confidence=1.5), "<= 1.0"),
        ([opening()], answer("ana", confidence=True), "confidence"),
        ([opening()], answer("ana", round=0), ">= 1"),
        ([opening()], event("reveal", by="ana"), "no answer to reveal"),
        ([opening()], tick(sayings(1), "scout"), "foreign"),
        ([opening()], event("join", name="zed"), "no participant"),
        ([opening(), event("lock")], event("lock"), "already locked"),
        ([opening(), event("close")], answer("ana"), "is closed"),
        ([opening(), answer("ana")], event("join", name="ana", key=KEY), "bound once"),
        ([opening(), event("join", name="ana", key=KEY)], answer("ana"), "private key of ana"),
        ([opening("chain")], event("lock"), "no blind round"),
        ([stream()], answer("scout", "Hi."), "foreign"),
        ([stream()], event("retirement", voice="poet", decision="keep", reason="r"), "no voice 'poet'"),
    ],
)
def test_record_stops_at_a_bad_line_and_keeps_what_came_before(ledger, before, bad, cause):
    done = cli("record", stdin=lines([*before, bad, opening(id="after")]), status=2)
    assert f"line {len(before) + 1}: " in done.stderr and cause in done.stderr
    assert [json.loads(line)["entry"] for line in done.stdout.splitlines()] == list(range(len(before)))
    assert verify().size == len(before)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"[" * 100_000, "line 1"),
        (b'{"event":"open","id":"d","details":' + b'{"a":' * 100_000, "nested"),
        (b'{"event":"notice","id":"d","text":"\\ud800"}', "line 1"),
        (b'{"event":"notice","id":"d","text":"caf\xe9"}', "UTF-8"),
        (b"x" * (limits.EVENT_BYTES + 10), "over the limit"),
    ],
    ids=["brackets", "nesting", "surrogate", "latin-1", "size"],
)
def test_hostile_bytes_get_a_message(ledger, line, cause):
    done = subprocess.run([UNSWAYED, "record"], input=line, capture_output=True)
    assert (done.returncode, cause.encode() in done.stderr, b"Traceback" in done.stderr) == (2, True, False)


def test_bom_crlf_empty_lines_and_no_last_newline_change_nothing(ledger):
    cli("record", stdin="\ufeff" + lines(honest()).replace("\n", "\r\n \r\n").rstrip())
    assert [(one.verdict, len(one.answers)) for one in verify().deliberations] == [("pass", 3)]


def test_record_acknowledges_without_waiting_for_more(ledger):
    with subprocess.Popen([UNSWAYED, "record"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for index, one in enumerate(honest()[:3]):
            process.stdin.write(lines([one]))
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["entry"] == index
            assert verify().size == index + 1
        process.stdin.close()


def test_as_many_participants_as_the_limit_fit_in_an_entry(ledger):
    members = [Participant(f"p{n}", "person", n, key=Signer().key) for n in range(limits.PARTICIPANTS)]
    ledger.open("\u0001" * limits.NAME_CHARS, QUESTION, members)
    assert verify().size == 1


def test_python_values_that_json_would_change_are_refused(ledger):
    panel = ledger.open("d", QUESTION, ["ana"])
    for bad in ({"confidence": float("nan")}, {"stance": "\ud800"}, {"details": {"x": object()}}, {"stance": b"yes"}):
        with pytest.raises(InputError):
            panel.answer("ana", "Hi.", **bad)
    assert verify().size == 1


def test_missing_ledger_says_how_to_make_one():
    for command in ("record", "verify", "list", "checkpoint"):
        assert "unswayed init" in cli(command, status=2).stderr


def test_second_writer_sees_what_the_first_did_to_a_stream(ledger):
    record(ledger, [stream(), tick(sayings(1), "scout")])
    with Ledger() as other:
        record(other, [event("close"), event("review", by="eve", decision="fine", reason="r")])
    for writer in (ledger, Ledger()):
        with writer, pytest.raises(InputError, match="is closed"):
            writer.record(tick(sayings(2), "scout"))


def test_help_and_record_import_nothing_heavy(ledger):
    for arguments in (["--help"], ["record"]):
        imported = installed(*arguments, stdin=lines(honest()), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "msgspec" in imported
        assert not any(f" {heavy}" in imported for heavy in ("duckdb", "pyarrow", "httpx"))
