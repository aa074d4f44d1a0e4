import gzip
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from support import cli, shared
from unswayed import UnavailableError
from unswayed.proxy.bodies import BODY_BYTES, zstd
from unswayed.proxy.relay import Stream
from unswayed.proxy.routing import Call, Upstream, parse_call

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and several writers."
BODY = {"model": "m", "messages": [{"role": "user", "content": Q}]}
WORDS = {"choices": [{"index": 0, "delta": {"content": ANA}}]}
END = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}


def call(proxy, name="ana", body=BODY):
    return httpx.post(f"{proxy}/db/{name}/v1/chat/completions", json=body, timeout=60)


def streamed(proxy):
    return httpx.stream("POST", f"{proxy}/db/ana/v1/chat/completions", json=BODY | {"stream": True}, timeout=60)


def kinds(ledger):
    return [record.kind for record in ledger._log.records("db")]


def break_ledger(ledger):
    """Through the ledger's own SQLite, which waits for a write of the proxy's. Python's would not see its lock."""
    trigger = "CREATE TRIGGER full BEFORE INSERT ON entries BEGIN SELECT RAISE(ABORT, 'disk full'); END"
    with ledger._log.writer.transaction():
        ledger._log.writer.reader.database.execute(trigger)


def test_the_prompt_is_durable_before_the_model_has_it(proxy, model, ledger):
    seen = []
    model.streams(lambda: seen.extend(kinds(ledger)), WORDS, END)
    raw = b'{ "messages": [{"role": "user", "content": "\\u00e9 \\ud83d"}], "x": 1.10 }'
    httpx.post(f"{proxy}/db/ana/v1/chat/completions?api-version=1", content=raw)
    assert seen == ["open", "join", "ask"]
    assert model.requests[0][::2] == ("/v1/chat/completions?api-version=1", raw)


def test_words_flow_at_once_and_the_end_only_after_the_signature(proxy, model, ledger):
    heard = threading.Event()
    model.streams(WORDS, lambda: heard.wait(30), END, lambda: time.sleep(0.3), b"data: [DONE]\n\n")
    logged = {}
    with streamed(proxy) as response:
        for line in filter(None, response.iter_lines()):
            logged["end" if "stop" in line else "words" if ANA in line else line] = kinds(ledger)[-1]
            heard.set()
    assert logged == {"words": "streaming", "end": "answer", "data: [DONE]": "answer"}


def test_nothing_is_forwarded_if_the_prompt_cannot_be_logged(proxy, model, ledger):
    break_ledger(ledger)
    assert call(proxy).status_code == 503
    assert model.requests == []


def test_a_call_may_be_tried_again_while_the_ledger_is_out_of_reach(proxy, monkeypatch):
    def busy(*_):
        raise UnavailableError("the ledger is busy.")

    monkeypatch.setattr("unswayed.proxy.logs.InAStore.transact", busy)
    response = call(proxy)
    assert response.status_code == 503 and "x-should-retry" not in response.headers


def test_an_answer_that_cannot_be_signed_is_withheld(proxy, model, ledger):
    model.reply(lambda: break_ledger(ledger), {"choices": [{"message": {"content": ANA}}]})
    response = call(proxy)
    assert response.status_code == 503 and ANA not in response.text
    assert response.headers["x-should-retry"] == "false"


def test_a_stream_that_cannot_be_signed_ends_in_an_error(proxy, model, ledger):
    model.streams(WORDS, lambda: break_ledger(ledger), END, b"data: [DONE]\n\n")
    text = call(proxy).text
    assert "could not be recorded" in text and "[DONE]" not in text and "finish_reason" not in text


def test_a_stream_that_breaks_off_is_an_attempt(proxy, model, ledger):
    model.streams(WORDS, headers={"content-length": "9999"})
    assert "broke off" in call(proxy).text
    assert kinds(ledger)[-1] == "attempt"


@pytest.mark.parametrize(
    "events",
    [
        [{"unheard": ANA}, b"data: [DONE]\n\n"],
        [json.dumps({"choices": [{"message": {"content": ANA}}]}).encode()],
        [WORDS, b'data: {"choices": [{"delta": {"content": " And'],
    ],
    ids=["unknown shape", "no events", "cut in an event"],
)
def test_a_stream_that_cannot_be_read_does_not_pass_for_a_success(proxy, model, ledger, events):
    model.streams(*events)
    text = call(proxy).text
    assert "cannot be recorded" in text and "[DONE]" not in text
    assert "answer" not in kinds(ledger)


def test_what_a_caller_got_before_hanging_up_is_recorded_and_judged(proxy, model, ledger, statuses):
    gone = threading.Event()
    model.streams(WORDS, lambda: gone.wait(30))
    with streamed(proxy) as response:
        next(response.iter_lines())
    for _ in range(300):
        if kinds(ledger)[-1] == "attempt":
            break
        time.sleep(0.1)
    gone.set()
    assert ledger._log.records("db")[-1].content.text == ANA
    cli("close", "db")
    assert statuses() == [("ana", "independent")]


def test_rounds_go_on_after_a_restart_and_end_at_the_close(start, model, ledger):
    for _ in range(2):
        process = start()
        model.says(ANA)
        call(process.url).raise_for_status()
        process.kill()
    assert [answer.round for answer in ledger.deliberation("db").answers()] == [1, 2]
    proxy = start().url
    assert httpx.post(f"{proxy}/db/close").json() == httpx.post(f"{proxy}/db/close").json()
    assert "closed" in call(proxy).json()["error"]["message"]
    assert len(model.requests) == 2


def test_calls_at_once_through_two_proxies_are_all_recorded(start, model, statuses):
    proxies, together = [start().url, start().url], threading.Barrier(8)
    for _ in range(8):
        model.reply(lambda: together.wait(30), {"choices": [{"message": {"content": "Postgres"}}]})
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda n: call(proxies[n % 2], f"p{n % 4}"), range(8)))
    assert [response.status_code for response in responses] == [200] * 8
    assert [status for _, status in statuses()] == ["independent"] * 8


def test_headers_can_name_the_call_and_are_not_passed_on(proxy, model, ledger):
    names = {"Unswayed-Deliberation": "db", "Unswayed-Participant": "zo%C3%AB"}
    for path, headers in [("/v1", names), ("/db/v1", {"Unswayed-Participant": "v1"}), ("/db/a%2Fb", {})]:
        model.says("<think>Hm.</think> Postgres")
        httpx.post(f"{proxy}{path}/chat/completions", json=BODY, headers=headers).raise_for_status()
    answers = ledger.deliberation("db").answers()
    assert [(answer.by, answer.text) for answer in answers] == [(by, "Postgres") for by in ("zoë", "v1", "a/b")]
    assert "nswayed" not in str(model.requests[0][1])


def test_nothing_that_generates_passes_unrecorded(proxy, model):
    for status, path, options in [
        (400, "/v1/chat/completions", {"json": BODY}),
        (400, "/db/ana/v1/chat/completions", {"content": b"\x1f\x8b"}),
        (400, "/db/ana/v1/chat/completions", {"json": BODY, "headers": {"Unswayed-Participant": "bo"}}),
        (400, "/db/ana/v1/responses", {"json": {"input": Q, "background": True}}),
        (403, "/db/ana/v1/chat/completions", {"json": BODY, "headers": {"Origin": "https://example.com"}}),
        (404, "/db/ana/v1/messages/batches", {"json": BODY}),
        (404, "/db/ana/api/chat", {"json": BODY}),
        (404, "/db/ana/v1/models/m:batchGenerateContent", {"json": BODY}),
    ]:
        assert httpx.post(proxy + path, **options).status_code == status, path
    assert model.requests == []
    model.reply({"data": []})
    assert httpx.get(f"{proxy}/db/ana/v1/models").json() == {"data": []}
    model.reply(status=307, headers={"location": f"{model.url}/v2/chat/completions"})
    model.reply({"unheard": ANA})
    model.reply(b'{"choices": [{"message"', headers={"content-length": "9999"})
    for response in call(proxy), call(proxy), call(proxy):
        assert (response.status_code, response.headers["x-should-retry"]) == (502, "false")


def test_an_upstream_that_is_down_is_named_without_its_secrets(start):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        response = call(start(upstream=f"http://127.0.0.1:{unused.getsockname()[1]}/v1?key=hush").url)
    assert response.status_code == 502 and "127.0.0.1" in response.text and "hush" not in response.text
    assert "x-should-retry" not in response.headers


@pytest.mark.parametrize(
    ("base", "route", "path"),
    [
        ("", "messages", "/v1/messages"),
        ("/anthropic", "messages", "/anthropic/v1/messages"),
        ("/v1/", "chat/completions", "/v1/chat/completions"),
        ("/v1beta/openai", "chat/completions", "/v1beta/openai/chat/completions"),
    ],
)
def test_the_upstream_is_given_as_its_sdk_takes_it(base, route, path):
    assert Upstream(f"http://127.0.0.1{base}").url(Call(route, "db", "ana"), b"").path == path


@pytest.mark.parametrize(
    ("base", "asked", "path"),
    [
        ("", "openai/deployments/d/chat/completions", "/openai/deployments/d/chat/completions"),
        ("", "v1/deployments/d/chat/completions", "/openai/deployments/d/chat/completions"),
        ("/openai", "deployments/d/embeddings", "/openai/deployments/d/embeddings"),
        ("/openai/deployments/e", "openai/deployments/d/completions", "/openai/deployments/d/completions"),
        ("/openai/deployments/e", "v1/chat/completions", "/openai/deployments/e/chat/completions"),
        ("/gateway", "openai/responses", "/gateway/openai/responses"),
        ("/openai/v1/", "openai/v1/responses", "/openai/v1/responses"),
    ],
)
def test_azures_paths_reach_the_deployment_that_the_caller_names(base, asked, path):
    call = parse_call("POST", f"/db/ana/{asked}", {})
    assert (call.deliberation, call.participant) == ("db", "ana")
    assert Upstream(f"http://127.0.0.1{base}").url(call, b"").path == path


@pytest.mark.parametrize("name", ["stream", "messages-stream"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_real_stream_passes_unchanged_however_it_is_split(name, line_end):
    raw = shared(f"model-replies/wire/{name}.sse").read_bytes().replace(b"\n", line_end)
    events = [json.loads(line[5:]) for line in raw.splitlines() if line.startswith(b"data: {")]
    deltas = [(event.get("choices") or [event])[0].get("delta", {}) for event in events]
    for size in 1, 7, len(raw):
        stream = Stream()
        early = b"".join(stream.feed(raw[at : at + size]) for at in range(0, len(raw), size))
        assert early + stream.rest() == raw
        assert b"_stop" not in early and b'"finish_reason":"' not in early
        assert stream.reply().choices[0].text == "".join(d.get("content") or d.get("text") or "" for d in deltas) != ""


@pytest.mark.parametrize(
    ("base", "asked", "path"),
    [
        ("", "v1/v1/messages", "/v1/messages"),
        ("", "v1beta/models/g-3.1:generateContent", "/v1beta/models/g-3.1:generateContent"),
        ("", "v1/models/g:streamGenerateContent", "/v1/models/g:streamGenerateContent"),
        ("/v1beta/openai/", "v1/v1alpha/models/g:countTokens", "/v1alpha/models/g:countTokens"),
        ("/gateway/v1", "models/g:generateContent", "/gateway/v1/models/g:generateContent"),
        ("/v1", "v1beta1/{vertex}/models/g:generateContent", "/v1beta1/{vertex}/models/g:generateContent"),
    ],
)
def test_a_version_that_the_client_adds_to_the_base_url_is_followed(base, asked, path):
    vertex = "projects/p/locations/global/publishers/google"
    for names, headers in ("db/ana", {}), ("ana", {"unswayed-deliberation": "db"}):
        call = parse_call("POST", f"/{names}/{asked.format(vertex=vertex)}", headers)
        assert (call.deliberation, call.participant) == ("db", "ana")
        assert Upstream(f"http://127.0.0.1{base}").url(call, b"").path == path.format(vertex=vertex)


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("ZSTD", zstd.compress)])
def test_a_packed_request_is_recorded_and_forwarded_unpacked(proxy, model, ledger, encoding, pack):
    def send(content, encoding=encoding):
        url = f"{proxy}/db/ana/v1/chat/completions"
        return httpx.post(url, content=content, headers={"content-encoding": encoding}).status_code

    plain = json.dumps(BODY).encode()
    model.says(ANA)
    assert send(pack(plain)) == 200
    assert [send(pack(plain)[:-9]), send(plain), send(plain, "br")] == [400, 400, 415]
    assert send(pack(bytes(2**20)) * (1 + BODY_BYTES // 2**20)) == 413
    ((_, headers, body),) = model.requests
    assert body == plain and "content-encoding" not in headers
    assert ledger._log.records("db")[0].content.question == Q


@pytest.mark.parametrize("headers", [{"x-none": "1"}, {"content-type": "text/plain"}])
def test_a_stream_without_its_content_type_flows_and_is_recorded(proxy, model, ledger, headers):
    heard = threading.Event()
    model.reply(b"data: ", WORDS, b"\n\n", lambda: heard.wait(30), b"data: ", END, headers=headers)
    with streamed(proxy) as response:
        lines = response.iter_lines()
        assert ANA in next(lines) and kinds(ledger)[-1] == "streaming"
        heard.set()
        list(lines)
    assert [answer.text for answer in ledger.deliberation("db").answers()] == [ANA]


@pytest.mark.parametrize("sign", [b'event: ping\ndata: {"type": "ping"}\n\n', b": keep-alive\n\n"])
@pytest.mark.parametrize("held", [{"type": "content_block_stop", "index": 0}, END])
def test_a_sign_of_life_overtakes_what_is_held_back(sign, held):
    stream, event = Stream(), f"data: {json.dumps(held)}\n\n".encode()
    assert [stream.feed(event), stream.feed(sign), stream.rest()] == [b"", sign, event]
