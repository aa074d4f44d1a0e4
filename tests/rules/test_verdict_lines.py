import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from outcomes import approval, framed
from panels import QUESTION, TEXTS, answer, event, honest, leaky, opening, record, sayings, stream, tick, with_id
from support import cli, lines
from unswayed import InputError
from unswayed_verifier import check

PERSONAS = [answer(name, prompt=f"You are {name}, a careful engineer. {QUESTION}") for name in TEXTS]
APPROVED = approval(*(framed(one["prompt"], of=one["by"]) for one in PERSONAS))


def checked(events, *flags, status=0):
    Path("run.jsonl").write_text(lines(events), encoding="utf-8")
    return cli("check", "run.jsonl", *flags, status=status).stdout


def test_verdict_line_says_what_a_pass_covers():
    assert "G4 pass  (3 answers judged, 3 accounted)" in checked(honest(), "--require", "accounted")
    later = answer("bo", "Fine.", prompt=TEXTS["ana"], round=2)
    printed = checked([opening("observed"), *PERSONAS, later, APPROVED])
    assert "G1 pass  (3 of 4 answers judged, 1 accounted" in printed and "dee" in printed


def test_results_name_their_rules():
    result = json.loads(checked(honest(), "--json"))
    assert (result["rules"], result["deliberations"][0]["rules"]) == (3, 3)
    assert "Rules: version 3." in checked(honest())


def test_unaccounted_answer_is_exit_4_only_where_that_is_required(ledger):
    record(ledger, [opening("observed"), *PERSONAS, APPROVED])
    cli("verify")
    printed = cli("verify", "--require", "accounted", "--junit", "out.xml", status=4).stdout
    assert "not accounted: it rests on the approval of dee. Log every prompt before the first answer" in printed
    assert ElementTree.parse("out.xml").find(".//testcase[@name='accounted']/error") is not None


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ([opening("ensemble"), *map(answer, TEXTS)], 0),
        ([opening("ensemble"), *PERSONAS, APPROVED], 4),
        ([opening("ensemble"), APPROVED, *PERSONAS], 0),
        ([opening("chain"), answer("ana"), answer("bo", prompt=QUESTION + TEXTS["ana"])], 0),
        ([opening("observed"), answer("ana"), answer("bo", prompt=TEXTS["ana"])], 1),
        ([opening()], 4),
        ([stream(), tick(sayings(1), "scout")], 4),
    ],
)
def test_requirement_covers_what_should_be_blind_and_nothing_is_not_enough(events, status):
    checked(events, "--require", "accounted", status=status)


def test_many_like_findings_are_one_line_and_a_rare_one_keeps_its_own():
    names = [f"respondent {number}" for number in range(500)]
    absent = [event("absent", by=name, reason="NA") for name in names * 4]
    events = [opening("observed", [*names, "ana", "bo"]), *absent, answer("ana"), answer("bo", prompt=None)]
    printed = checked(events, status=4).splitlines()
    assert len(printed) == 5
    assert "bo's answer cannot be shown independent" in printed[1]
    assert printed[2].endswith("respondent 3, respondent 4 and 495 more)") and "2,000 like this" in printed[2]


def test_like_findings_of_many_deliberations_are_one_line_too():
    unprompted = [opening("observed"), *(answer(name, prompt=None) for name in TEXTS)]
    events = [one for number in range(70) for one in with_id(f"q{number}", unprompted)]
    printed = checked([*events, *leaky()], status=1).splitlines()
    (counted,) = [line for line in printed if "cannot be shown independent" in line]
    assert counted.startswith("In 70 deliberations, first in q0: G1 unproven") and "210 like this" in counted
    assert sum(line.startswith("UNPROVEN") for line in printed) == 70 and "bo saw ana" in printed[71]


def test_choice_of_answer_is_checked():
    with pytest.raises(InputError, match='"first" or "last"'):
        check(honest(), judge="final")
