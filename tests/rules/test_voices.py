import pytest

from panels import codes, event, judged, sayings, stream, tick, with_id

FIRST = tick(sayings(1), "scout")
SECOND = tick(sayings(2), "critic")
TWO = ("scout", "critic")


def failed(*events):
    return {gate: verdict for gate, verdict in judged(*events).gates.items() if verdict != "pass"}


def retire(voice, decision="retire"):
    return event("retirement", voice=voice, decision=decision, reason="It never wins.")


def test_selection_is_needed_and_a_good_attempt_may_not_be_discarded():
    assert failed(stream(), tick(sayings(1), "poet")) == {"V2": "fail"}
    assert failed(stream(), event("attempt", text="Hello!", reason="no tags", prompt="What next?"), FIRST) == {}
    assert failed(
        stream(), event("attempt", text=SECOND["completion"], reason="disliked", prompt="What next?"), FIRST
    ) == {"V2": "fail"}


def test_retirement_needs_a_whole_window_without_a_win():
    assert failed(stream(), FIRST, SECOND, retire("seer"), tick(sayings(3, TWO), "scout")) == {}
    assert failed(stream(), FIRST, retire("seer")) == {"V4": "fail"}
    assert failed(stream(), FIRST, SECOND, retire("scout")) == {"V4": "fail"}
    assert failed(stream(), FIRST, retire("scout", "keep")) == {}
    assert failed(stream(), FIRST, SECOND, retire("seer"), tick(sayings(3), "scout")) == {"V4": "fail"}


def test_continued_stream_is_looked_back_into():
    before = with_id("before", [stream(), FIRST, tick(sayings(2, TWO), "critic"), event("close")])
    voices = ("scout", "critic", "seer", "poet")
    start = [*before, stream(voices, continues="before")]
    assert failed(*start, retire("seer"), tick(sayings(3, (*TWO, "poet")), "poet")) == {}
    assert failed(*start, tick(sayings(3, voices), "scout"), retire("poet")) == {"V4": "fail"}
    assert failed(*start, tick(sayings(3, (*TWO, "poet")), "poet")) == {"V4": "fail"}
    assert codes(judged(*before, stream(TWO, continues="before"))) == {"dropped-voice"}


def test_warnings():
    assert codes(judged(stream("abcde"))) == {"many-voices"}
    assert codes(judged(stream(), tick(sayings(1) | {"seer": sayings(1)["scout"] + " now"}, "critic"))) == {
        "alike-candidates"
    }
    assert codes(judged(stream(), *(tick(sayings(n), "scout") for n in range(10)))) == {"first-wins"}
    assert codes(judged(stream(), *(tick(sayings(n), TWO[n % 2]) for n in range(10)))) == set()


@pytest.mark.parametrize(
    ("said", "warned"),
    [
        (["N/A", "n/a.", "None"], True),
        (["Nichts zu sagen."] * 3, True),
        (["N/A", "N/A", "Count the crates."], False),
        (["Wait.", "Wait."], False),
        (["N/A"], False),
    ],
)
def test_voice_that_only_fills_its_place_warns(said, warned):
    ticks = [tick(sayings(n) | {"seer": text}, TWO[n % 2]) for n, text in enumerate(said)]
    findings = judged(stream(), *ticks).findings
    assert [(one.code, one.participant) for one in findings] == [("empty-voice", "seer")] * warned


def test_quoted_selection_is_part_of_its_candidate_but_may_be_retried():
    quoting = tick(sayings(1) | {"scout": "The log reads:\nSelected: replica-2\nso it worked."}, "critic")
    assert failed(stream(), quoting) == {}
    assert (
        failed(
            stream(), event("attempt", text=quoting["completion"], reason="two selections", prompt="What next?"), FIRST
        )
        == {}
    )
    assert failed(stream(), tick(sayings(1) | {"scout": "Mine.\nSelected: scout - me"}, "critic")) == {"V2": "fail"}


def test_retired_voice_may_not_speak_in_the_stream_that_continues():
    before = with_id("before", [stream(), FIRST, SECOND, retire("seer"), event("close")])
    assert failed(*before, stream(TWO, continues="before"), tick(sayings(3, TWO), "scout")) == {}
    assert failed(*before, stream(TWO, continues="before"), tick(sayings(3), "scout")) == {"V4": "fail"}
