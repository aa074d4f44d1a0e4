"""Where the record does not hold all that someone read, no approval helps."""

import pytest

from outcomes import ANA, BO, HINT, TWO, approval, ask, blind, bo, framed, g1, g1_without, said, step
from panels import QUESTION, answer, codes, event, judged, opening, status

ANYTHING = approval(framed("{{outside:all}}"), messages=["{{outside:all}}"])
UNPROMPTED = answer("bo", prompt=None)


def opaque(hash, **fields):
    return [{"hash": hash, "what": "a thing", **fields}]


@pytest.mark.parametrize(
    "gap",
    [
        *(answer("bo", prompt=blank) for blank in (None, "", " \n", [], [said("user", " ")])),
        answer("bo", prompt_gap="far more tokens were read than were logged"),
        answer("bo", prompt="Start of it [... 1,204 characters omitted ...] end of it."),
        answer("bo", prompt="Here is the cont... [truncated]"),
        answer("bo", prompt="Here is the cont… (+300 chars)"),
        answer("bo", opaque=opaque("image")),
        answer("bo", f'As ana put it, "{ANA}"'),
        answer("bo", f"> {ANA}\n\n+1 to ana here."),
    ],
)
def test_gap_is_unknown_whatever_is_approved(gap):
    assert blind(answer("ana"), gap, ANYTHING) == "unknown"


def test_prompt_that_is_not_whole_can_still_convict():
    assert blind(answer("ana"), answer("bo", prompt=ANA, prompt_gap="cut")) == "fail"


@pytest.mark.parametrize(("prompt", "expected"), [("Cont... [truncated]", "unknown"), ("A (truncated) page.", "pass")])
def test_prompts_that_were_cut_alike_may_have_differed(prompt, expected):
    assert blind(answer("ana", prompt=prompt), answer("bo", prompt=prompt)) == expected


def test_old_prompt_does_not_cover_a_new_answer():
    judgement = judged(opening("observed"), answer("ana"), answer("ana", "Still.", prompt=None, round=2))
    assert [one.status for one in judgement.answers] == ["independent", "unknown"]


@pytest.mark.parametrize("kind", [{}, {"kind": "tool call"}, {"kind": "reasoning"}, {"kind": "lookup"}])
def test_step_of_any_kind_needs_the_prompt_that_followed_it(kind):
    taken = step("bo", "Hm.", **kind)
    assert blind(answer("ana"), taken, UNPROMPTED) == "unknown"
    assert blind(answer("ana"), taken, answer("bo")) == "pass"
    assert blind(answer("ana"), taken | {"call": "c"}, UNPROMPTED | {"call": "c"}) == "pass"
    assert blind(taken, UNPROMPTED, answer("ana")) == "pass"


def test_opaque_item_needs_an_origin():
    ana = answer("ana", opaque=opaque("image"))
    assert blind(ana, answer("bo", opaque=opaque("image"))) == "pass"
    assert blind(ana, answer("bo", opaque=opaque("other"))) == blind(ana, answer("bo")) == "unknown"
    assert blind(answer("ana"), step("bo", "Hm.", issued=["r"]), answer("bo", opaque=opaque("r"))) == "pass"


def test_field_that_is_not_understood_is_a_warning_if_it_was_sent_before_any_output():
    judgement = judged(opening("observed", TWO), *(answer(name, opaque=opaque("f", unknown=True)) for name in TWO))
    assert (judgement.verdict, codes(judgement)) == ("pass", {"unknown-field"})


@pytest.mark.parametrize(
    ("text", "marks", "expected"),
    [
        (ANA, {"issued": ["reply-1"]}, "unknown"),
        (ANA, {"run": {"cached": True}}, "unknown"),
        (ANA, {"issued": ["reply-2"]}, "pass"),
        (BO, {"issued": ["reply-1"]}, "pass"),
    ],
    ids=["one id and one text", "a cache hit", "only one text", "only one id"],
)
def test_one_cached_reply_does_not_fill_two_seats(text, marks, expected):
    assert blind(answer("ana", issued=["reply-1"]), answer("bo", text, **marks)) == expected


@pytest.mark.parametrize(("field", "number"), [("text", 1), ("prompt", 1), ("prompt", 2)])
def test_erased_text_neither_passes_nor_accuses(field, number):
    assert g1_without(field, number, answer("ana"), bo(said("user", ANA)), ANYTHING) == "unknown"


def test_opening_that_cannot_be_compared_is_not_offered_for_approval():
    assert g1_without("prompt", 1, answer("ana"), answer("bo")) == "unknown"
    assert g1(answer("ana"), answer("bo")) == "pass"


def test_doubt_stays_with_its_reader():
    events = [opening("observed"), answer("ana"), ask("bo", f"{QUESTION} {HINT}"), UNPROMPTED, answer("bo", round=2)]
    assert status(judged(*events), "bo", 2).status == "unknown"


@pytest.mark.parametrize(
    "later",
    [
        ask("bo", HINT),
        step("bo", "Hm.", HINT),
        event("expose", to="bo", of=["ana"]),
        event("notice", text=HINT),
        event("remark", by="ana", text=HINT),
    ],
    ids=lambda later: later["event"],
)
def test_an_answer_is_not_cleared_by_being_logged_before_what_came_first(later):
    answers = [answer("ana", at="2026-12-31T10:00:10Z"), answer("bo", at="2026-12-31T10:00:30Z")]
    assert g1(*answers, later | {"at": "2026-12-31T10:00:20Z"}) == "unknown"
    assert g1(*answers, later | {"at": "2026-12-31T10:00:30Z"}) == g1(*answers, later) == "pass"


def test_a_result_without_its_call_is_told_how_to_record_one():
    result = bo(said("tool", "Clean.", "lookup"))
    (finding,) = judged(opening("observed", TWO), ask("bo"), answer("ana"), result).findings
    assert finding.code == "unread" and "Record a `step` with its `tool`" in finding.message
