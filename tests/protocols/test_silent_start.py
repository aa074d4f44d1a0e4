import json
import threading
from dataclasses import replace

import pytest

from protocols.scripted import QUESTION, Scripted, agents, assert_passes, down, judged, kinds, position, records
from unswayed import Deliberation, InputError, UnavailableError
from unswayed.models import ModelError, Reply
from unswayed.protocols import Agent, Moderator, Panel, run


def panel(moderator=None, **models):
    return Panel("d", QUESTION, agents(**models), model=moderator or Scripted())


def test_prompts_come_first_calls_overlap_and_each_dissent_is_addressed(ledger):
    together = threading.Barrier(3)

    def saying(stance, confidence):
        def model(request):
            assert kinds(ledger) == ["open", "ask", "ask", "ask"]
            together.wait(30)
            return position(stance, confidence)

        return model

    result = run(panel(ana=saying("Postgres", 0.9), bo=saying("sqlite", 0.2), cy=saying("postgres.", 0.5)), ledger)
    assert {(answer.status, answer.basis) for answer in assert_passes().answers} == {("independent", "prompt-first")}
    assert [reveal.seat for reveal in records(ledger, "reveal")] == [1, 2, 0]
    assert [record.content.text for record in records(ledger, "divergence")] == [
        '"postgres" (cy, ana) against "sqlite" (bo)'
    ]
    (synthesis,) = records(ledger, "synthesis")
    assert (list(synthesis.content.addresses), synthesis.content.text) == (["D1"], result.synthesis)


def test_an_answer_is_committed_while_another_call_is_under_way(ledger):
    def slow(request):
        for _ in range(3000):
            if records(ledger, "answer"):
                return position("b")
            threading.Event().wait(0.01)
        raise AssertionError("the first answer was held back")

    run(panel(ana=slow, bo=Scripted()), ledger)
    assert [answer.seat for answer in records(ledger, "answer")] == [1, 0]


def test_each_agent_gets_the_options_in_its_own_repeatable_order(ledger):
    def orders(id):
        models = {f"a{number}": Scripted() for number in range(6)}
        run(Panel(id, QUESTION, agents(**models), options=list("vwxyz"), seed=3), ledger)
        listed = [model.requests[0].schema["properties"]["stance"]["enum"] for model in models.values()]
        assert all(
            json.dumps(one)[1:-1] in model.prompts[0] for one, model in zip(listed, models.values(), strict=True)
        )
        return listed

    first = orders("d")
    assert first == orders("e")
    assert len(set(map(tuple, first))) > 3


@pytest.mark.parametrize(
    "bad",
    [
        "Postgres, of course.",
        "",
        '{"answer": "Yes',
        "<think>never closed",
        '{"a":' * 100_000,
        position("oracle"),
        position("postgres", 85),
        position("postgres", float("nan")),
        position("postgres", text=" "),
        Reply(position("postgres"), ending="truncated"),
        Reply("I will not.", ending="refused"),
    ],
    ids=lambda bad: str(bad)[:30],
)
def test_a_malformed_reply_is_an_attempt_and_its_retry_stays_prompt_first(ledger, bad):
    run(replace(panel(ana=Scripted(bad), bo=Scripted()), options=["postgres", "sqlite"]), ledger)
    assert [attempt.content.text for attempt in records(ledger, "attempt")] == [getattr(bad, "text", bad)]
    assert {answer.basis for answer in assert_passes().answers} == {"prompt-first"}


def test_fences_reasoning_and_percentages_are_read_and_the_raw_reply_is_kept(ledger):
    raw = '<think>{"stance": "x"}</think>Sure:\n```json\n'
    raw += '{"Answer": "A\nfile \\ud83d", "Stance": "SQLite", "confidence": "80%"}```'
    result = run(replace(panel(ana=Scripted(raw), bo=Scripted()), options=["postgres", "sqlite"]), ledger)
    (answer,) = (answer for answer in result.answers if answer.by == "ana")
    assert (answer.text, answer.stance, answer.confidence) == ("A\nfile ?", "sqlite", 0.8)
    assert raw in [record.content.run["raw"] for record in records(ledger, "answer")]


@pytest.mark.parametrize("failing", [lambda request: "my sealed words", down])
def test_one_who_keeps_failing_is_absent_and_stays_out(ledger, failing):
    result = run(replace(panel(ana=Scripted(), bo=failing, cy=Scripted()), cycles=1), ledger)
    (absence,) = records(ledger, "absent")
    assert absence.seat == 1
    assert "sealed words" not in absence.content.reason
    assert len(records(ledger, "attempt")) == (0 if failing is down else 3)
    assert sorted(answer.by for answer in result.answers) == ["ana", "ana", "cy", "cy"]
    assert_passes()


def test_an_outage_locks_nothing_and_the_run_resumes_on_a_mended_model(ledger):
    ana = Scripted()
    with pytest.raises(ModelError, match=r"'bo' could not be asked: the server is down\. 'd' stays open"):
        run(panel(ana=ana, bo=down), ledger)
    assert kinds(ledger) == ["open", "ask", "ask", "answer"]
    run(panel(ana=ana, bo=Scripted()), ledger)
    assert len(ana.requests) == 1
    assert_passes()


def test_a_run_cut_off_after_any_entry_resumes_without_asking_twice(ledger, monkeypatch):
    def spec(id):
        members = [Agent("ana", interview="a nurse"), Agent("bo"), Agent("cy")]
        return Panel(
            id, QUESTION, members, model=Scripted(), moderator=Moderator(automatic=True), cycles=1, concurrency=1
        )

    run(spec("whole"), ledger)
    whole, append = kinds(ledger, "whole"), ledger._log.append
    for cut in range(1, len(whole)):
        cut_off = spec(f"d{cut}")

        def append_then_stop(events, id=cut_off.id, cut=cut):
            appended = append(events)
            if ledger._log.chain(id).number + 1 == cut:
                raise KeyboardInterrupt
            return appended

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(ledger._log, "append", append_then_stop)
            run(cut_off, ledger)
        run(cut_off, ledger)
        assert kinds(ledger, cut_off.id) == whole
        assert len(cut_off.model.requests) == 9
    assert_passes(f"d{len(whole) // 2}")


def test_a_finished_run_calls_nobody(ledger):
    spec = panel(ana=Scripted(), bo=Scripted())
    first, size = run(spec, ledger), len(kinds(ledger))
    assert run(spec, ledger) == first
    assert (len(kinds(ledger)), len(spec.agents[0].model.requests)) == (size, 1)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"question": "Why?"}, "differs in `question`"),
        ({"cycles": 2, "seed": 1}, "differs in `cycles`, `seed`"),
        ({"agents": [Agent("ana", persona="A cook"), Agent("bo")]}, "differs in `agents`"),
        ({"agents": agents(ana=Scripted(name="other"), bo=down)}, r"'ana' has answered on another model \(scripted\)"),
    ],
)
def test_a_changed_spec_cannot_resume(ledger, change, words):
    spec = panel(ana=Scripted(), bo=down)
    with pytest.raises(ModelError):
        run(spec, ledger)
    with pytest.raises(InputError, match=words):
        run(replace(spec, **change), ledger)


def test_an_id_that_no_run_opened_is_left_alone(ledger):
    ledger.open("d", QUESTION, ["ana", "bo"])
    with pytest.raises(InputError, match="Choose another id"):
        run(panel(ana=Scripted(), bo=Scripted()), ledger)


def test_a_second_run_of_the_same_spec_makes_nobody_answer_twice(ledger):
    def overtaken(request):
        run(panel(ana=Scripted(), bo=Scripted()), ledger)
        return position("late")

    with pytest.raises(UnavailableError, match="another run is recording 'd'"):
        run(replace(panel(ana=Scripted(overtaken), bo=Scripted()), concurrency=1), ledger)
    assert_passes()


def test_a_crash_in_one_call_keeps_the_replies_of_the_others(ledger):
    crashed = threading.Event()

    def crashing(request):
        crashed.set()
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run(panel(ana=crashing, bo=lambda request: crashed.wait(30) and position("a")), ledger)
    assert [answer.by for answer in Deliberation(ledger._log, "d").answers()] == ["bo"]


@pytest.mark.parametrize("address", [" ", None, "D1: How disagreement D1 is settled, or why it stays open."])
def test_a_moderator_who_skips_a_divergence_is_not_spoken_for(ledger, address):
    moderator = Scripted(*[json.dumps({"synthesis": "Use either.", "D1": address, "outcome": "either"})] * 3)
    result = run(panel(moderator, ana=Scripted(position("a")), bo=Scripted(position("b"))), ledger)
    assert result.synthesis is None
    assert kinds(ledger)[-5:] == ["attempt", "attempt", "attempt", "absent", "close"]
    assert judged().gates == {"G1": "pass", "G2": "pass", "G3": "unproven", "G4": "unproven"}


def test_further_rounds_see_the_earlier_ones_and_not_their_own(ledger):
    ana = Scripted()
    result = run(replace(panel(ana=ana, bo=Scripted()), cycles=2), ledger)
    for round, prompt in enumerate(ana.prompts, 1):
        assert [answer.text in prompt for answer in result.answers] == [one.round < round for one in result.answers]
    assert "D1: " in ana.prompts[1]
    assert_passes()


def test_a_discarded_life_story_accuses_nobody_whose_persona_shares_its_words(ledger):
    story = "I grew up in a small town by the sea, the oldest of three children, and left at eighteen"
    ana, bo = Scripted(Reply(story, ending="truncated")), Scripted(f"{story} to fish.")
    members = [Agent(name, interview="a sailor", model=model) for name, model in (("ana", ana), ("bo", bo))]
    run(Panel("d", QUESTION, members, model=Scripted()), ledger)
    assert story in [notice.content.run.get("discarded") for notice in records(ledger, "notice")]
    assert_passes()


@pytest.mark.parametrize(
    ("reply", "words"), [(Reply(None), "`text`"), (Reply("Hi", ending="stop"), "one of: complete")]
)
def test_a_reply_of_the_wrong_shape_names_its_field(ledger, reply, words):
    with pytest.raises(InputError, match=words):
        run(panel(ana=Scripted(reply), bo=Scripted()), ledger)


def test_half_a_surrogate_in_the_models_name_loses_no_answer(ledger):
    run(panel(ana=Scripted(Reply(position("a"), model="m\ud83d")), bo=Scripted()), ledger)
    assert "m?" in [answer.content.model for answer in records(ledger, "answer")]
