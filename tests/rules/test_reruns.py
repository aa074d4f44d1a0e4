"""What a panel's prompts may hold of the earlier run that it repeats."""

import pytest

from panels import QUESTION, TEXTS, answer, codes, event, judged, opening, status, with_id
from reruns import ANYTHING, FRESH, MEMORY, run


def rerun(prompts, **fields):
    return judged(*run("first", **fields), *run("d", prompts, FRESH, **fields))


@pytest.mark.parametrize("prompts", [{"bo": MEMORY}, {"ana": MEMORY, "bo": MEMORY}, {"bo": TEXTS["ana"]}])
def test_a_peers_earlier_answer_is_contact_with_the_same_subject_and_a_doubt_without(prompts):
    failed, doubted = rerun(prompts, subject="file 7"), rerun(prompts)
    assert (failed.verdict, status(failed, "bo").saw, status(failed, "ana").status) == ("fail", ["ana"], "independent")
    assert "in the earlier run 'first'" in failed.findings[0].message and "rerun" in codes(failed)
    assert (doubted.verdict, codes(doubted)) == ("unproven", {"unknown"})


def test_a_subject_is_the_same_in_any_case_and_with_any_spaces():
    again = run("d", {"bo": MEMORY}, FRESH, subject="JO\u0308RG\u00a0 WEISS", question="Another?")
    assert judged(*run("first", subject="Jörg Weiß"), *again).verdict == "fail"


def test_no_approval_lifts_it():
    turns = [answer("ana", FRESH["ana"]), answer("bo", FRESH["bo"], prompt=MEMORY), ANYTHING]
    assert judged(opening("observed", ("ana", "bo")), *turns).verdict == "pass"
    assert judged(*run("first"), opening("observed", ("ana", "bo")), *turns).verdict == "unproven"


def test_a_stance_under_a_name_counts():
    assert rerun({"bo": f"{QUESTION}\nana: database"}, subject="file 7").verdict == "fail"


@pytest.mark.parametrize(("memory", "verdict"), [("ana: deny", "fail"), ("ana: verdict", "pass"), ("ana: pay", "pass")])
def test_a_value_of_an_answer_in_json_counts_under_a_name(memory, verdict):
    opened, ask, _, _, _, close = run("first", subject="file 7")
    answers = [answer(name, '{"verdict": "deny"}', stance=None) | {"id": "first"} for name in ("ana", "bo")]
    again = run("d", {"bo": f"{QUESTION}\nLast run, {memory}."}, FRESH, subject="file 7")
    assert judged(opened, ask, *answers, close, *again).verdict == verdict


def test_a_question_that_was_taken_from_a_prompt_excuses_nothing():
    again = run("d", {"ana": MEMORY, "bo": MEMORY}, FRESH, subject="file 7", question=MEMORY)
    assert judged(*run("first", subject=" FILE  7"), *again).verdict == "fail"


def test_an_honest_rerun_passes_with_a_warning_only_for_a_subject():
    assert (rerun({}).verdict, codes(rerun({}))) == ("pass", set())
    assert (rerun({}, subject="file 7").verdict, codes(rerun({}, subject="file 7"))) == ("pass", {"rerun"})


def test_only_the_latest_run_with_that_subject_is_repeated():
    again = run("d", {"bo": MEMORY}, FRESH, subject="file 7")
    assert judged(*run("a", subject="file 7"), *run("b", texts=FRESH, subject="file 8"), *again).verdict == "fail"
    assert codes(judged(*run("b", subject="file 8"), *again)) == set()


def test_ones_own_earlier_answer_is_no_evidence_even_if_a_peer_wrote_the_same():
    alike = dict.fromkeys(TEXTS, TEXTS["ana"])
    again = run("d", {"bo": f"You said: {TEXTS['ana']}"}, FRESH, subject="file 7")
    assert judged(*run("first", texts=alike, subject="file 7"), *again).verdict == "pass"


def test_what_the_author_had_been_given_is_no_evidence():
    first = run("first", {"ana": f"The handbook: {TEXTS['ana']}"}, subject="file 7")
    assert judged(*first, *run("d", {"bo": TEXTS["ana"]}, FRESH, subject="file 7")).verdict == "pass"


def chain(id):
    turns = [answer("ana"), answer("bo", prompt=f"{QUESTION} ana: {TEXTS['ana']}"), event("close")]
    return with_id(id, [opening("chain", ("ana", "bo"), subject="file 7"), *turns])


def test_an_allowed_answer_may_be_word_for_word_the_earlier_one():
    assert judged(*chain("first"), *chain("d")).verdict == "pass"


def test_a_structure_allows_nothing_of_the_earlier_run():
    breached = rerun({"bo": MEMORY}, subject="file 7", protocol="ensemble")
    assert (breached.gates, codes(breached)) == ({"S1": "fail"}, {"breach", "rerun"})


def test_an_author_who_is_not_on_this_panel_gives_only_a_doubt():
    again = run("d", {"bo": TEXTS["ana"]}, FRESH, names=("cy", "bo"), subject="file 7")
    assert judged(*run("first", subject="file 7"), *again).verdict == "unproven"


@pytest.mark.parametrize(("place", "verdict"), [(0, "unproven"), (2, "pass")])
def test_a_moderator_who_recalls_taints_only_what_follows(place, verdict):
    turns = [answer("ana", FRESH["ana"]), answer("bo", FRESH["bo"])]
    turns.insert(place, answer("chair", "Think it over.", prompt=MEMORY))
    names = ("ana", "bo", {"name": "chair", "role": "moderator"})
    assert judged(*run("first"), opening("observed", names), *turns).verdict == verdict


def test_going_on_from_a_peers_earlier_reply_by_its_id_is_contact():
    first, again = run("first", subject="file 7"), run("d", texts=FRESH, subject="file 7")
    first[3]["issued"], again[2]["opaque"] = ["resp"], [{"hash": "resp", "what": "the id of an earlier reply"}]
    assert status(judged(*first, *again), "bo").saw == ["ana"]


def test_an_output_that_came_after_the_prompt_is_not_looked_for():
    first, again = run("first", subject="file 7"), run("d", {"bo": TEXTS["ana"]}, FRESH, subject="file 7")
    assert judged(*first[:3], *again, *first[3:]).verdict == "pass"


def test_a_gap_takes_back_a_pass_but_no_failure():
    gap = event("gap", reason="a span came late")
    assert (judged(*run("d"), gap).verdict, codes(judged(*run("d"), gap))) == ("unproven", {"gap"})
    assert judged(*run("first", subject="7"), *run("d", {"bo": MEMORY}, subject="7"), gap).verdict == "fail"
