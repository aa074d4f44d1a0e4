"""What the reader trusts. Nothing that is found inside the evidence ever gets in here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeAlias

import msgspec

from unswayed.format.errors import InputError
from unswayed.format.note import WITNESS, VerifierKey
from unswayed.format.signing import key_bytes

_FILE_BYTES = 2**22
Keys: TypeAlias = Mapping[str, Sequence[str] | str] | Sequence[str] | str


class _File(msgspec.Struct, forbid_unknown_fields=True):
    ledger_keys: list[str] | str = []
    participants: dict[str, list[str] | str] = {}
    timestamp_roots: list[str] | str = []
    witnesses: list[str] | str = []
    witness_quorum: int | None = None
    reviewers: dict[str, list[str] | str] | list[str] | str | None = None
    approvers: dict[str, list[str] | str] | list[str] | str | None = None


def _listed(value: Sequence[str] | str) -> list[str]:
    return [item.strip() for item in ([value] if isinstance(value, str) else value)]


def named_keys(keys: Keys) -> list[tuple[str, str]]:
    """Each key with its name. That of a bare key is empty."""
    by_name = keys if isinstance(keys, Mapping) else {"": keys}
    return [(key, name) for name, theirs in by_name.items() for key in _listed(theirs)]


@dataclass(frozen=True)
class Trust:
    """The reader's own keys and roots.

    `participants` maps a name to one public key or several. `timestamp_roots` are certificates in PEM.
    `witness_quorum` is how many of the `witnesses` must have cosigned; the default is all.
    `reviewers` and `approvers` are keys, bare or by name. Where they are given, no other key counts for that.
    """

    ledger_keys: Sequence[str] = ()
    participants: Mapping[str, Sequence[str] | str] = field(default_factory=dict)
    timestamp_roots: Sequence[str] = ()
    witnesses: Sequence[str] = ()
    witness_quorum: int | None = None
    reviewers: Keys | None = None
    approvers: Keys | None = None

    def __post_init__(self) -> None:
        for table in (one for one in (self.participants, self.reviewers, self.approvers) if isinstance(one, Mapping)):
            for role in {"reviewers", "approvers"} & table.keys():  # TOML would make a person of it, and limit nobody
                raise InputError(f"`{role}` stands under a [heading]. Move it above the first heading.")
        place = "what you gave as the ledger's key"
        try:
            self._ledger_keys()
            for name in self.participants:
                place = f"the key of {name!r}"
                for key in self._participant_keys(name):
                    key_bytes(key)
            for place, keys in ("a reviewer's key", self.reviewers), ("an approver's key", self.approvers):  # noqa: B007
                for key, _ in named_keys(keys or ()):
                    key_bytes(key)
            place = "a witness"
            # A cosignature does not cover the witness's name, so one key under two names is one witness.
            if len({key.key for key in self._witnesses()}) != len(self._witnesses()):
                raise ValueError("listed twice")
        except ValueError as error:
            raise InputError(f"{place} is {error}.") from None
        if self.witness_quorum is not None and not 1 <= self.witness_quorum <= len(self._witnesses()):
            raise InputError(f"`witness_quorum` must be from 1 to the number of witnesses, {len(self._witnesses())}")
        if self.timestamp_roots:
            from unswayed.format.timestamps import load_roots

            try:
                load_roots(tuple(_listed(self.timestamp_roots)))
            except ValueError:
                raise InputError(
                    "a timestamp root is not a certificate in PEM. Convert it with `openssl x509`."
                ) from None

    def _ledger_keys(self) -> list[VerifierKey]:
        return [VerifierKey.parse(key) for key in _listed(self.ledger_keys)]

    def _participant_keys(self, name: str) -> list[str]:
        return _listed(self.participants.get(name, ()))

    def _witnesses(self) -> list[VerifierKey]:
        return [VerifierKey.parse(key, WITNESS) for key in _listed(self.witnesses)]

    def _roots(self) -> tuple[str, ...]:
        return tuple(_listed(self.timestamp_roots))

    @classmethod
    def load(cls, file: str | Path) -> Self:
        """Read a TOML file with these fields. There a root may also be the path of a PEM file, relative to it."""
        try:
            read = msgspec.toml.decode(_text(Path(file)), type=_File)
            roots = [
                root if root.startswith("-----") else _text(Path(file).parent / root)
                for root in _listed(read.timestamp_roots)
            ]
            ledger_keys, witnesses = _listed(read.ledger_keys), _listed(read.witnesses)
            trust = cls(
                ledger_keys, read.participants, roots, witnesses, read.witness_quorum, read.reviewers, read.approvers
            )
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Check the path.") from None
        except UnicodeError:
            raise InputError(f"{file}: it, or a root that it names, is not UTF-8 text. Save it as UTF-8.") from None
        except (msgspec.MsgspecError, RecursionError) as error:
            cause = re.sub(r"PRIVATE\S*", "…", str(error))
            fields = ", ".join(_File.__struct_fields__)
            raise InputError(f"{file}: {cause}. A trust file is TOML, with the fields {fields}.") from None
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        lists_signers = trust.reviewers is not None or trust.approvers is not None
        if not (trust.ledger_keys or trust.participants or trust.timestamp_roots or trust.witnesses or lists_signers):
            raise InputError(f"{file} names nobody to trust. Add `ledger_keys = [...]` at least.")
        return trust


def _text(file: Path) -> str:
    if file.stat().st_size > _FILE_BYTES:
        raise InputError(f"{file.name} is over the limit of {_FILE_BYTES >> 20} MiB. Is it the right file?")
    return file.read_text(encoding="utf-8-sig")
