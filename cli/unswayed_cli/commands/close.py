import click

from unswayed import Ledger
from unswayed_cli.terminal import acknowledge


@click.command("close")
@click.argument("id")
@click.option("--outcome", metavar="TEXT", help="What was decided, such as approved.")
@click.pass_obj
def command(where: str, id: str, outcome: str | None) -> None:
    """End a deliberation, such as one that the proxy recorded.

    It then takes no more prompts or answers. Closing it again changes nothing.
    """
    with Ledger(where) as ledger:
        entry = ledger.deliberation(id).close(outcome=outcome)
    acknowledge(entry, "close", id)
