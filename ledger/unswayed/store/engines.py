"""Opening or creating a store with the engine that its location names."""

import importlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from unswayed.format.errors import InputError, missing_extra
from unswayed.store.database import Database, Mode, is_address, is_postgres


def _engine(where: str | Path) -> ModuleType:
    if not is_postgres(where):
        if is_address(where):
            raise InputError("a ledger is a folder, or a URL that begins with postgresql://. Check --ledger.")
        return importlib.import_module("unswayed.store.sqlite")
    try:
        return importlib.import_module("unswayed.store.postgres")
    except ImportError:
        raise missing_extra("postgres") from None


def connect(where: str | Path, mode: Mode) -> Database:
    """Raises InputError where there is no ledger."""
    database: Database = _engine(where).connect(str(where), mode)
    return database


def create(where: str | Path, fill: Callable[[Database], None]) -> None:
    """Make the tables and let `fill` write the first rows, all or nothing. Raises InputError if a ledger is there."""
    _engine(where).create(str(where), fill)
