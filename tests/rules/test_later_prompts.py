"""A later prompt keeps the opening, and each further message is explained by itself."""

import json

import pytest

from outcomes import (
    ASKED,
    HINT,
    MODERATED,
    PERSONA,
    TWO,
    approval,
    ask,
    blind,
    bo,
    framed,
    g1,
    g1_without,
    s1,
    said,
    step,
)
from panels import QUESTION, answer, codes, event, judged, opening

ANA_FIRST, DRAFT = answer("ana"), "Perhaps a broker."
OPTIONS = [said("user", f"Option: {name}") for name in ("table", "broker", "files")]
CALL = step("bo", '{"q": "queues"}', tool="search")
CALLED, FOUND = said("assistant", CALL["text"]), said("tool", "Three articles.")
SEARCH = approval(sources=["search"])
TASK = "Compare a queue in the database with a hosted broker, for a team of five."


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ([*OPTIONS, said("assistant", DRAFT)], "pass"),
        (OPTIONS, "pass"),
        (OPTIONS[:2], "unread"),
        (OPTIONS[::-1], "unread"),
        ([*OPTIONS, said("assistant", DRAFT), OPTIONS[1]], "unread"),
        ([*OPTIONS, said("assistant", f"{DRAFT}\u200b")], "unread"),
        ([*OPTIONS, said("assistant", DRAFT, "ana")], "unread"),
        ([*OPTIONS, said("assistant", f"{DRAFT} Or not.")], "unread"),
        ([*OPTIONS, said("user", "Next reveal.")], "unread"),
    ],
    ids="own,trimmed,subset,order,repeat,own and unseen,own under a name,own and more,a server's words".split(","),
)
def test_later_prompt_keeps_the_whole_opening_and_adds_only_what_is_explained(prompt, expected):
    assert blind(step("bo", DRAFT, OPTIONS), answer("ana", prompt=OPTIONS), answer("bo", prompt=prompt)) == expected


def test_own_output_in_a_users_message_is_explained_only_in_a_structure():
    events = [ANA_FIRST, step("bo", DRAFT), bo(said("user", DRAFT))]
    assert (g1(*events), s1(*events)) == ("unread", "pass")


@pytest.mark.parametrize("templates", [[], [framed(PERSONA, ASKED), framed(ASKED)]])
def test_a_peer_cannot_decide_which_tools_a_later_prompt_keeps(templates):
    tools, persona = [said("tools", "search"), said("tools", "notes")], [PERSONA] if templates else []
    before = [approval(*templates, sources=["search"]), answer("ana", prompt=[ASKED, *tools])]
    before.append(step("bo", "rates", [*persona, ASKED, *tools], tool="search"))
    later = [*persona, ASKED, said("tool", "They are flat.", "search")]
    outcomes = [blind(*before, answer("bo", prompt=[*later, *kept])) for kept in (tools, tools[:1], [])]
    assert outcomes == ["approved", "unread", "unread"]


def test_later_prompt_may_drop_tool_choice_and_no_tool():
    tool, choice = said("tools", "search"), said("tools", "required", "tool_choice")
    start = [step("bo", DRAFT, [tool, choice, ASKED]), answer("ana", prompt=[tool, choice, ASKED])]
    assert blind(*start, answer("bo", prompt=[tool, ASKED])) == "pass"
    assert blind(*start, answer("bo", prompt=[choice, ASKED])) == "unread"


def test_message_that_was_logged_early_is_explained_only_for_its_reader():
    start = [ask("ana"), ask("bo")]
    assert blind(*start, ask("bo", [ASKED, PERSONA]), ANA_FIRST, bo(PERSONA)) == "pass"
    assert blind(*start, ask("ana", [ASKED, PERSONA]), ANA_FIRST, bo(PERSONA)) == "unread"


@pytest.mark.parametrize("shown", ['{"b": true, "a": "é"}', '{"a":"\\u00e9","b":true}', "{'a': 'é', 'b': True}"])
def test_own_output_may_come_back_in_any_serialisation(shown):
    assert blind(ANA_FIRST, step("bo", '{"a": "é", "b": true}'), bo(said("assistant", shown))) == "pass"


def test_result_that_was_logged_as_a_step_is_not_ones_own():
    assert blind(ANA_FIRST, CALL, step("bo", HINT, None), bo(CALLED, said("assistant", HINT))) == "unread"


@pytest.mark.parametrize(
    ("call", "results", "expected"),
    [
        (CALL, [FOUND], "approved"),
        (CALL, [FOUND | {"name": "search"}], "approved"),
        (CALL, [FOUND | {"name": "board"}], "unread"),
        (CALL, [FOUND, said("tool", HINT)], "unread"),
        (CALL, [said("user", "Three articles.")], "unread"),
        (CALL | {"tool": "board"}, [FOUND], "unread"),
        (CALL | {"tool": "board"}, [FOUND | {"name": "search"}], "unread"),
        (step("bo", CALL["text"], kind="draft"), [FOUND | {"name": "search"}], "unread"),
    ],
)
def test_each_call_to_a_source_explains_one_result(call, results, expected):
    assert blind(ANA_FIRST, call, bo(CALLED, *results), SEARCH) == expected
    assert blind(ANA_FIRST, call, bo(CALLED, *results)) == "unread"


@pytest.mark.parametrize(("tools", "expected"), [([], "unread"), (["search"], "approved"), (["search", "x"], "unread")])
def test_call_without_a_name_needs_every_tool_on_offer_to_be_a_source(tools, expected):
    asked = [*(said("tools", f"{name}\nIt helps.") for name in tools), ASKED]
    events = [answer("ana", prompt=asked), step("bo", CALL["text"], asked), answer("bo", prompt=[*asked, FOUND])]
    assert blind(*events, SEARCH) == expected


@pytest.mark.parametrize(("field", "value"), [("tool", "board"), ("kind", "draft"), ("run", {"tool": "board"})])
def test_erasing_what_a_step_was_makes_it_no_call_to_a_source(field, value):
    events = [ANA_FIRST, step("bo", CALL["text"], **{field: value}), bo(FOUND | {"name": "search"}), SEARCH]
    assert g1(*events) == g1_without(field, 2, *events) == "unread"


def test_result_that_was_early_once_does_not_explain_the_same_result_later():
    read, empty = step("bo", "{}", tool="board"), [said("assistant", "{}"), said("tool", "No objections.")]
    start = [ask("ana"), read, read | {"prompt": [ASKED, *empty]}, answer("ana", prompt=None)]
    assert blind(*start, bo(*empty, *empty)) == "unread"


def test_history_of_results_may_be_kept_or_trimmed():
    second = [ANA_FIRST, CALL, CALL | {"prompt": [ASKED, CALLED, FOUND]}]
    assert blind(*second, bo(CALLED, FOUND, CALLED, FOUND), SEARCH) == "approved"
    assert blind(*second, bo(CALLED, said("tool", "A book.")), SEARCH) == "approved"


def test_prompt_may_only_add_to_ones_own_conversation():
    thread = [{"hash": "reply-1", "what": "the id of an earlier reply"}]
    assert blind(ANA_FIRST, CALL | {"issued": ["reply-1"]}, answer("bo", prompt=[FOUND], opaque=thread), SEARCH) == (
        "approved"
    )


def test_approved_message_must_fit_in_role_and_text():
    again, start = approval(messages=["Try again."]), [ANA_FIRST, step("bo", DRAFT)]
    assert blind(*start, bo(said("user", "Try again.")), again) == "approved"
    assert blind(*start, bo(said("system", "Try again.")), again) == "unread"
    assert blind(*start, bo(said("user", "Try again, harder.")), again) == "unread"
    assert blind(ANA_FIRST, bo(said("user", "Try again.")), again) == "unread"  # that is an opening


def test_later_prompt_may_fit_a_template_in_place_of_the_opening():
    events = [ANA_FIRST, step("bo", DRAFT), answer("bo", prompt=f"Polish this: {DRAFT}")]
    assert blind(*events) == "unread"
    assert blind(*events, approval(framed(ASKED), framed("Polish this: {{own}}"))) == "approved"


def test_unread_prompt_is_not_forgotten_after_a_clean_one():
    attempt = event("attempt", by="bo", text="?", reason="empty", prompt=HINT)
    assert blind(ANA_FIRST, ask("bo"), attempt, answer("bo")) == "unread"


@pytest.mark.parametrize("shown", ["{}", "mo: {}", json.dumps({"mo": "{}"})[1:-1]])
def test_brief_may_be_seen_with_a_warning(shown):
    events = [ANA_FIRST, answer("mo", TASK), answer("bo", prompt=f"{QUESTION}\n{shown.format(TASK)}")]
    assert blind(events[1], events[0], events[2], names=MODERATED) == "pass"
    assert codes(judged(opening("observed", MODERATED), events[1], events[0], events[2])) == {"brief"}


@pytest.mark.parametrize(
    ("prompt", "shown", "exposed"),
    [
        (QUESTION, "pass", "pass"),
        (HINT, "unread", "unknown"),
        (None, "unread", "unknown"),
        (ANA_FIRST["text"],) + ("fail",) * 2,
    ],
    ids=["explained", "unread", "not recorded", "a panellist's answer"],
)
def test_moderators_later_output_is_a_brief_only_if_its_prompt_is_explained(prompt, shown, exposed):
    start = [ANA_FIRST, answer("mo", TASK, prompt=prompt)]
    assert blind(*start, bo(said("user", TASK)), names=MODERATED) == shown
    assert blind(*start, event("expose", to="bo", of=["mo"]), answer("bo"), names=MODERATED) == exposed


def test_each_worker_may_have_a_brief_of_their_own():
    tasks = {"ana": TASK, "bo": "Work out what a hosted broker would cost us over three years."}
    briefs = [step("mo", task) for task in tasks.values()]
    workers = [answer(name, prompt=[PERSONA, said("user", tasks[name])]) for name in TWO]
    assert blind(*briefs, *workers, names=MODERATED) == "pass"
