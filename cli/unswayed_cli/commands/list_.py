import sys
from typing import TYPE_CHECKING

import click

from unswayed_cli.options import filter_options, format_option, judge_option, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.verdicts import left_out

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust
    from unswayed_verifier.auditing.accounts import Coverage
    from unswayed_verifier.rules.results import Judged
    from unswayed_verifier.tables.schema import DeliberationRow

_FIRST = ["id", "verdict", "protocol", "capture", "opened", "closed"]
_FOR_PEOPLE = [*_FIRST, "judged", "accounted", "rules", "approved_by", "subject", "outcome", "question"]
_IF_USED = ["subject", "outcome"]
# A column keeps its place, and new ones come last.
_FOR_PROGRAMS = [
    *_FIRST, "question", "judged", "accounted", "rules", "cancelled", "timed", "approved_by", "subject", "outcome"
]  # fmt: skip


@click.command("list")
@filter_options
@trust_options
@judge_option
@format_option
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.pass_obj
def command(where: str, only: "Filter", trust: "Trust", judge: "Judged | None", form: str, as_json: bool) -> None:
    """List the deliberations, their verdicts, and whose approval each rests on."""
    from unswayed_verifier.auditing.accounts import overview
    from unswayed_verifier.tables.formats import FORMATS

    with progress("Verifying what is new") as report:
        found = overview(where, only=only, trust=trust, judge=judge, progress=report)
    form = "json" if as_json else form
    columns = _FOR_PROGRAMS
    if form == "table":
        unused = [name for name in _IF_USED if not any(getattr(row, name) for row in found.tables.deliberations)]
        columns = [name for name in _FOR_PEOPLE if name not in unused]
    rows = [_cells(row, found.coverage[row.id], columns) for row in found.tables.deliberations]
    sys.stdout.writelines(FORMATS[form](columns, [rows]))
    left_out(found.left_out, found.may_match)


def _cells(row: "DeliberationRow", coverage: "Coverage", columns: list[str]) -> list[object]:
    from unswayed_verifier.reports.times import is_timed

    derived: dict[str, object] = {"judged": coverage.judged, "accounted": coverage.accounted, "timed": is_timed(row)}
    if columns is not _FOR_PROGRAMS:
        if not is_timed(row):
            derived["opened"] = "unknown"
        if row.cancelled:
            derived["closed"] = "cancelled"
        elif row.capture == "import" and row.closed and row.closed >= row.logged:  # that is the import's own time
            derived["closed"] = "unknown"
    return [derived[column] if column in derived else getattr(row, column) for column in columns]
