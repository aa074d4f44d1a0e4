"""V3: no loser comes back, and all else in a stream's prompts is explained."""

import json

import pytest

from outcomes import approval, framed, said, word
from panels import event, judged, sayings, stream, tick, with_id
from support import shared

ASKED = "What next?"
WINNER, LOSER = sayings(1)["scout"], sayings(1)["critic"]
LONG = "the freezer at the back has been one degree too warm every night since the new shelves went in last month"
TERSE = {"scout": "Shelf empty.", "critic": "Crate uncounted.", "seer": "👍"}
FIRST = tick(sayings(1), "scout")
UNSELECTED = FIRST["completion"].rpartition("\n")[0]
ATTEMPT = event("attempt", text=UNSELECTED, reason="no selection", prompt=ASKED)
ANYTHING = approval(framed("{{outside:all}}"), messages=[said("tool", "{{outside:all}}")])


def v3(*events, **fields):
    return word(judged(stream(**fields), *events), "V3")


def then(prompt):
    return tick(sayings(2), "critic", prompt)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (ASKED, "pass"),
        (f"{WINNER}\n{ASKED}", "pass"),
        (f"{ASKED} [voice: scout] {WINNER}", "pass"),
        ([said("user", ASKED), said("assistant", WINNER, "scout")], "pass"),
        (f"Memory: {WINNER} {ASKED}", "unread"),
        (f"{WINNER} Mood: wary. {ASKED}", "unread"),
        (f"critic: {WINNER} {ASKED}", "unread"),
        (WINNER, "unread"),
        (f"{LOSER.upper()} {ASKED}", "fail"),
        (None, "no-prompt"),
        ("shelf 1 is nearly [... 212 characters truncated]", "no-prompt"),
    ],
)
def test_later_prompt_is_the_first_with_winners_put_in(prompt, expected):
    assert v3(FIRST, then(prompt)) == expected


def test_choice_among_the_first_prompts_messages_is_unread():
    options = [said("user", "Restock?"), said("user", "Recount?")]
    for chosen in (options[1:], options[::-1], [*options, options[1]]):
        assert v3(tick(sayings(1), "scout", options), then(chosen)) == "unread"


def test_approval_explains_a_memory_of_winners_and_no_rewording_beside_it():
    start = [approval(framed(f"Memory: {{{{allowed}}}} {ASKED}")), tick(sayings(1), "scout", f"Memory: {ASKED}")]
    assert v3(*start, then(f"Memory: {WINNER} {ASKED}")) == "pass"
    assert v3(*start, then(f"Memory: {WINNER}, but count things. {ASKED}")) == "unread"
    headed = approval(framed(ASKED), framed(f"Memory: {{{{allowed}}}} {ASKED}"))
    assert v3(FIRST, then(f"Memory: {WINNER} {ASKED}"), headed) == "approved"


def test_first_prompt_is_not_early_after_a_reply_or_against_the_claimed_times():
    assert v3(event("attempt", text="Hello!", reason="no tags"), FIRST) == "unread"
    assert v3(FIRST | {"at": 20}, then(ASKED) | {"at": 10}) == "unread"


@pytest.mark.parametrize(
    "prompt",
    [
        "[voice: critic] Crate uncounted. Now decide.",
        "Earlier: **[Voice: Critic]**\ncrate uncounted",
        "[voice: seer] 👍",
        "| critic | Crate uncounted. |",
        json.dumps({"last": tick(TERSE, "scout")["completion"]}),
    ],
)
def test_loser_of_any_length_is_found_under_its_voice(prompt):
    assert v3(tick(TERSE, "scout"), then(prompt), ANYTHING) == "fail"


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (" ".join(LONG.split()[2:14]), "fail"),
        (" ".join(LONG.split()[2:13]), "approved"),
        ("seer: the freezer at the door", "fail"),
        ([said("user", ASKED), said("tool", LONG)], "fail"),
        ([said("user", ASKED), said("tool", " ".join(LONG.split()[2:14]))], "loser-returns"),
    ],
)
def test_part_of_a_loser_is_evidence_by_its_length_and_place(prompt, expected):
    assert v3(tick(sayings(1) | {"seer": LONG}, "scout"), then(prompt), ANYTHING) == expected


def test_wording_that_a_prompt_or_a_winner_had_is_no_loser():
    lost, later = sayings(1) | {"seer": LONG}, tick(sayings(3), "scout", LONG)
    assert v3(tick(lost, "scout", f"For example: {LONG}"), later, ANYTHING) == "approved"
    won = tick(sayings(2) | {"critic": f"Note that {LONG}"}, "critic")
    assert v3(tick(lost, "scout"), won, later, ANYTHING) == "approved"
    assert v3(tick(lost, "scout"), later, won, ANYTHING) == "fail"


def test_winner_that_starts_as_a_loser_did_accuses_nobody():
    won = tick(TERSE | {"critic": "Crate uncounted. Count it now."}, "critic")
    assert v3(tick(TERSE, "scout"), won, then("[voice: critic] Crate uncounted. Count it now (tick 2)")) == "unread"


def test_address_from_a_loser_is_no_evidence():
    url = "https://example.com/manual/17/freezers/the-back-one/temperature-limits-and-alarms.html"
    assert v3(tick(sayings(1) | {"seer": f"read {url} tonight"}, "scout"), then(f"Bookmark: {url}")) == "unread"


def test_reply_may_be_shown_back_for_a_retry_and_never_after():
    shown_back = [said("user", ASKED), said("assistant", UNSELECTED)]
    retried = [ATTEMPT, tick(sayings(1), "scout", shown_back)]
    assert v3(*retried, then(ASKED)) == "pass"
    assert v3(*retried, then(shown_back)) == "unread"
    assert v3(*retried, then(f"Memory: {LOSER}")) == "fail"


def test_continuing_stream_has_the_first_opening_and_the_losers_of_the_one_before():
    def continued(before, prompt):
        events = [*with_id("before", [stream(), *before, event("close")]), stream(continues="before"), then(prompt)]
        return word(judged(*events), "V3")

    assert [continued([FIRST], prompt) for prompt in (f"{WINNER} {ASKED}", "Be wary.", LOSER)] == [
        "pass",
        "unread",
        "fail",
    ]
    assert continued([tick(sayings(1), "scout", None), tick(sayings(3), "seer", "Be wary.")], "Be wary.") == "unread"


def test_continuing_twice_does_not_launder_a_prompt():
    leaked = then(f"{ASKED} {LOSER}")
    earlier = [*with_id("a", [stream(), FIRST]), *with_id("b", [stream(continues="a"), leaked])]
    assert word(judged(*earlier, stream(continues="b"), leaked), "V3") == "unread"


def test_finding_names_both_ticks_and_quotes_as_recorded():
    loser = r"the share is \frac{714}{3} of 10⁶ crates in C:\new"
    (finding,) = judged(stream(), FIRST, tick(sayings(2) | {"seer": loser}, "scout"), then(f"So {loser}")).findings
    assert "prompt of tick 3 (entry 3) holds seer's losing candidate of tick 2 (entry 2)" in finding.message
    assert finding.excerpt.passage == loser


def test_real_completions_that_echo_their_examples_are_no_leak():
    lines = shared("model-replies/voice-completions.jsonl").read_text(encoding="utf-8").splitlines()
    calls = [one for one in map(json.loads, lines) if one["kind"] == "voice" and "schema" not in one["condition"]]
    events = [
        event("tick", completion=one["raw"], prompt=one["request"]["messages"])
        if one["label"] == "well-formed"
        else event("attempt", text=one["raw"], reason=one["label"], prompt=one["request"]["messages"])
        for one in calls * 2
    ]
    assert len(calls) > 10 and v3(*events, voices=("world-model", "critic", "prediction"), window=50) == "unread"
