import sys
from typing import TYPE_CHECKING

import click

from unswayed_cli.options import filter_options, format_option
from unswayed_cli.progress import progress
from unswayed_cli.verdicts import left_out

if TYPE_CHECKING:
    from unswayed_verifier import Filter


@click.command("list")
@filter_options
@format_option
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.pass_obj
def command(where: str, only: "Filter", form: str, as_json: bool) -> None:
    """List the deliberations and their verdicts."""
    from unswayed_cli.tabular import FORMATS
    from unswayed_verifier.auditing.accounts import overview

    with progress("Verifying what is new") as report:
        found = overview(where, only=only, progress=report)
    columns = ["id", "verdict", "protocol", "capture", "opened", "closed", "question"]
    rows = [[getattr(row, column) for column in columns] for row in found.tables.deliberations]
    sys.stdout.writelines(FORMATS["json" if as_json else form](columns, [rows] if rows else []))
    left_out(found.left_out)
