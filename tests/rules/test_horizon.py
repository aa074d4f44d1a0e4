"""What was logged before a peer could have spoken needs no other explanation."""

import pytest

from outcomes import ASKED, HINT, MODERATED, PERSONA, approval, ask, blind, bo, framed, g1, said, step
from panels import QUESTION, answer, event

OWN = [PERSONA, ASKED]
ASK_BO, BO_ANSWERS = ask("bo", OWN), answer("bo", prompt=None)
FILE = {"format": "rows", "sha256": "0" * 64, "file": "runs.csv"}
TASK = "Compare a queue in the database with a hosted broker, for a team of five."


@pytest.mark.parametrize(
    "moment",
    [
        step("ana", "Hm."),
        step("ana", "", kind="reasoning", issued=["sealed-thoughts"]),
        event("attempt", by="ana", text="Hm.", reason="no stance", prompt=QUESTION),
        event("streaming", by="ana"),
        ask("ana", call="never ended"),
    ],
    ids=["step", "sealed step", "attempt", "streamed reply", "call that never ended"],
)
def test_prompt_is_early_only_before_a_peers_first_moment(moment):
    assert blind(ask("ana"), ASK_BO, moment, answer("ana"), BO_ANSWERS) == "pass"
    assert blind(ask("ana"), moment, ASK_BO, answer("ana"), BO_ANSWERS) == "unread"


def test_call_that_ended_or_failed_moves_no_horizon_by_its_start():
    assert blind(ask("ana", call="1"), ASK_BO, answer("ana", prompt=None, call="1"), BO_ANSWERS) == "pass"
    assert blind(step("ana", "", kind="failure"), ASK_BO, answer("ana"), BO_ANSWERS) == "pass"


def test_ones_own_output_is_no_horizon():
    assert blind(ask("ana"), step("bo", "Hm."), bo(said("user", "Go on.")), answer("ana", prompt=None)) == "pass"


def test_prompt_that_is_logged_with_the_first_output_is_early():
    assert blind(ask("ana"), answer("bo", prompt=OWN), answer("ana", prompt=None)) == "pass"


def test_moderator_moves_no_horizon_until_a_panellist_has_spoken():
    asks = [answer("mo", TASK), ask("ana"), ASK_BO]
    assert blind(*asks, answer("ana", prompt=None), BO_ANSWERS, names=MODERATED) == "pass"
    relayed = [ask("bo"), step("ana", "Hm."), answer("mo", TASK), answer("ana", prompt=[ASKED, said("user", HINT)])]
    assert blind(*relayed, BO_ANSWERS, names=MODERATED) == "unread"


@pytest.mark.parametrize(("asked_at", "expected"), [(5, "pass"), (10, "pass"), (20, "unread")])
def test_claimed_times_that_contradict_the_order_undo_it(asked_at, expected):
    asks = [ask("ana", at=1), ASK_BO | {"at": asked_at}]
    assert blind(*asks, answer("ana", prompt=None, at=10), BO_ANSWERS | {"at": 30}) == expected


def test_order_of_an_event_file_counts_and_that_of_another_tools_file_does_not():
    events = [ask("ana"), ASK_BO, answer("ana", prompt=None), BO_ANSWERS]
    assert blind(*events, imported=FILE | {"format": "events"}) == "pass"
    assert blind(*events, imported=FILE) == "unread"
    assert blind(*(one | {"at": time} for time, one in enumerate(events, 1)), imported=FILE) == "pass"


def test_file_without_times_passes_only_if_all_have_one_opening():
    names = ("ana", "bo", "cy")
    assert blind(*map(answer, names), names=names, imported=FILE) == "pass"
    hinted = [answer(name, prompt=f"{QUESTION} {HINT}") for name in ("bo", "cy")]
    assert blind(*hinted, answer("ana"), names=names, imported=FILE) == "unread"
    with_a_person = [{"name": "ana", "kind": "person"}, "bo", "cy"]
    assert blind(*hinted, answer("ana", prompt=None), names=with_a_person, imported=FILE) == "unread"


def test_same_holds_in_a_file_without_times_only_if_all_have_an_opening():
    asked = [answer(name, prompt=[said("system", f"Be {name}."), ASKED]) for name in ("bo", "cy")]
    approved = approval(*(framed(said("system", f"Be {name}."), "{{same:q}}", of=name) for name in ("bo", "cy")))
    assert g1(*asked, approved, names=("bo", "cy"), imported=FILE) == "approved"
    with_a_person = [{"name": "ana", "kind": "person"}, "bo", "cy"]
    assert g1(*asked, answer("ana", prompt=None), approved, names=with_a_person, imported=FILE) == "unread"
