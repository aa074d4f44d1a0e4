"""Checkpoints and proof files (c2sp.org/tlog-checkpoint, c2sp.org/tlog-proof).

    checkpoint text = origin LF size LF base64(root) LF
    proof file      = "c2sp.org/tlog-proof@v1" LF "index " i LF (base64(hash) LF)* LF signed checkpoint

Everything here raises ValueError on bytes that break these rules.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from unswayed.format.encoding import b64, unb64
from unswayed.format.merkle import leaf_hash, verify_inclusion
from unswayed.format.note import Note, VerifierKey, sign_note
from unswayed.format.signing import Signer

_DECIMAL = "0|[1-9][0-9]{0,17}"
_TEXT = re.compile(f"([^\n]+)\n({_DECIMAL})\n([^\n]+)\n(?:[^\n]+\n)*")
_PROOF = re.compile(f"c2sp\\.org/tlog-proof@v1\n(?:extra [^\n]*\n)?index ({_DECIMAL})((?:\n[^\n]{{44}}){{0,63}})")


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes
    note: Note
    data: bytes

    @classmethod
    def parse(cls, data: bytes) -> "Checkpoint":
        """Read a checkpoint without checking who signed it."""
        note = Note.parse(data)
        match = _TEXT.fullmatch(note.text.decode())
        if not match:
            raise ValueError("not a checkpoint: expected an origin, a size and a root hash")
        return cls(match[1], int(match[2]), unb64(match[3], 32), note, data)

    def verify(self, key: VerifierKey) -> None:
        self.note.verify(key)
        if self.origin != key.name:
            raise ValueError(f"it is for the log {self.origin!r}, not {key.name!r}")


def sign_checkpoint(size: int, root: bytes, key: VerifierKey, signer: Signer) -> bytes:
    return sign_note(f"{key.name}\n{size}\n{b64(root)}\n".encode(), key, signer)


def write_proof(index: int, path: Sequence[bytes], checkpoint: bytes) -> bytes:
    hashes = "".join(f"{b64(item)}\n" for item in path)
    return f"c2sp.org/tlog-proof@v1\nindex {index}\n{hashes}\n".encode() + checkpoint


def verify_proof(proof: bytes, entry: bytes, key: VerifierKey) -> tuple[int, Checkpoint]:
    """Check that a proof file puts `entry` in a checkpoint that `key` signed. Returns its index and the checkpoint."""
    head, _, signed = proof.partition(b"\n\n")
    match = _PROOF.fullmatch(head.decode())
    if not match:
        raise ValueError("not a tlog-proof file")
    checkpoint = Checkpoint.parse(signed)
    checkpoint.verify(key)
    path = [unb64(line, 32) for line in match[2].split()]
    verify_inclusion(int(match[1]), checkpoint.size, leaf_hash(entry), path, checkpoint.root)
    return int(match[1]), checkpoint
