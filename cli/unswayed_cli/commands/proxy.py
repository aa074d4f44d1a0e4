from typing import TYPE_CHECKING, Any

import click

from unswayed import Ledger
from unswayed_cli.options import approved_option, judge_option, pairs
from unswayed_cli.terminal import remark, say

if TYPE_CHECKING:
    from unswayed_verifier.rules.results import Judged


@click.command("proxy")
@click.option("--upstream", required=True, metavar="URL", help="The provider, such as https://api.openai.com/v1.")
@click.option("--port", type=click.IntRange(0, 65535), default=8471, show_default=True, help="0 takes a free one.")
@click.option("--moderator", "moderators", multiple=True, metavar="NAME", help="May see everything. Repeatable.")
@click.option("--label", "labels", multiple=True, metavar="K=V", callback=pairs, help="For each new deliberation.")
@approved_option("sign into each deliberation")
@click.option("--guard", is_flag=True, help="Refuse a panellist's prompt that is unread or holds a peer's words.")
@judge_option
@click.option(
    "--close-after",
    "idle_seconds",
    type=click.FloatRange(0, 10**9, min_open=True),
    metavar="SECONDS",
    help="Close a deliberation that has had no call for so long, with a warning that says so.",
)
@click.pass_obj
def command(where: str, /, upstream: str, port: int, judge: "Judged | None", **options: Any) -> None:
    """Record any framework's calls to a model on their way, and print the address.

    Give each agent the base URL ADDRESS/DELIBERATION/PARTICIPANT/v1. It listens on loopback only. Credentials are
    forwarded and never stored.
    """
    from unswayed.proxy import create_proxy
    from unswayed_cli.listening import listen
    from unswayed_verifier.auditing.live import LiveRules

    def announce(url: str) -> None:
        say(url)
        remark(f"Give each agent the base URL {url}/DELIBERATION/PARTICIPANT/v1. Press Ctrl-C to stop.")

    with Ledger(where) as ledger:
        proxy = create_proxy(ledger, upstream, LiveRules(judge), **options)
        listen(proxy, "127.0.0.1", port, "--port", announce, in_c=True)
