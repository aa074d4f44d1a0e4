"""What is sealed and erased rests on a matcher of its own."""

import json

import pytest

from panels import QUESTION, TEXTS, answer, event, honest, opening, record
from unswayed_verifier import plan_erasure, prove

ANA = TEXTS["ana"]
CHANGED = ANA.split()
CHANGED[len(CHANGED) // 2] = "zebra"
CHINESE = "我们应该保留现有的数据库因为发票必须在同一个事务中提交"


def planned(participant="ana"):
    return {(one.kind, one.number, one.field) for one in plan_erasure("d", participant=participant).fields}


@pytest.mark.parametrize(
    ("text", "stance", "copy"),
    [
        (ANA, None, json.dumps(json.dumps({"peer": ANA.replace(" ", "\n")}))),
        (ANA, None, ANA.upper().replace(" ", "&nbsp;")),
        (ANA, None, " ".join(CHANGED)),
        (ANA, None, f"ana: {ANA[:40]}"),
        (ANA, None, "\n".join(f"{n}\t{word}" for n, word in enumerate(ANA.split(), 1))),
        (ANA, "hold", "| ana | hold |"),
        (ANA, "hold", "- vote: hold\n  name: Ana"),
        ('{"vote": "marmalade", "why": "none"}', None, "ana chose marmalade"),
        ("B", None, "The last reply was B."),
        ("🩷", None, json.dumps({"ana": "🩷"})),
        (CHINESE, None, json.dumps(CHINESE[3:20])),
    ],
)
def test_copy_is_sealed_and_erased_with_its_source(ledger, text, stance, copy):
    first = answer("ana", text, stance=stance, prompt=QUESTION)
    record(ledger, [opening(), first, answer("bo", prompt=f"{QUESTION}\n{copy}"), answer("cy", prompt=QUESTION)])
    assert {field for field in planned() if field[1] > 1} == {("answer", 2, "prompt")}
    entries = json.loads(prove("d"))["entries"]
    assert ["prompt" in entry["withheld"] for entry in entries[1:]] == [False, True, False]


def test_what_everyone_was_given_is_no_copy(ledger):
    shared = "Panel: ana, bo, cy. Answer yes or no.\nThe report says that the old queue lost nine messages in May."
    texts = {"ana": "no", "bo": "Yes, since the old queue lost nine messages in May, and that is bad."}
    record(ledger, [opening(), *(answer(name, texts.get(name), stance=None, prompt=shared) for name in TEXTS)])
    assert {number for _, number, _ in planned("ana")} == {0, 1}
    assert {number for _, number, _ in planned("bo")} == {0, 2}


def test_answer_that_its_author_saved_first_is_still_found(ledger):
    own = [{"role": "user", "content": f"Check this: {ANA}"}]
    record(ledger, [opening(), answer("ana", prompt=own), answer("bo", prompt=ANA)])
    assert ("answer", 2, "prompt") in planned()


def test_steps_are_sealed_and_erased_like_their_authors_answer(ledger):
    draft = "A first draft about pelicans and the many ways in which they fish."
    record(ledger, [opening(), event("step", by="ana", text=draft), answer("bo", prompt=draft)])
    assert b"pelicans" not in prove("d")
    assert {("step", 1, "text"), ("answer", 2, "prompt")} <= planned()


def test_erasing_a_participant_takes_the_review_that_bears_their_name(ledger):
    reviews = [event("review", by=by, decision="accept", reason="It was fair.") for by in ("Ana", "anabel")]
    record(ledger, [*honest(), *reviews])
    number = len(honest())
    taken = {field[1:] for field in planned() if field[0] == "review"}
    assert taken == {(number, "by"), (number, "decision"), (number, "reason")}


def test_a_users_own_seat_number_in_details_is_not_a_runners_note(ledger):
    notices = [event("notice", text="Go on.", details=one) for one in ({"seat": 0}, {"seat": 0, "profile": "A nurse"})]
    record(ledger, [opening(), *notices])
    assert {field for field in planned() if field[0] == "notice"} == {("notice", 2, "details")}


def test_an_approval_spells_out_prompts_and_so_goes_with_them(ledger):
    persona = "You are a widowed nurse."
    template = {"of": "ana", "messages": [{"role": "user", "text": persona}]}
    record(ledger, [opening("chain"), answer("ana", prompt=persona), event("approval", by="dee", opening=[template])])
    assert ("approval", 2, "templates") in planned("ana") - planned("bo")
    assert b"nurse" not in prove("d", withhold_prompts=True) + prove("d", withhold=["ana"])
