import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed_cli.terminal import remark, say


@click.command("invite")
@click.argument("id")
@click.argument("name", required=False)
@click.pass_obj
def command(where: str, id: str, name: str | None) -> None:
    """Print the invitation of each participant, or of one.

    --ledger is the server's address as participants reach it, and $UNSWAYED_TOKEN the facilitator's token. Send each
    link to its participant alone: it binds to the first key that uses it.
    """
    from unswayed.remote.tokens import works_only_here

    with Ledger(where) as ledger:
        links = ledger.deliberation(id).invitations()
    if name is None:
        for invited, link in links.items():
            say(f"{one_line(invited)}\t{link}")
    elif name in links:
        say(links[name])
    else:
        raise InputError(f"{id!r} has no participant {name!r}. It has: {', '.join(map(repr, list(links)[:20]))}.")
    if any(map(works_only_here, links.values())):
        remark(
            "warning: links with this address work only on this machine. For people elsewhere, put a reverse proxy "
            "with TLS in front, and pass its address as --ledger."
        )
