import click

from unswayed import Ledger
from unswayed.drafting.approval_file import Approved
from unswayed_cli.options import approved_option, pairs
from unswayed_cli.terminal import remark, say


@click.command("proxy")
@click.option("--upstream", required=True, metavar="URL", help="The provider, such as https://api.openai.com/v1.")
@click.option("--port", type=click.IntRange(0, 65535), default=8471, show_default=True, help="0 takes a free one.")
@click.option("--moderator", "moderators", multiple=True, metavar="NAME", help="May see everything. Repeatable.")
@click.option("--label", "labels", multiple=True, metavar="K=V", callback=pairs, help="For each new deliberation.")
@approved_option("sign into each deliberation")
@click.pass_obj
def command(
    where: str, upstream: str, port: int, moderators: tuple[str, ...], labels: dict[str, str], approved: Approved | None
) -> None:
    """Record any framework's calls to a model on their way, and print the address.

    Give each agent the base URL ADDRESS/DELIBERATION/PARTICIPANT/v1, or without /v1 for Anthropic's SDK. It listens
    on loopback only. Credentials are forwarded and never stored.
    """
    from unswayed.proxy import create_proxy
    from unswayed_cli.listening import listen

    def announce(url: str) -> None:
        say(url)
        remark(f"Give each agent the base URL {url}/DELIBERATION/PARTICIPANT/v1. Press Ctrl-C to stop.")

    with Ledger(where) as ledger:
        proxy = create_proxy(ledger, upstream, moderators=moderators, labels=labels, approved=approved)
        listen(proxy, "127.0.0.1", port, "--port", announce)
