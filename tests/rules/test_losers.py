import json

import pytest

from panels import event, judged, sayings, stream, tick
from support import shared

TERSE = {"scout": "Shelf empty.", "critic": "Crate uncounted.", "seer": "👍"}
LOSER = sayings(1)["critic"]
FIRST = tick(sayings(1), "scout")
UNSELECTED = FIRST["completion"].rpartition("\n")[0]
RETRY = [
    event("attempt", text=UNSELECTED, reason="no selection", prompt="What next?"),
    tick(sayings(1), "scout", f"What next?\nYour reply lacked a selection:\n{UNSELECTED}"),
]


def v3(*events):
    return judged(stream(), *events).gates["V3"]


def then(prompt):
    return tick(sayings(2), "critic", prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "[voice: critic] Crate uncounted.",
        "Earlier: **[Voice: Critic]**\ncrate uncounted",
        "[voice: critic] Crate uncounted. Now decide.",
        "[voice: critic] Crate [voice: critic] uncounted.",
        "[voice: seer] 👍",
        "- critic: Crate uncounted.",
        'Last time the critic had warned: "Crate uncounted."',
        'The critic said "Crate uncounted."',
        "| critic | Crate uncounted. |",
        json.dumps({"critic": "Crate uncounted.", "tick": 1}),
        json.dumps([{"voice": "critic", "text": "Crate uncounted."}]),
        json.dumps({"last": tick(TERSE, "scout")["completion"]}),
    ],
)
def test_loser_of_any_length_is_found_under_its_voice(prompt):
    assert v3(tick(TERSE, "scout"), then(prompt)) == "fail"


@pytest.mark.parametrize(
    "prompt", ["[voice: scout] Shelf empty.", "Crate uncounted.", "[voice: critic] Crate uncounted or not, say why"]
)
def test_winner_or_a_short_phrase_by_itself_is_no_loser(prompt):
    assert v3(tick(TERSE, "scout"), then(prompt)) == "pass"


def test_winner_that_starts_as_a_loser_did_may_be_remembered():
    won = tick(TERSE | {"critic": "Crate uncounted. Count it now."}, "critic")
    assert v3(tick(TERSE, "scout"), won, then("[voice: critic] Crate uncounted. Count it now (tick 2)")) == "pass"
    assert v3(tick(TERSE, "scout"), won, then("[voice: critic] Crate uncounted.")) == "fail"


@pytest.mark.parametrize(
    "changed", [LOSER.replace("signing", "asking"), LOSER.replace(" that", ""), LOSER.replace(" that", " just that")]
)
def test_changed_word_does_not_hide_a_loser(changed):
    assert v3(FIRST, then(f"Memory: {changed}")) == "fail"


def test_start_of_a_loser_under_its_voice_is_a_doubt_unless_it_won_or_was_given():
    start = " ".join(LOSER.split()[:6])
    preview = then(f"[voice: critic] {start}")
    assert v3(FIRST, preview) == "unproven"
    assert v3(FIRST, tick(sayings(3) | {"critic": f"{start} and more"}, "critic"), preview) == "pass"
    assert v3(tick(sayings(1), "scout", f"critic: {start}"), preview) == "pass"


def test_loser_split_over_two_tags_is_found_whole_and_by_each_part():
    parts = ["The freezer has been too warm lately.", "Somebody should call the engineer before Friday."]
    completion = f"[voice: critic] {parts[0]}\n[voice: scout] Fine.\n[voice: critic] {parts[1]}\nselected: scout - calm"
    lost = event("tick", completion=completion, prompt="What next?")
    assert [v3(lost, then(prompt)) for prompt in (*parts, " ".join(parts), completion)] == ["fail"] * 4
    assert v3(FIRST, then("[voice: critic] " + LOSER.replace(" before", "\n[voice: critic] before"))) == "fail"


@pytest.mark.parametrize("retry", [RETRY, RETRY[1:]], ids=["recorded", "unrecorded"])
def test_reply_shown_back_for_a_retry_is_no_leak_and_excuses_none(retry):
    assert v3(*retry, then(f"Memory: {sayings(1)['scout']}")) == "pass"
    assert v3(*retry, then(f"Memory: {LOSER}")) == "fail"
    assert v3(*retry, then(f"History:\n{FIRST['completion']}")) == "fail"


@pytest.mark.parametrize("role", ["system", "user"])
@pytest.mark.parametrize(("earlier", "words"), [(0, "Your reply had no `selected:` line"), (1, "Add `selected:` to")])
def test_unrecorded_reply_among_instructions_is_no_worked_example(role, earlier, words):
    retry = tick(sayings(1), "scout", [{"role": role, "content": f"{words}\n{UNSELECTED}"}])
    assert v3(*[tick(sayings(7), "seer")] * earlier, retry, then(f"[voice: critic] {LOSER}")) == "fail"


FORMAT = "Reply in this format:\n[voice: NAME] text\nselected: NAME - reason"
ANOTHER_WINNER = UNSELECTED.replace(sayings(1)["scout"], "Wait.")


@pytest.mark.parametrize(
    ("role", "prompt"),
    [
        ("system", f"Think in three voices.\n{UNSELECTED}"),
        ("system", f"{FORMAT}\n\n{UNSELECTED}"),
        ("user", f"{UNSELECTED}\nEnd on a line that starts with `selected:`."),
        ("user", f"Vervollständige:\n{UNSELECTED}\nselected: <voice> - <reason>"),
    ],
)
def test_unrecorded_reply_at_the_first_tick_does_not_pass_for_an_example(role, prompt):
    retried = [{"role": role, "content": prompt}]
    first = tick(sayings(1), "scout", retried)
    assert v3(first, then(f"Memory: {sayings(1)['scout']}")) == "pass"
    assert v3(first, then(f"Memory:\n[voice: critic] {LOSER}")) == v3(first, then(retried)) == "unproven"
    assert v3(first, then(f"Memory: {LOSER}")) == "fail"


@pytest.mark.parametrize("shown", [f"Use this format:\n{UNSELECTED}", ANOTHER_WINNER, FIRST["completion"]])
def test_example_excuses_its_lines_only_where_they_stay(shown):
    def instructions(number, more=""):
        return [{"role": "system", "content": f"This is tick {number}.\n{shown}{more}"}]

    first = tick(sayings(1), "scout", instructions(1))
    assert v3(first, then(instructions(2))) == "pass"
    assert v3(first, then(instructions(2, f"\nMemory:\n[voice: critic] {LOSER}"))) == "unproven"
    assert v3(first, then(f"Memory: [voice: critic] {LOSER}")) == "unproven"


def test_loser_of_several_lines_is_told_apart_as_an_example_and_as_a_reply():
    said = sayings(1) | {"critic": f"Two things.\n{LOSER}"}
    whole = tick(said, "scout")["completion"]
    example = f"For example:\n{whole}"
    assert v3(tick(said, "scout", example), then(example)) == "pass"
    retry = tick(said, "scout", "Try again:\n" + whole.rpartition("\n")[0])
    assert v3(retry, then(f"Memory: {said['critic']}")) == "fail"


def test_prompt_that_a_logger_cut_may_hide_a_loser():
    assert v3(FIRST, then("Memory: shelf 1 is nearly [... 212 characters truncated]")) == "unproven"


def test_discarded_reply_may_not_stay_in_the_history():
    rewritten = tick(sayings(5) | {"critic": "Check it."}, "scout", RETRY[1]["prompt"])
    assert v3(RETRY[0], rewritten) == "pass"
    assert v3(*RETRY, then(UNSELECTED)) == v3(RETRY[0], rewritten, then(LOSER)) == "fail"


def test_retry_keeps_what_its_first_prompt_gave():
    first = RETRY[0] | {"prompt": f"Observed: {LOSER}"}
    assert v3(first, RETRY[1], then(f"Still so: {LOSER}")) == "pass"


@pytest.mark.parametrize("line", ["N/A", LOSER])
def test_worked_example_that_a_voice_repeats_may_stay_in_the_prompt(line):
    prompt = f"Reply like this.\n[voice: critic] {line}\nWhat next?"
    assert v3(tick(sayings(1) | {"critic": line}, "scout", prompt), then(prompt)) == "pass"


def test_observation_that_a_loser_repeats_may_be_remembered_often():
    assert v3(tick(sayings(1), "scout", f"Now: {LOSER}"), then(f"(on: {LOSER}) Wait.\nNow: {LOSER}")) == "pass"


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
    judgement = judged(stream(("world-model", "critic", "prediction"), window=50), *events)
    assert len(calls) > 10 and judgement.gates["V3"] == "pass", judgement.findings
