"""Rebuilding a ledger from a verified copy of its entries."""

from pathlib import Path

from unswayed.common.progress import Progress
from unswayed.format.content import WITHHELD, unpack
from unswayed.format.errors import InputError
from unswayed.store import database, engines, writing
from unswayed.store.packing import Packer
from unswayed.store.reading import Reader


def restore(where: str | Path, source: Reader, size: int, progress: Progress) -> None:
    """Create a ledger with the same entries, content and checkpoint, all or nothing."""

    def fill(store: database.Database) -> None:
        writing.insert_head(store, source.head())
        packer = Packer(Reader(store))
        for start, stop in source.spans(size):
            contents = source.contents(start, stop)
            for index, packed in contents:
                if WITHHELD in unpack(packed).values():
                    raise InputError(
                        f"the export leaves out text of entry {index}, which a ledger would need for its reveal. "
                        "Restore from one that was made with `unswayed export --with-sealed`."
                    )
            writing.insert_entries(store, list(source.rows(start, stop)), contents, packer)
            progress(stop, size)

    engines.create(where, fill)
