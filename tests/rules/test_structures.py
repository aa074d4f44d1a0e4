import json

import pytest

from panels import QUESTION, TEXTS, answer, ending, event, judged, opening

ANA, BO, CY = TEXTS.values()
WITH_MODERATOR = [*TEXTS, {"name": "mo", "role": "moderator"}]
SUMMARY = "One member would keep everything in a single store for the sake of atomic writes."


def s1(*events):
    return judged(*events).gates["S1"]


def shown(by, quoted, text=None, **fields):
    """An answer whose prompt is the question, and then something quoted."""
    return answer(by, text, prompt=f"{QUESTION}\n{quoted}", **fields)


@pytest.mark.parametrize(
    ("structure", "quoted", "expected"),
    [
        (opening("ensemble"), "", "pass"),
        (opening("ensemble"), BO, "fail"),
        (opening("chain"), ANA + BO, "pass"),
        (opening("chain", last_n=2), ANA + BO, "pass"),
        (opening("chain", last_n=1), BO, "pass"),
        (opening("chain", last_n=1), ANA, "fail"),
        (opening("chain", last_n=1), " ".join(ANA.split()[3:16]), "fail"),
        (opening("graph", edges=[["ana", "cy"]]), ANA, "pass"),
        (opening("graph", edges=[["ana", "bo"], ["bo", "cy"]]), ANA, "fail"),
        (opening("graph", edges=[["ana", "cy"], ["bo", "cy"]], last_n=1), BO, "pass"),
        (opening("graph", edges=[["ana", "cy"], ["bo", "cy"]], last_n=1), ANA, "fail"),
        (opening("custom", edges=[["ana", "cy"], ["cy", "ana"]]), ANA, "pass"),
    ],
)
def test_what_the_third_may_see(structure, quoted, expected):
    assert s1(structure, answer("ana"), answer("bo"), shown("cy", quoted)) == expected


def test_expose_and_reveal_count_like_a_prompt():
    start = [opening("chain", last_n=1), answer("ana"), answer("bo")]
    assert s1(*start, event("expose", to="cy", of=["bo"])) == "pass"
    assert s1(*start, event("expose", to="cy", of=["ana", "bo"])) == "fail"
    assert s1(*start, event("reveal", by="ana"), answer("cy")) == "fail"
    assert s1(*start, answer("cy"), event("reveal", by="ana")) == "pass"


def test_window_is_taken_when_the_prompt_is_logged():
    ask = event("ask", to="cy", prompt=QUESTION + ANA)
    assert s1(opening("chain", last_n=1), answer("ana"), ask, answer("bo"), answer("cy", prompt=None)) == "pass"


def test_own_answers_fill_the_window_and_stay_allowed():
    start = [opening("debate", ["ana", "bo"], last_n=1), answer("bo"), shown("ana", BO)]
    start += [shown("bo", ANA + BO, CY, round=2), answer("bo", "And another thing.", round=3)]
    assert s1(*start, shown("ana", ANA + BO + " And another thing.", "No.", round=2)) == "pass"
    assert s1(*start, shown("ana", CY, "No.", round=2)) == "fail"


def test_text_that_an_allowed_source_quotes_is_allowed():
    quoting = f"You wrote: {ANA} I think not."
    start = [opening("chain", last_n=1), answer("ana")]
    assert s1(*start, shown("bo", ANA, quoting), shown("cy", quoting)) == "pass"
    assert s1(*start, shown("bo", ANA, f"ana: {ANA}"), shown("cy", f"bo: ana: {ANA}")) == "pass"
    assert s1(*start, answer("bo", ANA), shown("cy", ANA)) == "pass"


def test_short_answers_in_a_chain():
    start = [opening("chain", last_n=1), answer("ana", "Yes"), shown("bo", "ana: Yes", "Yes")]
    assert s1(*start, shown("cy", "bo: Yes")) == "pass"
    assert s1(*start, shown("cy", "ana: Yes\nbo: Yes")) == "fail"


def test_missing_prompt_or_doubt_is_unproven():
    assert s1(opening("chain"), answer("ana"), answer("bo", prompt=None)) == "unproven"
    assert s1(opening("chain"), answer("ana"), answer("ana", round=2, prompt=None)) == "unproven"
    assert s1(opening("ensemble"), answer("ana", "Kafka"), shown("bo", "Someone likes Kafka")) == "unproven"
    assert s1(opening("ensemble"), event("close")) == "unproven"


def test_moderators_sources_count_as_seen_directly():
    rest = [answer("ana"), answer("bo"), shown("mo", ANA, SUMMARY)]
    assert s1(opening("ensemble", WITH_MODERATOR), *rest) == "pass"
    assert s1(opening("ensemble", WITH_MODERATOR), *rest, shown("cy", SUMMARY)) == "fail"
    assert s1(opening("chain", WITH_MODERATOR, last_n=1), *rest, shown("cy", SUMMARY)) == "fail"
    assert s1(opening("chain", WITH_MODERATOR, last_n=2), *rest, shown("cy", SUMMARY)) == "pass"
    declared = opening("graph", WITH_MODERATOR, edges=[["ana", "mo"], ["mo", "cy"]])
    assert s1(declared, *rest, shown("cy", SUMMARY)) == "pass"


def test_blind_first_has_all_five_gates_and_opens_only_what_was_revealed():
    start = [opening("ensemble", blind_first=True), *map(answer, TEXTS), *ending()[:5]]
    second = shown("ana", BO + CY, "I have come round to counting the jobs first.", round=2)
    assert judged(*start, second, *ending()[5:]).gates == dict.fromkeys(["G1", "G2", "G3", "G4", "S1"], "pass")
    assert s1(*start, second, shown("bo", second["text"], "Good.", round=2)) == "fail"
    leak = judged(opening("chain", blind_first=True), answer("ana"), shown("bo", ANA))
    assert (leak.gates["G1"], leak.gates["S1"]) == ("fail", "pass")


def test_repeating_a_breach_in_ones_own_answer_earns_no_pass():
    assert s1(opening("ensemble"), answer("ana"), shown("bo", ANA, ANA)) == "unproven"


def test_answer_that_was_allowed_at_an_earlier_turn_stays_allowed():
    start = [opening("debate", ["ana", "bo"], last_n=1), answer("ana")]
    later = shown("bo", ANA, "Again.", round=2)
    assert s1(*start, shown("bo", ANA), later) == "pass"
    assert s1(*start, answer("bo"), later) == "pass"
    assert s1(*start, answer("bo", prompt=None), later) == "unproven"


def test_summary_logged_as_a_synthesis_passes_on_its_sources():
    rest = [
        answer("ana"),
        answer("bo"),
        event("ask", to="mo", prompt=QUESTION + ANA + BO),
        event("synthesis", by="mo", text=SUMMARY),
    ]
    assert s1(opening("chain", WITH_MODERATOR), *rest, shown("cy", SUMMARY)) == "pass"
    assert s1(opening("chain", WITH_MODERATOR, last_n=1), *rest, shown("cy", SUMMARY)) == "fail"
    assert s1(opening("ensemble", WITH_MODERATOR), *rest, shown("cy", SUMMARY)) == "fail"


def test_moderator_may_pass_on_what_an_allowed_source_quotes():
    rest = [answer("ana"), shown("bo", ANA, f"{BO} {ANA}"), shown("mo", f"{BO} {ANA}", SUMMARY)]
    assert s1(opening("chain", WITH_MODERATOR, last_n=1), *rest, shown("cy", SUMMARY)) == "pass"


@pytest.mark.parametrize(
    ("one", "other"), [("agent", "agent-2"), ("reviewer", "security-reviewer"), ("gpt-4", "gpt-4.1")]
)
def test_name_inside_another_is_not_accused(one, other):
    answers = [answer(one, "yes"), shown(other, f"{one}: yes", "yes"), shown("cy", f"{other}: yes")]
    assert s1(opening("chain", [one, other, "cy"], last_n=1), *answers) == "pass"


def test_part_of_ones_own_answer_is_not_credited_to_a_peer_who_nearly_said_it():
    ours = "For this order service I would pick SQLite."
    answers = [answer("ana", ours.replace("SQLite", "Postgres")), answer("bo", f"{ours} It needs no server.")]
    assert s1(opening("ensemble"), *answers, shown("bo", f"You said: {ours}", "Still.", round=2)) == "unproven"


@pytest.mark.parametrize(
    ("quoted", "expected"),
    [
        (f"bo: {json.dumps(BO)}", "pass"),
        ("- bo: broker", "pass"),
        (f"Earlier answers: {BO}", "unproven"),
        (f"{BO} Before that, somebody preferred what we already run.", "unproven"),
        (f"{BO} {BO}", "unproven"),
        (f"ana: {BO}", "unproven"),
    ],
)
def test_allowed_answer_is_taken_out_once_and_the_rest_must_be_explained(quoted, expected):
    assert s1(opening("chain", last_n=1), answer("ana"), answer("bo"), shown("cy", quoted)) == expected


def test_structure_passes_on_answers_but_not_steps():
    start = [opening("chain"), event("step", by="ana", text=CY, prompt=QUESTION), answer("ana")]
    assert (s1(*start, shown("bo", ANA)), s1(*start, shown("bo", CY))) == ("pass", "fail")
