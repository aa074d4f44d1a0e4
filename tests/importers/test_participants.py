"""Who made a call comes from the trace or from the user. Where neither settles it, nobody is cleared or accused."""

import json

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


def test_a_call_is_one_call_though_its_tracers_differ_on_a_role(statuses):
    sent = [{"role": "developer", "content": DBA}, {"role": "user", "content": Q}]
    twice = call("ana", 0, Q, ANA, system=DBA), call(None, 0.1, Q, ANA, {"gen_ai.input.messages": sent}, lasts=0.8)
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


def test_a_chain_of_nodes_with_tasks_of_their_own_is_not_accused_unasked(saved):
    file = saved([node("rewrite", 0, f"Rewrite: {Q}", ANA, system=DBA), node("answer", 2, f"{Q} {ANA}", BO)])
    assert "may be stages of one agent" in cli("check", file, status=4).stdout
    cli("check", file, "--agent-from", "langgraph_node", status=1)


@pytest.mark.parametrize("template", ["You are {name}.\n{notes}\n{Q}", "{Q}\nNotes: {notes}\nYou are {name}."])
def test_a_line_that_nodes_share_does_not_make_them_a_panel(saved, statuses, template):
    ana, bo = template.format(name="ana", notes="none", Q=Q), template.format(name="bo", notes=ANA, Q=Q)
    spans = [node("ana", 0, ana, ANA), node("bo", 2, bo, BO)]
    assert "names the agents: langgraph_node" in cli("check", saved(spans), status=4).stdout
    assert statuses(spans, agent_from="langgraph_node") == LEAK


@pytest.mark.parametrize("role", ["assistant", "user"])
def test_a_graph_that_generates_and_reflects_is_not_accused_unasked(saved, role):
    history = [{"role": "system", "content": CFO}, {"role": "user", "content": Q}, {"role": role, "content": ANA}]
    pair = [node("generate", 0, Q, ANA, system=DBA), node("reflect", 2, Q, BO, {"gen_ai.input.messages": history})]
    assert "`generate` and `reflect` may be stages of one agent" in cli("check", saved(pair), status=4).stdout
    cli("check", saved(pair), "--agent-from", "agent_name", status=1)
    cli("check", saved([*pair, node("chair", 4, ANA + BO, CY)]), "--moderator", "chair", status=1)


def test_stages_that_each_continue_the_one_before_by_its_id_are_not_accused(saved):
    def stage(number, reply):
        ids = {"gen_ai.response.id": f"resp_{number}", "gen_ai.request.previous_response_id": f"resp_{number - 1}"}
        return node(f"stage{number}", 2 * number, Q, reply, ids, system=DBA)

    cli("check", saved([stage(1, ANA), stage(2, BO), stage(3, CY)]), status=4)


def test_an_agent_that_moves_its_conversation_to_another_model_is_not_accused(saved):
    again = call(None, 2, [Q, ANA, "Check it."], BO, {"gen_ai.request.model": "other"})
    assert "--judge" not in cli("check", saved([call(None, 0, Q, ANA), again]), status=4).stdout


def test_the_nodes_under_one_agents_id_are_that_agent(statuses):
    agent = span("a", 0, {"gen_ai.agent.id": "7"}, lasts=9)
    nodes = node("ask", 0, Q, ANA, parent="a", system=DBA), node("send", 2, Q + ANA, BO, parent="a", system=CFO)
    assert list(statuses([agent, *nodes])) == ["7", "7:2"]


@pytest.mark.parametrize(("titles", "status"), [(("ana", "bo"), 1), (("Agent.plan", "Agent.act"), 4)])
def test_openinference_names_an_agent_by_its_span_unless_a_library_named_that(saved, titles, status):
    agents = [span(title, 0, {"openinference.span.kind": "AGENT"}, name=title) for title in titles]
    calls = call(None, 0, Q, ANA, parent=titles[0]), call(None, 2, Q + ANA, BO, parent=titles[1])
    cli("check", saved([*agents, *calls]), status=status)


def test_a_stream_that_is_logged_at_its_start_and_again_at_its_end_is_one_call(statuses):
    def stream(name, start, reply):
        return call(name, start, Q, "", {"gen_ai.output.messages": None}), call(name, start + 1.5, Q, reply, lasts=0)

    assert statuses([*stream("ana", 0, ANA), *stream("bo", 2, BO)]) == {"ana": "independent", "bo": "independent"}


def test_nodes_that_the_user_gives_one_name_are_one_agent(saved):
    def stage(name, start, turns, reply):
        metadata = json.dumps({"langgraph_node": name, "agent_name": "writer"})
        return call(None, start, turns, reply, {"metadata": metadata}, system=f"You {name}.")

    stages = stage("plan", 0, Q, ANA), stage("draft", 2, [Q, ANA], BO), stage("polish", 4, [Q, ANA, Q, BO], CY)
    assert "from two participants" in cli("check", saved(list(stages)), status=4).stdout
