import sys

import click

from unswayed import Ledger
from unswayed.store.database import is_server


@click.command("checkpoint")
@click.pass_obj
def command(where: str) -> None:
    """Print the current signed checkpoint.

    Keep it: `verify --extends` later shows that nothing before it was changed or removed.
    """
    if is_server(where):
        with Ledger(where) as ledger:
            signed = ledger.checkpoint().encode()
    else:
        from unswayed_verifier.auditing.verifying import current_checkpoint

        signed = current_checkpoint(where)
    sys.stdout.buffer.write(signed)
