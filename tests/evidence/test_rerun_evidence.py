"""A rerun in a ledger, a bundle, an export and the tables, before and after its earlier run is erased."""

import json
from hashlib import sha256

import pytest

from outcomes import MODERATED
from panels import QUESTION, TEXTS, answer, codes, event, opening, record, with_id
from reruns import FRESH, MEMORY, run
from support import cli
from unswayed import IntegrityError
from unswayed.store.reading import Reader, Reruns, read
from unswayed_verifier import plan_erasure, prove, verify
from unswayed_verifier.auditing.for_server import judge_stored
from unswayed_verifier.auditing.live import LiveRules

PERSONAS = {"ana": f"As the clerk of the night shift: {QUESTION}", "bo": f"As the auditor: {QUESTION}"}


def verdicts(where=None):
    return {one.id: one.verdict for one in verify(where).deliberations}


def tabled():
    rows = json.loads(cli("query", "SELECT id, verdict, repeats FROM deliberations", "--format", "json").stdout)
    return {row["id"]: (row["verdict"], row["repeats"]) for row in rows}


def served(id, home, read_sealed=True):
    with read(home / "ledger") as reader:
        return judge_stored(reader, id, read_sealed=read_sealed).now.verdict


def bundled(home, id="d", **options):
    (home / "bundle.json").write_bytes(prove(id, **options))
    return verify(home / "bundle.json").deliberations[0], (home / "bundle.json").read_text()


@pytest.mark.parametrize(("fields", "verdict"), [({"subject": "file 7"}, "fail"), ({}, "unproven")])
def test_every_reader_agrees(ledger, home, fields, verdict):
    record(ledger, run("first", PERSONAS, **fields))
    assert tabled() == {"first": ("pass", None)}
    record(ledger, run("d", {"bo": MEMORY}, FRESH, **fields))
    whole, (carried, text) = verify().deliberations[1], bundled(home)
    assert (whole.verdict, whole.answers, whole.findings) == (verdict, carried.answers, carried.findings)
    assert TEXTS["bo"] not in text and "night shift" not in text
    assert (tabled()["d"], served("d", home)) == ((verdict, "first"), verdict)
    cli("export", "out")
    assert verdicts("out")["d"] == verdict
    for shown in cli("show", "d"), cli("report", "d", "-o", "-"), cli("--ledger", "bundle.json", "show", "d"):
        assert "repeats first" in shown.stdout and "in the earlier run" in shown.stdout
    (home / "again.json").write_bytes(prove("d", home / "bundle.json"))
    assert verdicts("again.json") == {"d": verdict}


def test_a_bundle_of_an_honest_repeat_says_nothing_of_the_other_run(ledger, home):
    record(ledger, [*run("first"), *run("d")])
    judgement, text = bundled(home)
    assert judgement.verdict == "pass" and "first" not in text and json.loads(text)["unswayed_bundle"] == 1


def test_a_bundle_accuses_nobody_whom_the_earlier_prompts_excuse(ledger, home):
    statute = "No invoice shall be sent before the goods that it names have left the warehouse of the seller."
    texts, names = TEXTS | {"ana": f"{statute} {TEXTS['ana']}"}, ("ana", "bo", "cy")
    record(ledger, run("first", {"ana": statute}, texts, names=names, subject="7"))
    record(ledger, run("d", {"bo": TEXTS["ana"], "cy": statute}, FRESH, names=names, subject="7"))
    assert [answer.status for answer in bundled(home)[0].answers] == ["independent", "contaminated", "independent"]


def test_what_is_withheld_or_sealed_does_not_come_out_through_the_earlier_run(ledger, home):
    record(ledger, [*run("first", subject="7"), *run("d", {"bo": MEMORY}, FRESH, subject="7")])
    judgement, text = bundled(home, withhold_prompts=True)
    assert judgement.verdict == "unproven" and TEXTS["ana"] not in text
    record(ledger, run("sealed", protocol="silent-start", subject="8"))
    record(ledger, run("e", {"bo": f"ana: {TEXTS['ana'][:60]}"}, FRESH, subject="8"))
    whole, (judgement, text) = verify().deliberations[-1], bundled(home, "e")
    assert whole.verdict == "fail" and "the text is sealed" in whole.findings[0].message
    assert judgement.verdict == "unproven" and TEXTS["ana"] not in text
    cli("export", "out")
    assert verdicts("out")["e"] == served("e", home, read_sealed=False) == "unproven"


def test_a_bundles_earlier_run_cannot_be_altered(ledger, home):
    record(ledger, [*run("first", subject="7"), *run("d", {"bo": MEMORY}, FRESH, subject="7")])
    bundle = json.loads(prove("d"))
    bundle["earlier"]["entries"][-1]["content"]["text"]["value"] = "Something else."
    (home / "altered.json").write_text(json.dumps(bundle))
    with pytest.raises(IntegrityError, match="not what was signed"):
        verify("altered.json")


@pytest.mark.parametrize("fields", [{"subject": "file 7"}, {}])
@pytest.mark.parametrize("participant", [None, "ana"])
def test_erasing_the_earlier_run_gains_no_pass_and_costs_no_other(ledger, home, fields, participant):
    record(ledger, [*run("first", **fields), *run("other", PERSONAS, subject="file 8", question="Another?")])
    record(ledger, [*run("d", {"bo": MEMORY}, FRESH, **fields), *run("next", PERSONAS, FRESH, **fields)])
    assert tabled()["d"][0] == served("d", home) != "pass"
    cli("export", "out")
    plan = plan_erasure("first", participant=participant)
    assert plan.reruns == ("d",)
    ledger.erase(plan, "asked")
    record(ledger, run("later", PERSONAS, **fields))
    expected = {"first": "unproven", "other": "pass", "d": "unproven", "next": "pass", "later": "pass"}
    cli("export", "out")
    assert verdicts() == verdicts("out") == {id: row[0] for id, row in tabled().items()} == expected
    assert served("d", home) == bundled(home)[0].verdict == "unproven"
    assert "gap" in codes(verify().deliberations[2])


@pytest.mark.parametrize("participant", [None, "ana"])
def test_an_honest_rerun_survives_the_erasure(ledger, participant):
    record(ledger, [*run("first", subject="7"), *run("d", subject="7")])
    ledger.erase(plan_erasure("first", participant=participant), "asked")
    assert verdicts()["d"] == "pass"


def test_the_tables_follow_an_earlier_run_that_goes_on(ledger, home):
    record(ledger, run("first", protocol="silent-start", subject="7")[:-1])
    record(ledger, run("d", {"bo": MEMORY}, FRESH, subject="7"))

    def message():
        return cli("query", "SELECT message FROM findings WHERE code = 'contaminated'", "--format", "csv").stdout

    assert "sealed" in message()
    cli("export", "out")
    record(ledger, with_id("first", [event("lock"), event("reveal", by="bo"), event("reveal", by="ana")]))
    assert "sealed" not in message()
    cli("export", "out")
    assert verdicts("out")["d"] == "fail"


def test_a_withheld_subject_parts_no_rerun_from_its_earlier_run(ledger):
    record(ledger, run("first"))
    reruns, salt = Reruns(), bytes(32)
    subjects = {"a": salt + b"7", "hidden": b"", "b": salt + b"7", "c": salt + b"7"}
    for index, (id, subject) in enumerate(subjects.items()):
        reruns.take(id, 100 + index, b"{}", {"subject": subject})
    answered = ledger._log.records("first")
    assert [reruns.earlier(id, lambda id: answered) for id in ("hidden", "b", "c")] == ["a", "hidden", "b"]


def test_a_recorder_judges_a_rerun_as_its_bundle_does(ledger):
    record(ledger, [*run("first", subject="7"), *run("d", {"ana": MEMORY, "bo": MEMORY}, FRESH, subject="7")])
    records, repeated = ledger._log.records("d"), ledger._log.records("first")
    assert LiveRules().judgement(records, repeated) == LiveRules().judgement_of_bundle(prove("d"))
    assert LiveRules().judgement(records, repeated)["verdict"] == "fail"


def test_a_run_that_was_stopped_does_not_hide_the_answers_before_it(ledger, home):
    planned = [opening("observed", MODERATED, subject="7"), answer("mo", "Look at the invoices first.")]
    stopped = [*with_id("b", planned), *with_id("c", [opening("observed", subject="7"), event("close")])]
    record(ledger, [*run("first", subject="7"), *stopped])
    tabled()
    record(ledger, run("d", {"ana": MEMORY, "bo": MEMORY}, FRESH, subject="7"))
    (home / "d.json").write_bytes(prove("d"))
    assert (verdicts()["d"], verdicts(home / "d.json")["d"], served("d", home)) == ("fail",) * 3
    assert tabled()["d"] == ("fail", "first")
    ledger.erase(plan_erasure("first"), "On request.")
    assert verdicts()["d"] == tabled()["d"][0] == "unproven"


def test_each_run_without_an_answer_is_passed_over_once():
    reruns, looked_at, ids = Reruns(), [], list(map(str, range(200)))
    for index, id in enumerate(ids):
        reruns.take(id, index, b"{}", {"subject": bytes(32) + b"7"})
    assert [reruns.earlier(id, lambda id: looked_at.append(id) or []) for id in ids] == [None, *ids[:-1]]
    assert looked_at == ids[:-1]


def test_a_server_and_the_cache_read_each_open_once(ledger, home, monkeypatch):
    read_ids, opens = [], Reader.opens

    def counted(reader, start):
        for id, stored in opens(reader, start):
            read_ids.append(id)
            yield id, stored

    monkeypatch.setattr(Reader, "opens", counted)
    for id in "abcd":
        record(ledger, run(id))
        assert served(id, home) == "pass"
        assert prove(id) == prove(id)
    assert read_ids == list("aabbccdd")


def test_the_cache_keeps_no_hash_of_an_erased_subject(ledger, home):
    def is_cached():
        files = (home / "cache").rglob("reruns*")
        return any(sha256(b"file 7").digest()[:16] in file.read_bytes() for file in files)

    record(ledger, run("first", subject="File 7"))
    plan = plan_erasure("first")
    assert is_cached()
    ledger.erase(plan, "asked")
    assert not is_cached()
