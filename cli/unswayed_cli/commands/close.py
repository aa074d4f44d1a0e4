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
    from unswayed.proxy.recorder import Recorder

    with Ledger(where) as ledger:
        entry = Recorder(ledger).close(id)
    acknowledge(entry, "close", id)
