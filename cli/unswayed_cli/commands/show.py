from typing import TYPE_CHECKING

import click

from unswayed_cli.options import judge_option, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.wrapping import print_report

if TYPE_CHECKING:
    from unswayed_verifier import Trust
    from unswayed_verifier.rules.results import Judged


@click.command("show")
@click.argument("id")
@trust_options
@judge_option
@click.pass_obj
def command(where: str, id: str, trust: "Trust", judge: "Judged | None") -> None:
    """Show one deliberation in full, verified again from its signed bytes.

    A panel has four parts: independent answers, divergences, synthesis, and contaminated answers. The exit status is 0
    whatever the verdict: use `verify` in scripts.
    """
    from unswayed_verifier import report

    with progress("Verifying") as advance:
        text = report(id, where, format="text", trust=trust, judge=judge, progress=advance)
    print_report(text)
