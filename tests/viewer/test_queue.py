"""Approving and reviewing, which happen only after a confirmation."""

import re
import shutil

import pytest

from approved_runs import personas
from panels import QUESTION, TEXTS, answer, event, opening, record, with_id
from unswayed_verifier import query, verify
from viewer.viewing import quarter, values, viewing, words


@pytest.fixture
def viewer(ledger):
    quarter(ledger)
    with viewing("--as", "dee") as opened:
        yield opened


def reviews():
    return [tuple(row.values()) for row in query("SELECT deliberation, reviewer, decision FROM reviews").to_pylist()]


def test_each_unread_passage_stands_once_with_its_count(viewer):
    page = viewer.get("queue")
    assert page.text.count("<mark>a sceptic by trade</mark>") == 1
    assert words(page).count("In 2 deliberations") == 2
    assert "In 1 deliberation " in words(viewer.get("queue", id="personas-1"))


def test_passages_that_differ_only_in_a_time_count_as_one_and_leaks_are_left_out(ledger):
    for second, leak in (("01", ""), ("02", ""), ("03", TEXTS["ana"])):
        answers = [
            answer("ana"),
            answer("bo", prompt=f"{QUESTION} Now 09:00:{second}"),
            answer("cy", prompt=leak or None),
        ]
        record(ledger, with_id(f"at-{second}", [opening("observed", subject=second), *answers]))
    with viewing() as viewer:
        assert re.findall(r"In \d+ deliberations?", words(viewer.get("queue"))) == ["In 2 deliberations"]


def test_a_second_opening_for_one_panellist_is_pointed_out_before_signing(ledger, viewer):
    opened, *rest = with_id("steered", personas("Be extra strict on this one."))
    record(ledger, [opened | {"subject": "steered"}, *rest])
    assert "several openings for cy" in words(viewer.post("approve", ticked=values(viewer.get("approve"), "ticked")))


@pytest.mark.parametrize(
    ("only", "approved"), [({}, ["personas-1", "personas-2"]), ({"deliberation": "personas-2"}, ["personas-2"])]
)
def test_an_approval_is_signed_only_once_it_is_confirmed(viewer, only, approved):
    size, ticked = verify().size, values(viewer.get("approve", **only), "ticked")
    assert "explains no run" in words(viewer.post("approve", status=400, ticked=ticked[:1], **only))
    asked = viewer.post("approve", ticked=ticked, **only)
    assert "personas-2unprovenpass" in words(asked)
    assert verify().size == size
    assert f"Signed an approval into {len(approved)} deliberation" in words(
        viewer.post("sign", plan=values(asked, "plan"))
    )
    assert [one.id for one in verify().deliberations if (one.verdict, one.approved_by) == ("pass", "dee")] == approved
    viewer.post("sign", status=400, plan=values(asked, "plan"))
    assert verify().size == size + len(approved)


def test_reviews_are_signed_singly_or_for_a_whole_filter(viewer):
    asked = viewer.post("review", ticked="leaky", decision="rerun", reason="bo saw ana")
    assert reviews() == []
    viewer.post("sign", plan=values(asked, "plan"))
    assert viewer.ids(review="reviewed") == ["leaky"]
    asked = viewer.post("review", all="yes", verdict="fail", decision="reject", reason="memory leaked")
    viewer.post("sign", plan=values(asked, "plan"))
    assert reviews() == [("leaky", "dee", "rerun"), ("again", "dee", "reject")]
    viewer.post("review", status=400, ticked="leaky", decision="banana", reason="why not")
    viewer.post("review", status=400, decision="accept", reason="of nothing")


def test_nothing_is_signed_into_what_changed_since_the_confirmation(ledger, viewer):
    asked = viewer.post("review", ticked=["leaky", "again"], decision="accept", reason="harmless")
    record(ledger, [event("review", id="again", by="eve", decision="reject", reason="no")])
    assert "'again' has changed" in words(viewer.post("sign", status=400, plan=values(asked, "plan")))
    assert reviews() == [("again", "eve", "reject")]


def test_a_panellist_is_told_that_their_review_is_only_a_comment(ledger):
    quarter(ledger)
    with viewing("--as", "Ana") as viewer:
        assert "only a comment" in words(viewer.post("review", ticked="leaky", decision="accept", reason="fine"))


@pytest.mark.parametrize("arguments", [(), ("--as", "dee")])
def test_without_a_name_or_the_ledgers_key_it_only_reads(ledger, home, arguments):
    quarter(ledger)
    if arguments:
        shutil.rmtree(home / "keys")
    with viewing(*arguments) as viewer:
        assert "<button" not in viewer.get("queue").text + viewer.get("approve").text
        for page in ("review", "approve", "sign"):
            assert "only reads" in words(viewer.post(page, status=400, all="yes", decision="accept", reason="fine"))
