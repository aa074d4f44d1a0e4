"""What `import` and `check` share: their arguments, and saying what became of each file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unswayed.common.printable import one_line
from unswayed.common.progress import Progress
from unswayed_cli.options import Command, pairs
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark

if TYPE_CHECKING:
    from unswayed.importers import Transcript


def transcript_options(command: Command) -> Command:
    """Adds the files and how to read them. Pass what they give to `Reading`."""
    files = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
    return files(reading_options(command))


def reading_options(command: Command) -> Command:
    """Adds only how to read the files."""
    decorators: list[Callable[[Any], Any]] = [
        click.option(
            "--moderator", "moderators", multiple=True, metavar="NAME", help="May see everything. Repeatable."
        ),
        click.option(
            "--agent-from",
            metavar="ATTRIBUTE",
            help="In a trace, what names the agents: an attribute, or name, parent.name, model or system_prompt.",
        ),
        click.option(
            "--format",
            metavar="NAME",
            help="events, otel, otel-protobuf, langfuse, langsmith, mlflow, phoenix, inspect, claude-code, "
            "autogen-state, autogen-result, ag2, llm-council, du-debate, plurals, plurals-csv, csv, xlsx or json. "
            "Default: by content.",
        ),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="FIELD=NAME",
            callback=pairs,
            help="The column or JSON key for participant, text, deliberation, question, time, round, stance, "
            "confidence, prompt, system_prompt, model, truth, label or status. Repeatable. text=r1,r2 reads one "
            "column a round, and deliberation=group,task joins columns.",
        ),
        click.option("--rows", metavar="PATH", help="The dotted path to the rows in JSON, or a workbook's sheet."),
        click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How 01/02/2026 is meant."),
        click.option("--in-order", is_flag=True, help="A file without times lists the answers as they were given."),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def describe(transcript: "Transcript") -> str:
    first, *others = map(one_line, transcript.ids)
    return f"{transcript.format}, " + (f"{len(others) + 1} deliberations, {first} to {others[-1]}" if others else first)


class Reading:
    """Goes through the files. A bad one is reported and counted, and the others go on."""

    def __init__(self, files: tuple[str, ...], **options: Any) -> None:
        self._files, self._options = files, options
        self.refusals: list[str] = []
        self.skipped = 0
        self._report: Progress = lambda done, total: None
        self._position = (0, 1)

    @property
    def refused(self) -> int:
        return len(self.refusals)

    def _at_file(self, done: int, total: int | None) -> None:
        self._position = (done, total or 1)
        self.within_file(0, 1)

    def within_file(self, done: int, total: int | None) -> None:
        """Progress in the file at hand, shown as a percentage of all."""
        before, files = self._position
        self._report(int(100 * (before + done / (total or 1)) / files), 100)

    def refuse(self, reason: str) -> None:
        self.refusals.append(reason)
        remark(f"error: {one_line(reason)}")

    def transcripts(self, label: str) -> Iterator["Transcript"]:
        from unswayed.importers import Unread, read_transcripts
        from unswayed.importers.calls.participants import is_named

        names: set[str] = set()
        found: list[Path] = []
        with progress(label, steady=False) as self._report:
            for result in read_transcripts(self._files, progress=self._at_file, **self._options):
                if not isinstance(result, Unread):
                    names |= result._participants
                    found.append(result.file)
                    yield result
                elif result.skipped:
                    self.skipped += 1
                    remark(f"skipped: {one_line(result.reason)}")
                else:
                    self.refuse(result.reason)
        holding = {folder for path in found for folder in (path, *path.parents)}
        for path in map(Path, self._files):
            if path.is_dir() and path not in holding:
                self.refuse(f"{path}: the folder holds no transcript that could be read. Check the path.")
        for name in self._options["moderators"]:
            if names and not any(is_named(participant, [name]) for participant in names):
                known = one_line(", ".join(sorted(names)[:20]))
                remark(f"warning: --moderator {name!r} matches nobody. The participants are: {known}.")
