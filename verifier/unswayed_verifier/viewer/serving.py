"""HTTP on loopback. Every address begins with a random token, and nothing is shown without it.

The token is no cookie, since a browser sends cookies to every port of a host.
"""

import contextlib
import secrets
import select
import socket
import sys
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from unswayed.format.errors import UnavailableError
from unswayed_verifier.viewer.exchange import Reply, Request

_LOOPBACK = "127.0.0.1"
_FORM_BYTES = 2**20
_HEADERS = {
    "Cache-Control": "no-store",  # or what was erased since would stay in the browser's cache
    "Referrer-Policy": "same-origin",  # under `no-referrer`, a form's origin would be null
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Server(ThreadingHTTPServer):
    """`address` is that of the list. `launch_address` leads there once: other users can read a browser's arguments."""

    def __init__(self, answer: Callable[[Request], Reply], port: int) -> None:
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise UnavailableError(f"cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
        self.answer = answer
        self.token, self.ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self.address = f"http://{_LOOPBACK}:{self.server_port}/{self.token}/"
        self.launch_address = f"http://{_LOOPBACK}:{self.server_port}/{self.ticket}"

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)  # type: ignore[arg-type]


def _refusal(status: int, reason: str) -> Reply:
    return Reply(f"{reason}\n".encode(), status, "text/plain; charset=utf-8")


def _is_same(shown: str, secret: str) -> bool:
    return secrets.compare_digest(shown.encode(), secret.encode())


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60  # seconds for which a browser may keep silent

    def do_GET(self) -> None:
        self._send(self._reply())

    def do_POST(self) -> None:
        self._send(self._reply())

    def log_message(self, format: str, *args: object) -> None:
        """A log would hold the token."""

    def _reply(self) -> Reply:
        path, _, query = self.path.partition("?")
        token, slash, page = path.removeprefix("/").partition("/")
        if self._is_foreign():
            return _refusal(403, "This viewer answers only its own pages, on this machine.")
        if _is_same(token, self.server.ticket):
            self.server.ticket = secrets.token_urlsafe(24)
        elif not _is_same(token, self.server.token):
            return _refusal(403, "Open the whole address that `unswayed view` printed. It changes at each start.")
        elif slash:
            return self._admitted(page, query)
        return Reply(b"", 303, location=f"/{self.server.token}/")

    def _is_foreign(self) -> bool:
        """A foreign name may have been pointed at this machine. The port is free, so that a tunnel works."""
        host = self.headers.get("Host", "")
        if host.lower().split(":")[0] not in (_LOOPBACK, "localhost"):
            return True
        origin = self.headers.get("Origin")
        return origin != f"http://{host}" and (origin is not None or self.command == "POST")

    def _admitted(self, page: str, query: str) -> Reply:
        is_posted = self.command == "POST"
        if is_posted:
            size = self.headers.get("Content-Length", "")
            if not size.isdecimal() or len(size) > 9 or int(size) > _FORM_BYTES:
                return _refusal(413, f"A form needs a stated length, of at most {_FORM_BYTES >> 20} MiB.")
            query = self.rfile.read(int(size)).decode(errors="replace")
        return self.server.answer(Request(page, parse_qsl(query), is_posted, self._is_abandoned))

    def _is_abandoned(self) -> bool:
        with contextlib.suppress(OSError):
            readable, _, _ = select.select([self.connection], [], [], 0)
            return bool(readable) and not self.connection.recv(1, socket.MSG_PEEK)
        return True

    def _send(self, reply: Reply) -> None:
        headers = _HEADERS | {
            "Content-Type": reply.media_type,
            "Content-Length": str(len(reply.body)),
            "Content-Security-Policy": reply.policy,
        }
        if reply.file:
            headers["Content-Disposition"] = f'attachment; filename="{reply.file}"'
        if reply.location:
            headers["Location"] = reply.location
        self.send_response_only(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)
