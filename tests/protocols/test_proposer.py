import json
from dataclasses import replace

import pytest

from models.chat_server import sentence
from protocols.scripted import QUESTION, Scripted, assert_passes, kinds, records
from support import cli, shared
from unswayed import InputError
from unswayed.models import ModelError, Reply
from unswayed.protocols import Proposer, Stream, run
from unswayed.voices.completion import parse_completion
from unswayed_verifier import plan_erasure

VOICES = ["world-model", "critic", "prediction"]


def won_by(winner, voices=VOICES):
    """The reason quotes a loser, as models do."""
    texts = {voice: sentence() for voice in voices}
    loser = next(text for voice, text in texts.items() if voice != winner)
    return "\n".join([*(f"[voice: {v}] {text}" for v, text in texts.items()), f"selected: {winner} - Not: {loser}"])


def stream(*replies, **settings):
    return Stream("d", QUESTION, **{"model": Scripted(*replies), "window": 3} | settings)


def test_only_winners_are_remembered(ledger):
    spec = stream(*(won_by("critic") for _ in range(5)), memory=2)
    proposer = Proposer(spec, ledger)
    winners = [proposer.tick(f"Event {number}.") for number in range(5)]
    assert [winner.tick for winner in winners] == [1, 2, 3, 4, 5]
    assert proposer.memory() == winners[-2:]
    assert [winner.text in spec.model.prompts[-1] for winner in winners] == [False, False, True, True, False]
    assert_passes()


def test_the_voices_order_is_shuffled_by_seed(ledger):
    def winners(id):
        return [winner.voice for winner in run(replace(stream(ticks=20, seed=2), id=id), ledger)]

    first = winners("d")
    assert set(first) == set(VOICES)
    assert first == winners("e")


def test_malformed_completions_are_attempts_and_retries_end(ledger):
    proposer = Proposer(
        stream("No tags.", "", "[voice: critic] Alone.", Reply(won_by("critic"), ending="truncated")), ledger
    )
    with pytest.raises(ModelError, match="tick 1 of 'd' got no well-formed completion in 3 tries"):
        proposer.tick()
    assert proposer.tick().voice == "critic"
    assert kinds(ledger) == ["open", "approval", "attempt", "attempt", "attempt", "tick"]
    assert_passes()


def test_what_small_models_really_write_never_fails_a_gate(ledger):
    samples = map(json.loads, shared("model-replies/voice-completions.jsonl").read_text().splitlines())
    raws = [sample["raw"] for sample in samples if sample["kind"] == "voice"]
    proposer = Proposer(stream(*raws, retries=20, window=1000, memory=0), ledger)
    while proposer.spec.model.replies:
        proposer.tick()
    assert {"tick", "attempt"} <= set(kinds(ledger))
    assert_passes()


def test_a_voice_that_was_left_out_is_asked_for_first(ledger):
    spec = stream(*(won_by("critic", VOICES[:2]) for _ in range(6)), window=10)
    run(replace(spec, ticks=6), ledger)
    assert all(request.messages[2].content.startswith("[voice: prediction]") for request in spec.model.requests[1:])


def test_retiring_is_explicit_and_only_for_the_eligible(ledger):
    spec = stream(won_by("prediction"), won_by("critic"), won_by("critic"), won_by("critic"), won_by("critic"))
    proposer = Proposer(spec, ledger)
    for _ in range(3):
        proposer.tick()
    assert proposer.eligible() == ["world-model"]
    with pytest.raises(InputError, match=r"'prediction' is not eligible.*Eligible now: world-model"):
        proposer.retire("prediction", "Dull.")
    with pytest.raises(InputError, match="has no voice 'poet'"):
        proposer.keep("poet", "Nice.")
    proposer.tick()
    proposer.keep("prediction", "It is cheap.")
    cli("retirement", "d", "World Model", "retire", "--reason", "It never wins.")
    assert "two candidates" in cli("retirement", "d", "prediction", "retire", "--reason", "Too.", status=2).stderr
    assert "retired already" in cli("retirement", "d", "world-model", "keep", "--reason", "Oops.", status=2).stderr
    proposer.tick()
    assert "world-model" not in spec.model.prompts[-1]
    assert records(ledger, "attempt")[0].content.reason == "the retired voice 'world-model' speaks"
    assert_passes()


def test_a_restart_reads_only_the_tail_and_goes_on(ledger, monkeypatch):
    spec = stream(*(won_by("critic") for _ in range(4)), memory=2)
    before = Proposer(spec, ledger)
    for number in range(150):
        before.tick()
        if number == 3:
            before.retire("prediction", "It never wins.")
    read, original = [], ledger._log.records
    monkeypatch.setattr(ledger._log, "records", lambda *args: read.extend(found := original(*args)) or found)
    after = Proposer(spec, ledger)
    assert (after.memory(), after.eligible()) == (before.memory(), before.eligible())
    assert after.tick().tick == 151
    assert len(read) < 10
    assert "prediction" not in spec.model.prompts[-1]


def test_a_continued_stream_keeps_its_memory_and_windows(ledger):
    voices = {"critic": "doubts", "prediction": "foresees", "world-model": "knows", "poet": "dreams"}
    spec = stream(won_by("critic"), won_by("prediction"), won_by("critic", list(voices)))
    first = Proposer(spec, ledger)
    winners = [first.tick(), first.tick()]
    second = first.continue_as("e", voices)
    assert (second.tick().tick, kinds(ledger)[-1]) == (1, "close")
    assert all(winner.text in spec.model.prompts[-1] for winner in winners)
    assert second.eligible() == Proposer(second.spec, ledger).eligible() == ["world-model"]
    second.retire("world-model", "It never wins.")
    assert list(second.continue_as("f").spec.voices) == ["critic", "prediction", "poet"]
    with pytest.raises(InputError, match="'d' is closed"):
        first.tick()
    assert_passes("e")


def test_erased_winners_reach_no_prompt(ledger):
    proposer = Proposer(stream(), ledger)
    winner = proposer.tick()
    ledger.erase(plan_erasure("d"), "It was asked for.")
    with pytest.raises(InputError, match="the voices of 'd' were erased"):
        proposer.tick()
    Proposer(replace(proposer.spec, id="e", continues="d"), ledger).tick()
    assert winner.text not in proposer.spec.model.prompts[-1]


def test_run_takes_up_new_observations_and_refuses_changed_ones(ledger):
    spec = stream(observations=["Rain.", "Sun."])
    run(spec, ledger)
    with pytest.raises(InputError, match="tick 2 of 'd' had another observation"):
        run(replace(spec, observations=["Rain.", "Hail.", "Fog."]), ledger)
    with pytest.raises(InputError, match="differs in `window`"):
        run(replace(spec, window=9), ledger)
    (winner,) = run(replace(spec, observations=["Rain.", "Sun.", "Fog."], close=True), ledger)
    assert (winner.tick, winner.observation, kinds(ledger)[-1]) == (3, "Fog.", "close")
    assert parse_completion(records(ledger, "tick")[-1].content.completion, VOICES).selected == winner.voice


def test_winners_erased_from_the_stream_before_leave_a_running_proposers_memory(ledger):
    first = Proposer(stream(), ledger)
    winner, second = first.tick(), first.continue_as("e")
    ledger.erase(plan_erasure("d"), "It was asked for.")
    second.tick()
    assert winner.text not in second.spec.model.prompts[-1]
