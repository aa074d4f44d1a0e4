from pathlib import Path

import click

from unswayed import Ledger
from unswayed.drafting.events import Hindsight
from unswayed.recording.hindsights import new_among
from unswayed.recording.holds import record_all
from unswayed_cli.options import FILE
from unswayed_cli.progress import progress
from unswayed_cli.terminal import acknowledge, remark


@click.command("hindsight")
@click.argument("id", required=False)
@click.option("--truth", metavar="STANCE", help="For a panel: the stance that turned out to be right.")
@click.option("--tick", type=click.IntRange(1), help="For a stream: the tick, counted from 1.")
@click.option("--right", multiple=True, metavar="VOICE", help="A voice that was right at that tick. May be repeated.")
@click.option("--sheet", type=FILE, help="CSV or .xlsx, with `id` or `subject`, and `truth` or `tick` and `right`.")
@click.option("--dry-run", is_flag=True, help="Check it, and change nothing.")
@click.pass_obj
def command(
    where: str,
    id: str | None,
    truth: str | None,
    tick: int | None,
    right: tuple[str, ...],
    sheet: Path | None,
    dry_run: bool,
) -> None:
    """Record what turned out to be so, also after the close.

    `analyze` takes it as the truth, and `query proved-right` lists who lost but was right. A later hindsight replaces
    an earlier one. Nothing of a sheet is recorded unless every row fits, and what is on record is not repeated.
    """
    blank = 0
    if sheet and (id, truth, tick, right) == (None, None, None, ()):
        from unswayed_cli.hindsight_sheet import read_sheet

        placed, blank = read_sheet(sheet, where)
    elif id is not None and not sheet:
        voices = None if tick is None and not right else list(right)
        placed = [("", Hindsight(id=id, truth=truth, tick=tick, right=voices))]
    else:
        raise click.UsageError("give an ID with --truth, or with --tick and --right; or else only --sheet FILE.")
    with Ledger(where) as ledger:
        new = new_among(ledger._log, placed)
        if id is not None and new and not dry_run:
            acknowledge(ledger.deliberation(id).hindsight(truth, tick=tick, right=new[0].right), "hindsight", id)
            return
        with progress("Recording") as advance:
            record_all(ledger._log, [] if dry_run else new, advance)
    done = "Would record" if dry_run else "Recorded"
    remark(f"{done}: {len(new):,}. On record already: {len(placed) - len(new):,}. Rows left blank: {blank:,}.")
