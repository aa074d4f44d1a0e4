from typing import get_args

import click

from unswayed import Ledger
from unswayed.format.vocabulary import Decision
from unswayed_cli.terminal import acknowledge


@click.command("retirement")
@click.argument("id")
@click.argument("voice")
@click.argument("decision", type=click.Choice(get_args(Decision), case_sensitive=False))
@click.option("--reason", required=True, metavar="TEXT", help="Why. It is signed with the decision.")
@click.pass_obj
def command(where: str, id: str, voice: str, decision: Decision, reason: str) -> None:
    """Retire a voice of a stream, or keep it.

    Only an eligible voice can be retired: one that was active for a whole window and won no tick. `unswayed query
    voices` shows which are. Prints a JSON line with the decision's `entry`.
    """
    from unswayed.protocols.stream_state import Tail

    with Ledger(where) as ledger:
        entry = Tail(ledger, id).decide(voice, decision, reason)
    acknowledge(entry, "retirement", id)
