import sys
from typing import BinaryIO

import click

from unswayed import Ledger
from unswayed.recording.event_lines import record_stream
from unswayed_cli.progress import progress


@click.command("record")
@click.argument("file", type=click.File("rb"), default="-")
@click.pass_obj
def command(where: str, file: BinaryIO) -> None:
    """Sign and append the events on standard input, or in FILE.

    Each line is one event in JSON. A line with its `entry` is printed once it is durable. At a bad line the command
    stops, and all before it is kept.
    """
    done = 0
    with Ledger(where) as ledger, progress("Recording", steady=False) as report:
        for acknowledgements, count in record_stream(ledger._log, file):
            sys.stdout.buffer.write(acknowledgements)
            sys.stdout.buffer.flush()
            done += count
            if not sys.stdout.isatty():
                report(done, None)
