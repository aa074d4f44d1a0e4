"""Outputs and their parts, whose wording is whose, what each channel means, and briefs."""

import json

import pytest

from panels import QUESTION, TEXTS, answer, codes, event, judged, opening, status

ANA, BO, CY = TEXTS.values()
EXCERPT = " ".join(ANA.split()[3:16])
WITH_MODERATOR = ["ana", "bo", {"name": "mo", "role": "moderator"}]
TASK = "Compare a queue in the database with a hosted broker, for a team of five."


def chat(*turns):
    return [{"role": role, "content": content} for role, content in (("user", QUESTION), *turns)]


def bo(*events, names=("ana", "bo")):
    return status(judged(opening("observed", names), *events), "bo")


def step(by, text, **fields):
    return event("step", by=by, text=text, **{"prompt": QUESTION, **fields})


@pytest.mark.parametrize("role", ["user", "system", "tool", "assistant"])
def test_excerpt_convicts_only_in_a_users_message(role):
    expected = "contaminated" if role == "user" else "unknown"
    assert bo(answer("ana"), answer("bo", prompt=chat((role, EXCERPT)))).status == expected


@pytest.mark.parametrize(
    "output",
    [
        step("ana", CY, kind="reasoning"),
        step("ana", json.dumps({"title": "verdict", "body": CY}), kind="tool call"),
        step("ana", f"save_note(text={CY!r})"),
        answer("ana", f"<think>Let me see.</think>{CY}"),
        answer("ana", f"```json\n{json.dumps({'vote': 'measure', 'why': CY})}\n```"),
        answer("ana", f"<vote>measure</vote><why>{CY}</why>"),
        answer("ana", details={"reasoning": CY}),
        answer("ana", prompt=chat(("assistant", CY), ("user", "Check that."))),
    ],
)
def test_all_that_a_model_wrote_is_looked_for_by_its_parts(output):
    assert bo(output, answer("bo", prompt=chat(("tool", f"Notes: {CY}")))).saw == ["ana"]


def test_saving_or_checking_an_answer_does_not_make_it_given():
    saved = [step("ana", json.dumps({"note": ANA})), answer("ana", prompt=chat(("tool", f"Saved: {ANA}")))]
    assert bo(*saved, answer("bo", prompt=f"{QUESTION} {ANA}")).saw == ["ana"]
    checked = answer("ana", prompt=f"{QUESTION}\nPolish this draft. {ANA}")
    assert bo(checked, answer("bo", prompt=f"{QUESTION}\nContext: {ANA}")).status == "unknown"
    short = answer("ana", "(C)", prompt=chat(("assistant", "(C)"), ("user", "Check that.")))
    assert bo(short, answer("bo", prompt=f"{QUESTION}\n(C)")).status == "unknown"


@pytest.mark.parametrize("form", ["{:>6}\t{}", "{}: {}", "L{} | {}", "notes.txt:{}:{}", "<li id='{}'>{}</li>"])
def test_line_numbers_and_tags_hide_nothing(form):
    words = ANA.split()
    lines = [form.format(number, " ".join(words[start : start + 4])) for number, start in enumerate(range(0, 20, 4), 7)]
    assert bo(answer("ana"), answer("bo", prompt=chat(("tool", "\n".join(lines))))).saw == ["ana"]


def test_numbered_list_is_found_on_one_line():
    listed = "1. Use the database as the queue.\n2. Commit invoices with their jobs.\n3. Measure again in a month."
    assert bo(answer("ana", listed), answer("bo", prompt=" ".join(listed.split()))).saw == ["ana"]


def test_ones_own_recorded_step_explains_the_same_words_in_a_peers_answer():
    again = answer("bo", prompt=f"{QUESTION}\nDraft: {ANA}")
    assert bo(answer("ana"), step("bo", ANA), again).status == "independent"
    assert bo(answer("ana"), event("step", by="bo", text=ANA), again).status == "unknown"


def test_turn_made_of_ones_own_steps_is_nobodys_draft():
    def working(by):
        steps = [step(by, "Let me look up the open incidents first."), step(by, '{"service": "billing"}')]
        turn = 'Let me look up the open incidents first.\nincidents\n{"service": "billing"}'
        return [*steps, answer(by, prompt=chat(("assistant", turn), ("tool", f"none for {by}")))]

    assert bo(*working("ana"), *working("bo")).status == "independent"


def test_unrecorded_draft_that_shares_a_sentence_with_a_peer_is_no_accusation():
    long_draft = f"{EXCERPT}. {BO} {CY} I would still ask the people who run billing what they prefer."
    for draft, expected in ((long_draft, "independent"), (f"{EXCERPT}. Perhaps.", "unknown")):
        prompt = chat(("assistant", draft), ("user", "Check that."))
        assert bo(answer("ana"), answer("bo", "Fine.", prompt=prompt)).status == expected
    assert bo(answer("ana"), answer("bo", prompt=f"{QUESTION}\nYour draft: {EXCERPT}.")).status == "unknown"


def test_worked_example_is_given_in_whatever_form():
    example = [{"role": "user", "content": "Which cache?"}, {"role": "assistant", "content": CY}]
    ana = answer("ana", prompt=[*example, *chat()])
    assert bo(ana, answer("bo", prompt=[*example, *chat()])).accounted
    assert bo(ana, answer("bo", prompt=f"Q: Which cache?\nA: {CY}\nQ: {QUESTION}")).status == "independent"


def test_reply_that_two_different_histories_have_may_be_a_shared_draft():
    ana = answer("ana", prompt=chat(("assistant", CY), ("user", "Check that.")))
    assert bo(ana, answer("bo", prompt=chat(("assistant", CY), ("user", "Your turn.")))).status == "unknown"


def test_option_of_the_question_that_comes_back_through_a_tool_is_a_doubt():
    option = "Keep all jobs in the database that we already run"
    question = f"{QUESTION} (A) {option} (B) Rent a broker"
    asked = [{"role": "user", "content": question}]
    events = [
        opening("observed", question=question),
        answer("ana", option, prompt=asked),
        step("bo", "{}", prompt=asked),
    ]
    assert status(judged(*events, answer("bo", prompt=asked)), "bo").status == "independent"
    returned = answer("bo", prompt=[*asked, {"role": "tool", "content": option}])
    assert status(judged(*events, returned), "bo").status == "unknown"


def test_instructions_logged_ahead_are_given_even_if_a_peer_says_the_same():
    ask = event("ask", to="bo", prompt=[{"role": "system", "content": f"End with: {EXCERPT}"}, *chat()])
    assert bo(ask, answer("ana"), answer("bo", prompt=None)).accounted


def test_brief_counts_like_a_notice_with_a_warning():
    workers = [answer(name, prompt=TASK) for name in ("ana", "bo")]
    judgement = judged(opening("observed", WITH_MODERATOR), answer("mo", TASK), *workers)
    assert [one.accounted for one in judgement.answers] == [True, True]
    assert (judgement.verdict, codes(judgement)) == ("pass", {"brief"})
    assert judged(opening("ensemble", WITH_MODERATOR), answer("mo", TASK), *workers).verdict == "pass"


@pytest.mark.parametrize(
    ("prompt", "expected"), [(QUESTION, "independent"), (None, "unknown"), (f"{QUESTION} {ANA}", "contaminated")]
)
def test_later_output_of_a_moderator_is_a_brief_only_if_it_saw_nobody(prompt, expected):
    judgement = bo(answer("ana"), answer("mo", TASK, prompt=prompt), answer("bo", prompt=TASK), names=WITH_MODERATOR)
    assert (judgement.status, judgement.accounted) == (expected, False)


def test_answer_after_a_tool_call_needs_the_prompt_with_the_result():
    call = step("bo", '{"board": "notes"}', kind="tool_call")
    assert bo(answer("ana"), call, answer("bo", prompt=None)).status == "unknown"
    assert bo(answer("ana"), step("bo", "Hm.", kind="reasoning"), answer("bo", prompt=None)).status == "independent"


def test_step_earns_no_warning():
    assert codes(judged(opening("observed", ["ana", "bo"]), step("ana", CY), answer("ana"), answer("bo"))) == set()


def test_structure_passes_on_answers_but_not_steps():
    start = [opening("chain"), step("ana", CY), answer("ana")]
    assert judged(*start, answer("bo", prompt=ANA)).gates["S1"] == "pass"
    assert judged(*start, answer("bo", prompt=CY)).gates["S1"] == "fail"


@pytest.mark.parametrize(
    ("last_n", "shown", "expected"),
    [
        (1, f"Here is what the previous agent said:\n{BO}", "pass"),
        (1, "bo would rather rent one.", "pass"),
        (1, "bo: rent one", "pass"),
        (1, "ana: keep it simple", "unproven"),
        (1, f"{BO}\nVotes so far: database 1, broker 1", "unproven"),
        (2, "The others are split.", "pass"),
    ],
)
def test_report_is_a_doubt_only_beyond_what_a_structure_allows(last_n, shown, expected):
    events = [opening("chain", last_n=last_n), answer("ana"), answer("bo"), answer("cy", prompt=f"{QUESTION}\n{shown}")]
    assert judged(*events).gates["S1"] == expected


@pytest.mark.parametrize(
    ("said", "turn", "expected"),
    [
        (json.dumps({"answer": ANA}), ANA, "contaminated"),
        (ANA, f"Noted: {ANA}", "contaminated"),
        (ANA, "So far the other agents favour what we already run.", "unknown"),
        (
            f"{ANA} {CY}",
            "Invoices, jobs, customers: commit together. Never measured arrivals; folklore decision.",
            "unknown",
        ),
        ("B", "B", "unknown"),
    ],
)
def test_turn_that_two_later_prompts_share_is_no_worked_example(said, turn, expected):
    prompt = [{"role": "assistant", "content": turn}, *chat()]
    later = [answer(name, "Fine.", prompt=prompt) for name in ("bo", "cy")]
    judgement = judged(opening("observed"), answer("ana", said), *later)
    assert [one.status for one in judgement.answers] == ["independent", expected, expected]
