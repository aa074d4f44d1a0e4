import json
import logging
import socket
import threading

import pytest

from models.chat_server import completion, serve
from support import shared
from unswayed import InputError, Message
from unswayed.models import AnthropicModel, ModelError, OpenAIModel, Request, transport

HELLO = Request([Message("system", "Be brief."), Message("user", "Hello?")])
SCHEMA = {"type": "object", "properties": {}}
KEY = "sk-test-0123456789abcdef"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(transport.time, "sleep", slept.append)
    return slept


def recorded(name):
    wire = shared("model-replies/wire")
    return json.loads((wire / f"{name}.meta.json").read_text())["status"], (wire / f"{name}.json").read_bytes()


def in_turn(*replies):
    replies = iter(replies)
    return serve(lambda request: next(replies))


def client(name, url, **settings):
    if name.startswith("messages"):
        return AnthropicModel("m", base_url=url.removesuffix("/v1"), **settings)
    return OpenAIModel("m", base_url=url, **settings)


@pytest.mark.parametrize(
    ("name", "text", "ending", "input_tokens"),
    [
        ("normal", "The capital of France is Paris.", "complete", 43),
        ("unknown-model", "The capital of France is Paris.", "complete", 43),
        ("bad-grammar", "The capital of France is Paris.", "complete", 43),
        ("json-schema", '{"city":"Paris"}', "complete", 43),
        ("empty-content", "", "complete", 505),
        ("truncated-length", "The capital of", "truncated", 43),
        ("max-completion-tokens", "The capital of", "truncated", 43),
        ("json-schema-truncated", "{", "truncated", 43),
        ("context-full-midway", "user You are a great", "truncated", 505),
        ("messages-normal", "The capital of France is Paris.", "complete", 43),
        ("messages-truncated", "The capital of", "truncated", 43),
    ],
)
def test_recorded_replies_are_read(name, text, ending, input_tokens):
    with in_turn(recorded(name)) as server:
        reply = client(name, server.url)(HELLO)
    assert reply.text.split() == text.split() or "".join(reply.text.split()) == text
    assert (reply.ending, reply.input_tokens, reply.model) == (ending, input_tokens, "smollm2-135m")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("context-overflow", "exceeds the available context size.*Shorten the prompt"),
        ("context-overflow-stream", "Shorten the prompt"),
        ("messages-context-overflow", "Shorten the prompt"),
        ("missing-messages", "400: 'messages' is required"),
        ("n-2", "400.*Check the model's settings"),
        ("unauthorized-401", "Invalid API Key. Check the API key"),
        ("wrong-path-404", "404.*Check the base URL"),
        ("models", "sent no chat reply"),
    ],
)
def test_recorded_errors_are_explained_and_not_retried(name, words):
    with in_turn(recorded(name)) as server, pytest.raises(ModelError, match=words):
        client(name, server.url)(HELLO)
    assert len(server.requests) == 1


def test_a_loading_model_gets_more_time_than_the_retries():
    with in_turn(*[recorded("loading-503")] * 6, recorded("normal")) as server:
        assert client("normal", server.url)(HELLO).requests == 7


def test_only_what_was_set_is_sent():
    with in_turn(completion("a"), completion("b")) as server:
        OpenAIModel("m", base_url=server.url + "/")(HELLO)
        OpenAIModel("m", base_url=server.url, max_tokens=9, temperature=0, extra={"top_p": 0.5})(
            Request(HELLO.messages, schema=SCHEMA, seed=4)
        )
    bare, full = server.requests
    assert (bare.path, set(bare.body), bare.headers["authorization"]) == (
        "/v1/chat/completions",
        {"model", "messages"},
        None,
    )
    assert [full.body[name] for name in ("max_tokens", "temperature", "seed", "top_p")] == [9, 0, 4, 0.5]
    assert full.body["response_format"]["json_schema"]["schema"] == SCHEMA


def test_anthropic_gets_its_own_form_and_thinking_is_kept_apart(monkeypatch):
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "redacted_thinking", "data": "x"}]
    blocks += [{"type": "text", "text": "Par"}, {"type": "text", "text": "is"}]
    with in_turn({"content": blocks, "stop_reason": "end_turn"}, {"content": [], "stop_reason": "refusal"}) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        model = AnthropicModel("m", extra={"output_config": {"effort": "low"}})
        reply = model(Request(HELLO.messages, schema=SCHEMA, seed=4))
        assert model(HELLO).ending == "refused"
    request = server.requests[0]
    assert (reply.text, reply.reasoning, reply.input_tokens) == ("Paris", "Hm.", None)
    assert (request.path, request.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert request.headers["anthropic-version"] == "2026-10-21"
    assert request.body == {
        "model": "m",
        "max_tokens": 8192,
        "system": "Be brief.",
        "messages": [{"role": "user", "content": "Hello?"}],
        "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}, "effort": "low"},
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (completion(None, refusal="No."), ("No.", "refused", None)),
        (completion(None, "content_filter"), ("", "refused", None)),
        (completion(None, "length", reasoning_content="Hm."), ("", "truncated", "Hm.")),
        (completion("Yes.", None, reasoning="Hm."), ("Yes.", "complete", "Hm.")),
        (completion([{"type": "text", "text": "Yes."}]), ("Yes.", "complete", None)),
        (completion("<thought>Hm.</thought>Yes."), ("Yes.", "complete", "Hm.")),
        (completion([{"type": "thinking", "thinking": [{"text": "Hm."}]}], "length"), ("", "truncated", "Hm.")),
    ],
)
def test_a_200_is_not_taken_for_an_answer(body, expected):
    with in_turn(body) as server:
        reply = OpenAIModel("m", base_url=server.url)(HELLO)
    assert (reply.text, reply.ending, reply.reasoning) == expected


def test_a_rejected_field_is_changed_once_and_remembered():
    def respond(request):
        if "max_tokens" in request.body:
            return 400, {"error": {"message": "Use 'max_completion_tokens' instead."}}
        if "response_format" in request.body:
            return 400, {"error": "response_format is unavailable"}
        return completion("Yes.")

    with serve(respond) as server:
        model = OpenAIModel("m", base_url=server.url, max_tokens=5)
        for _ in range(2):
            assert model(Request(HELLO.messages, schema=SCHEMA)).text == "Yes."
    assert len(server.requests) == 4
    assert server.requests[-1].body["max_completion_tokens"] == 5


def test_retries_wait_as_told_and_end(waits):
    busy = {"error": {"message": "busy"}}
    replies = [(429, busy, {"retry-after": "3"}), (529, busy, {"retry-after-ms": "250"}), (500, b"<html>")]
    with in_turn(*replies) as server, pytest.raises(ModelError, match="500"):
        OpenAIModel("m", base_url=server.url)(HELLO)
    assert waits == [3, 0.25]


@pytest.mark.parametrize(
    "reply",
    [
        (429, {"error": {"type": "insufficient_quota", "message": "pay"}}),
        (429, {"error": {"message": "later"}}, {"retry-after": "3600"}),
        (500, {"error": {"message": "no"}}, {"x-should-retry": "false"}),
        (200, {"error": {"code": 402, "message": "no credit"}}),
        (200, b"<html>"),
        (200, b" " * (transport.REPLY_BYTES + 1)),
    ],
    ids=["quota", "long wait", "told not to", "error under 200", "not JSON", "too large"],
)
def test_what_waiting_cannot_mend_is_not_retried(reply):
    with in_turn(reply) as server, pytest.raises(ModelError):
        OpenAIModel("m", base_url=server.url)(HELLO)
    assert len(server.requests) == 1


def test_a_silent_server_times_out():
    release = threading.Event()
    with serve(lambda request: release.wait(30) and {}) as server:
        with pytest.raises(ModelError, match=r"did not reply within 0\.1 seconds"):
            OpenAIModel("m", base_url=server.url, timeout=0.1, retries=0)(HELLO)
        release.set()


def test_a_closed_port_is_named_without_the_urls_secrets():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{held.getsockname()[1]}"
        model = OpenAIModel("m", base_url=f"http://ana:hunter22@{host}/v1?key=topsecret")
        with pytest.raises(ModelError, match=f"^http://{host}/v1/chat/completions cannot be reached") as caught:
            model(HELLO)
    assert not any(secret in f"{caught.value} {model!r}" for secret in ("hunter22", "topsecret"))


def test_an_echoed_key_reaches_no_error_and_no_reply(monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    wrong = 401, {"error": {"message": f"Incorrect key {KEY}, or sk-test-***cdef."}}
    with in_turn(wrong, completion(f"You sent {KEY}")) as server:
        model = OpenAIModel("m", base_url=server.url, api_key_env="MY_KEY")
        with pytest.raises(ModelError, match=r"Incorrect key \[secret\], or \[secret\]"):
            model(HELLO)
        assert model(HELLO).text == "You sent [secret]"
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_prompt_that_the_server_cut_gets_a_warning(caplog):
    with in_turn(completion("Yes.")) as server, caplog.at_level(logging.WARNING):
        OpenAIModel("m", base_url=server.url)(Request([Message("user", "word " * 20_000)]))
    assert "read only 5,000 tokens" in caplog.text


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: OpenAIModel("m", api_key_env=KEY), "name of an environment variable"),
        (lambda: OpenAIModel("m", extra={"messages": []}), "cannot set `messages`"),
        (lambda: OpenAIModel("m", max_tokens="many"), "`max_tokens`"),
        (lambda: AnthropicModel("m", temperature=0.5), "takes no `temperature`"),
        (lambda: OpenAIModel("m")._transport(), "Set OPENAI_API_KEY, or name your own server"),
        (lambda: OpenAIModel("m", api_key_env="UNSET_KEY")._transport(), "Set UNSET_KEY"),
        (lambda: OpenAIModel("m", base_url="localhost:11434")._transport(), "malformed"),
    ],
)
def test_bad_settings_are_refused_without_a_call(build, words):
    with pytest.raises(InputError, match=words) as caught:
        build()
    assert KEY not in str(caught.value)


def test_half_a_surrogate_in_an_error_can_be_recorded():
    with in_turn((403, {"error": {"message": "no \ud83d"}})) as server, pytest.raises(ModelError, match=r"no \?"):
        OpenAIModel("m", base_url=server.url)(HELLO)


@pytest.mark.parametrize("finish", ["insufficient_system_resource", "server_timeout", "error"])
def test_a_finish_reason_that_is_not_known_is_not_finished(finish):
    chat = {"choices": [{"message": {"content": "Well, I"}, "finish_reason": finish}]}
    messages = {"content": [{"type": "text", "text": "Well, I"}], "stop_reason": finish}
    with in_turn(*((200, json.dumps(reply).encode()) for reply in (chat, messages))) as server:
        assert [client(name, server.url)(HELLO).ending for name in ("chat", "messages")] == ["unfinished"] * 2


def test_the_error_that_openrouter_wraps_is_read():
    def wrapped(raw):
        error = {"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}}
        return 400, json.dumps({"error": error}).encode()

    rejection = json.dumps({"error": {"message": "Unsupported parameter: seed"}})
    with in_turn(wrapped(rejection), wrapped("The prompt is too long")) as server, pytest.raises(ModelError) as raised:
        client("chat", server.url)(Request(HELLO.messages, seed=1))
    assert "Provider returned error: The prompt is too long. Shorten the prompt" in str(raised.value)
