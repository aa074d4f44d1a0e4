"""The providers' own SDKs and AutoGen, changed only in their base URL.

They take seconds to import, so that is left to the one process that runs these tests.
"""

import asyncio

import httpx
import pytest

from support import cli

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and three services will write to them at once."
BO = "SQLite is plenty for forty orders an hour."
KEY = "sk-test-0123456789abcdef"
ASKED = [{"role": "user", "content": Q}]


def gpt(proxy, name):
    import openai

    return openai.OpenAI(base_url=f"{proxy}/db/{name}/v1", api_key=KEY, max_retries=0)


def claude(proxy, name):
    import anthropic

    return anthropic.Anthropic(base_url=f"{proxy}/db/{name}", api_key=KEY, max_retries=0)


def message(*blocks, stop="end_turn"):
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "c-1",
        "content": blocks,
        "stop_reason": stop,
        "usage": usage,
    }


def texts(ledger):
    return [answer.text for answer in ledger.deliberation("db").answers()]


def test_a_blind_panel_passes_and_no_credential_is_stored(proxy, model, ledger, home, statuses):
    model.says(ANA)
    model.reply(message({"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": BO}))
    model.says("Postgres it is.")
    slip = f"Your key is {KEY}"
    system = {"role": "system", "content": slip}
    first = gpt(proxy, "ana").chat.completions.create(model="m", messages=[system, *ASKED])
    second = claude(proxy, "bo").messages.create(model="c", max_tokens=9, system=slip, messages=ASKED)
    assert (first.choices[0].message.content, second.content[1].text) == (ANA, BO)
    gpt(proxy, "chair").chat.completions.create(model="m", messages=[{"role": "user", "content": ANA + BO}])
    assert [path for path, _, _ in model.requests[:2]] == ["/v1/chat/completions", "/v1/messages"]
    assert all(KEY in str(headers) for _, headers, _ in model.requests)
    assert statuses() == [("ana", "independent"), ("bo", "independent")]
    cli("close", "db")
    assert "observed, live" in cli("verify").stdout
    stored = b"".join(file.read_bytes() for file in (home / "ledger").iterdir())
    assert BO.encode() in stored and KEY.encode() not in stored


def test_openai_streams_pass_through(proxy, model, ledger):
    chunks = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in ("Post", "grés")]
    model.streams(*chunks, {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}, b"data: [DONE]\n\n")
    stream = gpt(proxy, "ana").chat.completions.create(model="m", messages=ASKED, stream=True)
    assert ["".join(chunk.choices[0].delta.content or "" for chunk in stream)] == texts(ledger) == ["Postgrés"]


def test_anthropic_streams_pass_through(proxy, model, ledger):
    model.streams(
        {"type": "message_start", "message": message(stop=None)},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": BO}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    )
    with claude(proxy, "bo").messages.stream(model="c", max_tokens=9, messages=ASKED) as stream:
        assert [stream.get_final_text()] == texts(ledger) == [BO]


@pytest.mark.filterwarnings("ignore:deprecated")
def test_text_completions_are_recorded_whole_and_streamed(proxy, model, ledger, statuses):
    def completion(text, finish):
        return {
            "id": "c",
            "object": "text_completion",
            "choices": [{"index": 0, "text": text, "finish_reason": finish}],
        }

    model.reply(completion(ANA, "stop"))
    model.streams(completion(BO[:9], None), completion(BO[9:], "stop"), b"data: [DONE]\n\n")
    model.reply(completion("DuckDB", "stop"))
    assert gpt(proxy, "ana").completions.create(model="m", prompt=Q).choices[0].text == ANA
    stream = gpt(proxy, "bo").completions.create(model="m", prompt=[Q], suffix=ANA, stream=True)
    assert "".join(chunk.choices[0].text for chunk in stream) == BO
    gpt(proxy, "cy").completions.create(model="m", prompt=[17, 4])
    assert model.requests[0][0] == "/v1/completions"
    assert texts(ledger) == [ANA, BO, "DuckDB"]
    assert statuses() == [("ana", "independent"), ("bo", "saw ana"), ("cy", "unknown")]


def test_the_responses_api_is_recorded_and_a_response_id_is_followed(proxy, model, ledger, statuses):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANA}]}
    response = {"id": "r", "object": "response", "error": None, "output": [{"type": "reasoning", "summary": []}, item]}
    model.reply(response)
    model.streams(
        {"type": "response.output_text.delta", "delta": ANA}, {"type": "response.completed", "response": response}
    )
    assert gpt(proxy, "ana").responses.create(model="m", input=Q).output_text == ANA
    assert len(list(gpt(proxy, "bo").responses.create(model="m", input=Q, previous_response_id="r", stream=True))) == 2
    assert texts(ledger) == [ANA, ANA]
    assert statuses() == [("ana", "independent"), ("bo", "saw ana")]


def test_a_leak_through_an_openai_tool_taints_the_next_answer(proxy, model, statuses):
    model.says(ANA)
    model.says(
        None,
        "tool_calls",
        tool_calls=[{"id": "1", "type": "function", "function": {"name": "notes", "arguments": "{}"}}],
    )
    model.says(BO)
    gpt(proxy, "ana").chat.completions.create(model="m", messages=ASKED)
    call = gpt(proxy, "bo").chat.completions.create(model="m", messages=ASKED).choices[0].message
    result = {"role": "tool", "tool_call_id": call.tool_calls[0].id, "content": ANA}
    gpt(proxy, "bo").chat.completions.create(model="m", messages=[*ASKED, call, result])
    assert statuses() == [("ana", "independent"), ("bo", "saw ana")]


def test_words_beside_a_tool_call_do_not_pass_as_the_blind_answer(proxy, model, statuses):
    model.says(ANA)
    use = {"type": "tool_use", "id": "1", "name": "notes", "input": {}}
    model.reply(message({"type": "text", "text": "Let me read the notes."}, use, stop="tool_use"))
    model.reply(message({"type": "text", "text": BO}))
    gpt(proxy, "ana").chat.completions.create(model="m", messages=ASKED)
    call = claude(proxy, "bo").messages.create(model="c", max_tokens=9, messages=ASKED)
    result = {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": ANA}]}
    turns = [*ASKED, {"role": "assistant", "content": call.content}, {"role": "user", "content": [result]}]
    claude(proxy, "bo").messages.create(model="c", max_tokens=9, messages=turns)
    assert statuses() == [("ana", "independent"), ("bo", "saw ana")]


def gemini(proxy, name):
    from google import genai

    return genai.Client(api_key=KEY, http_options={"base_url": f"{proxy}/db/{name}"})


def candidate(*parts, finish="STOP"):
    usage = {"promptTokenCount": 9}
    turn = {"role": "model", "parts": parts}
    return {"candidates": [{"content": turn, "finishReason": finish}], "usageMetadata": usage, "modelVersion": "g-1"}


@pytest.mark.parametrize("is_streamed", [False, True])
def test_geminis_own_api_is_recorded_with_its_tools_and_signatures(proxy, model, ledger, statuses, is_streamed):
    def lookup(table: str) -> str:
        """How busy a table is."""
        return "Forty orders an hour."

    def replies(*parts):
        chunks = [*(candidate(part, finish=None) for part in parts[:-1]), candidate(parts[-1])]
        model.streams(*chunks) if is_streamed else model.reply(candidate(*parts))

    call = {"functionCall": {"name": "lookup", "args": {"table": "orders"}}, "thoughtSignature": "+/+/"}
    replies({"text": ANA})
    replies(
        {"text": "Let me ", "thought": True},
        {"text": "see.", "thought": True},
        {"text": "A "},
        {"text": "moment."},
        call,
    )
    replies({"text": BO[:9]}, {"text": BO[9:]})
    config = {"system_instruction": "Be brief.", "tools": [lookup], "thinking_config": {"thinking_level": "low"}}
    for name in "ana", "bo":
        with gemini(proxy, name) as client:
            chat = client.chats.create(model="g", config=config)
            list(chat.send_message_stream(Q)) if is_streamed else chat.send_message(Q)
    route = "streamGenerateContent?alt=sse" if is_streamed else "generateContent"
    assert model.requests[0][0] == f"/v1/models/g:{route}"
    assert texts(ledger) == [ANA, BO]
    assert statuses() == [("ana", "independent"), ("bo", "unknown")]
    ledger.record({"event": "approval", "id": "db", "by": "dee", "sources": ["lookup"]})
    assert statuses() == [("ana", "independent"), ("bo", "independent")]


def test_geminis_other_replies_reach_its_sdk(proxy, model, ledger, statuses):
    from google.genai import errors

    model.reply([candidate({"text": ANA[:9]}, finish=None), candidate({"text": ANA[9:]})])
    model.reply({"promptFeedback": {"blockReason": "SAFETY"}})
    model.streams(candidate({"text": "SQL"}, finish=None), b"data: {\n\n")
    model.reply(candidate({"text": BO}))
    url = f"{proxy}/db/ana/v1beta/models/g:streamGenerateContent"
    httpx.post(url, json={"contents": [{"parts": [{"text": Q}]}]}).raise_for_status()
    with gemini(proxy, "bo") as client:
        assert client.models.generate_content(model="g", contents=Q).prompt_feedback.block_reason == "SAFETY"
        with pytest.raises(errors.APIError, match="cannot be recorded"):
            list(client.models.generate_content_stream(model="g", contents=Q))
        client.models.generate_content(model="g", contents=[Q, ANA])
    assert statuses() == [("ana", "independent"), ("bo", "saw ana")]


def test_azures_client_is_served(proxy, model, ledger):
    import openai

    model.says(ANA)
    client = openai.AzureOpenAI(azure_endpoint=f"{proxy}/db/openai", api_key=KEY, api_version="1", max_retries=0)
    client.chat.completions.create(model="gpt", messages=ASKED)
    assert model.requests[0][0].endswith("/openai/deployments/gpt/chat/completions?api-version=1")
    assert [(answer.by, answer.text) for answer in ledger.deliberation("db").answers()] == [("openai", ANA)]


def test_an_upstream_error_reaches_the_sdk_as_it_is(proxy, model, ledger):
    import openai

    error = {"message": "Slow down", "type": "rate_limit_error"}
    model.reply({"error": error}, status=429, headers={"content-type": "application/json", "retry-after": "7"})
    with pytest.raises(openai.RateLimitError) as raised:
        gpt(proxy, "ana").chat.completions.create(model="m", messages=ASKED)
    assert (raised.value.body, raised.value.response.headers["retry-after"]) == (error, "7")
    assert texts(ledger) == []


@pytest.mark.parametrize(
    ("edges", "expected", "status"),
    [
        ([("dba", "chair"), ("pm", "chair"), ("junior", "chair")], "independent", 0),
        ([("dba", "junior"), ("pm", "chair")], "saw dba, pm", 1),
    ],
)
def test_an_autogen_graph_is_judged_by_what_its_agents_were_sent(proxy, model, statuses, edges, expected, status):
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.teams import DiGraphBuilder, GraphFlow
    from autogen_ext.models.openai import OpenAIChatCompletionClient

    info = {"family": "unknown"} | dict.fromkeys(
        ["vision", "function_calling", "json_output", "structured_output"], False
    )

    async def run():
        graph, clients = DiGraphBuilder(), []
        for name in "dba", "pm", "junior", "chair":
            url = f"{proxy}/db/{name}/v1"
            clients.append(OpenAIChatCompletionClient(model="m-1", base_url=url, api_key=KEY, model_info=info))
            # One prompt for all: a persona would be unread whenever a peer happened to answer before it was sent.
            graph.add_node(AssistantAgent(name, clients[-1], system_message="You advise on databases."))
        for edge in edges:
            graph.add_edge(*edge)
        await GraphFlow(graph.get_participants(), graph.build()).run(task=Q)
        for client in clients:
            await client.close()

    for answer in (
        ANA,
        BO,
        "DuckDB, since nearly every query is analytical.",
        "Nobody has written the requirements down.",
    ):
        model.says(answer)
    asyncio.run(run())
    assert dict(statuses()) == {"dba": "independent", "pm": "independent", "junior": expected}
    cli("verify", status=status)
