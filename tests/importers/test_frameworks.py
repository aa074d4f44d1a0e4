import asyncio
import json

import pytest

from unswayed.drafting.events import Expose, Synthesis
from unswayed.importers import read_transcript

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and we will have several writers at once."
BO = "SQLite is plenty for forty orders an hour."


def council(stage1=("a", "b"), stage2=("a", "b"), final="Postgres."):
    stages = {
        "stage1": [{"model": model, "response": f"{model} says {ANA}"} for model in stage1],
        "stage2": [{"model": model, "ranking": "1. Response A", "parsed_ranking": []} for model in stage2],
        "stage3": {"model": "a", "response": final},
    }
    messages = [{"role": "user", "content": Q}, {"role": "assistant", **stages}]
    return {"id": "c", "created_at": "2026-03-01T09:30:00.123456", "messages": messages}


def test_a_council_ranks_after_seeing_all_and_has_no_prompts(statuses, saved):
    assert statuses(council()) == {"a": "unknown", "b": "unknown", "a:2": "saw b", "b:2": "saw a"}
    events = read_transcript(saved(council()))._events
    assert "ranking stage" in next(event.locator for event in events if isinstance(event, Expose))
    assert events[0].at.startswith("2026-03-01") and events[0].question == Q


def test_a_member_that_only_ranked_is_not_accused(statuses):
    assert "c" not in statuses(council(stage2=("a", "b", "c")))


def test_a_chairmans_error_is_no_synthesis(saved):
    events = read_transcript(saved(council(final="Error: Unable to generate final synthesis.")))._events
    assert not any(isinstance(event, Synthesis) for event in events)


def test_each_question_to_a_council_is_a_deliberation(saved):
    twice = council()
    twice["messages"] *= 2
    assert len(set(read_transcript(saved(twice)).ids)) == 2


def said(name, content, role="user"):
    return {"name": name, "role": role, "content": content}


def test_a_group_chats_task_and_tools_are_not_answers(statuses):
    chat = [said("boss", Q), said("ana", None), said("runner", "42", "tool"), said("ana", "B"), said("bo", "B")]
    assert statuses(chat) == statuses({"chat_history": chat}) == {"ana": "unknown", "bo": "saw ana"}


def test_a_log_without_names_is_not_taken_for_a_broadcast(statuses):
    log = [{"role": role, "content": text} for role, text in [("human", Q), ("WebSurfer", ANA), ("Coder", BO)]]
    assert statuses({"question": Q, "history": log}) == {"WebSurfer": "unknown", "Coder": "unknown"}


def context(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def test_a_debates_short_answers_are_blind_and_then_seen(statuses):
    contexts = [context("A) or C)?", "C)", "Others: ```C)```", "C)")] * 2
    assert statuses({Q: [contexts, "C"]}) == {
        "agent-0": "independent",
        "agent-1": "independent",
        "agent-0:2": "saw agent-1",
        "agent-1:2": "saw agent-0",
    }


def test_a_debate_round_that_quotes_nobody_is_no_exposure(statuses):
    found = statuses({Q: [context(Q, ANA, "Check it.", ANA), context(Q, BO, "Check it.", BO)]})
    assert found == {"agent-0": "independent", "agent-1": "independent", "agent-0:2": "unknown", "agent-1:2": "unknown"}


def test_a_debates_answer_is_not_lost_to_a_capital_in_its_role(statuses):
    typed = [message | {"role": message["role"].title()} for message in context(f"{Q} {ANA}", BO)]
    assert statuses({Q: [context(Q, ANA), typed]})["agent-1"] == "saw agent-0"


def test_the_old_debate_code_showed_answers_of_the_same_round(statuses):
    found = statuses({Q: [context(Q, "A", "```B```", "D"), context(Q, "B", "```D```", "D")]})
    assert found["agent-1:2"] == "saw agent-0"


def test_a_leak_into_the_first_agents_prompt_is_not_excused_as_the_question(statuses):
    for in_order in False, True:
        assert statuses({Q: [context(f"{Q} {BO}", ANA), context(Q, BO)]}, in_order=in_order)["agent-0"] == "unknown"


def plurals(*calls):
    agents = []
    for quoted, response in calls:
        user = f"{Q}\nHere are the previous responses: \n <start>\n {quoted}\n <end>" if quoted else Q
        agents.append({"history": [{"prompts": {"system": None, "user": user}, "response": response}]})
    responses = [response for _, response in calls]
    return {"structure_information": {"task": Q, "responses": responses}, "agent_information": agents}


@pytest.mark.parametrize("answer", ["Yes", "None of these", "None", "Two\n\nlines: here"])
def test_plurals_quoting_a_short_answer_or_dropping_none_is_seen(statuses, answer):
    export = plurals((f"Response 0: {answer.replace('None', '')}", answer), ("", answer))
    assert statuses(export) == {"agent-1": "unknown", "agent-0": "saw agent-1"}


def test_plurals_quoting_a_response_that_the_file_lacks_earns_no_pass(statuses):
    assert statuses(plurals(("", ANA), ("Response 0: Something else.", BO)))["agent-1"] == "unknown"


def entry(type, source, content):
    return {"type": type, "source": source, "content": content}


def team(thread, **contexts):
    states = {name: {"agent_state": {"llm_context": {"messages": found}}} for name, found in contexts.items()}
    manager = {"Manager": {"message_thread": thread}} if thread else {}
    return {"type": "TeamState", "agent_states": states | manager}


TASK = entry("UserMessage", "user", Q)
BLIND = [TASK, entry("AssistantMessage", "ana", ANA)]
THREAD = [entry("TextMessage", "user", Q), entry("TextMessage", "ana", ANA) | {"created_at": "2026-03-01T09:00:01Z"}]
TOOL = [
    entry("AssistantMessage", "bo", [{"id": "1", "name": "notes", "arguments": "{}"}]),
    {"type": "FunctionExecutionResultMessage", "content": [{"content": ANA, "name": "notes", "call_id": "1"}]},
]


@pytest.mark.parametrize(
    ("sent", "saved_context", "status"),
    [
        (entry("TextMessage", "bo", BO), [TASK, *TOOL, entry("AssistantMessage", "bo", BO)], "saw ana"),
        (entry("ToolCallSummaryMessage", "bo", "Notes read."), [TASK, *TOOL], "saw ana"),
        (
            entry("StructuredMessage[Pick]", "bo", {"a": 1}),
            [TASK, entry("AssistantMessage", "bo", '{"a":1}')],
            "independent",
        ),
        (entry("TextMessage", "bo", BO), [], "unknown"),
        (entry("TextMessage", "bo", BO), [entry("AssistantMessage", "bo", BO)], "unknown"),
        (
            entry("TextMessage", "bo", BO),
            [TASK, entry("UserMessage", "cy", "B"), entry("AssistantMessage", "bo", BO)],
            "unknown",
        ),
        (
            entry("TextMessage", "bo", BO),
            [entry("UserMessage", "user", [Q, {"data": "AA"}]), entry("AssistantMessage", "bo", BO)],
            "unknown",
        ),
    ],
)
def test_an_autogen_context_is_believed_only_as_far_as_it_goes(statuses, sent, saved_context, status):
    sent = sent | {"created_at": "2026-03-01T09:00:02Z"}
    assert statuses(team([*THREAD, sent], ana=BLIND, bo=saved_context)) == {"ana": "independent", "bo": status}


def test_autogen_contexts_are_judged_without_the_managers_thread(statuses):
    bo = [TASK, entry("UserMessage", "ana", "B"), entry("AssistantMessage", "bo", "B")]
    state = team([], bo=bo, ana=[TASK, entry("AssistantMessage", "ana", "B")])
    assert statuses(state) == {"ana": "unknown", "bo": "saw ana"}


@pytest.mark.parametrize("reflects", [True, False])
def test_a_real_autogen_team_that_leaks_through_a_tool_does_not_pass(statuses, reflects):
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.teams import DiGraphBuilder, GraphFlow
    from autogen_core import FunctionCall
    from autogen_core.models import CreateResult, RequestUsage
    from autogen_ext.models.replay import ReplayChatCompletionClient

    def notes() -> str:
        """The shared notes."""
        return ANA

    def agent(name, *replies, **options):
        client = ReplayChatCompletionClient(replies)
        client.model_info["function_calling"] = True
        return AssistantAgent(name, client, **options)

    async def run():
        calls = [FunctionCall(id="1", name="notes", arguments="{}")]
        call = CreateResult(finish_reason="function_calls", content=calls, usage=RequestUsage(1, 1), cached=False)
        agents = [
            agent("ana", ANA),
            agent("bo", call, BO, tools=[notes], reflect_on_tool_use=reflects),
            agent("cy", "B"),
        ]
        graph = DiGraphBuilder()
        for one in agents:
            graph.add_node(one)
        team = GraphFlow(agents, graph.build())
        await team.run(task=Q)
        return json.dumps(await team.save_state(), default=str)

    # Without reflection the tool's result is also bo's answer, and so might be a draft of bo's own.
    bo = "saw ana" if reflects else "unknown"
    assert statuses(asyncio.run(run())) == {"ana": "independent", "bo": bo, "cy": "independent"}
