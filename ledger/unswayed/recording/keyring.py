"""Private keys, in a folder of their own: `UNSWAYED_KEYS`, else the user's config folder.

    private/<fingerprint>.key   PRIVATE+KEY+<label>+<key id>+<base64(0x01 || seed)>, as Go's sumdb/note writes it
    names/<hash of name>.json   {"name": ..., "key": ...}: the public key that now signs for that name

Files have mode 0600, and a key is on disk before anything is signed with it.
"""

import codecs
import os
import tempfile
from hashlib import sha256
from pathlib import Path

import msgspec

from unswayed.common.syncing import sync_folder
from unswayed.format.encoding import b64, unb64
from unswayed.format.errors import UnavailableError
from unswayed.format.note import VerifierKey
from unswayed.format.signing import Signer

_PARTICIPANT = "participant"
# Loaded now: if a program forks while one of its threads is importing the codec, the child waits for it for ever.
_ENCODING = codecs.lookup("utf-8-sig").name


class KeyringError(UnavailableError):
    """A key could not be found, read or kept. The ledger itself is fine."""


class _Named(msgspec.Struct):
    name: str
    key: str


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]


class Keyring:
    def __init__(self, folder: str | Path | None = None) -> None:
        folder = folder or os.environ.get("UNSWAYED_KEYS")
        if not folder:
            import platformdirs

            folder = platformdirs.user_config_path("unswayed") / "keys"
        self.folder = Path(folder).expanduser().resolve()
        self._signers: dict[str, Signer] = {}
        self._names: dict[str, Signer] = {}

    def generate(self, label: str = _PARTICIPANT) -> Signer:
        """A new key. A ledger's is labelled with its origin."""
        signer = Signer()
        secret = b64(b"\x01" + signer.seed)
        text = f"PRIVATE+KEY+{label}+{VerifierKey(label, signer.key).id.hex()}+{secret}\n"
        self.write(self._private(signer.key), text.encode())
        return signer

    def discard(self, signer: Signer) -> None:
        """Remove a key that never signed anything that was kept."""
        self._private(signer.key).unlink(missing_ok=True)

    def has(self, key: str) -> bool:
        return key in self._signers or self._private(key).exists()

    def holding(self, key: str, whose: str) -> Signer:
        if key not in self._signers:
            file = self._private(key)
            if not file.exists():
                raise KeyringError(
                    f"the private key of {whose} ({key}) is not in {self.folder}. Point UNSWAYED_KEYS at the folder "
                    "that has it, or restore it from a backup. Reading and verifying need no private key."
                )
            signer = self._load(file)[1]
            if signer.key != key:
                raise _unreadable(file)
            self._signers[key] = signer
        return self._signers[key]

    def key_of(self, name: str) -> str | None:
        file = self._pointer(name)
        return self._follow(file).key if file.exists() else None

    def named(self, name: str) -> Signer:
        """The key kept for a name, made on first use."""
        if name not in self._names:
            if self.key_of(name) is None:
                fresh = self.generate()
                try:
                    self.write(self._pointer(name), msgspec.json.encode(_Named(name, fresh.key)))
                except FileExistsError:  # another process was first
                    self.discard(fresh)
            self._names[name] = self.holding(self._follow(self._pointer(name)).key, name)
        return self._names[name]

    def rename(self, name: str, signer: Signer) -> None:
        """From now on this key signs for the name. The old one stays, for deliberations that are bound to it."""
        self.write(self._pointer(name), msgspec.json.encode(_Named(name, signer.key)), replace=True)
        self._names[name] = signer

    def listing(self) -> list[tuple[str, str, str]]:
        """Each key as what it is for, its name, and its public half."""
        names = {named.key: named.name for named in map(self._follow, self.folder.glob("names/*.json"))}
        return sorted(
            ("ledger", label, str(VerifierKey(label, signer.key)))
            if label != _PARTICIPANT
            else ("participant" if signer.key in names else "retired", names.get(signer.key, ""), signer.key)
            for label, signer in map(self._load, self.folder.glob("private/*.key"))
        )

    def write(self, file: Path, data: bytes, *, replace: bool = False) -> None:
        """Write a file of the folder whole and durably. Raises FileExistsError unless told to replace."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.parent.mkdir(mode=0o700, exist_ok=True)
            descriptor, staged = tempfile.mkstemp(dir=file.parent, prefix=".")  # mode 0600
            try:
                with os.fdopen(descriptor, "wb") as stream:
                    stream.write(data)
                    stream.flush()
                    os.fsync(descriptor)
                (os.replace if replace else os.link)(staged, file)
            finally:
                Path(staged).unlink(missing_ok=True)
            for folder in (file.parent, self.folder, self.folder.parent):
                sync_folder(folder)
        except OSError as error:
            if isinstance(error, FileExistsError) and file.exists():
                raise
            raise KeyringError(
                f"cannot write to the key folder {self.folder}: {error.strerror}. "
                "Point UNSWAYED_KEYS at a folder that you can write to."
            ) from None

    def _private(self, key: str) -> Path:
        return self.folder / "private" / f"{_digest(key)}.key"

    def _pointer(self, name: str) -> Path:
        return self.folder / "names" / f"{_digest(name)}.json"

    def _follow(self, file: Path) -> _Named:
        try:
            return msgspec.json.decode(file.read_bytes(), type=_Named)
        except (OSError, ValueError):
            raise _unreadable(file) from None

    def _load(self, file: Path) -> tuple[str, Signer]:
        try:
            _, _, label, _, secret = file.read_text(encoding=_ENCODING).strip().split("+", 4)
            return label, Signer(unb64(secret, 33)[1:])
        except (OSError, ValueError):
            raise _unreadable(file) from None


def _unreadable(file: Path) -> KeyringError:
    return KeyringError(f"the key file {file} is damaged or cannot be read. Restore it from a backup.")
