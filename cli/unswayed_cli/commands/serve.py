import contextlib
import sys

import click

from unswayed import InputError, Ledger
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
    from unswayed.server.pages import Checker
    from unswayed.server.panels import Panels
    from unswayed.server.routes import Documents
    from unswayed.server.service import Service
    from unswayed.store.database import is_server
    from unswayed_cli.listening import listen
    from unswayed_verifier import prove, report
    from unswayed_verifier.auditing.for_server import judge_stored
    from unswayed_verifier.checker import checker_modules, checker_page

    try:
        from unswayed.server.app import create_app
    except ImportError:
        raise missing_extra("server") from None
    if is_server(where):
        raise InputError("`serve` needs a ledger's folder or a PostgreSQL URL, not another server. Check --ledger.")
    with Ledger(where) as ledger, contextlib.closing(Service(ledger._local("serve"))) as service:
        if show_token:
            say(service.token)
            return

        def announce(url: str) -> None:
            say(f"{url}/")
            if sys.stderr.isatty():
                remark(f"The facilitator's page, to keep to yourself: {url}/#{service.token}\nPress Ctrl-C to stop.")
            else:
                remark("`unswayed serve --show-token` prints the facilitator's token.")
            if host in ("127.0.0.1", "::1", "localhost"):
                remark("This address works only on this machine. For people elsewhere, put a proxy with TLS in front.")
            else:
                remark("warning: this is plain HTTP, over which browsers cannot sign. Put a proxy with TLS in front.")

        documents = Documents(lambda id: prove(id, where), lambda id: report(id, where, format="html"))
        app = create_app(service, documents, Panels(where, judge_stored), Checker(checker_page(), checker_modules()))
        listen(app, host, port, "--host or --port", announce)
