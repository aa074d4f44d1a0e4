import sys

import click

from unswayed import Ledger
from unswayed.streaming import record_stream
from unswayed_cli.terminal import progress


@click.command("record")
@click.pass_obj
def command(where: str) -> None:
    """Sign and append the events on standard input.

    Each line is one event in JSON. A line with its `entry` is printed once it is durable. At a bad line the command
    stops, and all before it is kept.
    """
    done = 0
    with Ledger(where) as ledger, progress("Recording") as report:
        for acknowledgements, count in record_stream(ledger._log, sys.stdin.buffer):
            sys.stdout.buffer.write(acknowledgements)
            sys.stdout.buffer.flush()
            done += count
            if not sys.stdout.isatty():
                report(done, None)
