import click

from unswayed import Anchors, Ledger
from unswayed_cli.terminal import acknowledge, remark


@click.command("anchor")
@click.option("--timestamp", "urls", multiple=True, metavar="URL", help="An RFC 3161 authority. May be repeated.")
@click.option(
    "--witness", "witnesses", multiple=True, nargs=2, metavar="VKEY URL", help="A C2SP witness. May be repeated."
)
@click.option("--save", is_flag=True, help="Keep these anchors, in place of any others, and send every lock to them.")
@click.option("--clear", is_flag=True, help="Forget the saved anchors, and contact none.")
@click.option("--id", help="Record the receipt in this deliberation, for a lock whose anchors were down.")
@click.pass_obj
def command(
    where: str, urls: tuple[str, ...], witnesses: tuple[tuple[str, str], ...], save: bool, clear: bool, id: str | None
) -> None:
    """Get timestamps and cosignatures for the current checkpoint.

    It asks the anchors that you name, else the saved ones, records their receipts and prints the entry.
    """
    named = Anchors(urls, dict(witnesses))
    if (clear and (named or save or id)) or (save and not named):
        raise click.UsageError("--save needs --timestamp or --witness, and --clear stands alone.")
    with Ledger(where) as ledger:
        if save or clear:
            ledger.anchors = named
            remark("Saved: every lock will be anchored before its reveals." if save else "No anchor is saved now.")
        if not clear:
            acknowledge(ledger.anchor(id, using=named), "anchor", id)
