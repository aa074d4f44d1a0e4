"""An export in an S3 bucket, through pyarrow's file system, which is slow to load and so imported where it is used."""

import contextlib
import re
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from unswayed.format.errors import InputError, UnavailableError
from unswayed_verifier.sources.layout import HEAD_FILE, MANIFEST, MANIFEST_BYTES
from unswayed_verifier.sources.lease import PREFIX, Lease

# Credentials may stand before an @. After a stray @, / or ?, the rest of a secret would pass for a bucket or a path.
_URI = re.compile(r"s3://(?:[^@/?#]*@)?(?P<path>[^@:/?#]+(?:/[^@?#]*)?)(?:\?[^@]*)?")
_MALFORMED = (
    "the S3 URI is malformed, or has an unknown option. Write it as s3://BUCKET/FOLDER?OPTION=VALUE, and give "
    "credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
)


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
        self._lease = Lease(self._fs, self._root, self.name)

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
        files = (info for info in found if info.is_file and not info.base_name.startswith(PREFIX))
        return {info.path[len(self._root) + 1 :]: (info.size, info.mtime_ns) for info in files}

    def manifest(self) -> bytes:
        with self._errors(), self._fs.open_input_stream(f"{self._root}/{MANIFEST}") as stream:
            return bytes(stream.read(MANIFEST_BYTES))

    @contextlib.contextmanager
    def fetch(self, path: str) -> Iterator[Path]:
        with self.staging() as folder:
            copy = folder / "part"
            try:
                with copy.open("wb") as out:
                    out.writelines(self._blocks(path))
            except OSError as error:
                raise UnavailableError(
                    f"cannot write in the temporary folder {folder.parent}: {error.strerror}. "
                    "Free some space there, or point TMPDIR at another folder."
                ) from None
            yield copy

    def _blocks(self, path: str) -> Iterator[bytes]:
        with self._errors(), self._fs.open_input_stream(f"{self._root}/{path}") as source:
            while block := source.read(2**23):
                yield block

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        try:
            with self._errors():
                self._lease.take()
            yield
        finally:
            self._lease.release()

    def keep_exclusive(self) -> None:
        with self._errors():
            self._lease.renew()

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)

    def _put(self, path: str, data: bytes) -> None:
        self._lease.renew()
        with self._fs.open_output_stream(f"{self._root}/{path}") as stream:
            stream.write(data)

    def publish(self, staged: Path, keep: Collection[str], under_way: bytes) -> None:
        new = {file.relative_to(staged).as_posix() for file in staged.glob("*/*")}
        stale = self.listing().keys() - {*new, *keep, MANIFEST}
        with self._errors():
            self._put(MANIFEST, under_way)
            for path in sorted(new, key=HEAD_FILE.__eq__):  # the checkpoint last, after all that it covers
                self._put(path, (staged / path).read_bytes())
            for path in stale:
                self._fs.delete_file(f"{self._root}/{path}")
            self._put(MANIFEST, (staged / MANIFEST).read_bytes())
