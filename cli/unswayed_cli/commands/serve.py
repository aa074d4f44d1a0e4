import sys

import click

from unswayed import InputError, Ledger, UnavailableError
from unswayed.format.errors import missing_extra
from unswayed_cli.terminal import remark, say


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8470, show_default=True, help="0 takes a free one.")
@click.option("--show-token", is_flag=True, help="Print the facilitator's token, and do not serve.")
@click.pass_obj
def command(where: str, host: str, port: int, show_token: bool) -> None:
    """Serve the ledger to browsers and other machines, and print its address.

    The facilitator's token is $UNSWAYED_TOKEN, else one that is kept in the key folder. It is printed on a terminal
    only. For other machines, put a reverse proxy with TLS in front.
    """
    import socket

    from unswayed.ledger import is_server
    from unswayed.server.routes import Documents
    from unswayed.server.service import Service

    try:
        import uvicorn

        from unswayed.server.app import create_app
    except ImportError:
        raise missing_extra("server") from None
    if is_server(where):
        raise InputError("`serve` needs a ledger's folder or a PostgreSQL URL, not another server. Check --ledger.")
    with Ledger(where) as ledger:
        service = Service(ledger._local("serve"))
        if show_token:
            say(service.token)
            return
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            raise UnavailableError(
                f"cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
            ) from None
        # A reply is two writes, and the second would wait 40 ms for the caller to acknowledge the first.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(service, Documents(lambda id: _bundle(id, where), lambda id: _report(id, where)))
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        say(url)
        if sys.stderr.isatty():
            remark(f"The facilitator's page, to keep to yourself: {url}#{service.token}\nPress Ctrl-C to stop.")
        else:
            remark("`unswayed serve --show-token` prints the facilitator's token.")
        if host not in ("127.0.0.1", "::1", "localhost"):
            remark("warning: this is plain HTTP, over which browsers cannot sign. Put a proxy with TLS in front.")
        config = uvicorn.Config(app, log_level="error", access_log=False, server_header=False, lifespan="off")
        uvicorn.Server(config).run([listener])


def _bundle(id: str, where: str) -> bytes:
    from unswayed_verifier import prove

    return prove(id, where)


def _report(id: str, where: str) -> str:
    from unswayed_verifier import report

    return report(id, where, format="html")
