"""The proof that no rewording can be in a prompt, and the origins of what cannot be searched."""

import pytest

from panels import QUESTION, TEXTS, answer, codes, event, judged, opening, status
from unswayed.drafting.events import to_event
from unswayed.drafting.scratch import Scratch
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.view import View

ANA, BO, CY = TEXTS.values()
ASKED = {"role": "user", "content": QUESTION}
PERSONA = {"role": "system", "content": "You run the night shift."}


def run(*events, names=("ana", "bo")):
    return judged(opening("observed", names), *events)


def bo(*events):
    one = status(run(*events), "bo")
    return one.status, one.accounted, one.new_words


def test_one_shared_prompt_is_accounted_even_when_called_in_turn():
    assert bo(answer("ana", prompt=[PERSONA, ASKED]), answer("bo", prompt=[PERSONA, ASKED])) == ("independent", True, 0)


def test_prompt_of_ones_own_is_accounted_only_if_logged_first():
    ask = event("ask", to="bo", prompt=[PERSONA, ASKED])
    assert bo(ask, answer("ana"), answer("bo", prompt=None)) == ("independent", True, 0)
    assert bo(answer("ana"), ask, answer("bo", prompt=None)) == ("independent", False, 5)
    assert bo(event("step", by="ana", text="Hm."), ask, answer("bo", prompt=None)) == ("independent", False, 5)


def test_only_a_recorded_output_is_ones_own():
    again = answer("bo", prompt=[ASKED, {"role": "assistant", "content": "Perhaps a broker."}])
    assert bo(answer("ana"), event("step", by="bo", text="Perhaps a broker.", prompt=QUESTION), again)[1]
    assert bo(answer("ana"), again) == ("independent", False, 3)


@pytest.mark.parametrize(
    "events",
    [
        [answer("bo", prompt=[{**ASKED, "name": "mostly_for_tables"}])],
        [event("notice", text="Think again."), answer("bo")],
        [event("attempt", by="bo", text="?", reason="empty", prompt="Think again."), answer("bo")],
        [event("ask", to="ana", prompt="Think again."), answer("bo", prompt="Think again.")],
    ],
)
def test_anything_first_logged_after_a_peers_output_is_unaccounted(events):
    assert bo(answer("ana"), *events)[:2] == ("independent", False)


def test_failed_call_is_no_output():
    failure = event("step", by="ana", text="", kind="failure", prompt=QUESTION)
    assert bo(failure, answer("bo", prompt=[PERSONA, ASKED]), answer("ana"))[1]


def test_persons_independent_answer_is_accounted_and_an_exposed_one_is_not():
    people = [{"name": name, "kind": "person"} for name in TEXTS]
    events = [answer("ana", prompt=None), event("notice", text="Two minutes."), answer("bo", prompt=None)]
    judgement = run(*events, event("expose", to="cy", of=["ana"]), answer("cy", prompt=None), names=people)
    assert [one.accounted for one in judgement.answers] == [True, True, False]


def test_new_text_is_what_is_left_to_read_as_recorded():
    scratch = Scratch()
    events = [
        opening("observed"),
        answer("ana"),
        answer("bo", prompt=f"Mind C:\\new & 10⁶ rows.\n{QUESTION}\nBe brief."),
    ]
    records = [scratch.append(to_event(one)) for one in events]
    ana, later = judge(View(scratch.chains["d"], records)).assessed
    assert (ana.new_text, later.new_text) == ([], ["Mind C:\\new & 10⁶ rows.", "Be brief."])


def opaque(hash, **fields):
    return [{"hash": hash, "what": "a thing", **fields}]


def test_opaque_item_has_an_origin_too():
    ana = answer("ana", opaque=opaque("image"), issued=["reply-1"])
    assert bo(ana, answer("bo", opaque=opaque("image")))[:2] == ("independent", True)
    assert bo(ana, answer("bo", opaque=opaque("other")))[0] == "unknown"
    assert status(run(ana, answer("bo", opaque=opaque("reply-1"))), "bo").saw == ["ana"]
    own = event("step", by="bo", text="Hm.", prompt=QUESTION, issued=["reply-1"])
    assert bo(ana, own, answer("bo", opaque=opaque("reply-1")))[:2] == ("independent", True)


def test_id_that_a_peer_issues_later_in_the_log_is_a_doubt():
    assert bo(answer("bo", opaque=opaque("reply-1")), answer("ana", issued=["reply-1"]))[0] == "unknown"


def test_field_that_is_not_understood_is_a_warning_if_it_was_sent_before_any_output():
    judgement = run(*(answer(name, opaque=opaque("field", unknown=True)) for name in ("ana", "bo")))
    assert (judgement.verdict, codes(judgement)) == ("pass", {"unknown-field"})


def test_call_that_never_ended_puts_later_new_text_in_doubt():
    ask = event("ask", to="ana", prompt=QUESTION, call="1")
    later = answer("bo", prompt=f"{QUESTION} Use the data")
    assert bo(ask, later, answer("ana"))[0] == "unknown"
    assert bo(ask, answer("bo"), answer("ana"))[:2] == ("independent", True)
    assert bo(ask, later, answer("ana", "A broker.", prompt=None, call="1"))[0] == "independent"
