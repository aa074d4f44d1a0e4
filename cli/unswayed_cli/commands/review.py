import click

from unswayed import InputError, Ledger
from unswayed_cli.terminal import acknowledge


@click.command("review")
@click.argument("id")
@click.option("--by", required=True, metavar="NAME", help="The reviewer, whose key signs it.")
@click.option("--decision", required=True, metavar="TEXT", help="Such as accept, reject or rerun.")
@click.option("--reason", required=True, metavar="TEXT", help="Why.")
@click.pass_obj
def command(where: str, id: str, by: str, decision: str, reason: str) -> None:
    """Record a signed response to a deliberation's verdict.

    It never changes the verdict, and a closed deliberation takes it too.
    """
    for flag, value in ("--by", by), ("--decision", decision), ("--reason", reason):
        if not value.strip():
            raise InputError(f"{flag} is blank. A review says who decided what, and why.")
    with Ledger(where) as ledger:
        entry = ledger.deliberation(id).review(by, decision, reason)
    acknowledge(entry, "review", id)
