"""The installed command, with OpenTelemetry's own exporters and with requests that are wrong."""

import contextlib
import gzip
import json
import subprocess
import time
import zlib

import httpx
import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from starlette.testclient import TestClient

from otlp import ANAS, ID, QUESTION, call, of_a_call, panel, request
from support import UNSWAYED, cli
from unswayed import UnavailableError
from unswayed.collect import app
from unswayed.collect.collector import Collector
from unswayed.proxy import bodies

TOKEN = "0123456789abcdef0123"
JSON, PROTOBUF = {"content-type": "application/json"}, {"content-type": "application/x-protobuf"}


@contextlib.contextmanager
def running(*options):
    command = [UNSWAYED, "collect", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def run_a_service():
    """An honest panel with its content in spans, and a leaking one with its content in log records."""
    traces, logs = TracerProvider(shutdown_on_exit=False), LoggerProvider(shutdown_on_exit=False)
    traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(compression=Compression.Gzip)))
    logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(compression=Compression.Deflate)))
    tracer, logger = traces.get_tracer("service"), logs.get_logger("service")
    with tracer.start_as_current_span("decide") as honest:
        for name, reply in ("ana", "Approve it."), ("bo", "Approve."):
            tracer.start_span("chat", attributes=of_a_call(name, QUESTION, reply)).end()
    with tracer.start_as_current_span("decide") as leaking:
        for name, prompt, reply in ("ana", QUESTION, ANAS), ("bo", f"{QUESTION} {ANAS}", "Decline."):
            with tracer.start_as_current_span("chat", attributes={"gen_ai.operation.name": "chat"}) as span:
                span.set_attribute("gen_ai.agent.name", name)
                logger.emit(event_name="gen_ai.user.message", body={"content": prompt})
                choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
                logger.emit(event_name="gen_ai.choice", body=choice)
    logs.shutdown()
    traces.shutdown()
    return [f"otel-{span.get_span_context().trace_id:032x}" for span in (honest, leaking)]


def test_what_the_official_exporters_sent_survives_a_kill(ledger, judged, on_disk, monkeypatch):
    with running("--quiet", "3600", "--token", TOKEN) as (_, url):
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", f"authorization=Bearer%20{TOKEN}")
        honest, leaking = run_a_service()
    assert not judged()
    with running("--quiet", "0.1") as (process, url):
        until(lambda: honest in ledger and leaking in ledger)
        assert {id: one.gates["G1"] for id, one in judged().items()} == {honest: "pass", leaking: "fail"}
        # Stopping imports what has ended.
        body = gzip.compress(json.dumps(request(panel())).encode())
        reply = httpx.post(f"{url}/v1/traces", content=body, headers=JSON | {"content-encoding": "gzip"})
        assert (reply.status_code, reply.json()) == (200, {})
        process.terminate()
        process.wait()
    assert judged()[ID].gates["G1"] == "pass"
    assert not on_disk(ANAS)


@pytest.fixture
def client(collecting):
    return lambda token=None: TestClient(app.create_app(collecting(), token), base_url="http://127.0.0.1")


@pytest.mark.parametrize(
    ("headers", "body", "status", "words"),
    [
        (JSON, b'{"resourceSpans": [', 400, "not OTLP traces"),
        (JSON, b"[]", 400, "not OTLP traces"),
        (JSON, b"[" * 5000, 400, "nested"),
        (JSON | {"content-encoding": "gzip"}, gzip.compress(b"{}")[:-4], 400, "not valid gzip"),
        (JSON | {"content-encoding": "deflate"}, zlib.compress(b"{}")[:-4], 400, "not valid deflate"),
        (JSON | {"content-encoding": "deflate"}, zlib.compress(b" " * 10**5), 413, "at most"),
        (JSON | {"content-encoding": "gzip"}, gzip.compress(b" " * 10**5), 413, "at most"),
        (JSON, b" " * 10**5, 413, "at most"),
        (JSON | {"content-encoding": "br"}, b"{}", 415, "gzip"),
        ({"content-type": "text/plain"}, b"{}", 415, "http/protobuf"),
        (JSON | {"origin": "https://page.example"}, b"{}", 403, "this machine"),
        (JSON | {"host": "page.example"}, b"{}", 403, "this machine"),
    ],
    ids=range(12),
)
def test_a_wrong_request_is_told_why(client, monkeypatch, headers, body, status, words):
    monkeypatch.setattr(bodies, "BODY_BYTES", 10**4)
    reply = client().post("/v1/traces", content=body, headers=headers)
    assert reply.status_code == status and words in reply.json()["message"]


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("zstd", bodies.zstd.compress)])
def test_a_body_may_be_packed_in_several_members(client, encoding, pack):
    headers = JSON | {"content-encoding": encoding}
    assert client().post("/v1/traces", content=pack(b"{") + pack(b"}"), headers=headers).status_code == 200


def test_an_error_is_in_protobuf_if_the_request_was(client):
    reply = client().post("/v1/logs", content=b"\xff\xff", headers=PROTOBUF)
    assert reply.status_code == 400 and "not OTLP logs" in Status.FromString(reply.content).message


def test_a_span_without_ids_is_a_partial_success(client):
    reply = client().post("/v1/traces", json=request([call(2, "ana"), {"name": "lost"}]))
    assert (reply.status_code, reply.json()["partialSuccess"]["rejectedSpans"]) == (200, "1")


def test_only_the_health_route_needs_no_token(client):
    guarded = client(TOKEN)
    assert guarded.get("/health").json() == {"status": "ok"}
    for given, status in ("", 401), (f"Bearer {TOKEN}x", 401), (f"bearer {TOKEN}", 200):
        assert guarded.post("/v1/metrics", json={}, headers={"authorization": given}).status_code == status


def test_health_fails_while_the_ledger_cannot_be_written(client, monkeypatch):
    def fail(*_):
        raise UnavailableError("the disk is full")

    with client() as serving:
        with monkeypatch.context() as patch:
            patch.setattr(Collector, "import_due", fail)
            until(lambda: serving.get("/health").status_code == 503)
        until(lambda: serving.get("/health").status_code == 200)


@pytest.mark.parametrize("options", [["--host", "0.0.0.0"], ["--host", "0.0.0.0", "--token", ""], ["--token", "short"]])
def test_it_does_not_start_without_a_sound_token(options):
    """There is no ledger, so it could not listen even if it went on."""
    assert "token" in cli("collect", *options, status=2).stderr.lower()
