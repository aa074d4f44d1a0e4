"""The reader's own Parquet tables of a ledger, kept in step with its verified log.

    <UNSWAYED_CACHE>/<ledger>/<place>/manifest.json
                                     /<table>/<part>-<random>.parquet
                                     /reruns.sqlite

A table's file is never changed. A refresh writes new ones, replaces the manifest in one step, and removes what that no
longer names. The manifest holds the checkpoint that the rows were verified under, so a log that stops extending it is
caught.
"""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec

from unswayed.format.errors import UnavailableError
from unswayed.store.reading import Reruns
from unswayed_verifier.core.evidence import Evidence, Tip, Wanted
from unswayed_verifier.rules.signers import ANYONE, Signers
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.tables import schema
from unswayed_verifier.tables.stamp import own_stamp

_WAIT_SECONDS = 3600


class File(msgspec.Struct, array_like=True):
    name: str
    size: int
    changed: int  # st_ctime_ns, which no edit can put back


class Known(msgspec.Struct, array_like=True):
    """Where a deliberation begins and ends in the signed tree. `tabled` is how far it has rows in the cache."""

    entry: int
    end: Tip
    tabled: Tip | None = None

    def wanted(self, id: str) -> Wanted:
        return Wanted(id, self.end.hash, self.entry)


class Manifest(msgspec.Struct):
    version: tuple[int, int | str]  # of the tables, and the stamp of the code that made them
    checkpoint: bytes
    stamp: str | None  # of the evidence
    files: dict[str, dict[str, File]]  # by table and part
    awaiting: dict[str, int]  # deliberations whose content may grow without a new entry, and its size so far
    unjudged: dict[str, Known] = {}  # deliberations that have changed since their rows were made, or have none
    reruns: File | None = None  # the index of subjects and questions, which grows in place


class _Sealed(msgspec.Struct):
    sha256: str
    manifest: msgspec.Raw


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]


def _ledger_folder(evidence: Evidence) -> Path:
    root = os.environ.get("UNSWAYED_CACHE")
    if not root:
        import platformdirs

        root = platformdirs.user_cache_dir("unswayed")
    return Path(root).expanduser().resolve() / _digest(evidence.ledger)


def forget(evidence: Evidence, *, but: Path | None = None) -> None:
    """Remove what is cached of this ledger, wherever it was read from."""
    for folder in _ledger_folder(evidence).glob("*"):
        if folder != but:
            with contextlib.suppress(FileNotFoundError):
                shutil.rmtree(folder)


def blank_manifest() -> Manifest:
    return Manifest((schema.VERSION, own_stamp()), b"", None, {table: {} for table in schema.TABLES}, {})


class Cache:
    """The files of one place's cache. refreshing.py decides what they hold."""

    def __init__(self, evidence: StoredLog, signers: Signers = ANYONE) -> None:
        """Who may approve and review changes the rows, so each list of signers has a cache of its own."""
        self.evidence, self.signers = evidence, signers
        lists = "" if signers == ANYONE else repr([listed and sorted(listed) for listed in signers])
        self.folder = _ledger_folder(evidence) / _digest(evidence.name + lists)
        self.reruns_file = self.folder / "reruns.sqlite"
        self.manifest = blank_manifest()

    def path(self, table: str, part: str) -> Path | None:
        file = self.manifest.files[table].get(part)
        return None if file is None else self.folder / table / file.name

    def paths(self, table: str) -> list[str]:
        return [f"{self.folder}/{table}/{file.name}" for _, file in sorted(self.manifest.files[table].items())]

    def content_size(self, id: str) -> int:
        return self.evidence.store.size(id)

    def supplied(self, manifest: Manifest) -> list[str]:
        """The deliberations that have been handed content since."""
        return [id for id, size in manifest.awaiting.items() if self.content_size(id) != size]

    def index_reruns(self) -> None:
        """Up to the evidence's end, so that a reader of one deliberation need not read every `open`."""
        self.evidence.reruns = Reruns(str(self.reruns_file))
        self.evidence.reruns.catch_up(self.evidence.store)
        status = self.reruns_file.stat()
        self.manifest.reruns = File(self.reruns_file.name, status.st_size, status.st_ctime_ns)

    def start_afresh(self) -> None:
        self.manifest = blank_manifest()
        for file in self.folder.glob(f"{self.reruns_file.name}*"):
            file.unlink()

    def load(self) -> Manifest | None:
        try:
            sealed = msgspec.json.decode((self.folder / "manifest.json").read_bytes(), type=_Sealed)
            if sha256(sealed.manifest).hexdigest() == sealed.sha256:
                return msgspec.json.decode(sealed.manifest, type=Manifest)
        except (OSError, ValueError):
            pass
        return None

    def is_intact(self, manifest: Manifest) -> bool:
        """Whether this code made its files, and nothing has touched them since."""
        listed = [(table, file) for table, files in manifest.files.items() for file in files.values()]
        listed += [(".", manifest.reruns)] if manifest.reruns else []
        try:
            return manifest.version == blank_manifest().version and all(
                (status := os.stat(f"{self.folder}/{table}/{file.name}")).st_size == file.size  # noqa: PTH116
                and status.st_ctime_ns == file.changed
                for table, file in listed
            )
        except OSError:
            return False

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """One reader at a time changes the manifest, which is saved on leaving."""
        import filelock  # slow to load, and not needed where nothing is new

        try:
            self.folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.parent.mkdir(mode=0o700, exist_ok=True)
            self.folder.mkdir(exist_ok=True)
            with filelock.FileLock(self.folder / "lock", _WAIT_SECONDS):
                yield
                self._save()
        except OSError as error:
            raise UnavailableError(
                f"cannot write the cache at {self.folder}: {error.strerror or error}. "
                "Free some space, or point UNSWAYED_CACHE at a folder that you can write to."
            ) from None

    @contextlib.contextmanager
    def writing(self, table: str, part: str) -> Iterator[Path]:
        file = self.folder / table / f"{part}-{secrets.token_hex(4)}.parquet"
        yield file
        status = file.stat()
        self.manifest.files[table][part] = File(file.name, status.st_size, status.st_ctime_ns)

    def _save(self) -> None:
        encoded = msgspec.json.encode(self.manifest)
        staged = self.folder / "manifest.new"
        staged.write_bytes(msgspec.json.encode(_Sealed(sha256(encoded).hexdigest(), msgspec.Raw(encoded))))
        staged.replace(self.folder / "manifest.json")
        current = {(table, file.name) for table, files in self.manifest.files.items() for file in files.values()}
        for file in self.folder.glob("*/*"):
            if (file.parent.name, file.name) not in current:
                file.unlink()
