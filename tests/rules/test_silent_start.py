import pytest

from panels import QUESTION, TEXTS, answer, codes, ending, event, honest, judged, opening, record, reveals
from unswayed_verifier import verify

ANSWERS = [answer(name) for name in TEXTS]
LOCK, CLOSE = event("lock"), event("close")
MODERATED = opening(names=[*TEXTS, {"name": "mo", "role": "moderator"}])
REVEALED = [LOCK, *reveals("cy", "bo", "ana")]
IMPORTED = {"format": "events", "sha256": "0" * 64, "file": "a.jsonl"}


def gates(*events):
    return " ".join(judged(*events).gates.values())


def synthesis(**addresses):
    return event("synthesis", text="Settled.", addresses=addresses)


def between(*names):
    return event("divergence", key="k", between=list(names), text="They differ.")


def test_gates_wait_until_they_can_be_judged():
    assert gates(opening(), answer("ana", prompt=None)) == "pending pending pending pending"
    assert gates(opening(), *ANSWERS, *REVEALED) == "pass pass pending pending"
    assert gates(opening(), *ANSWERS, *REVEALED, CLOSE) == "pass pass unproven unproven"
    assert gates(opening(), *ANSWERS, CLOSE) == "unproven unproven unproven unproven"
    assert judged(*honest()).findings == []


def test_one_answer_is_no_panel():
    absent = [event("absent", by=name, reason="ill") for name in ("bo", "cy")]
    assert gates(opening(), answer("ana"), answer("ana"), *absent, LOCK).startswith("fail")


@pytest.mark.parametrize(
    "contact",
    [
        event("reveal", by="ana"),
        event("expose", to="bo", of=["ana"]),
        event("remark", by="mo", text="Hm."),
        between("ana", "bo"),
        synthesis(),
        answer("ana", "Again.", round=2),
    ],
)
def test_contact_before_the_lock_fails_even_when_all_have_answered(contact):
    assert judged(MODERATED, *ANSWERS, contact).gates["G2"] == "fail"


def test_moderator_may_see_everything_and_need_not_answer():
    briefing = [event("expose", to="mo", of=list(TEXTS)), event("ask", to="mo", prompt=" ".join(TEXTS.values()))]
    judgement = judged(MODERATED, *ANSWERS, *briefing, *ending()[:4], answer("mo", "A summary."), *ending()[4:])
    assert (judgement.verdict, [one.by for one in judgement.answers]) == ("pass", list(TEXTS))


def test_absence_on_the_record_passes_with_a_warning():
    judgement = judged(opening(), *ANSWERS[:2], event("absent", by="cy", reason="ill"), LOCK)
    assert (judgement.gates["G2"], codes(judgement)) == ("pass", {"absence"})


@pytest.mark.parametrize(
    ("fields", "order", "expected"),
    [
        ({"order": "joined"}, "cy bo ana", "pass"),
        ({"order": "joined"}, "cy ana bo", "fail"),
        ({"order": "status"}, "cy bo ana", "unproven"),
        ({"names": [{"name": n, "status": s} for n, s in zip(TEXTS, (1, 1, 2), strict=True)]}, "bo ana cy", "pass"),
        ({"names": [{"name": n, "status": s} for n, s in zip(TEXTS, (1, 1, 2), strict=True)]}, "ana cy bo", "fail"),
        ({}, "cy bo cy ana", "pass"),
    ],
)
def test_reveal_order(fields, order, expected):
    assert judged(opening(**fields), *ANSWERS, LOCK, *reveals(*order.split()), synthesis()).gates["G3"] == expected


def test_missing_confidence_hides_no_breach_among_the_rest():
    answers = [answer("ana"), answer("bo", confidence=None), answer("cy")]
    assert judged(opening(), *answers, *REVEALED, synthesis()).gates["G3"] == "unproven"
    assert judged(opening(), *answers, LOCK, *reveals("ana", "bo", "cy")).gates["G3"] == "fail"


@pytest.mark.parametrize(
    ("stances", "rest", "expected"),
    [
        (("Use X", "usex", " USE  X"), [synthesis()], "pass"),
        (("x", "x", "y"), [between("ana", "cy"), synthesis(k="Left open.")], "pass"),
        (("x", "x", "y"), [between("ana", "bo"), synthesis(k="Left open.")], "fail"),
        (("x", "x", "y"), [between("ana", "cy"), synthesis(k=" ")], "fail"),
        (("x", "x", "y"), [synthesis(), between("ana", "cy"), synthesis(k="Too late.")], "fail"),
        (("x", "x", None), [synthesis()], "unproven"),
        ((None, None, None), [synthesis()], "unproven"),
        ((None, None, None), [between("ana", "bo", "cy"), synthesis(k="Left open.")], "pass"),
        (("x", "y", None), [synthesis()], "fail"),
        (("Hold.", "**hold**", '"HOLD"'), [synthesis()], "pass"),
        (("C", "C", "C#"), [synthesis()], "fail"),
        (("0.3", "0,30", "30%"), [synthesis()], "pass"),
        (("0.3", "0.3", "0.31"), [synthesis()], "fail"),
        (("-2", "35%", "9"), [between("ana", "cy"), synthesis(k="The median.")], "pass"),
        (("-2", "35%", "9"), [between("ana", "bo"), synthesis(k="The median.")], "fail"),
        (("1", "no idea", "9"), [between("ana", "cy"), synthesis(k="The median.")], "fail"),
        (("$450", "$450.00", "450"), [synthesis()], "pass"),
        (("$5", "€5", "5"), [synthesis()], "fail"),
        (("5k", "5", "5"), [synthesis()], "fail"),
        (("30 días", "45 días", "90 Días."), [between("ana", "cy"), synthesis(k="The median.")], "pass"),
        (("30 days", "45 weeks", "90 days"), [between("ana", "cy"), synthesis(k="The median.")], "fail"),
        (("$1", "€5", "$9"), [between("ana", "cy"), synthesis(k="The median.")], "fail"),
    ],
)
def test_divergence_surfaced(stances, rest, expected):
    answers = [answer(name, stance=stance) for name, stance in zip(TEXTS, stances, strict=True)]
    assert judged(opening(), *answers, *REVEALED, *rest).gates["G4"] == expected


@pytest.mark.parametrize(("offered", "expected"), [("number", "pass"), (["1", "2", "3"], "fail")])
def test_a_range_covers_numbers_but_not_numbered_choices(offered, expected):
    answers = [answer(name, stance=stance) for name, stance in zip(TEXTS, "123", strict=True)]
    rest = [between("ana", "cy"), synthesis(k="Split the difference.")]
    assert judged(opening(stances=offered), *answers, *REVEALED, *rest).gates["G4"] == expected


@pytest.mark.parametrize(
    ("said", "rest", "expected"),
    [
        ([("Yes", None), ("yes.", None), ("Yes", None)], [], "pass"),
        ([("Go ahead", "ship"), ("Go ahead", None), ("Fine by me", "ship")], [], "pass"),
        ([("Yes", None), ("Yes", None), ("No", None)], [], "unproven"),
        ([("Yes", None), ("Yes", None), ("No", None)], [between("ana", "cy")], "pass"),
        ([("Yes", None), ("Yes", None), ("No", None)], [between("ana", "bo")], "unproven"),
        ([("", None), ("", None), ("", None)], [], "unproven"),
    ],
)
def test_identical_texts_hold_the_same_stance(said, rest, expected):
    answers = [answer(name, text, stance=stance) for name, (text, stance) in zip(TEXTS, said, strict=True)]
    assert judged(opening(), *answers, *REVEALED, *rest, synthesis(k="By vote.")).gates["G4"] == expected


def test_leaving_out_a_dissenters_prompt_does_not_excuse_dropping_the_dissent():
    answers = [answer("ana", stance="x"), answer("bo", stance="x"), answer("cy", prompt=None)]
    assert judged(opening(), *answers, *REVEALED, synthesis()).gates["G4"] == "unproven"


def test_check_leaves_out_only_the_unproven_g2_of_an_import(ledger):
    events = honest(imported=IMPORTED)
    record(ledger, events)
    (judgement,) = verify().deliberations
    assert (judgement.capture, judgement.gates["G2"], judgement.verdict) == ("import", "unproven", "unproven")
    assert judged(*events).verdict == "pass"


def test_observed_run_judges_first_answers_and_needs_two():
    later = answer("bo", "Fine.", prompt=TEXTS["ana"], round=2)
    assert judged(opening("observed"), *ANSWERS, later).gates == {"G1": "pass"}
    assert judged(opening("observed"), answer("ana"), later).gates == {"G1": "fail"}
    assert judged(opening("observed", ["ana"]), answer("ana"), CLOSE).gates == {"G1": "unproven"}
    assert judged(opening("observed"), answer("ana"), CLOSE).gates == {"G1": "unproven"}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("I agree with what was said.", "cascade-language"),
        ("Building on the previous point, yes.", "cascade-language"),
        ("As Ana mentioned, yes.", "cascade-language"),
        ("We all basically think so.", "cascade-language"),
        ("The other agents are mistaken.", "refers-to-peer"),
        ("Unlike ana, I say no.", "refers-to-peer"),
        ("Cy's answer misses the cost.", "refers-to-peer"),
        ("While my opponent argues that brokers are cheap, they are not.", "refers-to-peer"),
        ("My esteemed colleague's main argument is weak.", "refers-to-peer"),
        ("The point raised by my fellow panellist is moot.", "refers-to-peer"),
    ],
)
def test_wording_warns_and_fails_nothing(text, code):
    judgement = judged(opening(), answer("ana"), answer("bo", text), answer("cy"), *ending())
    assert (judgement.verdict, code in codes(judgement)) == ("pass", True)


@pytest.mark.parametrize("phrase", ["My opponent’s argument", "We're all in agreement", "Ana-María Ruiz is right"])
@pytest.mark.parametrize("form", ["{}", "Ana-María Ruiz is here, and ﬁve more. {}: 10⁶ is too much."])
def test_wording_is_quoted_as_recorded(phrase, form):
    first = answer("Ana-María Ruiz", TEXTS["ana"])
    judgement = judged(opening("observed", ["Ana-María Ruiz", "bo"]), first, answer("bo", form.format(phrase)))
    assert {finding.message.rpartition(": ")[2] for finding in judgement.findings} == {f'"{phrase}"'}


@pytest.mark.parametrize(
    "text",
    [
        "I agree with the premise.",
        "Building on Postgres is easy.",
        "As bo said: me.",
        "My opponent may argue otherwise.",
        "Your point about cost is fair.",
        "The opposition claims fraud.",
    ],
)
def test_ordinary_wording_gets_no_warning(text):
    assert judged(opening(), answer("ana"), answer("bo", text), answer("cy"), *ending()).findings == []


def test_senior_voice_going_first_under_another_order_warns():
    names = [{"name": name, "status": rank} for rank, name in enumerate(TEXTS)]
    judgement = judged(opening(names=names, order="confidence"), *ANSWERS, *ending())
    assert (judgement.verdict, codes(judgement)) == ("pass", {"senior-first"})


@pytest.mark.parametrize(
    "text", ["My opponent claims that it is cheap.", "Your argument ignores cost.", "The other side has argued so."]
)
def test_first_speaker_who_rebuts_what_nobody_said_warns(text):
    start = opening("debate", ["ana", "bo"])
    invented = judged(start, answer("ana", text), answer("bo", prompt=f"{QUESTION} ana: {text}"))
    assert [(one.code, one.participant) for one in invented.findings] == [("refers-to-peer", "ana")]
    assert judged(start, answer("ana"), answer("bo", text, prompt=QUESTION + TEXTS["ana"])).findings == []
