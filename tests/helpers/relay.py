"""A reverse proxy on loopback, in front of a test's own server. It stands for one person's network, and can fail."""

import base64
import contextlib
import http.client
import http.server
import re
import ssl
import subprocess
import threading
from typing import NamedTuple
from urllib.parse import urlsplit

from support import program

_PREFIX = "/panels"
_FORWARDED = ("Accept", "Authorization", "Content-Type", "Unswayed-Key-Proof")


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes


def passing(path, forward):
    return forward()


class Relay:
    """`rule(path, forward)` gives each request's Reply, or None to cut the connection."""

    def __init__(self, stack, upstream, tls_folder=None):
        self.rule, self.sent = passing, []
        self._upstream = urlsplit(upstream)
        handler = type("Handler", (_Handler,), {"relay": self})
        listener = stack.enter_context(_Quiet(("127.0.0.1", 0), handler))
        if tls_folder:
            listener.socket = _tls(tls_folder).wrap_socket(
                listener.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        stack.callback(listener.shutdown)
        self.url = f"{'https' if tls_folder else 'http'}://127.0.0.1:{listener.server_port}{_PREFIX}/"

    @contextlib.contextmanager
    def cutting(self, route="", *, after_delivery=False):
        """Lose each request whose path holds `route`, or only its reply."""

        def rule(path, forward):
            if route not in path:
                return forward()
            return (forward() and None) if after_delivery else None

        with self._under(rule):
            yield

    @contextlib.contextmanager
    def holding(self, route=""):
        """Keep each request whose path holds `route` waiting. Gives an Event that is set once one waits."""
        held, released = threading.Event(), threading.Event()

        def rule(path, forward):
            if route in path:
                held.set()
                released.wait()
            return forward()

        try:
            with self._under(rule):
                yield held
        finally:
            released.set()

    @contextlib.contextmanager
    def _under(self, rule):
        self.rule = rule
        try:
            yield
        finally:
            self.rule = passing

    def carried(self, text):
        """Whether any request has held a text, plainly or as an opening."""
        plain = "".join(self.sent)
        words = re.findall(r'"([A-Za-z0-9+/]{43,}=*)"', plain)
        decoded = [base64.b64decode(word) for word in words if len(word) % 4 == 0]
        return text in plain or any(text.encode() in data for data in decoded)

    def forward(self, method, path, headers, body):
        connection = http.client.HTTPConnection(self._upstream.hostname, self._upstream.port)
        try:
            connection.request(method, path, body or None, headers)
            response = connection.getresponse()
            return Reply(response.status, dict(response.getheaders()), response.read())
        except (OSError, http.client.HTTPException):
            return Reply(502, {}, b"Bad Gateway")
        finally:
            connection.close()


class _Quiet(http.server.ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A browser may hang up at any time."""


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path, body = self.path.removeprefix(_PREFIX), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: self.headers[name] for name in _FORWARDED if name in self.headers}
        self.relay.sent.append(path + body.decode())
        reply = self.relay.rule(path, lambda: self.relay.forward(self.command, path, headers, body))
        if reply is None:
            self.close_connection = True
            return
        self.send_response_only(reply.status)
        for name, value in (reply.headers | {"content-length": len(reply.body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def _tls(folder):
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key -out tls.pem -subj /CN=test"
    subprocess.run([program("openssl"), *make.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "tls.pem", folder / "tls.key")
    return context
