"""Who made a call comes from the trace or from the user. Where neither settles it, nobody is cleared or accused."""

import pytest

from importers.flat_spans import ANA, BO, CFO, CY, DBA, Q, call, node, span
from support import cli

LEAK = {"ana": "independent", "bo": "saw ana"}
TOOL = {"gen_ai.operation.name": "execute_tool"}


@pytest.mark.parametrize(("prompt", "status"), [(Q, 0), (f"{Q} {ANA}", 1)])
def test_unnamed_calls_are_unproven_until_an_attribute_names_them(saved, prompt, status):
    file = saved([call(None, 0, Q, ANA, {"app.seat": "ana"}), call(None, 2, prompt, BO, {"app.seat": "bo"})])
    assert "names the agents: app.seat" in cli("check", file, status=4).stdout
    cli("check", file, "--agent-from", "app.seat", status=status)
    assert "no call has the attribute 'seat'" in cli("check", file, "--agent-from", "seat", status=2).stderr


def test_a_credential_is_never_offered_as_a_name(saved):
    file = saved([call(None, start, Q, ANA, {"app.api_key": f"hush{start}"}) for start in (0, 2)])
    assert "api_key" not in cli("check", file, status=4).stdout
    cli("check", file, "--agent-from", "app.api_key", status=2)


def test_personas_can_name_the_agents(statuses):
    spans = [call(None, 0, Q, ANA, system=DBA), call(None, 2, Q + ANA, BO, system=CFO)]
    assert statuses(spans, agent_from="system_prompt") == {DBA: "independent", CFO: f"saw {DBA}"}


def test_the_command_to_approve_reads_the_file_as_the_check_did(saved):
    file = saved([call(None, 0, Q, ANA, system=DBA), call(None, 2, Q, BO, system=CFO)])
    flags = "--agent-from", "system_prompt", "--in-order"
    assert f"unswayed approve {file} {' '.join(flags)} -o" in cli("check", file, *flags, status=4).stdout


def test_an_unnamed_call_beside_named_ones_may_be_a_panellists_or_a_moderators(saved):
    summary = call(None, 4, f"Sum up: {ANA} {BO}", "Postgres.")
    file = saved([call("ana", 0, Q, ANA), call("bo", 2, Q, BO), summary])
    assert '--moderator "(unnamed)"' in cli("check", file, status=4).stdout
    cli("check", file, "--moderator", "(unnamed)")
    cli("check", saved([call("ana", 0, Q, ANA), call("bo", 2, Q + ANA, BO), summary]), status=1)


def test_an_agent_is_not_accused_of_seeing_an_unnamed_draft(saved):
    cli("check", saved([call(None, 0, Q, ANA), call("ana", 2, Q + ANA, CY), call("bo", 2, Q, BO)]), status=4)


@pytest.mark.parametrize(
    ("prompt", "system", "status"), [(Q, None, 0), (Q + ANA, None, 1), (Q + ANA, CFO, 4), (f"Shorten: {ANA}", None, 4)]
)
def test_models_are_a_panel_only_if_they_are_put_one_question(saved, prompt, system, status):
    other = call(None, 2, prompt, BO, {"gen_ai.request.model": "other"}, system=system)
    cli("check", saved([call(None, 0, Q, ANA), other]), status=status)


@pytest.mark.parametrize("named", [call, node])
@pytest.mark.parametrize(
    ("start", "turns", "more"),
    [
        (2, f"{Q} {ANA}", {"system": DBA}),
        (2, [Q, ANA], {"system": DBA}),
        (2, [Q, ANA, Q], {"system": DBA}),
        (2, [Q, ANA, "And you?"], {"system": CFO}),
        (2, [Q, ANA, "And you?"], {"system": DBA, "attributes": {"gen_ai.request.model": "other"}}),
        (0.5, Q, {"system": DBA}),
    ],
)
def test_a_name_that_may_be_several_agents_earns_no_pass(saved, named, start, turns, more):
    pair = named("pair", 0, Q, ANA, system=DBA), named("pair", start, turns, BO, **more)
    file = saved([*pair, named("cy", 0.1, Q, CY)])
    assert "`pair` may stand for several agents" in cli("check", file, "--judge", "first", status=4).stdout
    cli("check", file, "--judge", "first", "--agent-from", "agent_name")


@pytest.mark.parametrize("named", [call, node])
def test_an_agent_may_go_on_with_its_conversation_or_join_a_round(saved, named):
    first = named("ana", 0, Q, ANA, system=DBA), named("bo", 0.5, Q, BO, system=CFO)
    cli("check", saved([*first, named("ana", 2, [Q, ANA, "Sure?"], "Yes.", system=DBA)]))
    again = named("ana", 2, ANA + BO, "Yes.", system=DBA), named("bo", 2.5, ANA + BO, "No.", system=CFO)
    cli("check", saved([*first, *again]))


def test_nodes_that_may_be_one_agents_stages_are_not_accused_unasked(saved):
    file = saved([node("draft", 0, Q, ANA, system=DBA), node("review", 2, [Q, ANA, "Check it."], BO, system=DBA)])
    assert "`draft` and `review` may be stages of one agent" in cli("check", file, status=4).stdout
    cli("check", file, "--agent-from", "agent_name", status=1)


@pytest.mark.parametrize("other", [None, "ana"])
def test_a_call_that_is_logged_twice_is_one_call(statuses, other):
    twice = call("ana", 0, Q, ANA), call(other, 0.1, Q, ANA, id="again", lasts=0.8)
    assert statuses([*twice, call("bo", 2, Q + ANA, BO)]) == LEAK


def test_a_gateways_copy_of_a_call_makes_no_panel_even_on_the_users_word(saved):
    file = saved([call(None, 0, Q, ANA, id=name, name=name) for name in ("review", "litellm-completion")])
    cli("check", file, "--agent-from", "name", status=4)


def test_two_agents_may_give_one_answer_at_one_time(statuses):
    assert list(statuses([call("ana", 0, Q, "Yes."), call("bo", 0, Q, "Yes.")])) == ["ana", "bo"]
    unnamed = [call(None, 0, Q, "Yes.", id=name, name=name) for name in ("ana", "bo")]
    assert list(statuses(unnamed, agent_from="name")) == ["ana", "bo"]


def test_a_span_that_only_wraps_a_call_or_echoes_a_tool_is_no_participant(statuses):
    said = {"gen_ai.operation.name": "invoke_agent", "gen_ai.output.messages": ANA}
    beside, echo = span("a", 0, said | {"gen_ai.agent.name": "ana"}), span("e", 1, said, "a")
    assert statuses([beside, echo, call("ana", 0, Q, ANA), call("bo", 2, Q + ANA, BO)]) == LEAK


def test_an_agents_input_is_not_taken_for_its_prompt(statuses):
    untraced = call("bo", 2, Q, BO, {"gen_ai.operation.name": "invoke_agent"})
    assert statuses([call("ana", 0, Q, ANA), untraced]) == {"ana": "independent", "bo": "unknown"}


def test_what_a_tool_has_a_model_write_is_not_its_agents_answer(statuses):
    agent, tool = span("b", 2, {"gen_ai.agent.name": "bo"}, lasts=9), span("x", 2, TOOL, "b")
    helper = call(None, 2, Q, "A light load.", parent="x")
    assert statuses([call("ana", 0, Q, ANA), agent, tool, helper, call(None, 4, Q + ANA, BO, parent="b")]) == LEAK
