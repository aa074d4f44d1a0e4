from pathlib import Path
from typing import TYPE_CHECKING

import click

from unswayed_cli.files import write_file
from unswayed_cli.options import OUTPUT, filter_options, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import say
from unswayed_cli.verdicts import left_out

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust
    from unswayed_verifier.reports import Format

_ENDINGS: dict[str, "Format"] = {".html": "html", ".htm": "html", ".json": "json"}


@click.command("report")
@click.argument("id", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "md", "json"], case_sensitive=False),
    help="Default: by the ending of FILE, else md.",
)
@click.option("-o", "--output", type=OUTPUT, metavar="FILE", help="Write to this file instead of standard output.")
@filter_options
@trust_options
@click.pass_obj
def command(
    where: str, id: str | None, form: "Format | None", output: Path | None, only: "Filter", trust: "Trust"
) -> None:
    """Write a report on one deliberation or, without ID, a summary of many.

    The HTML page is one file that loads nothing. The exit status is 0 whatever the verdict: use `verify` in scripts.
    """
    from unswayed_verifier.reports import write

    if form is None and output and output.suffix.lower() in (".pdf", ".docx", ".xlsx", ".csv"):
        raise click.UsageError(f"a report is html, md or json, not {output.suffix}. For a PDF, print the HTML page.")
    form = form or _ENDINGS.get(output.suffix.lower() if output else "", "md")
    with progress("Verifying") as advance:
        written = write(id, where, format=form, only=only, trust=trust, progress=advance)
    if output:
        write_file(output, written.text.encode())
    else:
        say(written.text.removesuffix("\n"))
    left_out(written.left_out)
