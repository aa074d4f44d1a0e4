import random
import threading

import pytest

from models.chat_server import sentence
from protocols.scripted import QUESTION, Scripted, agents, assert_passes, down, kinds, position, records
from unswayed import InputError
from unswayed.models import ModelError
from unswayed.protocols import Agent, Moderator, Panel, run


def who_saw_whom(ledger, names, **shape):
    """For each answer in the log's order, as `a1` for a's of round 1: the answers that its prompt holds."""
    models = {name: Scripted() for name in names}
    answers = run(Panel("d", QUESTION, agents(**models), model=Scripted(), **shape), ledger).answers
    assert_passes()
    return {
        f"{one.by}{one.round}": " ".join(
            sorted(
                f"{other.by}{other.round}" for other in answers if other.text in models[one.by].prompts[one.round - 1]
            )
        )
        for one in answers
    }


@pytest.mark.parametrize(
    ("names", "shape", "seen"),
    [
        ("ab", {"protocol": "ensemble", "cycles": 2}, {"a1": "", "b1": "", "a2": "", "b2": ""}),
        ("abc", {"protocol": "chain"}, {"a1": "", "b1": "a1", "c1": "a1 b1"}),
        ("ab", {"protocol": "chain", "last_n": 0}, {"a1": "", "b1": ""}),
        ("ab", {"protocol": "debate", "cycles": 2, "last_n": 2}, {"a1": "", "b1": "a1", "a2": "a1 b1", "b2": "a2 b1"}),
        (
            "dcba",
            {"protocol": "graph", "edges": [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d")]},
            {"a1": "", "b1": "a1", "c1": "a1", "d1": "b1 c1"},
        ),
        (
            "abc",
            {"protocol": "graph", "edges": [("a", "b"), ("a", "c"), ("b", "c")], "last_n": 1},
            {"a1": "", "b1": "a1", "c1": "b1"},
        ),
        (
            "abc",
            {"protocol": "custom", "edges": [("a", "b"), ("b", "a")], "cycles": 2},
            {"a1": "", "b1": "a1", "c1": "", "a2": "b1", "b2": "a1 a2", "c2": ""},
        ),
        (
            "abc",
            {"protocol": "chain", "blind_first": True, "last_n": 1},
            {"a1": "", "b1": "", "c1": "", "a2": "a1 b1 c1", "b2": "a1 a2 b1 c1", "c2": "a1 b1 b2 c1"},
        ),
    ],
)
def test_each_sees_exactly_what_was_declared(ledger, names, shape, seen):
    assert who_saw_whom(ledger, names, **shape) == seen


# In the last seeds, a reply copies from its prompt a short answer under a name.
@pytest.mark.parametrize("seed", [*range(30), 155, 170, 176])
def test_no_honest_run_is_accused(ledger, seed):
    """Any shape, with replies that are malformed, discarded, short or copied from the prompt."""
    chance = random.Random(seed)
    protocol = ["silent-start", "ensemble", "chain", "debate", "graph", "custom"][seed % 6]
    names = ["ana", "bo", "cy", "di"][: 2 if protocol == "debate" else 4]
    shape = {"protocol": protocol, "cycles": chance.randint(1, 3), "blind_first": chance.random() < 0.5}
    if protocol not in ("silent-start", "ensemble"):
        shape["last_n"] = chance.choice([None, 0, 1, 2])
    if protocol in ("graph", "custom"):
        pairs = [(a, b) for a in names for b in names if a < b or protocol == "custom"]
        shape["edges"] = chance.sample(pairs, 4)

    def flaky(name):
        own, calls = random.Random(f"{seed}{name}"), []

        def model(request):
            calls.append(request)
            if len(calls) % 3 == 2:
                return '{"answer": "Postgres is the safe pick because'
            quoted = request.messages[-1].content.partition("<answers>")[2][:200].strip()
            new = sentence(f"{names.index(name) + 1}{len(calls)}")
            text = own.choice(
                [new, quoted or new, "postgres", "Postgres is the safe pick because orders need transactions."]
            )
            return position(own.choice(["postgres", "sqlite"]), text=text)

        return model

    members = [Agent(name, model=flaky(name), best_of=chance.randint(1, 2)) for name in names]
    run(Panel("d", QUESTION, members, model=Scripted(), options=["postgres", "sqlite"], **shape), ledger)
    assert_passes()


def test_a_shuffle_is_new_each_cycle_and_repeatable(ledger):
    def order(id):
        spec = Panel(
            id, QUESTION, list(map(Agent, "abcde")), protocol="chain", cycles=3, shuffle=True, seed=5, model=Scripted()
        )
        return "".join(answer.by for answer in run(spec, ledger).answers)

    first = order("d")
    assert first == order("e")
    assert len({first[:5], first[5:10], first[10:]}) == 3


def test_a_ready_node_does_not_wait_for_a_stranger(ledger):
    child_called = threading.Event()
    members = agents(
        slow=lambda request: child_called.wait(30) and "Done at last.",
        root=Scripted(),
        child=lambda request: child_called.set() or "Done early.",
    )
    assert len(run(Panel("d", QUESTION, members, protocol="graph", edges=[("root", "child")]), ledger).answers) == 3


def test_a_chain_goes_on_without_one_but_not_without_all(ledger):
    with pytest.raises(ModelError, match="stays open"):
        run(Panel("d", QUESTION, agents(a=down, b=down), protocol="chain", cycles=2), ledger)
    assert "absent" not in kinds(ledger)
    flaky = Scripted(ModelError("busy."))
    result = run(Panel("d", QUESTION, agents(a=flaky, b=Scripted()), protocol="chain", cycles=2), ledger)
    assert [(answer.by, answer.round) for answer in result.answers] == [("b", 1), ("a", 2), ("b", 2)]
    assert_passes()


@pytest.mark.parametrize(
    ("select", "chosen"),
    [("majority", "bb"), ("confidence", "ccc"), ("shortest", "a"), ("longest", "ccc"), (lambda texts: texts[1], "bb")],
)
def test_best_of_n_keeps_the_unchosen_on_the_record(ledger, select, chosen):
    model = Scripted(position("x", 0.2, "a"), position("x", 0.4, "bb"), position("y", 0.9, "ccc"))
    agent = Agent("ana", model=model, best_of=3, select=select)
    result = run(Panel("d", QUESTION, [agent], protocol="ensemble", options=["x", "y"], seed=1), ledger)
    assert [answer.text for answer in result.answers] == [chosen]
    assert [record.content.reason for record in records(ledger, "attempt")] == [
        "it was not chosen as the best of 3"
    ] * 2
    assert len({request.seed for request in model.requests}) == 3


def test_a_selector_cannot_put_words_in_a_models_mouth(ledger):
    agent = Agent("ana", model=Scripted(), best_of=2, select=lambda texts: "my own")
    with pytest.raises(InputError, match="returned none of the replies"):
        run(Panel("d", QUESTION, [agent], protocol="ensemble"), ledger)
    assert kinds(ledger) == ["open", "ask", "attempt", "attempt"]


@pytest.mark.parametrize(
    ("combination", "last", "votes", "outcome"),
    [
        ("voting", ["No", "no", "yes"], {"No": 2, "yes": 1}, "No"),
        ("voting", ["a", "b", "c"], {"a": 1, "b": 1, "c": 1}, "tie"),
        ("jury", ["no", "no", "yes"], {"no": 2, "yes": 1}, "hung jury"),
        ("Jury", ["no", "no", "no"], {"no": 3}, "no"),
    ],
)
@pytest.mark.parametrize("moderated", [False, True])
def test_the_last_votes_are_counted_whatever_the_moderator_says(ledger, combination, last, votes, outcome, moderated):
    members = [Agent(f"a{n}", model=Scripted(position("yes"), position(vote))) for n, vote in enumerate(last)]
    moderator = Moderator(model=Scripted("Everyone said yes.")) if moderated else None
    spec = Panel("d", QUESTION, members, protocol="chain", cycles=2, combination=combination, moderator=moderator)
    result = run(spec, ledger)
    assert (result.votes, result.outcome) == (votes, outcome)
    assert not moderated or f"The result is: {outcome}." in moderator.model.prompts[0]


def test_own_tasks_and_templates_beat_the_panels_and_answers_stay_text(ledger):
    ana, bo, chair = Scripted("Use ${task} and ${answers}."), Scripted(), Scripted()
    members = [
        Agent("ana", model=ana, persona="A cook.", persona_template="Be ${persona} Topic: ${task}"),
        Agent("bo", model=bo, instructions="Be terse.", task="Find a flaw.", combination="Seen: ${answers}"),
    ]
    moderator = Moderator("chair", model=chair, task="Write a haiku.", combination="divergent")
    run(Panel("d", QUESTION, members, protocol="chain", combination="debate", moderator=moderator), ledger)
    assert ana.prompts == [f"Be A cook. Topic: {QUESTION}\n{QUESTION}"]
    assert bo.prompts == ["Be terse.\nSeen: ana: Use ${task} and ${answers}.\n\nYour task: Find a flaw."]
    assert "Do not merge" in chair.prompts[0]
    assert chair.prompts[0].endswith("Write a haiku.")


def test_written_profiles_are_recorded_and_used(ledger):
    ana, chair = Scripted("I grew up by the sea."), Scripted("You are a careful chair.")
    spec = Panel(
        "d",
        QUESTION,
        [Agent("ana", model=ana, interview="a sailor")],
        protocol="ensemble",
        moderator=Moderator(automatic=True, model=chair),
    )
    run(spec, ledger)
    profiles = {notice.content.run["profile"] for notice in records(ledger, "notice")}
    assert profiles == {"I grew up by the sea.", "You are a careful chair."}
    assert "a sailor" in ana.prompts[0]
    assert "I grew up by the sea." in ana.requests[1].messages[0].content
    assert chair.requests[1].messages[0].content == "You are a careful chair."
    assert len(records(ledger, "ask")) == 4
    assert_passes()


def test_an_outage_does_not_let_the_second_debater_speak_first(ledger):
    second = Scripted()
    spec = Panel("d", QUESTION, agents(a=Scripted(ModelError("busy.")), b=second), protocol="debate")
    with pytest.raises(ModelError, match="'a' could not be asked"):
        run(spec, ledger)
    opening, _ = run(spec, ledger).answers
    assert opening.by == "a" and opening.text in second.prompts[0]
