"""Finding and reading the files, and putting one into a ledger."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from unswayed.common.progress import Progress
from unswayed.drafting.events import Event, Open
from unswayed.format.errors import InputError
from unswayed.importers.frameworks.claude_code import logs_beside, parts_of_sessions, subagents_folder
from unswayed.importers.rows.columns import FIELDS
from unswayed.importers.source import DateOrder, Source, UnrecognisedError
from unswayed.importers.transcript import FORMATS, Transcript, id_prefix, transcript_of
from unswayed.ledger import Ledger

_FILE_BYTES = 512 * 2**20
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".xlsm", ".eval", ".pb", ".binpb", ".otlp")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Unread:
    """A file that gave no transcript. It is `skipped` if it merely lay in a folder and is no transcript at all."""

    file: Path
    reason: str
    skipped: bool = False


def _require_known(format: str | None, columns: Mapping[str, str] | None, date_order: str | None) -> None:
    if format not in (None, *FORMATS):
        raise InputError(f"there is no format {format!r}. The formats are {', '.join(FORMATS)}.")
    if unknown := (columns or {}).keys() - set(FIELDS):
        raise InputError(f"a table has no field {min(unknown)!r}. The fields are {', '.join(FIELDS)}.")
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"there is no date order {date_order!r}. Use dmy or mdy.")


def read_transcript(
    file: str | Path,
    *,
    format: str | None = None,
    moderators: Collection[str] = (),
    columns: Mapping[str, str] | None = None,
    rows: str | None = None,
    date_order: DateOrder | None = None,
    in_order: bool = False,
    agent_from: str | None = None,
) -> Transcript:
    """Read one file whole, or raise InputError.

    `format` is a name that `--format` takes, and is recognised by content if left out. For a file of rows, `columns`
    maps our fields to its columns, `rows` is the dotted path to the list or the name of the sheet, and `date_order`
    settles dates such as 01/02/2026. `in_order` is your word that the file lists the answers in the order in which
    they were given. For a log of calls, `agent_from` is the attribute that names the agents.
    """
    _require_known(format, columns, date_order)
    file, moderators = Path(file), [moderators] if isinstance(moderators, str) else moderators
    try:
        data = _with_subagents(file)
        source = Source(data, str(file), columns or {}, date_order, rows, moderators, in_order, agent_from)
        return transcript_of(source, format)
    except InputError as error:
        raise type(error)(f"{file}: {str(error).removeprefix(f'{file}: ')}") from None
    except RecursionError:
        raise InputError(f"{file}: it is nested hundreds of levels deep. Export the file again.") from None
    except OverflowError:
        raise InputError(f"{file}: it holds a number too large to be a time. Export the file again.") from None


def _with_subagents(path: Path) -> bytes:
    """Claude Code keeps one session in several files."""
    parts = [_contents(path)]
    size = len(parts[0])
    in_folder = sorted(subagents_folder(path).rglob("agent-*.jsonl")) if _is_a_session(path) else []
    for file in [*in_folder, *filter(os.path.isfile, logs_beside(path, parts[0]))]:
        parts.append(_contents(file))
        if (size := size + len(parts[-1])) > _FILE_BYTES:
            raise InputError(f"with its subagents' logs, it is over the limit of {_FILE_BYTES >> 20} MiB. Split it.")
    return b"\n".join(parts)


def _is_a_session(path: Path) -> bool:
    return path.suffix == ".jsonl" and os.path.isdir(subagents_folder(path))  # noqa: PTH112 - it never raises


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size to go by.
            data = b"" if size > _FILE_BYTES else file.read(-1 if size else _FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path and the permissions.") from None
    if max(size, len(data)) > _FILE_BYTES:
        raise InputError(f"it is over the limit of {_FILE_BYTES >> 20} MiB. Split it.")
    return data


def read_transcripts(
    files: Iterable[str | Path],
    *,
    format: str | None = None,
    moderators: Collection[str] = (),
    columns: Mapping[str, str] | None = None,
    rows: str | None = None,
    date_order: DateOrder | None = None,
    in_order: bool = False,
    agent_from: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Transcript | Unread]:
    """Read files and folders, one file at a time. A bad file gives an `Unread`, and the others go on."""
    _require_known(format, columns, date_order)
    found: list[tuple[Path, bool] | Unread] = []
    for path in map(Path, [files] if isinstance(files, str | Path) else files):
        found += _walk(path) if path.is_dir() else [(path, False)]
    for done, item in enumerate(found):
        if progress:
            progress(done, len(found))
        if isinstance(item, Unread):
            yield item
            continue
        path, in_folder = item
        try:
            yield read_transcript(
                path,
                format=format,
                moderators=moderators,
                columns=columns,
                rows=rows,
                date_order=date_order,
                in_order=in_order,
                agent_from=agent_from,
            )
        except InputError as error:
            yield Unread(path, str(error), skipped=in_folder and isinstance(error, UnrecognisedError))


def _walk(folder: Path) -> list[tuple[Path, bool] | Unread]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__MACOSX")))
    except OSError as error:
        return [Unread(folder, f"{folder}: {error.strerror}. Check the permissions.")]
    found: list[tuple[Path, bool] | Unread] = []
    of_sessions = {subagents_folder(path).parent for path in paths if _is_a_session(path)}
    of_sessions.update(parts_of_sessions(paths))
    for path in (path for path in paths if path not in of_sessions):
        if path.is_dir() and not path.is_symlink():
            found += _walk(path)
        elif path.suffix.lower() in _SUFFIXES and (path.is_file() or not path.exists()):
            found.append((path, True))
        else:
            what = "a link to a folder" if path.is_dir() else "not a JSON, CSV, .xlsx, .eval or .pb file"
            found.append(Unread(path, f"{path}: it is {what}. Name it to have it read.", skipped=True))
    return found


def import_transcript(ledger: Ledger, transcript: Transcript, *, progress: Progress | None = None) -> list[str]:
    """Record a file whole or not at all. Returns the ids that it added: none if the ledger has the file already."""
    log = ledger._local("import")
    if _is_imported(ledger, transcript):
        return []
    try:
        log.append_whole(_reported(transcript._events, progress))
    except InputError as error:
        if _is_imported(ledger, transcript):  # by another process, just now
            return []
        raise InputError(f"{transcript.file}: {error}") from None
    return transcript.ids


def _reported(events: list[Event], progress: Progress | None) -> Iterator[Event]:
    for done, event in enumerate(events):
        if progress:
            progress(done, len(events))
        yield event


def _is_imported(ledger: Ledger, transcript: Transcript) -> bool:
    openings = [event for event in transcript._events if isinstance(event, Open)]
    known = [(event, chain) for event in openings if (chain := ledger._log.chain(event.id))]
    prefix = id_prefix(transcript.format, transcript._sha256)
    for event, chain in known:
        source = chain.opening.content.imported
        # Where the file's hash was erased, the id still holds the start of it.
        erased = chain.imported and not source and event.id.startswith(prefix)
        if not erased and (source is None or source.sha256 != transcript._sha256):
            raise InputError(
                f"{transcript.file}: the ledger already has another deliberation {event.id!r}. "
                "Change the id in the file, or import it into another ledger."
            )
    if any(
        seat.role != recorded.role
        for event, chain in known
        for seat, recorded in zip(event.participants or (), chain.seats, strict=False)
    ):
        _log.warning("%s was imported with other moderators, and that record stands.", transcript.file)
    return bool(known)
