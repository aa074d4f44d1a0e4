"""A peer's words in a prompt: when they are contact, when a doubt, and when left to the proof."""

import html
import json
import textwrap
import unicodedata

import pytest

from outcomes import ANA, BO, CY, EXCERPT, MODERATED, TWO, approval, ask, blind, bo, framed, g1, g1_without, said, step
from panels import QUESTION, answer, event, judged, opening, status

WORDS = ANA.split()
SIX = "Keep the jobs in one table."
ANYTHING = approval(
    framed("{{outside:all}}"),
    *(framed(QUESTION, said(role, "{{outside:all}}")) for role in ("system", "user", "assistant", "tool")),
)
SCRIPTS = [
    'She said "don\'t" twice,\nthen wrote C:\\temp\\new & left for the café\tat five-thirty.',
    "Очередь в базе данных надёжнее, потому что счёт и задача сохраняются вместе.",
    "डेटाबेस को ही कतार की तरह इस्तेमाल करना सबसे सुरक्षित है।",
    "我们应该用数据库做队列，因为发票和任务必须一起提交。",
    "ควรใช้ฐานข้อมูลเป็นคิวเพราะปลอดภัยกว่า",
    "데이터베이스를 큐로 쓰는 편이 훨씬 더 안전하다고 생각합니다 😀",
]
DISGUISES = {
    "upper": str.upper,
    "wrapped and quoted": lambda text: textwrap.indent(textwrap.fill(text, 30, break_long_words=False), "│ > "),
    "other punctuation": lambda text: text.replace(",", " —").replace("'", "’").replace("-", " ").replace("，", "、"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "json twice": lambda text: json.dumps(json.dumps([text])),
    "python": lambda text: ascii([text]),
    "bytes": lambda text: repr(text.encode()),
    "html": html.escape,
    "zero width": lambda text: text.replace("e", "e\u200b"),
}


def found(shown, text=ANA, role="user", **fields):
    """`fail`, `unknown`, or `approved` where there is no evidence: the approval explains any message."""
    return blind(answer("ana", text, **fields), bo(said(role, shown)), ANYTHING)


@pytest.mark.parametrize("disguise", DISGUISES)
def test_whole_answer_is_seen_through_a_disguise_in_any_script(disguise):
    assert [found(DISGUISES[disguise](text), text) for text in SCRIPTS] == ["fail"] * len(SCRIPTS)


@pytest.mark.parametrize("role", ["user", "system", "assistant", "tool"])
def test_short_whole_or_excerpt_convicts_only_in_a_users_message(role):
    assert found(ANA, role=role) == "fail"
    assert found(EXCERPT, role=role) == found(SIX, SIX, role) == ("fail" if role == "user" else "unknown")


def test_lengths_from_which_a_copy_is_evidence():
    assert found("Keep the jobs in tables.", "Keep the jobs in tables.") == "approved"
    for start in (0, 4, 8):
        assert [found(" ".join(WORDS[start : start + size])) for size in (11, 12)] == ["approved", "fail"]
    unspaced = "我们应该用数据库做队列因为"
    assert [found(f"提示{unspaced[:size]}请回答", unspaced[:size]) for size in (11, 12)] == ["approved", "fail"]


@pytest.mark.parametrize("form", ["{:>6}\t{}", "{}: {}", "L{} | {}", "<li id='{}'>{}</li>"])
def test_line_numbers_and_tags_hide_nothing(form):
    lines = [form.format(start, " ".join(WORDS[start : start + 4])) for start in range(0, 20, 4)]
    assert found("\n".join(lines), role="tool") == "fail"


@pytest.mark.parametrize(
    "outputs",
    [
        [step("ana", CY, kind="reasoning"), answer("ana")],
        [step("ana", json.dumps({"title": "verdict", "body": CY})), answer("ana")],
        [event("attempt", by="ana", text=CY, reason="no stance", prompt=QUESTION), answer("ana")],
        [answer("ana", f"<think>Let me see what they need here.</think>{CY}")],
        [answer("ana", f"```json\n{json.dumps({'vote': 'measure it first', 'why': CY})}\n```")],
        [answer("ana", details={"reasoning": CY})],
        [answer("ana", CY, prompt=[said("user", QUESTION), said("assistant", CY)])],
    ],
)
def test_all_that_a_model_wrote_is_looked_for_by_its_parts(outputs):
    assert blind(*outputs, bo(said("tool", f"Notes: {CY}"))) == "fail"


def test_excerpt_after_ones_own_step_may_be_a_wrapped_result():
    assert blind(answer("ana"), step("bo", "{}"), bo(said("user", f"Observation: {EXCERPT}"))) == "unknown"
    assert blind(answer("ana"), step("bo", "{}"), bo(said("user", f"Observation: {ANA}"))) == "fail"


def test_address_that_both_came_by_is_no_evidence():
    url = "https://docs.example.com/manual/17/server/high-availability/warm-standby-and-streaming-replication.html"
    assert found(f"Results: {url}", f"I trust the manual at {url} on failover.") == "approved"


def test_wording_that_the_peer_was_given_or_the_reader_had_is_no_evidence():
    assert found(f"Today: {ANA}", prompt=f"From the handbook: {ANA}") == "approved"
    assert g1(answer("ana"), bo(said("user", ANA)), question=f"Is this right? {ANA}") == "unread"
    assert blind(answer("ana"), step("bo", ANA), bo(said("assistant", ANA))) == "pass"


def test_prompt_that_is_logged_for_the_author_afterwards_excuses_nothing():
    assert g1(answer("ana"), ask("ana", ANA), answer("bo", prompt=ANA)) == "fail"


def test_draft_that_was_never_logged_accuses_nobody():
    assert blind(answer("ana"), answer("bo", ANA, prompt=f"Your draft: {ANA}"), ANYTHING) == "unknown"
    assert (
        blind(answer("ana"), answer("bo", f"{EXCERPT}. {BO}", prompt=f"Your draft: {EXCERPT}"), ANYTHING) == "approved"
    )


def test_identical_answers_are_no_evidence():
    assert blind(answer("ana"), answer("bo", ANA)) == "pass"


@pytest.mark.parametrize(
    ("text", "shown", "expected"),
    [
        (ANA, said("system", ANA), "unknown"),
        (ANA, said("user", EXCERPT), "unknown"),
        (SIX, said("user", f"Hint: {SIX}"), "unknown"),
        (ANA, said("user", "ana: database"), "unknown"),
        (ANA, said("system", f"End with: {EXCERPT}"), "pass"),
    ],
)
def test_contact_in_a_prompt_that_was_logged_first_is_a_doubt(text, shown, expected):
    events = [ask("ana"), ask("bo", [shown]), answer("ana", text, prompt=None), answer("bo", prompt=None)]
    assert blind(*events, ANYTHING) == expected


def test_peers_opaque_item_is_contact_and_a_doubt_if_it_was_logged_first():
    ana, thread = answer("ana", issued=["r"]), answer("bo", opaque=[{"hash": "r", "what": "a reply"}])
    assert blind(ana, thread) == "fail"
    assert blind(ask("ana"), thread, ana) == g1_without("issued", 3, ask("ana"), thread, ana) == "unknown"
    assert blind(ana, step("bo", "Hm.", issued=["r"]), thread) == "pass"  # servers reuse ids


@pytest.mark.parametrize(
    "shown",
    [
        "ana: hold",
        "ana voted: Hold.",
        "* **ANA** – hold",
        "ana (security) -> hold",
        "1. ana: hold, because of billing",
        "[agent: ana] hold",
        '{"votes": {"ana": "hold"}}',
        "| member | vote |\n|---|---|\n| ana | hold |",
        "### ana\nhold",
        "\x1b[1m\x1b[32mana\x1b[0m: \x1b[33mhold\x1b[0m",
        "ana: Use the database as a start",
        'ana wrote: "jobs that send them"',
    ],
)
def test_stance_or_four_words_under_a_name_are_contact(shown):
    assert found(shown, stance="hold", role="system") == "fail"


@pytest.mark.parametrize(("text", "shown"), [("0.35", "ana: 35%"), ("35", "| ana | 35% |"), ("👍", "ana: 👍")])
def test_number_or_short_answer_under_a_name_is_contact(text, shown):
    assert found(shown, text, stance=None) == "fail"


def test_messages_name_is_a_label_and_a_stance_in_a_result_only_a_doubt():
    assert blind(answer("ana"), bo(said("user", "database", "ana"))) == "fail"
    assert found("ana: database", role="tool") == "unknown"


@pytest.mark.parametrize(
    "shown",
    [
        "You, ana and cy will each vote hold or ship.",
        "Team:\n- ana: looks after the payment service",
        "From the banana: hold",
        "Ana rating: hold",
        "ana: pending",
        "Sides:\nana: hold\nbo: ship",
        "Write to ana@example.com, and hold the line.",
        "ana leans towards holding.",
        "Two of your colleagues recommend a delay.",
        "hold: 1, ship: 0",
        "Die anderen Gutachter raten zum Abwarten.",
        "hold",
    ],
)
def test_mention_or_rewording_is_left_to_the_proof(shown):
    assert found(shown, stance="hold") == "approved"
    assert blind(answer("ana", stance="hold"), bo(said("user", shown))) == "unread"


@pytest.mark.parametrize("name", ["A", "7", "assistant"])
def test_letter_number_or_role_makes_no_label(name):
    assert g1(answer(name, "hold"), bo(said("user", f"{name}: hold")), names=(name, "bo")) == "unread"


def test_label_that_its_author_was_given_too_is_an_example():
    example = "Reply like this:\nana: hold"
    assert g1(answer("ana", "hold", prompt=example), answer("bo", prompt=f"You are bo. {example}")) == "unread"


def test_seeing_is_inherited_through_third_answers():
    events = [opening("observed"), answer("ana"), answer("bo", prompt=ANA)]
    assert status(judged(*events, answer("cy", prompt=BO)), "cy").saw == ["ana", "bo"]
    assert status(judged(*events, event("expose", to="cy", of=["bo"]), answer("cy")), "cy").saw == ["ana", "bo"]
    assert status(judged(*events, answer("bo", "Still.", round=2)), "bo", 2).saw == ["ana"]


def test_text_of_two_peers_is_credited_to_the_first():
    assert status(judged(opening(), answer("ana"), answer("bo", ANA), answer("cy", prompt=ANA)), "cy").saw == ["ana"]


@pytest.mark.parametrize(
    ("contact", "saw"),
    [
        (event("reveal", by="ana"), [["ana"], ["ana"]]),
        (event("expose", to="bo", of=["ana"]), [["ana"], []]),
        (event("remark", by="bo", text="Hm."), [[], ["bo"]]),
        (event("divergence", key="k", between=["ana", "bo"], text="…"), [["ana"], ["ana", "bo"]]),
        (event("synthesis", text="…"), [["ana"], ["ana"]]),
    ],
)
def test_contact_reaches_those_that_it_is_for(contact, saw):
    judgement = judged(opening(), answer("ana"), contact, answer("bo"), answer("cy"))
    assert [one.saw for one in judgement.answers[1:]] == saw


@pytest.mark.parametrize(("leak", "expected"), [("", "pass"), (ANA, "fail"), ("ana: database.", "fail")])
def test_leak_in_the_middle_of_a_long_repeated_history_is_found(leak, expected):
    history, events = [], [opening("ensemble", TWO), answer("ana")]
    for round in range(1, 13):
        shown = [QUESTION, *history[:5], leak if round == 12 else "", *history[5:]]
        history.append(" ".join(f"word{round}x{number}" for number in range(100)))
        events.append(answer("bo", history[-1], prompt="\n".join(shown), round=round))
    assert judged(*events).gates["S1"] == expected


def test_a_moderators_remark_is_contact_only_once_a_panellist_has_spoken():
    welcome = event("remark", by="mo", text="Welcome, all.")
    assert g1(welcome, answer("ana"), answer("bo"), names=MODERATED) == "pass"
    assert g1(answer("ana"), welcome, answer("bo"), names=MODERATED) == "fail"
