"""Serving an ASGI application, for `serve`, `proxy` and `collect`."""

import socket
from collections.abc import Callable
from typing import Any

from unswayed import InputError, UnavailableError
from unswayed.format.errors import missing_extra

_KEPT_ALIVE = 75  # seconds. Clients reuse a connection for 5, and a call that met its closing would be lost


def listen(app: Any, host: str, port: int, flags: str, announce: Callable[[str], None], *, in_c: bool = False) -> None:
    """Serve until stopped. `flags` are those that set the address, which `announce` gets once it is listened on.

    `in_c` lets uvicorn take its faster loop and parser. That parser has no limit on headers, so it is for loopback.
    """
    try:
        import uvicorn
    except ImportError:
        raise missing_extra("server") from None
    if not host.strip():  # as from a variable that is not set. It would mean every address of this machine
        raise InputError("the address to listen on is empty. Give one, or leave the option out.")
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET, backlog=2048)
    except (OSError, TypeError) as error:  # the second is for a name that no host can have
        cause = getattr(error, "strerror", error)
        raise UnavailableError(f"cannot listen on {host}, port {port}: {cause}. Choose another {flags}.") from None
    # A reply is two writes, and the second would wait 40 ms for the caller to acknowledge the first.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    announce(f"http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}")
    # No access log, which could hold a token; and no headers of our own on what a proxy passes through.
    config = uvicorn.Config(app, log_level="error", access_log=False, server_header=False, date_header=False)
    config.timeout_keep_alive = _KEPT_ALIVE
    if not in_c:
        config.loop, config.http = "asyncio", "h11"
    uvicorn.Server(config).run([listener])
