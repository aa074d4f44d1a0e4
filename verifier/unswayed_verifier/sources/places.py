"""Where an export can live: a folder, or an S3 bucket through pyarrow's file system."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from unswayed.format.errors import InputError, UnavailableError
from unswayed.store.reading import is_address
from unswayed_verifier.sources.layout import MANIFEST, MANIFEST_BYTES

# Credentials may stand before an @. After a stray @, / or ?, the rest of a secret would pass for a bucket or a path.
_URI = re.compile(r"s3://(?:[^@/?#]*@)?(?P<path>[^@:/?#]+(?:/[^@?#]*)?)(?:\?[^@]*)?")
_MALFORMED = (
    "the S3 URI is malformed, or has an unknown option. Write it as s3://BUCKET/FOLDER?OPTION=VALUE, and give "
    "credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
)


class Place(Protocol):
    name: str  # fit to print

    def listing(self) -> dict[str, tuple[int, int]]:
        """Each file's size and time of change, by its path within the export."""

    def manifest(self) -> bytes: ...

    def fetch(self, path: str) -> contextlib.AbstractContextManager[Path]:
        """A file, on this machine."""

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
        """A hidden neighbour. Its name is fixed, so that the next run clears what a killed one left."""
        folder = self._root.with_name(f".{self._root.name}.{purpose}")
        shutil.rmtree(folder, ignore_errors=True)
        return folder

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        staged = self._beside("partial")
        staged.mkdir(parents=True)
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
        old = self._beside("old")
        if self._root.exists():
            shutil.copymode(self._root, staged)
            self._root.rename(old)
        staged.rename(self._root)
        shutil.rmtree(old, ignore_errors=True)


class Bucket:
    def __init__(self, where: str) -> None:
        from pyarrow import fs

        parts = _URI.fullmatch(where)
        if parts is None:
            raise InputError(_MALFORMED)
        self.name = f"s3://{parts['path'].rstrip('/')}"
        with self._errors():
            self._fs, root = fs.FileSystem.from_uri(where)
        self._root = root.rstrip("/")

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UnavailableError(
                f"cannot use {self.name}: {str(error).rstrip('.')}. "
                "Check the bucket, the endpoint, the region and the credentials, then try again."
            ) from None
        except ValueError:  # its text repeats the URI
            raise InputError(_MALFORMED) from None

    def listing(self) -> dict[str, tuple[int, int]]:
        from pyarrow import fs

        with self._errors():
            found = self._fs.get_file_info(fs.FileSelector(self._root, allow_not_found=True, recursive=True))
        return {info.path[len(self._root) + 1 :]: (info.size, info.mtime_ns) for info in found if info.is_file}

    def manifest(self) -> bytes:
        with self._errors(), self._fs.open_input_stream(f"{self._root}/{MANIFEST}") as stream:
            return bytes(stream.read(MANIFEST_BYTES))

    @contextlib.contextmanager
    def fetch(self, path: str) -> Iterator[Path]:
        with self.staging() as folder:
            copy = folder / "part"
            with self._errors(), self._fs.open_input_stream(f"{self._root}/{path}") as source, copy.open("wb") as out:
                shutil.copyfileobj(source, out, 2**23)
            yield copy

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)

    def _put(self, path: str, data: bytes) -> None:
        with self._fs.open_output_stream(f"{self._root}/{path}") as stream:
            stream.write(data)

    def publish(self, staged: Path, keep: Collection[str], under_way: bytes) -> None:
        new = {file.relative_to(staged).as_posix() for file in staged.glob("*/*")}
        stale = self.listing().keys() - {*new, *keep, MANIFEST}
        with self._errors():
            self._put(MANIFEST, under_way)
            for path in new:
                self._put(path, (staged / path).read_bytes())
            for path in stale:
                self._fs.delete_file(f"{self._root}/{path}")
            self._put(MANIFEST, (staged / MANIFEST).read_bytes())


def place_at(where: str) -> Place:
    if where.startswith("s3://"):
        return Bucket(where)
    if is_address(where):
        raise InputError("an export goes to a folder, or to a URI that begins with s3://. Name one of those.")
    return Folder(where)
