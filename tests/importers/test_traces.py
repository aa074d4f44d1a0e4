import json

import pytest

from unswayed import InputError
from unswayed.drafting.events import Answer, Ask
from unswayed.importers import read_transcript

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and three services will write to them at once."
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
        {"gen_ai.usage.input_tokens": "9", "gen_ai.usage.cache_read.input_tokens": "5000"},
        {"gen_ai.usage.input_tokens": "9", "gen_ai.usage.cache_creation_input_tokens": "5000"},
        {"anthropic.content.truncated": "true"},
        {"gen_ai.request.recall": "team-7"},
        {"gen_ai.data_source.id": "notes"},
        {"gen_ai.conversation.id": "conv_0123456789abcdef0123"},
        {"llm.invocation_parameters": json.dumps({"previous_response_id": "r"})},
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


def test_an_answer_passed_on_without_its_reasoning_is_found(statuses):
    found = statuses(trace(chat("ana", 0, 1, Q, f"<think>Hm, well.</think>\n{ANA}"), chat("bo", 2, 3, Q + ANA, BO)))
    assert found["bo"] == "saw ana"


# The attributes below are shaped as openinference-instrumentation-openai 0.1.81 and google-adk 1.40 write them.
def openinference(**attributes):
    base = {
        "openinference.span.kind": "LLM",
        "agent.name": "bo",
        "llm.model_name": "m",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.contents.0.message_content.type": "text",
        "llm.input_messages.0.message.contents.0.message_content.text": Q,
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.contents.0.message_content.type": "text",
        "llm.output_messages.0.message.contents.0.message_content.text": BO,
    }
    return trace(chat("ana", 0, 1, Q, ANA), span("bo", 2, 3, base | attributes))


def sent(*parts, **request):
    asked = [{"role": "user", "content": [{"type": "text", "text": Q}, *parts]}]
    return {"input.value": json.dumps({"model": "m", "messages": asked} | request)}


PART = "llm.input_messages.0.message.contents.1.message_content"


@pytest.mark.parametrize(
    ("attributes", "status"),
    [
        ({}, "independent"),
        (sent(extra_headers={"x-key": "hush"}), "independent"),
        ({f"{PART}.type": "text", f"{PART}.text": ANA}, "saw ana"),
        (sent({"type": "text", "text": ANA}), "saw ana"),
        ({"llm.tools.0.tool.json_schema": json.dumps({"function": {"name": "f", "description": ANA}})}, "saw ana"),
        ({f"{PART}.type": "image", f"{PART}.image.image.url": "data:image/png;base64,hush"}, "unknown"),
        ({f"{PART}.type": "text", f"{PART}.text": "__REDACTED__"}, "unknown"),
        ({f"{PART}.type": "text"}, "unknown"),
        (sent({"type": "file", "file": {"file_id": "f"}}), "unknown"),
        (sent(previous_response_id="r"), "unknown"),
        ({"llm.invocation_parameters": json.dumps({"previous_response_id": "r"})}, "unknown"),
        ({"llm.tools.0.tool.json_schema": json.dumps({"type": "mcp", "authorization": "hush"})}, "unknown"),
        ({"llm.token_count.prompt": "5000"}, "unknown"),
    ],
)
def test_openinference_passes_only_a_whole_prompt_and_stores_no_credential(statuses, saved, attributes, status):
    assert statuses(openinference(**attributes)) == {"ana": "independent", "bo": status}
    assert "hush" not in str(read_transcript(saved(openinference(**attributes)))._events)


def test_an_openinference_text_completion_is_read(statuses):
    attributes = {
        "openinference.span.kind": "LLM",
        "agent.name": "ana",
        "input.value": json.dumps({"model": "m", "prompt": Q}),
        "llm.choices.0.completion.text": ANA,
    }
    found = statuses(trace(span("ana", 0, 1, attributes), chat("bo", 2, 3, f"{Q} {ANA}", BO)))
    assert found == {"ana": "independent", "bo": "saw ana"}


def adk(name, start, reply, *contents, **config):
    """A `call_llm` span, which holds the messages, around a `generate_content` span, which names the agent."""
    request = {
        "model": "m",
        "config": {"http_options": {"headers": {"x-key": "hush"}}, "system_instruction": f"You are {name}"} | config,
        "contents": [{"role": "user", "parts": parts} for parts in ([{"text": Q}], *contents)],
    }
    outer = {
        "gen_ai.request.model": "m",
        "gcp.vertex.agent.llm_request": json.dumps(request),
        "gcp.vertex.agent.llm_response": json.dumps({"content": {"role": "model", "parts": [reply]}}),
    }
    inner = {"gen_ai.operation.name": "generate_content", "gen_ai.agent.name": name}
    return [span(f"{start}", start, start + 1, outer), span(f"{start}a", start, start + 1, inner, f"{start}")]


@pytest.mark.parametrize(
    ("contents", "config", "status"),
    [
        ([], {"tools": [{"function_declarations": [{"name": "notes"}]}]}, "independent"),
        ([[{"text": "For context:"}, {"text": f"[ana] said: {ANA}"}]], {}, "saw ana"),
        ([[{"function_response": {"name": "notes", "response": {"result": ANA}}}]], {}, "saw ana"),
        ([], {"tools": [{"function_declarations": [{"name": "notes", "description": ANA}]}]}, "saw ana"),
        ([[]], {}, "unknown"),
        ([], {"tools": [{"google_search": {}}]}, "unknown"),
        ([], {"cached_content": "c"}, "unknown"),
    ],
)
def test_google_adk_passes_only_a_whole_prompt_and_warns_of_what_it_drops(
    once_approved, saved, contents, config, status
):
    run = trace(*adk("ana", 0, {"text": ANA}), *adk("bo", 4, {"text": BO}, *contents, **config))
    assert once_approved(run) == {"ana": "independent", "bo": status}
    events = str(read_transcript(saved(run))._events)
    assert "images and files" in events and "hush" not in events


def test_a_failed_call_is_no_answer(statuses):
    found = statuses(trace(chat("ana", 0, 1, Q, None, status={"code": 2}), chat("ana", 2, 3, Q, ANA)))
    assert found == {"ana": "independent"}


def test_a_collectors_lines_are_joined_by_trace(saved):
    batches = [chat("ana", 0, 1, Q, ANA), chat("cy", 0, 1, Q, ANA, trace="t2"), chat("bo", 0, 2, Q, BO)]
    transcript = read_transcript(saved("\n".join(json.dumps(trace(one)) for one in batches)))
    first, second = transcript.ids
    answers = [(event.id, event.by) for event in transcript._events if isinstance(event, Answer)]
    assert answers == [(first, "ana"), (first, "bo"), (second, "cy")]
    assert next(event.at for event in transcript._events if isinstance(event, Ask)) == NANOS / 1e9


def test_jaegers_envelope_gives_the_same_verdicts(statuses):
    def jaeger(otlp):
        tags = [{"key": pair["key"], "value": pair["value"]["stringValue"]} for pair in otlp["attributes"]]
        start = int(otlp["startTimeUnixNano"]) // 1000
        return {"traceID": "t", "spanID": otlp["spanId"], "startTime": start, "duration": 10**6, "tags": tags}

    spans = [jaeger(chat("bo", 2, 3, f"{Q}\nana: B", "A")), jaeger(chat("ana", 0, 1, Q, "B"))]
    assert statuses({"data": [{"traceID": "t", "spans": spans}]}) == {"ana": "independent", "bo": "saw ana"}


def test_spans_that_are_their_own_parents_are_refused(saved):
    with pytest.raises(InputError, match="loop"):
        read_transcript(saved(trace(chat("ana", 0, 1, Q, ANA, parent="ana0"))))
