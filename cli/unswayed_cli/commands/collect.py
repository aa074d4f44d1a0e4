import time

import click

from unswayed import InputError, Ledger
from unswayed.drafting.approval_file import Approved
from unswayed.format.errors import missing_extra
from unswayed_cli.options import approved_option, pairs
from unswayed_cli.terminal import remark, say

_SHORTEST_TOKEN = 16


@click.command("collect")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on. Others need a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=4318, show_default=True, help="0 takes a free one.")
@click.option("--token", envvar="UNSWAYED_COLLECT_TOKEN", show_envvar=True, help="What exporters must send.")
@click.option(
    "--quiet",
    type=click.FloatRange(0, 3600, min_open=True),
    default=6,
    show_default=True,
    metavar="SECONDS",
    help="How long a trace must be silent after its root span.",
)
@click.option("--moderator", "moderators", multiple=True, metavar="NAME", help="May see everything. Repeatable.")
@click.option("--agent-from", metavar="ATTRIBUTE", help="What names the agents, as for `import`.")
@click.option("--label", "labels", multiple=True, metavar="K=V", callback=pairs, help="For each new deliberation.")
@approved_option("sign into each deliberation")
@click.pass_obj
def command(
    where: str,
    host: str,
    port: int,
    token: str | None,
    quiet: float,
    moderators: tuple[str, ...],
    agent_from: str | None,
    labels: dict[str, str],
    approved: Approved | None,
) -> None:
    """Receive OpenTelemetry traces, and import each that has ended.

    It prints its address, for the service's OTEL_EXPORTER_OTLP_ENDPOINT. It speaks OTLP over HTTP, in protobuf and
    JSON. Each trace that calls a model becomes the deliberation otel-TRACE_ID.
    """
    from unswayed.collect.collector import Collector, Settings
    from unswayed.proxy.routing import is_loopback
    from unswayed_cli.listening import listen

    try:
        from unswayed.collect.app import create_app
    except ImportError:
        raise missing_extra("server") from None
    if token is None and not is_loopback(host):
        raise InputError("other machines could add runs. Set UNSWAYED_COLLECT_TOKEN, or leave out --host.")
    if token is not None and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.split() == [token]):
        raise InputError(
            f"a token has {_SHORTEST_TOKEN} or more ASCII characters and no space. Try `openssl rand -hex 16`."
        )

    def announce(url: str) -> None:
        say(url)
        remark(f"Give the service OTEL_EXPORTER_OTLP_ENDPOINT={url}. Press Ctrl-C to stop.")
        if not is_loopback(host):
            remark("warning: this is plain HTTP, and spans hold prompts. Put a proxy with TLS in front.")

    with Ledger(where) as ledger:
        settings = Settings(quiet, moderators, labels, approved, agent_from, secrets=[token] if token else [])
        listen(create_app(Collector(ledger, settings, time.time()), token), host, port, "--host or --port", announce)
