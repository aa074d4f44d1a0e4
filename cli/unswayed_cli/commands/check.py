import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import asdict

from unswayed import InputError
from unswayed.common.printable import encodable, one_line
from unswayed.drafting.approval_file import Approved
from unswayed_cli.next_steps import approve_files
from unswayed_cli.options import approved_option, judge_option, require_option
from unswayed_cli.terminal import BAD_INPUT, remark
from unswayed_cli.transcripts import Reading, describe, transcript_options
from unswayed_cli.verdicts import finish, verdict_options

if TYPE_CHECKING:
    from unswayed_verifier.rules.results import Judged


@click.command("check")
@transcript_options
@require_option()
@judge_option
@approved_option("judge the runs under")
@verdict_options
def command(
    require: tuple[str, ...],
    judge: "Judged | None",
    approved: Approved | None,
    as_json: bool,
    junit: Path | None,
    strict: bool,
    **options: Any,
) -> None:
    """Tell who saw whom in event files and other tools' transcripts. Folders work too.

    It needs no ledger and leaves nothing behind. The exit status is 1 if an answer that should be blind was not,
    4 if the files cannot tell, and 2 if a file could not be read; with --strict, also if one was skipped.
    """
    from unswayed_verifier import Judgement, Verification
    from unswayed_verifier.approving.unused import Usage
    from unswayed_verifier.auditing.runs import runs_in_events

    class Checked(Judgement, kw_only=True):
        file: str

    reading = Reading(**options)
    size = 0
    judgements: list[Judgement] = []
    usage = Usage(approved) if approved else None
    # Each file on its own, since two may use the same id.
    for transcript in reading.transcripts("Checking"):
        file = encodable(str(transcript.file))
        for event in transcript._events:
            event.locator = event.locator and f"{Path(file).name}, {event.locator}"
        try:
            runs, checked = runs_in_events(transcript._events), []
            for run in runs:
                case = run.judged(judge, approved)
                checked.append(Checked(**asdict(case.judgement), file=file))
                if usage:
                    usage.take(case)
                reading.within_file(len(checked), len(runs))
        except InputError as error:
            reading.refuse(f"{file}: {error}")
            continue
        size += sum(len(run.view.records) for run in runs)
        judgements += checked
        if not as_json:
            remark(f"{one_line(file)}: {describe(transcript)}")
    for warning in usage.warnings() if usage and judgements else ():
        remark(warning)
    verification, next_step = Verification(size, judgements), approve_files(options, judge, approved)
    status = finish(verification, as_json=as_json, junit=junit, strict=strict, require=require, next_step=next_step)
    if unread := reading.refused + strict * reading.skipped:
        remark(f"error: {unread} of the inputs could not be checked, as said above.")
    sys.exit(BAD_INPUT if unread else status)
