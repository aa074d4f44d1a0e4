"""The table of what a prompt means, row by row, and how exposure is inherited."""

import html
import json
import textwrap
import unicodedata

import pytest

from panels import QUESTION, TEXTS, answer, event, judged, opening, reveals, status

ANA = TEXTS["ana"]
WORDS = ANA.split()


def bo_after(said, prompt, **fields):
    """What becomes of bo, whose prompt is logged after ana has answered."""
    question = fields.get("question", QUESTION)
    judgement = judged(opening(**fields), answer("ana", said, prompt=question), answer("bo", prompt=prompt))
    assert status(judgement, "ana").status == "independent"
    return status(judgement, "bo").status


def bo_before(said, prompt):
    events = [event("ask", to="bo", prompt=prompt), answer("ana", said), answer("bo", prompt=None)]
    return status(judged(opening(), *events), "bo").status


SCRIPTS = [
    ANA,
    'She said "don\'t" twice,\nthen wrote C:\\temp\\new & <b>left</b> for the café\tat five-thirty.',
    "Очередь в базе данных надёжнее, потому что счёт и задача сохраняются вместе.",
    "Η ουρά στη βάση δεδομένων είναι πιο ασφαλής για τους λογαριασμούς μας.",
    "Kuyruk için ılımlı bir çözüm olarak veritabanını kullanmalıyız diye düşünüyorum.",
    "डेटाबेस को ही कतार की तरह इस्तेमाल करना सबसे सुरक्षित है।",
    "我们应该用数据库做队列，因为发票和任务必须一起提交。",
    "請求書とジョブを同時に保存できるデータベースを使うべきです。",
    "ควรใช้ฐานข้อมูลเป็นคิวเพราะปลอดภัยกว่า",
    "데이터베이스를 큐로 쓰는 편이 훨씬 더 안전하다고 생각합니다 😀",
]
DISGUISES = {
    "plain": lambda text: text,
    "upper": str.upper,
    "wrapped and quoted": lambda text: textwrap.indent(textwrap.fill(text, 17), "│ > "),
    "no spaces": lambda text: "".join(text.split()),
    "other punctuation": lambda text: text.replace(",", " —").replace("'", "’").replace("-", " ").replace("，", "、"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "json": lambda text: json.dumps({"note": text}),
    "json twice": lambda text: json.dumps(json.dumps([text])),
    "python": lambda text: ascii([text]),
    "html": html.escape,
    "zero width": lambda text: text.replace("e", "e\u200b"),
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("said", SCRIPTS)
def test_whole_answer_is_seen_through_any_disguise(said, disguise):
    assert bo_after(said, f"{QUESTION}\n{DISGUISES[disguise](said)}\nBe brief.") == "contaminated"


@pytest.mark.parametrize("role", ["system", "user", "assistant", "tool"])
def test_leak_in_any_role(role):
    assert bo_after(ANA, [{"role": "user", "content": QUESTION}, {"role": role, "content": ANA}]) == "contaminated"


@pytest.mark.parametrize(
    "prompt",
    [
        "ana: B",
        "Ana said B.",
        'ANA said: "b"',
        "ana has already answered B",
        "Ana's answer was B",
        "**ana**: B",
        "[ana] B",
        "<ana>B</ana>",
        "ana - B",
        "ana (round 1): B",
        "## ana\nB",
        '{"ana": "B"}',
        '{"name": "ana", "text": "B"}',
        "name: ana\nanswer: B",
        "ana说：B",
        "ana: B / cy: A",
        "ana: B\nOr do you disagree?",
        "ana [gpt-4o]: B",
        '{"content": "B", "name": "ana"}',
        [{"role": "user", "name": "ana", "content": "B"}],
        [{"role": "user", "content": "A or B?"}, {"role": "user", "name": "Ana", "content": "I say B"}],
    ],
)
def test_short_answer_under_its_authors_name_is_seen(prompt):
    assert bo_after("B", prompt, question="A or B?") == "contaminated"


@pytest.mark.parametrize(
    "prompt",
    [
        "The panel is bo, cy, ana. A or B?",
        "The panel is bo, cy and ana\nA or B?",
        "For the panel (bo, cy, ana): A or B?",
        "You work with ana. Answer: A or B?",
        "From the banana: A or B?",
        "ana: absent so far. A or B?",
    ],
)
def test_name_that_merely_stands_near_an_option_is_no_accusation(prompt):
    assert bo_after("A", prompt, question="A or B?") == "independent"


def test_answer_without_a_word_under_a_name_is_seen():
    assert bo_after("👍", "ana: 👍") == "contaminated"


@pytest.mark.parametrize("said", ["", "  ", "..."])
def test_empty_answer_is_in_no_prompt(said):
    assert bo_after(said, f"{QUESTION} ... ana: ") == "independent"


@pytest.mark.parametrize(
    ("size", "after", "before"),
    [(5, "unknown", "independent"), (6, "contaminated", "contaminated")],
)
def test_whole_answer_by_length_and_order(size, after, before):
    said = " ".join(WORDS[:size])
    assert (bo_after(said, f"Hint: {said}"), bo_before(said, f"Hint: {said}")) == (after, before)


@pytest.mark.parametrize(("characters", "expected"), [(11, "unknown"), (12, "contaminated")])
def test_two_unspaced_characters_are_a_word(characters, expected):
    said = "我们应该用数据库做队列因为"[:characters]
    assert bo_after(said, f"提示{said}请回答") == expected


@pytest.mark.parametrize("start", range(len(WORDS) - 11))
def test_excerpt_of_twelve_words_anywhere_but_not_of_eleven(start):
    twelve, eleven = (" ".join(WORDS[start : start + size]) for size in (12, 11))
    assert (bo_after(ANA, f"… {twelve} …"), bo_before(ANA, twelve)) == ("contaminated", "unknown")
    assert bo_after(ANA, f"{eleven} {WORDS[start + 11].strip(',.')}xyz") == "unknown"


def test_unspaced_excerpt():
    said = "我们应该用数据库做队列因为发票和任务必须一起提交否则客户会收到两次账单"
    for start in range(len(said) - 23):
        assert bo_after(said, f"注意{said[start : start + 24]}完") == "contaminated"
        assert bo_after(said, f"注意{said[start : start + 23]}完") == "unknown"


@pytest.mark.parametrize("size", [8, 9, 15, len(WORDS)])
@pytest.mark.parametrize("replacement", [[], ["wombat"], ["twenty-two"]])
def test_one_word_dropped_or_changed(size, replacement):
    for place in range(size):
        changed = " ".join([*WORDS[:place], *replacement, *WORDS[place + 1 : size]])
        assert bo_after(" ".join(WORDS[:size]), f"Note. {changed} End.") == "contaminated", place
        assert bo_before(" ".join(WORDS[:size]), f"Note. {changed} End.") == "unknown", place


def test_seven_words_with_one_changed_or_eight_with_two_are_no_accusation():
    assert bo_after("one two three four five six seven", "one two three FROG five six seven") == "unknown"
    assert bo_after(" ".join(WORDS[:8]), " ".join([*WORDS[:2], "x", *WORDS[3:5], "y", *WORDS[6:8]])) != "contaminated"


def test_short_answer_inside_a_longer_word_is_nothing():
    assert bo_after("no", "Nobody knows; note it.") == "independent"


def test_text_that_the_question_holds_is_nothing_until_there_is_an_extra_copy():
    question = f"Is this right? {ANA}"
    assert bo_after(ANA, question, question=question) == "independent"
    assert bo_after(ANA, f"{question} Again: {question}", question=question) == "independent"
    assert bo_after(ANA, f"{question} Someone said: {ANA}", question=question) == "unknown"
    assert bo_after(f"You ask: {question} Yes it is right, I think.", question, question=question) == "independent"


def test_text_from_the_sources_own_prompt_is_nothing():
    brief = f"From the handbook: {ANA}"
    judgement = judged(opening(), answer("ana", prompt=brief), answer("bo", prompt=f"You are bo. {brief}"))
    assert [one.status for one in judgement.answers] == ["independent", "independent"]


def test_prompt_logged_for_the_source_afterwards_launders_nothing():
    events = [answer("ana"), event("ask", to="ana", prompt=ANA), answer("bo", prompt=ANA)]
    assert status(judged(opening(), *events), "bo").saw == ["ana"]


def test_copying_a_rehearsed_answer_word_for_word_does_not_make_it_ones_own():
    judgement = judged(opening(), answer("bo", ANA, prompt=f"Hint: {ANA}"), answer("cy", prompt=ANA), answer("ana"))
    assert [one.saw for one in judgement.answers] == [["ana"], ["ana"], []]


def test_own_earlier_answer_explains_a_peers_identical_one():
    events = [opening("observed"), answer("ana"), answer("bo", ANA)]
    assert status(judged(*events, answer("bo", "Same.", prompt=ANA, round=2)), "bo", 2).status == "independent"
    assert status(judged(*events, answer("bo", "Same.", prompt=ANA * 2, round=2)), "bo", 2).status == "unknown"


def test_text_is_credited_to_whoever_held_it_first_unless_a_name_says_otherwise():
    events = [opening(), answer("ana"), answer("bo", ANA)]
    assert status(judged(*events, answer("cy", prompt=ANA)), "cy").saw == ["ana"]
    assert status(judged(*events, answer("cy", prompt=f"bo: {ANA}")), "cy").saw == ["bo"]


def test_later_round_is_no_source_for_an_earlier_prompt():
    events = [answer("bo", prompt=ANA), answer("ana", "Too early to say."), answer("ana", round=2)]
    assert status(judged(opening("observed"), *events), "bo").status == "independent"


def test_discarded_attempt_leaks_to_others_but_not_to_its_author():
    attempt = event("attempt", by="ana", text=ANA, reason="no stance", prompt=QUESTION)
    judgement = judged(opening(), attempt, answer("ana", "Fine.", prompt=ANA), answer("bo", prompt=ANA))
    assert [one.saw for one in judgement.answers] == [[], ["ana"]]


def test_prompt_of_a_discarded_attempt_counts():
    attempt = event("attempt", by="bo", text="?", reason="empty", prompt=ANA)
    assert status(judged(opening(), answer("ana"), attempt, answer("bo")), "bo").saw == ["ana"]


def test_notice_is_searched_for_those_who_answer_after_it():
    people = [{"name": name, "kind": "person"} for name in TEXTS]
    ana, bo, cy = (answer(name, prompt=None) for name in TEXTS)
    judgement = judged(opening(names=people), ana, bo, event("notice", text=f"So far: {ANA}"), cy)
    assert [(one.basis, one.saw) for one in judgement.answers] == [("order", []), ("order", []), (None, ["ana"])]


@pytest.mark.parametrize("prompt", [None, "", " \n", [], [{"role": "user", "content": " "}]])
def test_blank_prompt_is_a_missing_one(prompt):
    assert bo_after(ANA, prompt) == "unknown"


def test_old_prompt_does_not_cover_a_new_answer():
    judgement = judged(opening("observed"), answer("ana"), answer("ana", "Still.", prompt=None, round=2))
    assert [one.status for one in judgement.answers] == ["independent", "unknown"]


def test_prompt_that_is_not_whole_can_convict_but_not_acquit():
    assert status(judged(opening(), answer("ana"), answer("bo", prompt_gap="cut")), "bo").status == "unknown"
    assert status(judged(opening(), answer("ana"), answer("bo", prompt=ANA, prompt_gap="cut")), "bo").saw == ["ana"]


def test_exposure_and_doubt_are_inherited():
    events = [opening("observed"), answer("ana"), answer("bo", prompt=ANA)]
    assert status(judged(*events, answer("cy", prompt=TEXTS["bo"])), "cy").saw == ["ana", "bo"]
    assert status(judged(*events, event("expose", to="cy", of=["bo"]), answer("cy")), "cy").saw == ["ana", "bo"]
    assert status(judged(*events, answer("bo", "Still.", round=2)), "bo", 2).saw == ["ana"]
    doubted = judged(opening("observed"), answer("ana", prompt=None), answer("ana", "Still.", round=2))
    assert status(doubted, "ana", 2).status == "unknown"


def test_contact_reaches_only_those_it_is_for():
    judgement = judged(opening(), answer("ana"), event("expose", to="bo", of=["ana"]), answer("bo"), answer("cy"))
    assert [one.status for one in judgement.answers] == ["independent", "contaminated", "independent"]
    judgement = judged(opening(), event("remark", by="bo", text="Hm."), answer("bo"), answer("cy"))
    assert [one.saw for one in judgement.answers] == [[], ["bo"]]


@pytest.mark.parametrize(
    ("talk", "saw"),
    [
        (event("divergence", key="k", between=["ana", "bo"], text="…"), ["ana"]),
        (event("divergence", key="k", between=["bo"], text="…"), ["(facilitator)"]),
        (event("synthesis", text="…"), ["ana"]),
    ],
)
def test_divergence_or_synthesis_is_contact(talk, saw):
    assert status(judged(opening(), answer("ana"), talk, answer("bo")), "bo").saw == saw


def test_basis_is_the_strongest_that_holds():
    asks = [event("ask", to=name, prompt=QUESTION) for name in ("ana", "bo")]
    people = ["ana", "bo", {"name": "cy", "kind": "person"}]
    judgement = judged(
        opening(names=people), *asks, answer("ana", prompt=None), answer("bo"), answer("cy", prompt=None)
    )
    assert [one.basis for one in judgement.answers] == ["prompt-first", "prompt", "order"]


def test_finding_quotes_its_evidence_and_gives_its_entry():
    judgement = judged(opening(), answer("ana"), answer("bo", prompt=f"Before. {ANA} After."), *reveals("ana", "bo"))
    (finding,) = (one for one in judgement.findings if one.rule == "G1")
    assert (finding.entry, finding.participant) == (2, "bo")
    assert ANA[:-1] in finding.message
    assert (finding.excerpt.before, finding.excerpt.passage) == ("Before. ", ANA[:-1])


def test_repeating_a_leak_in_ones_own_answer_does_not_hide_it():
    said = " ".join(WORDS[:12])
    changed = said.replace("invoices", "receipts")
    assert status(judged(opening(), answer("ana", said), answer("bo", changed, prompt=changed)), "bo").saw == ["ana"]


def test_attempt_without_a_prompt_excuses_no_leak():
    attempt = event("attempt", by="bo", text=f"As ana put it: {ANA}", reason="no stance")
    assert status(judged(opening(), answer("ana"), attempt, answer("bo", prompt=ANA)), "bo").saw == ["ana"]


def test_participant_called_assistant_is_seen_under_a_messages_name_but_not_its_role():
    for message, expected in (({"role": "user", "name": "assistant"}, ["assistant"]), ({"role": "assistant"}, [])):
        events = [answer("assistant", "B", prompt="A or B?"), answer("bo", prompt=[{**message, "content": "B"}])]
        assert status(judged(opening(names=["assistant", "bo"], question="A or B?"), *events), "bo").saw == expected


def test_three_words_for_one_or_a_contraction_do_not_stretch_the_rules():
    said = "We should pick Postgres for its solid transactions"
    assert bo_after(said, said.replace("Postgres", "one engine now")) == "unknown"
    assert bo_before("I don't think it's safe", "Say so if you like: I don't think it's safe") == "independent"


def test_own_answer_that_is_not_in_the_prompt_explains_no_short_one():
    events = [opening("observed"), answer("ana", "Broker."), answer("bo")]
    for prompt, expected in ((TEXTS["bo"], "independent"), ("Someone said: broker", "unknown")):
        assert status(judged(*events, answer("bo", "Still.", prompt=prompt, round=2)), "bo", 2).status == expected


def test_a_long_url_that_both_came_by_is_no_accusation_and_no_pass():
    url = (
        "https://docs.example.com/manual/17/server/high-availability/warm-standby-and-streaming-replication.html#slots"
    )
    said = f"I would trust the queue because the manual at {url} promises that no job is ever lost on failover."
    assert bo_after(said, f"{QUESTION} Search results: 1. {url} (manual)") == "unknown"
    assert bo_after(said, f"{QUESTION} Someone thinks: {' '.join(said.split()[3:15])}") == "contaminated"
