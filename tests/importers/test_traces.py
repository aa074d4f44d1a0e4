import json

import pytest

from unswayed import InputError
from unswayed.format.events import Answer, Ask
from unswayed.importers import read_transcript

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and several writers."
BO = "SQLite is plenty for forty orders an hour."
NANOS = 1_790_000_000 * 10**9


def span(id, start, end, attributes, parent=None, trace="t1", **more):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items() if value is not None]
    times = {"startTimeUnixNano": str(NANOS + start * 10**9), "endTimeUnixNano": str(NANOS + end * 10**9)}
    return {"traceId": trace, "spanId": id, "parentSpanId": parent, "attributes": pairs, **times, **more}


def messages(role, content):
    parts = [{"type": "text", "content": content}] if isinstance(content, str) else content
    return None if content is None else json.dumps([{"role": role, "parts": parts}])


def chat(name, start, end, prompt, reply, extra=None, **more):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.agent.name": name,
        "gen_ai.input.messages": messages("user", prompt),
        "gen_ai.output.messages": messages("assistant", reply),
    }
    return span(f"{name}{start}", start, end, attributes | (extra or {}), **more)


def trace(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def test_spans_are_ordered_by_time_not_by_place(statuses):
    found = statuses(trace(chat("bo", 2, 3, f"{Q}\nana: B", "A"), chat("ana", 0, 2, Q, "B")))
    assert found == {"ana": "independent", "bo": "saw ana"}


def test_a_prompt_sent_before_a_short_answer_is_not_doubted(statuses):
    found = statuses(trace(chat("ana", 0, 2, Q, "SQLite"), chat("bo", 1, 3, f"You know SQLite. {Q}", BO)))
    assert found == {"ana": "independent", "bo": "independent"}


@pytest.mark.parametrize(
    "extra",
    [
        {"gen_ai.input.messages": None},
        {"gen_ai.input.messages": "[]"},
        {"gen_ai.input.messages": messages("user", Q)[:70]},
        {"gen_ai.input.messages": messages("user", f"{Q} Notes: [REDACTED]")},
        {"gen_ai.input.messages": messages("user", f"{Q} Notes: Postgres, bec...")},
        {"gen_ai.input.messages": messages("user", f"{Q} Notes: ...[truncated 300 chars] Thanks.")},
        {"gen_ai.input.messages": "[Scrubbed due to 'auth']"},
        {"gen_ai.input.messages": messages("user", [{"type": "text"}])},
        {
            "gen_ai.input.messages": messages(
                "user", [{"type": "text", "content": Q}, {"type": "blob", "content": "AA"}]
            )
        },
        {"gen_ai.input.messages": None, "gen_ai.system_instructions": "You are bo"},
        {"gen_ai.input.messages": None, "gen_ai.prompt.0.content": Q, "gen_ai.prompt.2.content": "Go on."},
        {"gen_ai.input.messages": None, "gen_ai.prompt.0.content": (Q + " note" * 300)[:1024]},
        {"gen_ai.input.messages": None, "gen_ai.prompt.0.role": "user"},
        {"gen_ai.usage.input_tokens": "5000"},
    ],
)
def test_a_prompt_that_is_not_whole_earns_no_pass(statuses, extra):
    found = statuses(trace(chat("ana", 0, 1, Q, ANA), chat("bo", 2, 3, Q, BO, extra)))
    assert found == {"ana": "independent", "bo": "unknown"}


def test_what_is_left_of_a_cut_prompt_is_still_searched(statuses):
    cut = {"gen_ai.input.messages": messages("user", f"{Q} {ANA} And more")[:-12]}
    assert statuses(trace(chat("ana", 0, 1, Q, ANA), chat("bo", 2, 3, Q, BO, cut)))["bo"] == "saw ana"


def test_an_answer_left_out_of_the_trace_does_not_clear_later_prompts(statuses):
    assert statuses(trace(chat("ana", 0, 1, Q, None), chat("bo", 2, 3, f"{Q} {ANA}", BO)))["bo"] == "unknown"


def test_a_leak_in_the_system_instructions_is_found(statuses):
    system = {"gen_ai.system_instructions": json.dumps([{"type": "text", "content": ANA}])}
    assert statuses(trace(chat("ana", 0, 1, Q, ANA), chat("bo", 2, 3, Q, BO, system)))["bo"] == "saw ana"


@pytest.mark.parametrize("words", [[], [{"type": "text", "content": "Let me read the notes."}]])
def test_a_tools_result_counts_towards_the_next_answer(statuses, words):
    call = [*words, {"type": "tool_call", "id": "1", "name": "notes", "arguments": {}}]
    result = [{"type": "tool_call_response", "id": "1", "response": {"id": ANA}}]
    found = statuses(trace(chat("ana", 0, 1, Q, ANA), chat("bo", 2, 3, Q, call), chat("bo", 4, 5, result, BO)))
    assert found == {"ana": "independent", "bo": "saw ana"}


def test_a_tools_own_span_is_searched_when_the_prompt_is_missing(statuses):
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.agent.name": "bo", "gen_ai.tool.call.result": ANA}
    assert (
        statuses(trace(chat("ana", 0, 1, Q, ANA), span("x", 2, 3, tool), chat("bo", 4, 5, None, BO)))["bo"] == "saw ana"
    )


def test_the_agent_may_be_named_on_an_ancestor(statuses):
    agent = span("a", 0, 9, {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "ana"})
    found = statuses(trace(agent, span("b", 0, 9, {}, "a"), chat(None, 1, 2, Q, ANA, parent="b")))
    assert found == {"ana": "independent"}


def test_unnamed_calls_do_not_hide_a_leak_as_one_agents_second_round(statuses):
    found = statuses(trace(chat(None, 0, 1, Q, ANA), chat(None, 2, 3, f"{Q} {ANA}", BO)))
    assert found == {"m #1": "independent", "m #2": "saw m #1"}


def test_a_failed_call_is_no_answer(statuses):
    found = statuses(trace(chat("ana", 0, 1, Q, None, status={"code": 2}), chat("ana", 2, 3, Q, ANA)))
    assert found == {"ana": "independent"}


def test_a_collectors_lines_are_joined_by_trace(saved):
    batches = [chat("ana", 0, 1, Q, ANA), chat("cy", 0, 1, Q, ANA, trace="t2"), chat("bo", 0, 2, Q, BO)]
    transcript = read_transcript(saved("\n".join(json.dumps(trace(one)) for one in batches)))
    first, second = transcript.ids
    answers = [(event.id, event.by) for event in transcript.events if isinstance(event, Answer)]
    assert answers == [(first, "ana"), (first, "bo"), (second, "cy")]
    assert next(event.at for event in transcript.events if isinstance(event, Ask)) == NANOS / 1e9


def test_spans_that_are_their_own_parents_are_refused(saved):
    with pytest.raises(InputError, match="loop"):
        read_transcript(saved(trace(chat("ana", 0, 1, Q, ANA, parent="ana0"))))
