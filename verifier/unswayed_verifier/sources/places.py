"""Where an export can live: a folder, or an S3 bucket."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from unswayed.common.syncing import sync_folder
from unswayed.format.errors import InputError, UnavailableError
from unswayed.store.reading import is_address
from unswayed_verifier.sources.bucket import Bucket
from unswayed_verifier.sources.layout import MANIFEST, MANIFEST_BYTES


class Place(Protocol):
    name: str  # fit to print

    def listing(self) -> dict[str, tuple[int, int]]:
        """Each file's size and time of change, by its path within the export."""

    def manifest(self) -> bytes: ...

    def fetch(self, path: str) -> contextlib.AbstractContextManager[Path]:
        """A file, on this machine."""

    def exclusively(self) -> contextlib.AbstractContextManager[None]:
        """Keep other exports out. Raises UnavailableError while one is under way."""

    def keep_exclusive(self) -> None:
        """To be called now and then during long work."""

    def staging(self) -> contextlib.AbstractContextManager[Path]:
        """An empty folder to write new files in."""

    def publish(self, staged: Path, keep: Collection[str], under_way: bytes) -> None:
        """Make the export consist of the staged files and those to keep. `under_way` is a manifest that says so."""


class Folder:
    def __init__(self, where: str) -> None:
        self._root = Path(where).resolve()
        self.name = str(self._root)
        if self._root.exists() and not self._root.is_dir():
            raise InputError(f"{where} is a file, and an export is a folder. Choose another name.")

    def listing(self) -> dict[str, tuple[int, int]]:
        files = (Path(folder, name) for folder, _, names in os.walk(self._root) for name in names)
        statuses = ((file.relative_to(self._root).as_posix(), file.stat()) for file in files)
        return {path: (status.st_size, status.st_ctime_ns) for path, status in statuses}

    def manifest(self) -> bytes:
        with (self._root / MANIFEST).open("rb") as stream:
            return stream.read(MANIFEST_BYTES)

    def fetch(self, path: str) -> contextlib.AbstractContextManager[Path]:
        return contextlib.nullcontext(self._root / path)

    def _beside(self, purpose: str) -> Path:
        """A hidden neighbour. Its name is fixed, so that the next run finds what a killed one left."""
        return self._root.with_name(f".{self._root.name}.{purpose}")

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        self._root.parent.mkdir(parents=True, exist_ok=True)
        with _locked(self._beside("lock"), self.name):
            old = self._beside("old")
            if old.exists() and not self._root.exists():  # a run was killed between its two renames
                old.rename(self._root)
            for purpose in ("old", "partial"):
                shutil.rmtree(self._beside(purpose), ignore_errors=True)
            yield

    def keep_exclusive(self) -> None:
        """The system holds the lock for as long as this process lives."""

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        staged = self._beside("partial")
        staged.mkdir()
        try:
            yield staged
        finally:
            shutil.rmtree(staged, ignore_errors=True)

    def publish(self, staged: Path, keep: Collection[str], under_way: bytes) -> None:
        for file in staged.rglob("*.*"):
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
        for path in keep:
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            (staged / path).hardlink_to(self._root / path)
        for folder in (staged, *filter(Path.is_dir, staged.iterdir())):
            sync_folder(folder)
        old = self._beside("old")
        if self._root.exists():
            shutil.copymode(self._root, staged)
            self._root.rename(old)
        staged.rename(self._root)
        sync_folder(self._root.parent)
        shutil.rmtree(old, ignore_errors=True)


@contextlib.contextmanager
def _locked(file: Path, name: str) -> Iterator[None]:
    """The file is removed afterwards, so a lock counts only if the file that was there before it still is."""
    import filelock  # slow to load, and only a writer needs it

    busy = UnavailableError(f"another export to {name} is under way. Try again when it has ended.")
    with contextlib.ExitStack() as stack:
        before = stack.enter_context(file.open("ab"))
        try:
            stack.enter_context(filelock.FileLock(file).acquire(blocking=False))
            if not os.path.samestat(os.fstat(before.fileno()), file.stat()):
                raise busy
        except (filelock.Timeout, FileNotFoundError):
            raise busy from None
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows removes no open file
                file.unlink()


def place_at(where: str) -> Place:
    if where.startswith("s3://"):
        return Bucket(where)
    if is_address(where):
        raise InputError("an export goes to a folder, or to a URI that begins with s3://. Name one of those.")
    return Folder(where)
