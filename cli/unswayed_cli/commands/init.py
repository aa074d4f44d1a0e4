import click

from unswayed import Ledger
from unswayed_cli.terminal import say


@click.command("init")
@click.option("--origin", metavar="NAME", help="The log's name in its checkpoints, such as example.com/panels.")
@click.pass_obj
def command(where: str, origin: str | None) -> None:
    """Create the ledger, and print its verifier key.

    Give that key to those who will verify, by a way that they trust. The private key goes to $UNSWAYED_KEYS, else to
    your config folder, and never into the ledger.
    """
    with Ledger.init(where, origin=origin) as ledger:
        say(ledger.verifier_key)
