import pytest

from unswayed.capture.outputs import Asked, outputs_of, undelivered
from unswayed.capture.replies import read_reply
from unswayed.capture.requests import read_request
from unswayed.capture.streams import StreamedReply
from unswayed.drafting.events import Step

ANA = "Postgres, because orders need transactions and several writers."
CALL = {"id": "1", "type": "function", "function": {"name": "notes", "arguments": '{"about":"load"}'}}
ARGUMENTS = '{"about": "load"}'


def chat(content=ANA, finish="stop", **message):
    return {"choices": [{"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}]}


def said(text, **item):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **item}


def outputs(reply, **request):
    reply = read_reply(reply) if isinstance(reply, dict) else reply
    return outputs_of(Asked("db", "ana", "1", read_request({"input": "Which?"} | request)), reply)


def recorded(reply):
    return [(one.kind if isinstance(one, Step) else type(one).__name__, one.text) for one in outputs(reply)]


def streamed(*events):
    stream = StreamedReply()
    for event in events:
        stream.add(event)
    return stream.reply()


@pytest.mark.parametrize(
    "reply",
    [
        chat(reasoning_content="Hm."),
        chat(reasoning="Hm.", reasoning_details=[{"type": "reasoning.text", "text": "Hm."}]),
        chat(f"<think>Hm.</think>\n{ANA}"),
        chat(f"<thought>Hm.</thought>{ANA}", extra_content={"google": {"thought": True}}),
        chat(f"\n[THINK]Hm.[/THINK]\n{ANA}"),
        chat([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": ANA}]),
        {
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": ANA}],
            "stop_reason": "end_turn",
        },
        {"output": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}, said(ANA)]},
        {"message": {"content": ANA, "thinking": "Hm."}, "done": True, "done_reason": "stop"},
        {
            "candidates": [
                {"content": {"parts": [{"text": "Hm.", "thought": True}, {"text": ANA}]}, "finishReason": "STOP"}
            ]
        },
    ],
)
def test_reasoning_is_a_step_wherever_it_comes(reply):
    assert recorded(reply) == [("reasoning", "Hm."), ("Answer", ANA)]
    assert not any(output.prompt_gap or output.details for output in outputs(reply))


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Thought: check.\nAction: notes\nAction Input: {}", ["tool_call"]),
        ("Action: Search[order load]", ["tool_call"]),
        ('<tool_call>{"name": "notes"}</tool_call>', ["tool_call"]),
        ("Thought: sum it.\n<code>print(2)</code>", ["tool_call"]),
        ("Thought: I know.\nFinal Answer: hold\nAction: tell support", ["reasoning", "Answer"]),
        ("Thought: I know.\nAction: Finish[hold]", ["Answer"]),
        ("The bug is live.\nAction: hold the release", ["Answer"]),
    ],
)
def test_a_call_in_plain_text_is_a_step_but_advice_is_an_answer(text, kinds):
    assert [kind for kind, _ in recorded(chat(text))] == kinds


@pytest.mark.parametrize(
    "reply",
    [
        *(chat(finish=finish) for finish in ("length", "content_filter", "error", "unheard_of")),
        chat() | {"error": {"code": 502}},
        chat(None, refusal=ANA),
        {"content": [{"type": "text", "text": ANA}], "stop_reason": "pause_turn"},
        {"output": [said(ANA)], "status": "incomplete"},
        streamed({"choices": [{"delta": {"content": ANA}}]}),
        streamed({"type": "response.output_text.delta", "delta": ANA}),
    ],
)
def test_a_reply_that_did_not_finish_is_an_attempt(reply):
    assert recorded(reply) == [("Attempt", ANA)]


@pytest.mark.parametrize(
    "reply",
    [
        chat(annotations=[{"type": "url_citation"}]),
        chat(context={"citations": [{"content": "x"}]}),
        chat() | {"citations": ["https://example.com"]},
        chat() | {"usage": {"prompt_tokens": 5000}},
        {"content": ANA, "usage": {"input_tokens": 9, "cache_read_input_tokens": 5000}},
        {"content": ANA, "usage": {"server_tool_use": {"web_search_requests": 1}}},
        {"content": [{"type": "server_tool_use", "name": "web_search"}, {"type": "text", "text": ANA}]},
        {"output": [{"type": "unheard_of"}, said(ANA)]},
    ],
)
def test_a_sign_that_the_provider_added_text_is_a_gap(reply):
    assert outputs(reply)[0].prompt_gap


def test_counts_that_the_request_explains_are_no_gap():
    usage = {"input_tokens": 5000, "server_tool_use": {"web_search_requests": 0}}
    assert not outputs({"content": ANA, "usage": usage}, previous_response_id="r")[0].prompt_gap


def test_chat_streams_give_what_the_whole_reply_would():
    def piece(**delta):
        return {"choices": [{"index": 0, "delta": delta}]}

    reply = streamed(
        piece(role="assistant", reasoning="H"),
        piece(role="assistant", reasoning="m.", content="One "),
        piece(content="moment.", tool_calls=[CALL | {"index": 0, "function": {"name": "notes", "arguments": '{"ab'}}]),
        piece(tool_calls=[{"index": 0, "function": {"arguments": 'out":"load"}'}}]),
        piece(tool_calls=[CALL | {"index": 0, "id": "2"}]),  # as Gemini numbers a second call
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]},
        {"choices": [], "usage": {"prompt_tokens": 7}},
    )
    assert recorded(reply) == [("reasoning", "Hm."), ("commentary", "One moment."), *[("tool_call", ARGUMENTS)] * 2]
    assert reply.tokens_read == 7


@pytest.mark.parametrize(
    "delta",
    [
        lambda text: {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}], "closed": True}]},
        lambda text: {"content": [{"type": "thinking", "thinking": text}]},
        lambda text: {"reasoning": text, "reasoning_details": [{"type": "reasoning.text", "text": text}]},
        lambda text: {"reasoning_content": text, "thinking_blocks": [{"type": "thinking", "thinking": text}]},
    ],
    ids=["Mistral", "plain blocks", "OpenRouter", "LiteLLM"],
)
def test_reasoning_in_deltas_without_an_index_is_one_step_with_its_repeats(delta):
    pieces = ["the", " load", " ", "or", " the", " load"]
    deltas = [
        {"content": ""},
        *map(delta, pieces),
        {"content": [{"type": "text", "text": "Post"}]},
        {"content": "gres"},
    ]
    reply = streamed(*({"choices": [{"delta": one}]} for one in deltas), {"choices": [{"finish_reason": "stop"}]})
    assert recorded(reply) == [("reasoning", "the load or the load"), ("Answer", "Postgres")]


def test_a_reply_that_was_never_delivered_is_an_attempt_that_stands_for_nothing():
    asked = Asked("db", "ana", "1", read_request({"input": "Which?"}))
    events = undelivered(asked, read_reply(chat(tool_calls=[CALL])))
    assert [(type(one).__name__, one.text, one.run) for one in events] == [
        ("Attempt", ANA, None),
        ("Attempt", ARGUMENTS, None),
    ]


def test_anthropic_streams_give_what_the_whole_reply_would():
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)

    thinking, use = {"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "tool_use", "name": "notes"}
    whole = read_reply(
        {"id": "m", "content": [thinking, use | {"input": {"about": "load"}}], "stop_reason": "tool_use"}
    )
    reply = streamed(
        {"type": "message_start", "message": {"id": "m", "content": []}},
        *block(0, {"type": "thinking", "thinking": ""}, {"thinking": "H"}, {"thinking": "m."}, {"signature": "s"}),
        *block(1, use | {"input": {}}, {"partial_json": '{"about":'}, {"partial_json": '"load"}'}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    )
    assert outputs(reply) == outputs(whole)
    assert recorded(reply) == [("reasoning", "Hm."), ("tool_call", ARGUMENTS)]


def test_a_responses_stream_issues_both_copies_of_its_reasoning():
    early, late = ({"type": "reasoning", "encrypted_content": text} for text in ("early", "late"))
    reply = streamed(
        {"type": "response.output_item.done", "output_index": 0, "item": early},
        {"type": "response.completed", "response": {"status": "completed", "output": [late, said(ANA)]}},
    )
    assert {item.hash for item in read_request({"input": [early, late]}).opaque} == set(reply.issued)


@pytest.mark.parametrize("finish", [None, "FinishReason.STOP", "stopstop", "eos"])
def test_a_finished_reply_is_known_however_that_is_spelt(finish):
    assert recorded(chat(finish=finish)) == [("Answer", ANA)]
