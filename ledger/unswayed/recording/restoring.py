"""Rebuilding a ledger from a verified copy of its entries."""

from pathlib import Path

from unswayed.common.progress import Progress
from unswayed.format.content import WITHHELD, unpack
from unswayed.format.errors import InputError
from unswayed.store import database, writing
from unswayed.store.reading import Reader

_PAGE = 1024


def restore(where: str | Path, source: Reader, size: int, progress: Progress) -> None:
    """Create a ledger with the same entries, content and checkpoint, all or nothing."""

    def fill(store: database.Database) -> None:
        writing.insert_head(store, source.head())
        for start in range(0, size, _PAGE):
            contents = source.contents(start, start + _PAGE)
            for index, packed in contents:
                if WITHHELD in unpack(packed).values():
                    raise InputError(
                        f"the export leaves out text of entry {index}, which a ledger would need for its reveal. "
                        "Restore from one that was made with `unswayed export --with-sealed`."
                    )
            writing.insert_entries(store, list(source.rows(start, start + _PAGE)), contents)
            progress(min(start + _PAGE, size), size)

    database.create(where, fill)
