"""First prompts: the panel's one opening, approved ones, people's, and what an approval is worth."""

import pytest

from outcomes import ANA, ASKED, HINT, PERSONA, TWO, approval, ask, blind, bo, framed, g1, g1_without, said
from panels import QUESTION, answer, codes, event, judged, opening, status

OPTIONS = [said("user", f"Option: {name}") for name in ("table", "broker", "files")]
TOOLS = [said("tools", "search\nLooks things up."), said("tools", "auto", "tool_choice")]
FIRST = [*TOOLS, PERSONA, ASKED, *OPTIONS]
PERSONAS = [answer("ana"), answer("bo", prompt=[PERSONA, ASKED])]
BOTH = [framed("{{same:q}}", of="ana"), framed(PERSONA, "{{same:q}}", of="bo")]
PEOPLE = [{"name": name, "kind": "person"} for name in TWO]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (FIRST, "pass"),
        ([one | {"content": "\n  ".join(one["content"].split())} for one in FIRST], "pass"),
        ([*TOOLS, PERSONA | {"role": "developer"}, *FIRST[3:]], "pass"),
        (FIRST[:-1], "unread"),
        ([*FIRST[:4], *reversed(OPTIONS)], "unread"),
        ([*FIRST, OPTIONS[0]], "unread"),
        (FIRST[1:], "unread"),
        ([TOOLS[0], said("tools", "search", "tool_choice"), *FIRST[2:]], "unread"),
        ([*FIRST[:-1], OPTIONS[-1] | {"role": "system"}], "unread"),
        ([*FIRST[:-1], OPTIONS[-1] | {"name": "favourite"}], "unread"),
        ([*FIRST[:-1], said("user", "Option: files!")], "unread"),
    ],
    ids="whole,spacing,developer,subset,order,repeat,tools,tool_choice,role,name,punctuation".split(","),
)
def test_opening_passes_only_as_the_whole_first_one(prompt, expected):
    assert blind(answer("ana", prompt=FIRST), answer("bo", prompt=prompt)) == expected


def test_choice_among_early_openings_is_unread():
    asks = [ask("ana"), ask("cy", [PERSONA, ASKED]), answer("ana", prompt=None), answer("cy", prompt=None)]
    assert blind(*asks, answer("bo", prompt=[PERSONA, ASKED]), names=(*TWO, "cy")) == "unread"


def test_first_opening_that_is_not_early_explains_no_other():
    hinted = [answer(name, prompt=f"{QUESTION} {HINT}") for name in ("bo", "cy")]
    assert blind(answer("ana", prompt=None), *hinted, names=[PEOPLE[0], "bo", "cy"]) == "unread"


def test_every_opening_must_fit_the_approval_and_the_first_too():
    assert blind(*PERSONAS) == "unread"
    assert blind(*PERSONAS, approval(*BOTH)) == "approved"
    assert blind(*PERSONAS, approval(framed(PERSONA, ASKED))) == "unread"


@pytest.mark.parametrize("asked", [QUESTION, "{{same:q}}"])
def test_finding_names_the_first_opening_where_that_is_what_does_not_fit(asked):
    (finding,) = judged(opening("observed", TWO), *PERSONAS, approval(framed(PERSONA, asked, of="bo"))).findings
    assert "ana's first prompt (entry 1) fits no approved opening" in finding.message


def test_template_is_only_for_the_one_that_it_names():
    assert blind(*PERSONAS, approval(BOTH[0], BOTH[1] | {"of": "ana"})) == "unread"
    assert blind(*PERSONAS, approval(framed(ASKED), framed(PERSONA, ASKED))) == "approved"


def test_approval_without_tools_leaves_them_to_the_first_opening():
    ana = answer("ana", prompt=[*TOOLS, ASKED])
    assert blind(ana, answer("bo", prompt=[*TOOLS, PERSONA, ASKED]), approval(*BOTH)) == "approved"
    assert blind(ana, answer("bo", prompt=[TOOLS[0], PERSONA, ASKED]), approval(*BOTH)) == "unread"


def test_latest_approval_counts_even_after_the_close_and_an_erased_one_leaves_none():
    assert g1(approval(), *PERSONAS, event("close"), approval(*BOTH)) == "approved"
    assert g1(approval(*BOTH), *PERSONAS, approval()) == "unread"
    assert g1_without("templates", 4, approval(*BOTH), *PERSONAS, approval(*BOTH)) == "unread"


def test_no_approval_lifts_a_failure():
    assert blind(answer("ana"), answer("bo", prompt=ANA), approval(framed("{{outside:anything}}"))) == "fail"


def test_pass_names_its_approver_and_is_not_accounted():
    judgement = judged(opening("observed", TWO), *PERSONAS, approval(*BOTH))
    assert judgement.approved_by == "dee"
    assert [(one.basis, one.accounted) for one in judgement.answers] == [("prompt", True), ("approved", False)]


@pytest.mark.parametrize(
    ("approved", "accounted"),
    [
        (approval(*BOTH), True),
        (approval(*BOTH, framed("Or this.", of="bo")), False),
        (approval(*BOTH, messages=["Try again."]), False),
        (approval(BOTH[0], framed(said("system", "{{outside:persona}}"), "{{same:q}}", of="bo")), False),
    ],
    ids=["fixed", "two openings", "a message", "a wide blank"],
)
def test_approval_before_any_output_is_nobodys_word_if_it_leaves_no_choice(approved, accounted):
    one = status(judged(opening("observed", TWO), approved, *PERSONAS), "bo")
    assert (one.basis, one.accounted) == ("approved", accounted)


def test_person_without_a_prompt_is_explained_by_order():
    judgement = judged(opening("observed", PEOPLE), answer("ana", prompt=None), answer("bo", prompt=None))
    assert [(one.basis, one.accounted) for one in judgement.answers] == [("order", True)] * 2


def test_model_that_is_asked_the_bare_question_after_a_person_has_answered_is_explained():
    names, ana = [PEOPLE[0], "bo", "cy"], answer("ana", prompt=None)
    assert blind(ana, answer("bo"), answer("cy"), names=names) == "pass"
    assert blind(ana, answer("bo", prompt=[PERSONA, ASKED]), answer("cy"), names=names) == "unread"
    assert blind(ana, answer("bo"), answer("cy", prompt=f"{QUESTION} {HINT}"), names=names) == "unread"
    # Otherwise the person's answer could choose between two prompts for cy.
    assert blind(ask("bo", [PERSONA, ASKED]), ana, answer("bo", prompt=None), answer("cy"), names=names) == "unread"


def test_persons_prompt_and_notices_count_like_a_models():
    ana, later, notice = answer("ana", prompt=None), answer("bo", prompt=None), event("notice", text=HINT)
    assert blind(answer("ana"), bo(said("user", HINT)), names=PEOPLE) == "unread"
    assert blind(notice, ana, later, names=PEOPLE) == "pass"
    assert blind(ana, notice, later, names=PEOPLE) == "unread"
    assert blind(ana, notice, later, approval(messages=[HINT]), names=PEOPLE) == "approved"
    assert blind(ana, event("notice", text=f"So far: {ANA}"), later, names=PEOPLE) == "fail"
    assert blind(ana, event("notice", text="Next reveal."), later, names=PEOPLE) == "pass"


def test_unread_finding_shows_the_difference_and_the_next_step():
    judgement = judged(opening("observed", TWO), answer("ana"), answer("bo", prompt=f"{QUESTION} Lean to tables."))
    (finding,) = judgement.findings
    assert (codes(judgement), finding.participant, finding.excerpt.passage) == ({"unread"}, "bo", "Lean to tables.")
    assert "no leak to bo was found" in finding.message and "`unswayed approve`" in finding.message


def test_basis_is_the_strongest_that_holds():
    names = [*TWO, {"name": "cy", "kind": "person"}]
    answers = [answer("ana", prompt=None), answer("bo"), answer("cy", prompt=None)]
    judgement = judged(opening(names=names), ask("ana"), ask("bo"), *answers)
    assert [one.basis for one in judgement.answers] == ["prompt-first", "prompt", "order"]
