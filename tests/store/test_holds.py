"""Holds, `keep_until`, and erasing many at once, on both engines."""

import json

import pytest

from support import cli
from unswayed import InputError, IntegrityError, Ledger
from unswayed import ledger as ledger_module
from unswayed.drafting.erasure import PlannedField
from unswayed.recording import erasing
from unswayed_verifier import Filter, plan_erasure, plan_erasures, prove, query, report, verify

PAST, FUTURE = "2020-01-01", "2200-01-01"


@pytest.fixture
def run(where, ledger):
    return lambda *args, **options: cli("--ledger", where, *args, **options)


def decided(ledger, id, names=("ana", "bo"), **options):
    panel = ledger.open(id, "Lend?", names, protocol="observed", **options)
    for name in names:
        panel.answer(name, f"The view of {name} on {id}", prompt="Lend?")
    panel.close()
    return panel


def erased(where):
    return {row["deliberation"] for row in query("FROM erasures", where).to_pylist()}


def warnings(where):
    return {found.code: found.message for one in verify(where).deliberations for found in one.findings}


def test_one_hold_stops_the_whole_erasure_until_its_release(ledger, where, run):
    for id, case in (("a", "17"), ("b", "17"), ("c", "18")):
        decided(ledger, id, subject=f"Applicant {case}")
    assert run("hold", "--id", "b", "--reason", "Case 1", "--dry-run").stdout == "hold b\n"
    assert "Hold 1 deliberation?" in run("hold", "--id", "b", "--reason", "Case 1", stdin="n\n", status=2).stderr
    assert not query("FROM holds", where)
    run("hold", "--id", "b", "--reason", "Case 1", "--by", "legal", stdin="y\n")
    erase = ["erase", "--subject", "applicant 17", "--reason", "Asked."]
    for more in (["--yes"], ["--dry-run"], ["--yes", "--override", "Urgent."], ["--yes", "--participant", "ana"]):
        assert "'b' is under the hold \"Case 1\"" in run(*erase, *more, status=2).stderr
    assert not erased(where) and "Case 1" in report(None, where)
    run("hold", "--subject", "applicant 17", "--release", "--reason", "Settled", "--yes")
    assert "erase in a:" in run(*erase, "--yes").stdout
    assert erased(where) == {"a", "b"} and "erased-under-hold" not in warnings(where)
    kept = query("SELECT kind, ordered_by, reason, stands FROM holds ORDER BY entry", where).to_pylist()
    assert [tuple(row.values()) for row in kept] == [
        ("hold", "legal", "Case 1", False),
        ("release", None, "Settled", False),
    ]
    assert "Case 1" in report("b", where) and "Nothing was erased" in run(*erase, "--yes").stderr


def test_the_end_of_one_matter_does_not_lift_anothers_hold(ledger, where, run):
    panel = decided(ledger, "d")
    for reason in ("Case 1", "Case 2", "Case 2"):
        run("hold", "--id", "d", "--reason", reason, "--yes")
    assert len(query("FROM holds", where)) == 2
    release = ["hold", "--id", "d", "--release", "--reason", "Settled", "--yes"]
    assert "Case 1\n  Case 2" in run(*release, status=2).stderr
    assert "another hold stays" in run(*release, "--hold", "Case 1").stdout
    with pytest.raises(InputError, match="Case 2"):
        ledger.erase(plan_erasure("d", where), "Asked.")
    panel.release("All are settled")
    assert ledger.erase(plan_erasure("d", where), "Asked.")


def test_a_hold_from_another_writer_after_the_plan_stops_it(ledger, where):
    decided(ledger, "a"), decided(ledger, "b")
    plans = plan_erasures(Filter(["a", "b"]), where).plans
    with Ledger(where) as other:
        other.deliberation("b").hold("Case 1")
    with pytest.raises(InputError, match="under the hold"):
        ledger.erase(plans, "Asked.")
    ledger.deliberation("b").release("Settled")
    with pytest.raises(InputError, match="'b' has changed"):
        ledger.erase(plans, "Asked.")
    assert not erased(where) and b"The view of ana on a" in prove("a", where)


def test_keep_until_needs_an_override_which_reports_show(ledger, where, run):
    decided(ledger, "kept", keep_until=FUTURE), decided(ledger, "free")
    erase = ["erase", "--id", "kept", "--id", "free", "--reason", "Asked.", "--yes"]
    assert "kept until 2200-01-01" in run(*erase, status=2).stderr
    assert "blank" in run(*erase, "--override", " ", status=2).stderr
    with pytest.raises(InputError, match="kept until"):
        ledger.erase(plan_erasure("kept", where), "Asked.")
    assert not erased(where)
    run(*erase, "--override", "A court said so")
    assert warnings(where)["erased-early"].endswith("under the override: A court said so")
    assert all("A court said so" in report(id, where, format=form) for id in ("kept", None) for form in ("md", "json"))
    assert "A court said so" not in report("free", where)


def test_expired_takes_only_what_is_due_and_vacuums_once(ledger, where, run, monkeypatch):
    sweep = ["erase", "--expired", "--reason", "Retention", "--keep-label", "kind", "--yes"]
    decided(ledger, "later", keep_until=FUTURE), decided(ledger, "timeless")
    assert "Nothing is due" in run(*sweep).stderr
    decided(ledger, "due", keep_until=PAST, labels={"kind": "loan"}), decided(ledger, "bare", keep_until=PAST)
    decided(ledger, "held", keep_until=PAST).hold("Case 1")
    scrubs = []
    monkeypatch.setattr(ledger_module, "scrub", lambda writer: scrubs.append(erasing.scrub(writer)))
    assert 'keep held: it has expired, but is under the hold "Case 1"' in run(*sweep).stdout
    assert erased(where) == {"due", "bare"} and len(scrubs) == 1 and "erased-early" not in warnings(where)
    assert [one.id for one in verify(where, only=Filter(labels={"kind": "loan"})).deliberations] == ["due"]
    assert "Nothing is due" in run(*sweep).stderr


def test_wrong_use_erases_and_holds_nothing(ledger, where, run):
    decided(ledger, "a", labels={"kind": "loan"}), decided(ledger, "b", ("cy", "bo"), labels={"kind": "loan"})
    for command in ("erase", "hold"):
        for wrong in ([], ["--id", "a", "--id", "typo"], ["--label", "kind=typo"], ["--id", "a", "--reason", " "]):
            run(command, "--reason", "Asked.", "--yes", *wrong, status=2)
    erase = ["erase", "--label", "kind=loan", "--reason", "Asked.", "--yes"]
    assert "has a participant 'typo'" in run(*erase, "--participant", "typo", status=2).stderr
    assert "no label 'typo'" in run(*erase, "--keep-label", "typo", status=2).stderr
    assert not erased(where) and not query("FROM holds", where)
    run(*erase, "--participant", "cy")
    assert erased(where) == {"b"}


def test_the_verifier_flags_an_owner_who_erased_regardless(ledger, where, run, monkeypatch):
    decided(ledger, "d", keep_until=FUTURE).hold("Case 1")
    monkeypatch.setattr(erasing, "require_free_to_erase", lambda *_: None)
    ledger.erase(plan_erasure("d", where), "Tidying")
    ledger.deliberation("d").release("Too late", at=PAST)
    found = warnings(where)
    assert '"Case 1"' in found["erased-under-hold"] and "no override was stated" in found["erased-early"]
    assert "Erased under a hold: d." in report(None, where)
    run("verify", "--strict", status=1)


def test_a_hold_cannot_be_erased_or_withheld(ledger, where, home):
    panel = ledger.open("d", "Lend?", ["ana", "bo"])
    panel.answer("ana", "A sealed answer of several words")
    entry = ledger.record({"event": "hold", "id": "d", "reason": "Case 1 " * 300, "details": {"file": 3}})
    plan = plan_erasure("d", where)
    assert entry not in {field.entry for field in plan.fields}
    bundle = json.loads(prove("d", where, withhold_prompts=True, withhold=["ana"]))
    hold = bundle["entries"][-1]
    assert hold["content"].keys() == {"reason", "details"}
    hold["withheld"] = ["reason"]
    del hold["content"]["reason"]
    (home / "cut.json").write_text(json.dumps(bundle))
    with pytest.raises(IntegrityError, match="'reason' is missing"):
        verify(home / "cut.json")
    panel.release("Settled")
    plan = plan_erasure("d", where)
    with pytest.raises(InputError, match="no 'reason' to erase"):
        ledger.erase(type(plan)("d", None, plan.head, (PlannedField(entry, 2, "hold", "reason"),), ()), "Tidying")


def test_hindsight_is_recorded_after_the_close(ledger, where):
    decided(ledger, "d").hindsight("repaid")
    stream = ledger.open("s", "Lend?", protocol="parallel-voice", voices=["bold", "wary"], window=5)
    stream.tick("[bold] Yes\n[wary] No\nselected: bold")
    stream.hindsight(tick=1, right=["wary"])
    assert len(query("FROM entries WHERE kind = 'hindsight'", where)) == 2


def test_an_id_with_a_wildcard_in_it_takes_no_other(ledger, where, run):
    decided(ledger, "why?"), decided(ledger, "why1")
    run("erase", "--id", "why?", "--reason", "Asked.", "--yes")
    assert erased(where) == {"why?"}
    assert run("hold", "--id", "why*", "--reason", "Case 1", "--yes").stdout == "hold why?\nhold why1\n"


def test_a_pack_of_it_is_signed_and_proved_complete(ledger, where, run):
    decided(ledger, "a").hold("Case 1"), decided(ledger, "b")
    run("report", "--pack", "pack", "--census", "--id", "a*")
    assert verify("pack").pack.complete == "proved"
