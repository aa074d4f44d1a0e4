import sys
from typing import Any

import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed.drafting.approval_file import Approved
from unswayed.recording.approving import sign_into
from unswayed_cli.options import approved_option
from unswayed_cli.terminal import BAD_INPUT, remark, say
from unswayed_cli.transcripts import Reading, describe, transcript_options


@click.command("import")
@transcript_options
@approved_option("sign into each deliberation")
@click.pass_obj
def command(where: str, /, approved: Approved | None, **options: Any) -> None:
    """Record event files and other tools' transcripts. Folders work too.

    Each file goes in whole or not at all, and a file that the ledger already has adds nothing. An import shows that
    nothing has changed since, never that the answers were locked before contact.
    """
    from unswayed.importers import import_transcript
    from unswayed_verifier.approving.unused import Usage
    from unswayed_verifier.auditing.runs import runs_in_events

    reading = Reading(**options)
    usage = Usage(approved) if approved else None
    with Ledger(where) as ledger:
        ledger._local("import")
        for transcript in reading.transcripts("Importing"):
            try:
                if usage:
                    for run in runs_in_events(transcript._events):
                        usage.take(run.judged(approved=approved))
                added = import_transcript(ledger, transcript, progress=reading.within_file)
                if approved:
                    sign_into(ledger._log, transcript.ids, approved)
            except InputError as error:
                reading.refuse(str(error))
            else:
                outcome = "imported" if added else "already imported"
                say(f"{one_line(str(transcript.file))}: {outcome} ({describe(transcript)})")
    for warning in usage.warnings() if usage else ():
        remark(warning)
    sys.exit(BAD_INPUT if reading.refused else 0)
