"""What agent frameworks were seen to write, each traced by its own SDK."""

import json

import pytest

from importers.flat_spans import ANA, BO, CY, DBA, Q, call, span

BLIND = {"ana": "independent", "bo": "independent"}
LEAK = {"ana": "independent", "bo": "saw ana"}
LLM = {"openinference.span.kind": "LLM"}


def mlflow_agent(**more):
    return {"mlflow.spanType": '"AGENT"', "mlflow.spanLogLevel": "20", **more}


@pytest.mark.parametrize(
    "agent",
    [
        lambda name: (f"agent_run [{name}]", {}),
        lambda name: (f"invoke_agent {name}", {}),
        lambda name: (f"{name}.run", {"openinference.span.kind": "AGENT", "smolagents.max_steps": 20}),
        lambda name: (f"{name}.on_messages", mlflow_agent()),
        lambda name: ("Agent.run", mlflow_agent(name=json.dumps(name))),
    ],
    ids=["adk", "ag2", "smolagents", "autogen-in-mlflow", "pydantic-ai-in-mlflow"],
)
def test_an_agent_has_the_name_that_its_framework_logs(statuses, agent):
    agents = [span(name, 0, agent(name)[1], name=agent(name)[0]) for name in LEAK]
    assert statuses([*agents, call(None, 0, Q, ANA, parent="ana"), call(None, 2, Q + ANA, BO, parent="bo")]) == LEAK


@pytest.mark.parametrize("key", ["system_prompt", "gen_ai.system_instructions"])
def test_a_leak_in_a_system_prompt_that_only_the_agents_span_has_is_found(statuses, key):
    agent = span("b", 2, {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "bo", key: f"{DBA} {ANA}"})
    assert statuses([call("ana", 0, Q, ANA), agent, call(None, 2, Q, BO, parent="b")]) == LEAK


def test_a_call_has_spoken_once_its_tool_starts_though_its_span_goes_on(statuses):
    noting = {"gen_ai.output.messages": [{"role": "assistant", "tool_calls": [{"name": "note", "arguments": CY}]}]}
    tool = span("t", 1, {"gen_ai.operation.name": "execute_tool"}, "ana0", lasts=4)
    ana = call("ana", 0, Q, "", noting, lasts=5), tool, call("ana", 6, Q, ANA)
    assert statuses([*ana, call("bo", 2, f"{Q} A colleague fears peaks.", BO)])["bo"] == "unknown"


def test_llamaindex_building_a_prompt_is_no_call(statuses):
    def completion(name, start, reply):
        own = LLM | {"gen_ai.agent.name": name, "input.value": json.dumps({"args": [Q]}), "output.value": reply}
        building = span(f"p{name}", start, own, name="OpenAI._prepare_chat_with_tools")
        return building, span(name, start + 1, own | {"llm.prompts": [Q]}, name="OpenAI.complete")

    assert statuses([*completion("ana", 0, ANA), *completion("bo", 3, BO)]) == BLIND


@pytest.mark.parametrize(("prompt", "expected"), [(Q, BLIND), (Q + ANA, LEAK)])
@pytest.mark.parametrize(
    "event",
    [
        lambda message: {"event.name": "gen_ai.choice", "index": 0, "message": message},
        lambda message: {"event.name": "gen_ai.assistant.message", **message},
    ],
    ids=["pydantic-ai", "logfire"],
)
def test_messages_in_one_attribute_of_events_are_read(statuses, event, prompt, expected):
    def logged(name, start, prompt, reply):
        asked = {"event.name": "gen_ai.user.message", "role": "user", "content": prompt}
        events = json.dumps([asked, event({"role": "assistant", "content": reply})])
        return span(name, start, {"gen_ai.operation.name": "chat", "gen_ai.agent.name": name, "events": events})

    assert statuses([logged("ana", 0, Q, ANA), logged("bo", 2, prompt, BO)]) == expected


def test_tools_in_attributes_of_their_own_are_searched_beside_a_whole_request(statuses):
    request = json.dumps({"model": "m", "messages": [{"role": "user", "content": Q}]})
    tool = json.dumps({"type": "function", "function": {"name": "note", "description": ANA}})
    own = {"gen_ai.agent.name": "bo", "input.value": request, "llm.tools.0.tool.json_schema": tool, "output.value": BO}
    assert statuses([call("ana", 0, Q, ANA), span("b", 2, LLM | own)]) == LEAK


def test_an_agent_that_only_runs_anothers_tool_is_no_participant(statuses):
    def turn(name, start, output):
        return span(f"{name}{start}", start, {"gen_ai.output.messages": [output]}, name=f"invoke_agent {name}")

    asking = {"role": "assistant", "content": "", "tool_calls": [{"name": "lookup", "arguments": "{}"}]}
    asked = call(None, 0, Q, "", {"gen_ai.output.messages": [asking]}, parent="bo0")
    executed = turn("user_proxy", 2, {"role": "tool", "content": CY})
    spans = [turn("bo", 0, asking), asked, executed, call("ana", 2, Q, ANA), call("bo", 4, Q + ANA, BO)]
    assert statuses(spans)["bo"] == "saw ana" and "user_proxy" not in statuses(spans)
