"""A loopback model that plays back what a test queues, and the proxy in front of it."""

import contextlib
import json
import socket
import subprocess
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import uvicorn

from forking import quick_unswayed
from unswayed import Ledger
from unswayed.proxy import create_proxy
from unswayed_verifier import verify
from unswayed_verifier.auditing.live import LiveRules


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.queue = deque()
        self.before_replying = lambda: None

    def reply(self, *parts, status=200, headers=None):
        """Each part is JSON, bytes, or a function to run before the next part is sent."""
        self.queue.append((status, headers or {"content-type": "application/json"}, parts))

    def says(self, content, finish="stop", **message):
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        self.reply(
            {"id": "c", "object": "chat.completion", "created": 1, "model": "m-1", "choices": [choice], "usage": usage}
        )

    def streams(self, *events, headers=None):
        parts = [sse(event) if isinstance(event, dict) else event for event in events]
        self.reply(*parts, headers={"content-type": "text/event-stream", **(headers or {})})


def sse(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        status, headers, parts = self.server.queue.popleft()
        self.server.before_replying()
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        for part in parts:
            if callable(part):
                part()
            else:
                self.wfile.write(part if isinstance(part, bytes) else json.dumps(part).encode())

    do_GET = do_POST

    def log_message(self, *args):
        pass


@pytest.fixture
def model():
    with Model() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(ledger, model):
    """Starts `unswayed proxy`. Returns its process, whose `url` is the address."""
    started = []

    def start(*flags, upstream=None):
        command = [quick_unswayed(), "proxy", "--port", "0", "--upstream", upstream or f"{model.url}/v1", *flags]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        process.url = process.stdout.readline().strip()
        assert process.url.startswith("http://127.0.0.1:"), process.stderr.read()
        return process

    yield start
    for process in started:
        process.kill()
        assert "Traceback" not in (remarks := process.communicate()[1]), remarks


@pytest.fixture
def serve(ledger, model):
    """Returns the address of a new proxy in this process, which starts far sooner than the command."""

    def serve(judge=None, **options):
        own, listener = running.enter_context(Ledger()), running.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        options = {"moderators": ["chair"], "labels": {}} | options
        app = create_proxy(own, f"{model.url}/v1", LiveRules(judge), **options)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        serving = threading.Thread(target=server.run, args=[[listener]])
        serving.start()
        running.callback(serving.join)
        running.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    with contextlib.ExitStack() as running:
        yield serve


@pytest.fixture
def proxy(serve):
    return serve()


@pytest.fixture
def statuses(ledger):
    def judge():
        (judgement,) = verify().deliberations
        return [
            (answer.by, f"saw {', '.join(sorted(answer.saw))}" if answer.saw else answer.status)
            for answer in judgement.answers
        ]

    return judge
