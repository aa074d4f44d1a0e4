import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from unswayed import InputError
from unswayed.common.printable import one_line
from unswayed.drafting.approval_file import Approved
from unswayed.store.reading import is_postgres
from unswayed_cli.files import is_evidence, write_file
from unswayed_cli.options import FILE, OUTPUT, approved_option, filter_options, stance_option
from unswayed_cli.progress import progress
from unswayed_cli.terminal import BAD_INPUT, remark, say
from unswayed_cli.transcripts import Reading, reading_options
from unswayed_cli.wrapping import say_wrapped

if TYPE_CHECKING:
    from unswayed.importers import Transcript
    from unswayed_verifier import Filter


@click.command("analyze")
@click.argument("files", metavar="[WHERE]...", nargs=-1, type=click.Path(readable=False))
@click.option("--truth", type=FILE, help="A spreadsheet with the columns truth, and id or question.")
@stance_option
@click.option("--pool", is_flag=True, help="Treat changing members as one panel, for the figures that need no names.")
@click.option("--by", metavar="LABEL", help="Compare the values of this label, or of a sheet's column, side by side.")
@click.option("--assume-blind", is_flag=True, help="Count unknown first answers as blind, and say that it is assumed.")
@approved_option("judge transcript files under")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
@click.option("-o", "--output", type=OUTPUT, metavar="FILE.html", help="Also write a page with pictures.")
@filter_options
@reading_options
@click.pass_obj
def command(
    ledger: str,
    /,
    files: tuple[str, ...],
    truth: Path | None,
    stance: str | None,
    pool: bool,
    by: str | None,
    assume_blind: bool,
    approved: Approved | None,
    as_json: bool,
    output: Path | None,
    only: "Filter",
    **options: Any,
) -> None:
    """Tell what a panel is worth: effective votes, clones, and who follows whom.

    WHERE is a ledger, a bundle, an export, or transcript files and folders. The figures change no verdict.
    """
    from unswayed_verifier.analysis import page, terminal
    from unswayed_verifier.analysis.analyzing import Request, analyze_dated

    if output and output.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("-o writes a page, so name it FILE.html. For the figures, use --json.")
    evidence = [place for place in files if is_evidence(place)] if files else [ledger]
    if evidence and len(files) > 1:
        raise InputError(f"{evidence[0]} is a ledger, a bundle or an export. Analyze it on its own.")
    if evidence and any(options.values()):
        raise click.UsageError(
            "--moderator, --format, --column and the like tell how to read transcript files, and this is "
            "a ledger, a bundle or an export. Leave them out. For figures as JSON, use --json."
        )
    if labels := [*([by] if by else []), *only.labels]:  # in a sheet, these are columns
        named = options["columns"].get("label", "").split(",")
        options["columns"] = options["columns"] | {"label": ",".join(dict.fromkeys(filter(None, named + labels)))}
    reading = Reading(files, **options)
    request = Request(truth, stance, only, pool, by, assume_blind, approved)
    if evidence:
        with progress("Verifying and analyzing") as report:
            dated = analyze_dated(evidence[0], request, report)
    else:
        dated = analyze_dated(_each_once(reading), request, reading.within_file)
    if output:
        write_file(output, page.render(dated, request, list(map(_named, evidence or files))).encode())
    if as_json:
        say(msgspec.json.encode(dated.analysis).decode())
    else:
        say_wrapped(terminal.render(dated.analysis))
    if reading.refused:
        remark(f"error: {reading.refused} of the inputs could not be read, as said above. The figures leave them out.")
        sys.exit(BAD_INPUT)


def _named(place: str) -> str:
    """A page is passed on, so it gets no path of this machine, and no address that may hold a password."""
    return "a ledger in PostgreSQL" if is_postgres(place) else Path(place).resolve().name


def _each_once(reading: Reading) -> Iterator["Transcript"]:
    """A copy of a file would count its questions twice, and so narrow every interval."""
    first: dict[str, Path] = {}
    for transcript in reading.transcripts("Judging"):
        if transcript._sha256 in first:
            remark(one_line(f"skipped: {transcript.file}: it is the same as {first[transcript._sha256]}."))
        else:
            first[transcript._sha256] = transcript.file
            yield transcript
    if not first:
        raise InputError("there is nothing to analyze, since no input could be read.")
