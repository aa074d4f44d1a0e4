"""A report leads with the answer, and its figures are true."""

import json
import shlex

import pytest

from evidence.test_later_releases import append_signed
from panels import QUESTION, TEXTS, answer, event, opening, record, with_id
from reports import scenes
from reports.recorded import ANA, BO, CY, FORMATS, commands_in, finished, panel, rechecked, shown, stream, top
from support import cli
from unswayed_verifier import plan_erasure, prove, report
from unswayed_verifier.rules.results import RULES


def data(id="d", **options):
    return json.loads(report(id, format="json", **options))


def test_who_saw_whom_and_the_passage_come_first(ledger):
    finished(ledger, leak=True)
    _, headline, _, passage, *_ = top().split("\n")
    assert "bo saw ana" in headline and f"»{ANA}«" in passage
    assert "bo saw ana" in report("d").split("\n")[2]


def test_a_breach_names_only_what_was_not_allowed(ledger):
    assert "structure, cy saw ana. It broke S1" in top(scenes.breach(ledger))


def test_a_breach_by_someone_who_never_answered_is_named(ledger):
    record(ledger, [opening("ensemble"), answer("ana"), event("ask", to="cy", prompt=TEXTS["ana"])])
    assert "cy saw ana" in top().split("\n")[1] and "<title>cy saw ana</title>" in report("d", format="html")


def test_a_long_stream_keeps_the_ticks_that_it_names(ledger):
    id = scenes.long_stream(ledger)
    assert "The prompt of tick 7 held seer's losing candidate of tick 2." in top(id)
    page = report(id)
    assert [number for number in range(1, 22) if f"### Tick {number} (" in page] == [2, 7, 12, 21]
    assert "and 3 earlier ones" in page and "tick 7 · entry" in page


@pytest.mark.parametrize("format", FORMATS)
def test_unread_text_and_steps_give_away_nothing_sealed(ledger, format):
    opened = panel(ledger)
    opened.step("ana", "step-secret", kind="reasoning", prompt=QUESTION)
    opened.answer("ana", ANA, stance="postgres", prompt=QUESTION)
    opened.answer("bo", BO, prompt=f"{QUESTION} The other panellists voted for an elephantine store.")
    opened.answer("cy", CY, prompt=f"{QUESTION} Somebody said: {ANA}")
    before = report("d", format=format)
    opened.lock_and_reveal()
    after = report("d", format=format)
    for secret in ("step-secret", "elephantine", "several writers"):
        assert secret not in before and secret in after


def test_the_judged_answer_is_the_readers_choice_everywhere(ledger):
    id = scenes.staged(ledger)
    assert cli("show", id).stdout.startswith("VERDICT: PASS")
    last = cli("show", id, "--judge", "last").stdout
    assert "bo saw ana" in last.split("\n")[1] and "1 of 2 last answers is shown" in last and "EARLIER ANSWERS" in last
    assert [row["participant"] for row in data(id, judge="last")["contaminated_answers"]] == ["bo"]
    for which in ([id], []):
        again = json.loads(cli("report", *which, "--judge", "last", "--format", "json").stdout)["recheck"]
        assert rechecked(again) == {id: "fail"}
    (listed,) = json.loads(cli("list", "--judge", "last", "--json").stdout)
    assert [listed[key] for key in ("verdict", "judged", "accounted", "rules")] == ["fail", 2, 1, RULES]


def test_a_summary_gives_the_command_for_each_report_and_no_raw_code(ledger):
    finished(ledger, "-odd id", leak=True)
    opened = panel(ledger, "other")
    opened.attempt("Uh", "no stance", by="bo", prompt="Go")
    summary = report()
    (command,) = commands_in(summary, "show")
    assert cli(*shlex.split(command)[1:]).stdout.startswith("VERDICT: FAIL  -odd id")
    assert "| **FAIL** | Silent Start |" in summary and "A reply was discarded" in summary
    assert "discarded-attempt" not in summary + report("other", format="text")


def test_an_erased_stream_has_no_count_of_wins(ledger):
    stream(ledger, ["bold", "wary"]).retirement("idle", "retire", "It never won")
    assert "In window" not in report("v") and "1 of 2" in shown("v")["VOICES"]
    ledger.erase(plan_erasure("v"), "Retention")
    parts = shown("v")
    assert "0 win" not in parts["RETIREMENTS"] and "is unknown" in parts["RETIREMENTS"]
    assert "0 of 0" not in parts["VOICES"] and "none" not in parts["VOICES"]
    assert "WINS OVER TIME" not in report("v", format="html") and data("v")["unreadable_ticks"] == [1, 2]


def test_an_import_without_times_is_given_none(ledger, home):
    (home / "d.csv").write_text(f"participant,text\nana,{ANA}\nbo,{BO}\n")
    cli("import", "d.csv")
    (id,) = (row["id"] for row in json.loads(cli("list", "--json").stdout))
    for text in (report(id, format="html"), report(id, format="text"), report()):
        assert "imported 20" in text
        assert not any(f"{verb} 20" in text for verb in ("opened", "opened from", "committed", "answered", "closed"))
    assert data(id)["timed"] is False and "unknown  unknown" in cli("list").stdout


def test_first_answers_are_counted_by_participant(ledger):
    record(ledger, [opening(), *map(answer, TEXTS), answer("bo", "On second thoughts, no.")])
    assert "3 of 3 first answers are shown" in top() and "twice" in top()
    record(ledger, with_id("one", [opening(), answer("ana", prompt=None)]))
    assert "The only first answer is not shown" in top("one")


def test_a_card_gives_each_source_or_says_how_many_it_leaves_out(ledger):
    cards = shown(scenes.crowd(ledger, 12, {5: range(5), 11: range(11)}))["CONTAMINATED"].split("- [contaminated]")
    assert cards[1].count("Evidence:") == 5
    assert "and 3 more before answering" in cards[2] and "8 of 11 sources" in cards[2]


def test_like_findings_are_counted(ledger):
    findings = shown(scenes.crowd(ledger, 14, {viewer: [0] for viewer in range(1, 14)}))["FINDINGS"]
    assert findings.count("- [fail]") == 1 and "13 like this" in findings
    assert "others saw someone too" in top("crowd") and len(data("crowd")["findings"]) >= 13


def test_a_passage_and_its_setting_are_cut_between_words(ledger):
    long = " ".join(f"unmistakable{number}" for number in range(300))
    padding = "extraordinarily " * 30
    record(ledger, [opening("observed"), answer("ana", long), answer("bo", prompt=f"{padding}{long} {padding}")])
    known = {*long.split(), "extraordinarily"}
    for text in (top(), shown()["FINDINGS"]):
        (quoted,) = (line for line in text.split("\n") if "»" in line)
        assert set(quoted.translate(dict.fromkeys(map(ord, "│…»«"), " ")).split()) <= known


def test_a_cancelled_panel_says_so_once(ledger):
    opened = panel(ledger)
    opened.answer("ana", ANA, prompt=QUESTION)
    opened.cancel("The model went down")
    assert top().split("\n")[1].startswith("  It was cancelled.") and "closed 20" not in top()
    assert shown()["FINDINGS"].count("The model went down") == 1
    assert data()["cancelled"] == "The model went down" and "cancelled" in cli("list").stdout


def test_what_a_later_release_wrote_is_named_and_accuses_nobody(ledger, home):
    finished(ledger, leak=True)
    ledger.close()
    append_signed(home / "ledger", "d", {"kind": "hologram"})
    append_signed(home / "ledger", "new", {"v": 99})
    (home / "bundle").write_bytes(prove("new"))
    for id, where in (("d", None), ("new", None), ("new", "bundle")):
        assert "Upgrade Unswayed" in top(id, where).split("\n")[1] and "leaves out 1 entry" in top(id, where)
        page = report(id, where, format="html")
        assert 'class="badge fail"' not in page and "arrow fault" not in page and "None was recorded" not in page
        assert len(data(id, where=where)["unknown_entries"]) == 1
    assert "unknown protocol" in report() and "unknown" in cli("list").stdout
    cli("report", "--pack", "pack")


def test_one_who_may_be_an_aggregator_is_not_drawn_as_at_fault(ledger):
    source = {"format": "otel", "file": "trace.json", "sha256": "0" * 64}
    merged = answer("cy", prompt=f"{TEXTS['ana']}\n{TEXTS['bo']}")
    record(ledger, [opening("observed", imported=source, run={"unnamed": [2]}), answer("ana"), answer("bo"), merged])
    page = report("d", format="html")
    assert page.count('class="arrow doubt') == 2 and "perhaps by design" in page
    assert "arrow fault" not in page and "badge fail" not in page and "shape tainted" not in page


def bundle_verdict(home, id="d"):
    (home / "d.bundle.json").write_bytes(prove(id))
    return rechecked("unswayed verify d.bundle.json")[id]


def test_an_unclosed_pass_says_what_its_bundle_shows(ledger, home):
    opened = panel(ledger, names=("ana", "bo"))
    opened.answer("ana", ANA, stance="same", prompt=QUESTION)
    opened.answer("bo", BO, stance="same", prompt=QUESTION)
    opened.lock_and_reveal()
    opened.synthesis("Agreed")
    assert (data()["verdict"], data()["verdict_as_bundle"]) == ("pass", bundle_verdict(home)) == ("pass", "unproven")
    assert "not closed, and a bundle of it shows UNPROVEN" in top() and "but not closed: 1" in top(None)
    assert "it shows UNPROVEN, not PASS" in shown()["CHECK IT YOURSELF"] and "If you were sent" not in report("d")
    opened.close()
    assert data()["verdict_as_bundle"] == bundle_verdict(home) == "pass"
    assert "Every gate passed." in top() and "If you were sent its bundle" in report("d")


def test_a_failure_that_rests_on_sealed_text_says_what_its_bundle_shows(ledger, home):
    opened = panel(ledger)
    opened.answer("ana", ANA, prompt=QUESTION)
    opened.answer("bo", BO, prompt=f"{QUESTION} {ANA}")
    assert data()["verdict_as_bundle"] == bundle_verdict(home) == "unproven"
    assert "it shows UNPROVEN, not FAIL" in shown()["CHECK IT YOURSELF"]
