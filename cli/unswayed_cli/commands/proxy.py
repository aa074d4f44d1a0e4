import click

from unswayed import Ledger
from unswayed.format.errors import missing_extra
from unswayed_cli.options import pairs
from unswayed_cli.terminal import remark, say


@click.command("proxy")
@click.option("--upstream", required=True, metavar="URL", help="The provider, such as https://api.openai.com/v1.")
@click.option("--port", type=click.IntRange(0, 65535), default=8471, show_default=True, help="0 takes a free one.")
@click.option("--moderator", "moderators", multiple=True, metavar="NAME", help="May see everything. Repeatable.")
@click.option("--label", "labels", multiple=True, metavar="K=V", callback=pairs, help="For each new deliberation.")
@click.pass_obj
def command(where: str, upstream: str, port: int, moderators: tuple[str, ...], labels: dict[str, str]) -> None:
    """Record any framework's calls to a model on their way, and print the address.

    Give each agent the base URL ADDRESS/DELIBERATION/PARTICIPANT/v1, or without /v1 for Anthropic's SDK. It listens
    on loopback only. Credentials are forwarded and never stored.
    """
    import socket

    from unswayed import UnavailableError
    from unswayed.proxy import create_proxy

    try:
        import uvicorn
    except ImportError:
        raise missing_extra("server") from None
    with Ledger(where) as ledger:
        app = create_proxy(ledger, upstream, moderators=moderators, labels=labels)
        try:
            listener = socket.create_server(("127.0.0.1", port), backlog=2048)
        except OSError as error:
            raise UnavailableError(f"cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        say(url)
        remark(f"Give each agent the base URL {url}/DELIBERATION/PARTICIPANT/v1. Press Ctrl-C to stop.")
        config = uvicorn.Config(app, log_level="error", access_log=False, server_header=False, date_header=False)
        uvicorn.Server(config).run([listener])
