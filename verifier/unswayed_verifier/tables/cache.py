"""The reader's own Parquet tables of a ledger, kept in step with its verified log.

    <UNSWAYED_CACHE>/<ledger>/<place>/manifest.json
                                     /<table>/<part>-<random>.parquet

A file is never changed. A refresh writes new ones, replaces the manifest in one step, and removes what that no longer
names. The manifest holds the checkpoint that the rows were verified under, so a log that stops extending it is caught.
"""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec

from unswayed.common.progress import Progress
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import IntegrityError, UnavailableError
from unswayed_verifier.sources.evidence import Evidence
from unswayed_verifier.tables import schema

_WAIT_SECONDS = 3600
_REVISION = 1  # raise it when the same ledger would give other rows, so that caches are rebuilt


class File(msgspec.Struct, array_like=True):
    name: str
    size: int
    changed: int  # st_ctime_ns, which no edit can put back


class Manifest(msgspec.Struct):
    version: tuple[int, int]
    checkpoint: bytes
    stamp: str | None
    files: dict[str, dict[str, File]]  # by table and part
    awaiting: dict[str, int]  # deliberations whose content may grow without a new entry, and its size so far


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
    return Path(root).expanduser().resolve() / _digest(evidence.keys.ledger)


def forget(evidence: Evidence) -> None:
    """Remove all that is cached of this ledger, wherever it was read from."""
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(_ledger_folder(evidence))


class Cache:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.folder = _ledger_folder(evidence) / _digest(evidence.name)
        self.manifest = self._blank()

    def _blank(self) -> Manifest:
        return Manifest((schema.VERSION, _REVISION), b"", None, {table: {} for table in schema.TABLES}, {})

    def path(self, table: str, part: str) -> Path | None:
        file = self.manifest.files[table].get(part)
        return None if file is None else self.folder / table / file.name

    def paths(self, table: str) -> list[str]:
        return [f"{self.folder}/{table}/{file.name}" for _, file in sorted(self.manifest.files[table].items())]

    @contextlib.contextmanager
    def writing(self, table: str, part: str) -> Iterator[Path]:
        file = self.folder / table / f"{part}-{secrets.token_hex(4)}.parquet"
        yield file
        status = file.stat()
        self.manifest.files[table][part] = File(file.name, status.st_size, status.st_ctime_ns)

    def content_size(self, id: str) -> int:
        return sum(len(stored.packed) for stored in self.evidence.chain(id) if isinstance(stored.packed, bytes))

    def supplied(self, manifest: Manifest) -> list[str]:
        """The deliberations that have been handed content since."""
        return [id for id, size in manifest.awaiting.items() if self.content_size(id) != size]

    def _load(self) -> Manifest | None:
        try:
            sealed = msgspec.json.decode((self.folder / "manifest.json").read_bytes(), type=_Sealed)
            if sha256(sealed.manifest).hexdigest() == sealed.sha256:
                return msgspec.json.decode(sealed.manifest, type=Manifest)
        except (OSError, ValueError):
            pass
        return None

    def _intact(self, manifest: Manifest) -> bool:
        try:
            return manifest.version == self._blank().version and all(
                (status := os.stat(f"{self.folder}/{table}/{file.name}")).st_size == file.size  # noqa: PTH116
                and status.st_ctime_ns == file.changed
                for table, files in manifest.files.items()
                for file in files.values()
            )
        except OSError:
            return False

    def _usable(self, manifest: Manifest | None) -> bool:
        if manifest is None or not self._intact(manifest):
            return False
        stamp, grown = self.evidence.stamp(), manifest.checkpoint != self.evidence.checkpoint.data
        if not self.evidence.grows:
            return stamp == manifest.stamp
        # A file that changed while its checkpoint did not has been edited, so what was verified of it no longer counts.
        return grown or None in (stamp, manifest.stamp) or stamp == manifest.stamp

    def refresh(self, progress: Progress | None = None) -> None:
        """Bring the tables up to the evidence's checkpoint, verifying whatever they do not yet stand on."""
        known = self._load()
        current = known and known.checkpoint == self.evidence.checkpoint.data and self._usable(known)
        if known and current and not self.supplied(known):
            self.manifest = known
            if self.evidence.grows:
                self.evidence.sweep(self.evidence.checkpoint)
            return
        import filelock

        try:
            self.folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.parent.mkdir(mode=0o700, exist_ok=True)
            self.folder.mkdir(exist_ok=True)
            with filelock.FileLock(self.folder / "lock", _WAIT_SECONDS):
                self._update(self._load(), progress)
        except OSError as error:
            raise UnavailableError(
                f"cannot write the cache at {self.folder}: {error.strerror or error}. "
                "Free some space, or point UNSWAYED_CACHE at a folder that you can write to."
            ) from None

    def _update(self, known: Manifest | None, progress: Progress | None) -> None:
        from unswayed_verifier.tables.refreshing import apply_changes

        evidence, stamp = self.evidence, self.evidence.stamp()
        since = Checkpoint.parse(known.checkpoint) if known else None
        if known and since and self._usable(known):
            self.manifest = known
        else:
            self.manifest = self._blank()
        rebuilding = not self.manifest.checkpoint
        runs = evidence.sweep() if rebuilding else {}
        if since is not None and (evidence.grows or not rebuilding):
            try:
                evidence.require_verified(since)
            except IntegrityError as error:
                advice = f"If you put an older copy here on purpose, delete {self.folder} and try again."
                raise type(error)(f"{error}\n{advice}", error.entry) from None
        apply_changes(self, runs if rebuilding else evidence.sweep(since), progress)
        self.manifest.checkpoint, self.manifest.stamp = evidence.checkpoint.data, stamp
        self._commit()

    def _commit(self) -> None:
        encoded = msgspec.json.encode(self.manifest)
        staged = self.folder / "manifest.new"
        staged.write_bytes(msgspec.json.encode(_Sealed(sha256(encoded).hexdigest(), msgspec.Raw(encoded))))
        staged.replace(self.folder / "manifest.json")
        for table, files in self.manifest.files.items():
            current = {file.name for file in files.values()}
            for stale in [file for file in (self.folder / table).iterdir() if file.name not in current]:
                stale.unlink()
