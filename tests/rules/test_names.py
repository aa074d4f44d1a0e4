"""The first row of the table: what stands under a peer's name, and labels that report nothing."""

import json

import pytest

from panels import answer, event, judged, opening, status

QUESTION = "Should we ship release 4.2 to all customers on Friday?"
REASONS = "The payment retry bug still double-charges about one order in a thousand, and nobody is on call."


def bo_after(shown, said=REASONS, stance="hold", name="ana", role="user", others=("cy",)):
    """What becomes of bo, who is shown something after the first has answered."""
    prompt = [{"role": "user", "content": QUESTION}, {"role": role, "content": shown}]
    events = [
        opening("observed", [name, "bo", *others], question=QUESTION),
        answer(name, said, stance=stance, prompt=QUESTION),
        answer("bo", "I have my own view.", stance=None, prompt=prompt),
    ]
    return status(judged(*events), "bo").status


STANCES = """ana voted: hold
Ana voted hold.
ana has voted to hold the release.
ana is leaning towards hold.
Ana's verdict: HOLD
Ana’s vote was "hold".
According to ana, we should hold.
ana recommends that we hold for now
ana (security) -> hold
ana = hold
ana> hold
Ana would hold.
ana puts it at hold.
    member  vote  weight\\n0  ana  hold  1
Signals:\\n  ana:\\n    action: hold
anaさんの結論は「hold」でした。
ANA_VOTE=hold
\x1b[1m\x1b[32mana\x1b[0m: \x1b[33mhold\x1b[0m
Context: none\\nana: hold
@ana: hold
* **ana** – hold
1. ana: hold (confidence 0.9)
ana: Hold, because of billing.
ana and cy both chose hold.
Vote from ana: hold
ana (hold)
hold (ana)
"hold" — ana
[agent: ana] hold
| member | vote |\\n|---|---|\\n| ana | hold |
| ana | cy |\\n|---|---|\\n| hold | ship |
name,vote\\nana,hold
ana\\thold\\t0.9
{"votes": {"ana": "hold"}}
{"ana": {"confidence": 0.9, "vote": "hold"}}
[{"vote": "hold", "voter": "ana"}]
[{'agent_name': 'ana', 'round': 1, 'decision': 'hold'}]
Vote(source='ana', value='hold')
[("ana", "hold")]
votes:\\n  - name: ana\\n    vote: hold
- vote: hold\\n  by: ana
ana:\\n  vote: hold
<vote by="ana">hold</vote>
<vote agent="ana" value="hold"/>
<entry><agent>ana</agent><vote>hold</vote></entry>
<tr><td>ana</td><td>hold</td></tr>
### Answer from ana\\n\\nhold
From: ana\\n\\nhold
ana hat für hold gestimmt.
Antwort von ana: hold
ana a voté hold.
ana votó por hold.
ana проголосовала за hold.
ana 的答案是 hold。
anaはholdに投票しました。""".split("\n")


@pytest.mark.parametrize("shown", STANCES)
def test_stance_under_its_authors_name_is_seen(shown):
    assert bo_after(shown.replace("\\n", "\n").replace("\\t", "\t")) == "contaminated"


@pytest.mark.parametrize("role", ["system", "tool", "assistant"])
def test_name_counts_in_any_role(role):
    assert bo_after("ana voted: hold", role=role) == "contaminated"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("agent-2", "Agent 2: hold"),
        ("agent_2", "Agent2 voted hold."),
        ("SecurityReviewer", "Security Reviewer: hold"),
        ("Dr. Okafor", "Dr. Okafor's answer was hold."),
        ("dr_okafor", "According to Dr. Okafor, we should hold."),
        ("Мария", "По мнению Марии, hold."),
        ("gpt-4.1", "gpt-4.1: hold"),
        ("Zoë", "ZOË: hold"),
        ("Мария", "Мария: hold"),
        ("小明", "小明：hold"),
    ],
)
def test_name_is_known_in_other_spellings(name, shown):
    assert bo_after(shown, name=name) == "contaminated"


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("0.35", "ana: 35%"),
        ("35%", "ana estimates 0.35."),
        ("35", "ana: 35 percent"),
        ("0.35", "| ana | 0,350 |"),
        ("1200", "ana's estimate is $1,200."),
        ('{"probability": 0.35, "why": "base rates"}', "ana: 35%"),
        ("Distance over time gives the speed.\n\\boxed{72}", "ana got 72 km/h."),
        ("Mars is small, so the answer is (B).", "ana: B"),
        ("Yes, since refunds are automatic and the fault is rare.", "ana said yes."),
        ("🩷", "ana: 🩷"),
    ],
)
def test_number_or_conclusion_under_a_name_is_seen_without_a_stance(said, shown):
    assert bo_after(shown, said, stance=None) == "contaminated"


@pytest.mark.parametrize(
    "shown",
    [
        "ana: The payment retry bug",
        "Roles:\nana: The payment retry bug",
        'ana wrote "nobody is on call".',
        "### ana\nThe payment retry bug still doub...",
        json.dumps({"preview": "The payment retry bug st", "author": "ana"}),
        "<note from='ana'>one order in a thousand</note>",
        '"nobody is on call" (ana)',
    ],
)
def test_four_words_under_a_name_are_seen(shown):
    assert bo_after(shown) == "contaminated"


@pytest.mark.parametrize(
    "shown",
    [
        "ana: better to wait, billing looks shaky",
        "ana thinks it would be reckless.",
        "Ana and cy are against it.",
        "In ana's opinion it is too early.",
        "According to ana, weekend cover is thin.",
        "Panel:\nana: better to wait",
        "Ana was worried about billing.",
        "ana does not think so.",
        "Ana zaleca hold.",
        "ana: 0.8",
        "| ana | wait a week |",
        '{"agent": "ana", "summary": "wants a delay"}',
        "ana meint, wir sollten warten.",
        "ana认为应该推迟。",
        "ana는 hold에 투표했습니다.",
        "hold: ana, cy",
        "ana hold",
        "Note that ana has shelved it over billing.",
        "ana would put it off.",
        "Delay recommended by ana",
        "ana is pessimistic.",
        "Ana ziet het niet zitten, omdat de cijfers niet kloppen.",
        '<entry author="ana" date="2026-04-02">A delay is wiser than a rushed launch.</entry>',
        "It got a hold from ana.",
        "Do you agree with ana that it would be reckless?",
        "Unlike ana, who would wait, look for a way to go on.",
        "Ana hält den Termin für zu früh.",
        "Ana bunun erken olduğunu düşünüyor.",
        "anaさんによると、時期尚早とのことです。",
    ],
)
def test_other_text_under_a_name_is_a_doubt(shown):
    assert bo_after(shown) == "unknown"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("A", "A: hold"),
        ("critic", "Critic: hold"),
        ("Assistent", "Assistent: hold"),
        ("security", "lint: ok\nsecurity: hold\nunit: ok"),
        ("安全", "编译：通过\n安全：hold"),
        ("tests", "| job | result |\n|---|---|\n| build | ok |\n| tests | hold |"),
    ],
)
def test_short_text_under_a_label_that_may_mean_something_else_is_a_doubt(name, shown):
    assert bo_after(shown, name=name) == "unknown"
    assert bo_after(shown.replace("hold", REASONS), name=name) == "contaminated"


@pytest.mark.parametrize(
    "shown",
    [
        "You are on a panel with ana and cy.",
        "You, ana and cy will each vote hold or ship.",
        "ana and cy answer separately. Do not guess what ana thinks.",
        "ana answers first, and you answer second.",
        "ana has already answered; you will not see it.",
        "If ana voted differently, the chair will ask again.",
        "Work independently of ana and cy: give your own view.",
        "Your answer will be compared with ana's answer later.",
        "ana covers security, cy covers operations, and you cover billing.",
        "Team:\n- ana: looks after the payment service\n- cy: looks after operations",
        "- ana: security reviewer\n- bo: product manager",
        "ana: checks what could go wrong\nbo: checks what customers want",
        '[{"name": "ana", "role": "security"}, {"name": "bo", "role": "product"}]',
        "| name | focus |\n|---|---|\n| ana | security |\n| bo | product |",
        "You will see ana's answer after the lock.",
        "You argue against ana.",
        "ana: pending\ncy: pending",
        "Write to ana@example.com if you are stuck, or see ana.md.",
        "Du bist mit ana und cy in einem Gremium. Antworte unabhängig.",
        "你和ana、cy在同一个小组。请独立作答。",
        "ana joined the panel last year.",
        "ana teaches statistics.",
        "Ana Lindqvist, 58, is the customer.",
        "Ana, please be brief.",
        "Ana ist für die Sicherheit zuständig.",
        "Ana kennt die Zahlungen, du kennst den Betrieb.",
        "ana负责安全。",
    ],
)
def test_mentioning_a_peer_is_no_report(shown):
    assert bo_after(shown, role="system") == "independent"


@pytest.mark.parametrize(
    ("name", "shown"), [("will", "You will hold."), ("may", "You may say hold."), ("A", "You are a judge: be brief.")]
)
def test_name_that_is_a_common_word_is_not_found_in_prose(name, shown):
    assert bo_after(shown, name=name) == "independent"


@pytest.mark.parametrize(
    ("stance", "shown"),
    [
        ("0.5", 'Weights: {"ana": 0.5, "bo": 0.5}'),
        ("0.7", '[{"name": "ana", "temperature": 0.7}, {"name": "bo", "temperature": 0.2}]'),
        ("1", "Speaking order:\nana: 1\nbo: 2"),
        ("no", "| member | conflict of interest |\n|---|---|\n| ana | no |\n| bo | no |"),
        ("hold", "Sides: ana argues hold, bo argues ship."),
    ],
)
def test_what_is_said_of_the_silent_viewer_too_accuses_nobody(stance, shown):
    assert bo_after(shown, stance, stance) == "unknown"


@pytest.mark.parametrize("shown", ["ana: 0.5\nbo: ?", "Votes:\nana: 0.5\nbo: 0", '{"ana": 0.5, "bo": null}'])
def test_an_empty_row_for_the_viewer_excuses_nothing(shown):
    assert bo_after(shown, "0.5", "0.5") == "contaminated"


@pytest.mark.parametrize("shown", ["ana hold", "ana has shelved it over billing."])
def test_name_that_lost_its_capital_is_still_a_name(shown):
    assert bo_after(shown, name="Ana") == "unknown"


def test_word_in_lower_case_is_not_the_participant_of_that_name():
    assert bo_after("Scale: min 1, max 5.", "5", "5", name="Max") == "independent"
    assert bo_after("El rosa está reservado para la línea infantil.", name="Rosa") == "independent"


@pytest.mark.parametrize(
    ("name", "said", "expected"),
    [
        ("ana", 'ana is right that "the payment retry bug still double-charges about one order".', "unknown"),
        ("Reviewer 1", f"> {REASONS}\n\n+1 to Reviewer 1 here.", "unknown"),
        ("Dr. Okafor", f"I concur with Dr. Okafor. {REASONS}", "unknown"),
        ("ana", REASONS, "independent"),
        ("security", f"{REASONS} That is a security risk.", "independent"),
    ],
)
def test_a_peers_words_beside_their_name_in_an_answer_are_a_doubt(name, said, expected):
    events = [opening("observed", [name, "bo"]), answer(name, REASONS), answer("bo", said)]
    assert status(judged(*events), "bo").status == expected


def test_heading_ends_with_the_element_that_it_stands_in():
    task = "Use what is sound in them"
    events = [
        answer("ana", f"{task}, they say.", stance=None, prompt=f"<answers>\n</answers>\n{task}"),
        answer("bo", prompt=f"<answers>\nana: pending\n</answers>\n{task}"),
    ]
    assert status(judged(opening(), *events), "bo").status == "independent"
    assert bo_after("<h>\nana:\n</h>\nThe payment retry bug") == "contaminated"


def test_name_of_a_month_after_a_field_is_no_report():
    assert bo_after("Submitted: May 7, 2026", "7", "7", name="May") != "contaminated"


@pytest.mark.parametrize(
    ("to_ana", "to_bo", "expected"),
    [
        ("Bo kennt den Betrieb.", "Ana kennt die Zahlungen.", "independent"),
        ("Bo argues ship.", "Ana argues hold.", "unknown"),
    ],
)
def test_what_each_is_told_of_the_other_describes_the_panel(to_ana, to_bo, expected):
    events = [answer("ana", REASONS, stance="hold", prompt=to_ana), answer("bo", prompt=to_bo)]
    assert status(judged(opening(), *events), "bo").status == expected


def test_label_that_its_author_was_given_too_is_a_worked_example():
    prompt = f"Reply like this:\nana: hold\n{QUESTION}"
    events = [answer("ana", "hold", prompt=prompt), answer("bo", prompt=f"You are bo.\n{prompt}")]
    assert status(judged(opening(question=QUESTION), *events), "bo").status == "independent"


def test_name_in_a_prompt_that_was_logged_first_is_a_doubt():
    events = [event("ask", to="bo", prompt="ana: database"), answer("ana"), answer("bo", prompt=None)]
    assert status(judged(opening(), *events), "bo").status == "unknown"


def test_long_answer_under_its_authors_name_is_a_doubt_even_if_their_prompt_had_it():
    events = [answer("ana", REASONS, prompt=f"Polish this. {REASONS}"), answer("bo", prompt=f"ana: {REASONS}")]
    assert status(judged(opening(), *events), "bo").status == "unknown"


def test_answer_that_quotes_a_peer_by_name_shows_that_its_prompt_is_not_whole():
    quoting = [(f'As ana {verb}, "{REASONS}"', "unknown") for verb in ("said", "put it")]
    for said, expected in (*quoting, ("Perhaps ana sees it otherwise.", "independent")):
        assert status(judged(opening(), answer("ana", REASONS), answer("bo", said)), "bo").status == expected


@pytest.mark.parametrize(
    "said", ['{"answer": "Hold it, as', "{'reason': 'Hold it, as", "Answer: it depends on the day"]
)
def test_key_or_heading_that_opens_an_output_is_not_its_position(said):
    assert bo_after("ana:\nGive your own answer.\nGive your reason.", said, stance=None) == "unknown"
