import pytest

from unswayed.capture.langchain import plain_message
from unswayed.capture.replies import read_reply
from unswayed.capture.requests import read_request

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and several writers."


def user(*parts):
    return {"messages": [{"role": "user", "content": list(parts)}]}


def hashes(request):
    return [item.hash for item in read_request(request).opaque]


@pytest.mark.parametrize(
    "request_",
    [
        {"system": [{"type": "text", "text": ANA}]},
        {"instructions": ANA},
        {"systemInstruction": {"parts": [{"text": ANA}], "role": "user"}},
        {"contents": [{"parts": [{"functionResponse": {"name": "f", "response": {"result": ANA}}}]}]},
        {"generationConfig": {"responseSchema": {"description": ANA}}},
        {"toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [ANA]}}},
        {"prompt": [ANA]},
        {"input": [{"type": "function_call_output", "call_id": "1", "output": ANA}]},
        {"messages": [{"role": "assistant", "content": [{"type": "tool_use", "input": {"type": ANA}}]}]},
        {"messages": [{"role": "user", "content": [{"type": "document", "source": {"type": "text", "data": ANA}}]}]},
        {"messages": [{"role": "user", "content": [{"type": "unheard_of", "words": ANA}]}]},
        {"tools": [{"type": "function", "function": {"name": "f", "description": ANA}}]},
        {"tools": [{"name": "f", "input_schema": {"description": ANA}}]},
        {"response_format": {"json_schema": {"description": ANA}}},
    ],
)
def test_all_that_the_model_reads_is_in_the_prompt(request_):
    shown = read_request(request_)
    assert ANA in "".join(message.content for message in shown.messages)
    assert shown.gap is None


@pytest.mark.parametrize(
    "request_",
    [
        {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:hush"}}]}]},
        {
            "messages": [
                {"role": "user", "content": [{"type": "document", "source": {"type": "base64", "data": "hush"}}]}
            ]
        },
        {"input": [{"type": "item_reference", "id": "1"}]},
        {"conversation": "c"},
        {"prompt": [1, 2]},
        {"continuation_token": "hush"},
        {"resumption": {"type": "enabled", "token": "hush"}},
        {"extra_body": {"google": {"cached_content": "hush"}}},
        {"cachedContent": "hush"},
        {"tools": [{"type": "mcp", "server_url": "hush", "authorization": "hush"}]},
        {"mcp_servers": [{"authorization_token": "hush"}]},
    ],
)
def test_what_is_not_text_is_a_gap_or_opaque_and_is_not_stored(request_):
    shown = read_request(request_)
    assert (shown.gap or shown.opaque) and "hush" not in str(shown)


@pytest.mark.parametrize(
    "request_",
    [
        {"recall": "hush"},
        {"recall": {"store": 7}},
        {"context": [1, 2]},
        {"extra_body": {"google": {"memory": "hush"}}},
        {"generationConfig": {"preamble": "hush"}},
        {"reasoning": {"effort": "low", "context": "hush"}},
        {"messages": [{"role": "user", "content": Q, "memory": "hush"}]},
        user({"type": "text", "text": Q, "attachment": "hush"}),
        user({"type": "connector", "pat": "hush", "headers": {"x": "hush hush hush"}}),
        {"tools": [{"type": "function", "function": {"name": "f", "endpoint": "hush"}}]},
    ],
)
def test_what_is_on_no_list_is_not_understood_and_only_its_hash_is_kept(request_):
    shown = read_request(request_)
    assert [item.unknown for item in shown.opaque] == [True]
    assert "hush" not in str(shown)


@pytest.mark.parametrize(
    "request_",
    [
        {"web_search_options": {}},
        {"enable_search": True},
        {"tools": [{"functionDeclarations": [{"name": "f"}], "urlContext": {}}]},
        {"model": "openai/gpt-5:online"},
        {"container": {"id": "c"}},
        {"input": [{"type": "additional_tools", "tools": [{"type": "file_search"}]}]},
        {"tools": [{"type": "web_search_20250305", "name": "web_search"}]},
        {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]},
    ],
)
def test_what_has_the_provider_add_text_is_a_gap(request_):
    assert read_request(request_).gap


def test_ordinary_settings_cost_no_certainty():
    settings = {
        "model": "NousResearch/Hermes-4",
        "unheard_of": 0.5,
        "flag": True,
        "unset": None,
        "stop": ["Observation:"],
        "metadata": {"run": "7"},
        "stream_options": {"include_usage": True},
        "reasoning": {"effort": "low", "summary": "auto", "context": "all_turns"},
        "thinking": {"type": "enabled", "budget_tokens": 2000, "block_binding": {"prefix_mismatch_behavior": "error"}},
        "extra_body": {"google": {"thinking_config": {"thinking_level": "low"}}},
        "resumption": {"type": "enabled", "token": None},
        "prompt_mode": "reasoning",
        "citation_options": "disabled",
        "session_id": "s-7",
        "request_id": "r-7",
        "text": {"verbosity": "low", "format": {"type": "text"}},
        "thread": {"type": "create"},
        "options": {"num_ctx": 8192},
        "tools": [{"type": "bash_20250124", "name": "bash"}, {"name": "f", "cache_control": {"type": "ephemeral"}}],
    }
    shown = read_request(user({"type": "text", "text": Q, "cache_control": {"type": "ephemeral"}}) | settings)
    assert (shown.gap, shown.opaque, shown.question) == (None, [], Q)


def test_one_image_has_one_hash_at_every_provider():
    parts = [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA", "detail": "low"}},
        {"type": "input_image", "image_url": "data:image/png;base64,AAAA"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
        {"type": "blob", "modality": "image", "content": "AAAA"},
    ]
    assert len(set(hashes(user(*parts)))) == 1
    assert hashes(user({"type": "blob", "content": "AAAB"})) != hashes(user(parts[0]))


@pytest.mark.parametrize("bytes_", [{}, {"content": "__REDACTED__"}, {"content": "<binary>"}, {"content": "AAAA..."}])
def test_images_whose_bytes_were_left_out_do_not_pass_for_one(bytes_):
    assert read_request(user({"type": "blob", "mime_type": "image/png", **bytes_})).emptied


@pytest.mark.parametrize(
    "message",
    [
        {"role": "tool", "tool_call_id": "1", "content": ANA},
        {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": ANA}]}]},
        {"type": "function_call_output", "call_id": "1", "output": ANA},
        {
            "role": "tool",
            "content": [{"type": "tool-result", "toolCallId": "1", "output": {"type": "text", "value": ANA}}],
        },
        plain_message({"lc": 1, "id": ["ToolMessage"], "kwargs": {"content": ANA, "artifact": "unsent"}}),
    ],
)
def test_a_tools_result_has_one_role_at_every_provider(message):
    shown = read_request({"messages": [message]})
    assert ([(one.role, one.content) for one in shown.messages], shown.opaque) == ([("tool", ANA)], [])


SIGNED_CALL = {"function": {"name": "f", "arguments": "{}"}, "extra_content": {"google": {"thought_signature": "s"}}}


@pytest.mark.parametrize(
    "turn",
    [
        {"content": [{"type": "thinking", "thinking": "", "signature": "s"}]},
        {"content": [{"type": "redacted_thinking", "data": "s"}]},
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": "s", "format": "x", "index": 0}]},
        {"tool_calls": [SIGNED_CALL]},
        {"content": "Yes.", "unheard_of": {"state": "s"}},
    ],
)
def test_what_a_reply_gave_out_has_the_same_hash_when_it_is_handed_back(turn):
    turn = {"role": "assistant", **turn}
    assert read_reply({"choices": [{"message": turn}]}).issued == hashes({"messages": [turn]}) != []


@pytest.mark.parametrize(
    "request_",
    [
        {"previous_response_id": "r"},
        {"thread": {"type": "continue", "previous_message_id": "r"}},
        {"input": [{"type": "item_reference", "id": "m"}]},
        {"input": [{"id": "m"}]},
        {"input": [{"type": "reasoning", "id": "m", "summary": []}]},
    ],
)
def test_an_id_leads_to_the_reply_that_issued_it(request_):
    (handed_back,) = hashes(request_)
    assert handed_back in read_reply({"id": "r", "output": [{"type": "message", "id": "m", "content": ANA}]}).issued


@pytest.mark.parametrize(
    ("reply", "request_"),
    [
        (
            {"content": [], "stop_details": {"resumption": {"type": "available", "token": "a-b"}}},
            {"resumption": {"type": "enabled", "token": "a-b"}},
        ),
        ({"candidates": [{"continuationToken": "a+b/"}]}, {"continuationToken": "a-b_"}),
    ],
)
def test_a_token_that_resumes_a_reply_leads_to_that_reply(reply, request_):
    assert read_reply(reply).issued == hashes(request_) != []


@pytest.mark.parametrize(
    "part",
    [
        {"type": "fallback", "from": {"model": "a"}, "to": {"model": "b"}, "trigger": {"type": "refusal"}},
        {"text": "", "thoughtSignature": "context_engineering_is_the_way_to_go"},
        {"text": "", "extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}},
        {"text": "", "thoughtSignature": "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="},
    ],
)
def test_a_mark_that_holds_nothing_costs_no_certainty(part):
    turn = {"role": "assistant", "content": [part, {"type": "text", "text": ANA}]}
    reply = read_reply(turn)
    assert (hashes({"messages": [turn]}), reply.gap, reply.choices[0].text) == ([], None, ANA)
