"""Times in words. One that its author claimed is told apart from the log's own, which for an import is no event's."""

from unswayed_verifier.reports.wording import when
from unswayed_verifier.tables.schema import DeliberationRow, EntryRow, Timed


def is_timed(row: DeliberationRow) -> bool:
    """False for an import whose file does not say when it began: its `opened` is then the time of the import."""
    return row.capture != "import" or row.opened != row.logged


def opening(row: DeliberationRow) -> str:
    if not is_timed(row):
        return f"imported {when(row.logged)}, from a file that does not say when it began"
    if row.capture == "import":
        return f"opened {when(row.opened)} (claimed; imported {when(row.logged)})"
    claimed = abs(row.opened - row.logged).total_seconds() >= 1
    return f"opened {when(row.opened)}" + (f" (claimed; logged {when(row.logged)})" if claimed else "")


def moment(row: Timed | EntryRow, *, imported: bool) -> str:
    """When an entry's event happened. Empty where an imported file does not say."""
    if imported:
        return "" if row.time == row.logged else f"{when(row.time)} (claimed)"
    if abs(row.time - row.logged).total_seconds() >= 1:
        return f"{when(row.time)} (claimed; logged {when(row.logged)})"
    return when(row.time)


def stamp(row: Timed, verb: str = "", *, imported: bool = False) -> list[str]:
    """The details that place a row: its time, if that is known, and its entry."""
    time = moment(row, imported=imported)
    return [*([f"{verb} {time}".strip()] if time else []), f"entry {row.entry}"]
