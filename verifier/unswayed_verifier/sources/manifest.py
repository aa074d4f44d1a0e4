"""A pack's manifest: which deliberations a filter chose at one checkpoint. docs/format.md gives its layout. Pure."""

from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import IntegrityError, too_new
from unswayed.format.note import Note
from unswayed.format.pack import pack_text
from unswayed.format.rotation import KeyHistory
from unswayed.format.statement import Micros, parse_entry
from unswayed_verifier.core import chains, checkpoints
from unswayed_verifier.core.entries import open_entries, verify_signatures
from unswayed_verifier.core.trust import Trust

VERSION = 1
FileName = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}\Z")]  # so none leads out of the folder


class Choice(Struct, forbid_unknown_fields=True):
    """The filter. `start` and `end` are inclusive."""

    ids: list[str]
    id_patterns: list[str]
    subjects: list[str]
    labels: dict[str, str]
    start: Micros | None
    end: Micros | None


class Listed(Struct, forbid_unknown_fields=True):
    """`head` is the hash of the deliberation's last entry. One that is too large for a bundle has none."""

    id: str
    head: str
    bundle: FileName | None


class _Version(Struct):
    unswayed_pack: int


class Manifest(_Version, forbid_unknown_fields=True):
    signed: bool
    vkey: str
    rotations: list[str]  # the entries that lead from that key to the checkpoint's
    checkpoint: str
    filter: Choice
    deliberations: list[Listed]
    may_match: list[str]  # the ids of those that the filter could not read
    census: FileName | None  # it needs no hash, since the checkpoint vouches for it
    files: dict[FileName, str]  # every other file of the pack, with its SHA-256 in hex


class VerifiedManifest(NamedTuple):
    """Unless it is `signed`, only the keys and the checkpoint are verified, and the rest is anyone's word."""

    manifest: Manifest
    keys: KeyHistory
    checkpoint: Checkpoint


def verify_manifest(name: str, data: bytes, signature: bytes | None, trust: Trust) -> VerifiedManifest:
    """Raises IntegrityError."""
    try:
        version = msgspec.json.decode(data, type=_Version).unswayed_pack
        if version > VERSION:
            raise too_new(f"the pack {name}", version)
        if version != VERSION:
            raise ValueError(f"there is no format {version}")
        manifest = msgspec.json.decode(data, type=Manifest)
        checkpoint = Checkpoint.parse(manifest.checkpoint.encode())
        entries = [entry.encode() for entry in manifest.rotations]
        rotations = open_entries([(parse_entry(entry).index, entry, None) for entry in entries], {})
        verify_signatures(rotations)
        keys = chains.follow_rotations(manifest.vkey, rotations)
        if manifest.signed or signature is not None:
            _require_signature(data, signature, keys)
        bundles = [listed.bundle for listed in manifest.deliberations if listed.bundle is not None]
        if len(manifest.files.keys() & bundles) < len(bundles):
            raise ValueError("it does not give each bundle a file of its own, with a hash")
    except (ValueError, RecursionError) as error:
        raise IntegrityError(f"the manifest of {name} is cut short or altered: {error}. Ask for it again.") from None
    checkpoints.require_signed(checkpoint, keys, name)
    checkpoints.require_trusted(keys, trust)
    return VerifiedManifest(manifest, keys, checkpoint)


def _require_signature(manifest: bytes, signature: bytes | None, keys: KeyHistory) -> None:
    if signature is None:
        raise ValueError("its signature is missing")
    note = Note.parse(signature)
    note.verify(keys.current)
    if note.text != pack_text(manifest):
        raise ValueError("it is not the one that was signed")
