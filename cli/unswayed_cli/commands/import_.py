import sys
from typing import Any

import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed_cli.terminal import BAD_INPUT, say
from unswayed_cli.transcripts import Reading, describe, transcript_options


@click.command("import")
@transcript_options
@click.pass_obj
def command(where: str, /, **options: Any) -> None:
    """Record event files and other tools' transcripts. Folders work too.

    Each file goes in whole or not at all, and a file that the ledger already has adds nothing. An import shows that
    nothing has changed since, never that the answers were locked before contact.
    """
    from unswayed.importers import import_transcript

    reading = Reading(**options)
    with Ledger(where) as ledger:
        ledger._local("import")
        for transcript in reading.transcripts("Importing"):
            try:
                added = import_transcript(ledger, transcript, progress=reading.within_file)
            except InputError as error:
                reading.refuse(str(error))
            else:
                outcome = "imported" if added else "already imported"
                say(f"{one_line(str(transcript.file))}: {outcome} ({describe(transcript)})")
    sys.exit(BAD_INPUT if reading.refused else 0)
