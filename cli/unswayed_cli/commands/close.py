import click

from unswayed import Ledger
from unswayed_cli.terminal import acknowledge


@click.command("close")
@click.argument("id")
@click.pass_obj
def command(where: str, id: str) -> None:
    """End a deliberation, such as one that the proxy recorded.

    It then takes nothing but reviews. Closing it again changes nothing.
    """
    with Ledger(where) as ledger:
        entry = ledger.deliberation(id).close()
    acknowledge(entry, "close", id)
