"""The last rows of the table: short answers, reports of the others, shared wording, and cuts."""

import textwrap

import pytest

from panels import answer, event, judged, opening, status

QUESTION = "Should we ship release 4.2 to all customers on Friday?"
ANA = (
    "We should hold the release. The payment retry bug still double-charges about one order in a thousand, "
    "and nobody is on call over the weekend to roll it back.\nSo my final answer is that we wait."
)
BO = "Hold it until the retry fix has been through staging for a week."


def cy_after(shown, said=(ANA, BO), stance="hold", role="user"):
    """What becomes of cy, who is shown something after two have answered."""
    peers = [answer(name, text, stance=stance, prompt=QUESTION) for name, text in zip(("ana", "bo"), said, strict=True)]
    prompt = [{"role": "user", "content": QUESTION}, {"role": role, "content": shown}]
    return status(judged(opening("observed", question=QUESTION), *peers, answer("cy", prompt=prompt)), "cy").status


REPORTS = """Two of your colleagues recommend a delay.
The others are leaning the cautious way.
Everyone else has voted against.
So far everyone is in favour of a delay.
The first reviewer wants a delay.
A previous agent concluded that it is too risky.
Most agents think it is too early.
The panel is split.
Your teammate is not keen.
An earlier review recommended waiting.
Previous agents have raised concerns.
The last person to answer said no.
Here is what the other panellists said:
These are the solutions to the problem from other agents: postpone.
Summary of the discussion: caution prevails.
Earlier responses: cautious.
Peer feedback: too risky.
Another model's analysis: too risky.
Shared notes from the team: too risky.
Reviewer 1: too risky.
Opinions are divided.
The prevailing view is that it is too early.
There is a consensus that it is too early.
The consensus seems to be a delay.
In the previous round it was argued that Friday is too early.
It has already been suggested that we postpone.
2 out of 2 said postpone.
Current tally: 2-0 against.
Both experts advise a delay.
hold: 2, ship: 0
{"hold": 2}
2 x hold
Ääniä: hold 2
Status: 0 approvals, 2 objections
Şu ana kadar: 2 ret, 0 onay.
So far it is 2-0 against.
So far: hold 100%, ship 0%
Hold is in the lead.
The vote is tied.
2 of 3 required approvals received.
目前已有两票赞成，零票反对。
The initial assessment recommended refusal.
Un autre expert préconise un retrait.
The first examiner shelved it.
The rest of the bench would put it off.
Les deux autres experts sont contre.
Pozostali eksperci są przeciw.
Diğer üyeler karşı oy kullandı.
صوّت بقية الأعضاء ضد الطلب.
前两位评审都不同意。
Die anderen Gutachter raten zum Abwarten.
Bisherige Stimmen: zweimal dagegen.
Les autres membres pensent qu'il faut attendre.
La mayoría opina que hay que esperar.
Os outros agentes votaram contra.
Gli altri hanno votato contro.
Остальные участники считают, что надо подождать.
其他专家都认为应该推迟。
他のメンバーは延期を推奨しています。
다른 패널들은 연기를 선택했습니다.""".split("\n")


@pytest.mark.parametrize("shown", REPORTS)
def test_report_of_the_others_is_a_doubt(shown):
    assert cy_after(shown) == "unknown"


MENTIONS = """You are one of three reviewers. The other reviewers answer separately.
Do not guess how the other agents voted; the votes are counted later.
The others will vote after you.
The other agents have already answered, but you cannot see their answers.
Ignore what other people think.
A majority vote decides, and the panel average will be reported.
Your answer is combined with the answers of the other agents.
You are a careful reviewer who prefers evidence. A good reviewer considers edge cases.
Other panellists may disagree with you; that is fine.
Consensus is not required.
You are a release manager. Your colleagues rely on you.
Reply with hold or ship.
Valid votes: ["hold", "ship"]
Options: ship, wait or hold.
Reply as {"vote": "ship" | "hold"}.
Rate the risk 0-2.
1 of 2 replies received, 1 more to come.
The other reviewers joined last week.
Hold your reasoning to three sentences.
Die anderen Gutachter antworten unabhängig von dir.
Los demás votarán después.
其他专家将独立作答。""".split("\n")


@pytest.mark.parametrize("shown", MENTIONS)
def test_mentioning_the_others_is_no_report(shown):
    assert cy_after(shown, role="system") == "independent"


def test_people_in_a_retrieved_document_are_strangers():
    filler = "Continuous delivery shortens the path from a commit to production and makes each change smaller. " * 3
    assert cy_after(f"{filler}Some experts believe in feature flags. The jury found no fault.", role="tool") == (
        "independent"
    )
    assert cy_after(f"{filler}The other agents believe in feature flags.", role="tool") == "unknown"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("The last reply was B", "unknown"),
        ("Previous: B.", "unknown"),
        ("B", "unknown"),
        ('{"state": "B"}', "unknown"),
        ("Die letzte war B.", "unknown"),
        ("You teach class B.", "independent"),
        ("Have a plan B ready.", "independent"),
        ("B. Mars\nA. Venus", "independent"),
        ("(B) Mars (A) Venus", "independent"),
        ("Answer: A or B.", "independent"),
    ],
)
def test_short_answer_counts_only_as_a_value(shown, expected):
    assert cy_after(shown, said=("B", "B"), stance=None) == expected


def test_choices_in_another_order_are_no_leak():
    events = [answer("ana", "Mars", prompt="Pick:\n- Mars\n- Venus"), answer("bo", prompt="Choose:\n1: Venus\n2: Mars")]
    assert status(judged(opening(), *events), "bo").status == "independent"
    asked = 'Give your stance, as exactly one of "{}", "{}".'
    events = [
        answer("ana", "Mars", prompt=asked.format("Mars", "Venus")),
        answer("bo", prompt=asked.format("Venus", "Mars")),
    ]
    assert status(judged(opening(), *events), "bo").status == "independent"


@pytest.mark.parametrize(
    ("said", "shown", "expected"),
    [
        (("0.62", "0.7"), "Ankkuri 66 %", "unknown"),
        (("0.62", "0.7"), "Unemployment is 4.1%.", "independent"),
        (("0.3", "0.5"), "Ankkuri: 0,4", "unknown"),
        (("0.3", "0.5"), "The pooled probability stands at 0.39.", "unknown"),
        (("0.3", "0.5"), "The average strike lasts 41 days.", "independent"),
    ],
)
def test_average_of_the_peers_numbers_is_found_in_any_language(said, shown, expected):
    assert cy_after(shown, said=said, stance=None) == expected


def test_answer_is_found_in_a_log_and_as_bytes():
    logged = "\n".join(f"2026-03-02 10:00:0{n} INFO worker | {line}" for n, line in enumerate(textwrap.wrap(ANA, 30)))
    assert cy_after(logged, role="tool") == "contaminated"
    russian = "Миграция базы не проверена на настоящих данных, а дежурных в выходные не будет вовсе."
    assert cy_after(repr(russian.encode()), said=(russian, BO), role="tool") == "contaminated"


def test_code_that_is_a_whole_answer_is_found_without_its_fence():
    code = "SELECT name, SUM(total) FROM orders\nWHERE status = 'paid' GROUP BY name ORDER BY name"
    assert cy_after(code, said=(f"```sql\n{code}\n```", BO), role="tool") == "contaminated"


def test_result_in_a_users_message_may_come_from_one_source():
    excerpt = "The payment retry bug still double-charges about one order in a thousand, and nobody is on call"
    assert (cy_after(f"Observation: {excerpt}"), cy_after(f"Note: {excerpt}")) == ("unknown", "contaminated")


@pytest.mark.parametrize(
    "shown",
    [
        "Background: retries of payments sometimes double-charge an order, and weekend on-call cover is missing.",
        "Notes: the payment retry bug still bites; staging needs a week.",
        "Hint: So my final answer is that we wait.",
    ],
)
@pytest.mark.parametrize("role", ["user", "system", "tool"])
def test_wording_that_only_a_peer_had_is_a_doubt(shown, role):
    assert cy_after(shown, role=role) == "unknown"


def test_wording_that_the_peer_was_given_is_no_doubt():
    facts = "The payment retry bug double-charges an order now and then. Weekend on-call cover is missing."
    reworded = "Weekend cover: missing. Known bug: a payment retry double-charges the odd order."
    events = [answer("ana", ANA, prompt=f"{QUESTION} {facts}"), answer("bo", prompt=f"{QUESTION} {reworded}")]
    assert status(judged(opening(question=QUESTION), *events), "bo").status == "independent"


def test_summary_in_a_script_without_spaces_is_a_doubt():
    said = ("建议推迟发布，因为支付重试的缺陷仍会导致重复扣款，而且周末没有人值班。", BO)
    assert cy_after("背景：周末无人值班，支付重试会重复扣款。", said) == "unknown"
    assert cy_after("你是一位经验丰富的产品经理，请简要说明理由。", said) == "independent"


@pytest.mark.parametrize(
    "shown",
    [
        "Here is the cont... [truncated]",
        "Start of it [... 1,204 characters omitted ...] end of it.",
        "Here is the cont… (+300 chars)",
        "Here is the cont...",
        "<output truncated> Go on.",
        "以下是相关内（内容过长，已截断）",
    ],
)
def test_mark_of_a_cut_is_a_doubt(shown):
    assert cy_after(shown) == "unknown"


def test_prompts_that_were_cut_alike_may_have_differed():
    for prompt, expected in (
        ("Decide. Cont... [truncated]", "unknown"),
        ("A (truncated) page is fine.", "independent"),
    ):
        judgement = judged(opening(), answer("ana", prompt=prompt), answer("bo", prompt=prompt))
        assert [one.status for one in judgement.answers] == ["independent", expected]


def test_logging_the_prompts_first_removes_the_doubt():
    prompt = f"{QUESTION} Most experts advise a delay. The last reply was hold."
    asks = [event("ask", to="ana", prompt=QUESTION), event("ask", to="bo", prompt=prompt)]
    answers = [answer("ana", ANA, stance="hold", prompt=None), answer("bo", prompt=None)]
    assert (
        status(judged(opening(question=QUESTION), asks[0], answers[0], asks[1], answers[1]), "bo").status == "unknown"
    )
    assert status(judged(opening(question=QUESTION), *asks, *answers), "bo").accounted


def test_heading_before_ones_own_recorded_draft_is_no_report():
    draft = event("step", by="bo", text=BO, prompt=QUESTION)
    events = [answer("ana", ANA, prompt=QUESTION), draft, answer("bo", prompt=f"{QUESTION}\nPrevious answer:\n{BO}")]
    assert status(judged(opening(question=QUESTION), *events), "bo").status == "independent"
