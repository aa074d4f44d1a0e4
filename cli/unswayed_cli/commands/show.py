from typing import TYPE_CHECKING

import click

from unswayed_cli.options import trust_options
from unswayed_cli.progress import progress
from unswayed_cli.wrapping import say_wrapped

if TYPE_CHECKING:
    from unswayed_verifier import Trust


@click.command("show")
@click.argument("id")
@trust_options
@click.pass_obj
def command(where: str, id: str, trust: "Trust") -> None:
    """Show one deliberation in full, verified again from its signed bytes.

    A panel has four parts: independent answers, divergences, synthesis, and contaminated answers. The exit status is 0
    whatever the verdict: use `verify` in scripts.
    """
    from unswayed_verifier import report

    with progress("Verifying") as advance:
        text = report(id, where, format="text", trust=trust, progress=advance)
    say_wrapped(text)
