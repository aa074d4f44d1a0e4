"""A chat server on loopback whose replies a test scripts."""

import contextlib
import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight")
_serial = itertools.count()


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return {"model": "served", "choices": [choice], "usage": {"prompt_tokens": 5000, "completion_tokens": 7}}


def sentence(number=None):
    """Long enough for the verifier to find wherever it is quoted, and unlike any other."""
    number = number or next(_serial)
    return " ".join(f"{word}{number}" for word in _WORDS) + "."


def obliging(system, schema):
    """A well-formed reply to any prompt of ours. It takes the first option, and selects the first voice."""
    if voices := re.findall(r"^\[voice: (.+?)\]", system, re.MULTILINE):
        return "\n".join([*(f"[voice: {voice}] {sentence()}" for voice in voices), f"selected: {voices[0]} - It fits."])
    if schema is None:
        return sentence()
    values = {key: kind["enum"][0] if "enum" in kind else sentence() for key, kind in schema["properties"].items()}
    return json.dumps(values)


def oblige(request):
    schema = request.body.get("response_format", {}).get("json_schema", {}).get("schema")
    return completion(obliging(request.body["messages"][0]["content"], schema))


@contextlib.contextmanager
def serve(respond=oblige):
    """`respond(request)` gives a body, (status, body), (status, body, headers), or None to hang up."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            requests.append(request := SimpleNamespace(path=self.path, headers=self.headers, body=body))
            reply = respond(request)
            if reply is None:
                return
            status, data, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
            data = data if isinstance(data, bytes) else json.dumps(data).encode()
            with contextlib.suppress(OSError):  # the client has given up, or was killed
                self.send_response(status)
                for name, value in {**headers, "content-length": len(data)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests)
        finally:
            server.shutdown()
