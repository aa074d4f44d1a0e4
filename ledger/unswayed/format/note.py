"""Signed notes, verifier keys and cosignatures (c2sp.org/signed-note, c2sp.org/tlog-cosignature).

    note = text LF (U+2014 SP name SP base64(key id || signature) LF)+        the text ends in LF
    vkey = name "+" hex(key id) "+" base64(type || public key)
    key id = SHA-256(name LF type || public key)[:4]

Everything here raises ValueError on bytes that break these rules.
"""

import re
from dataclasses import dataclass
from hashlib import sha256

from unswayed.format.caching import cached_property
from unswayed.format.encoding import b64, unb64
from unswayed.format.signing import Signer, key_bytes, key_text, verify_signature

LOG = 0x01  # Ed25519 over the text
WITNESS = 0x04  # Ed25519 over "cosignature/v1", a time and the text
_ML_DSA = re.compile(r"[^+]+\+[0-9a-f]{8}\+B[g-v][A-Za-z0-9+/]{1749}=")  # type 0x06, and 1,312 bytes
MAX_BYTES = 1_000_000
_MAX_SIGNATURES = 100
_NAME = r"[^\s+\x00-\x1f]+"
_LINE = re.compile(f"— ({_NAME}) ([^ ]+)")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")


@dataclass(frozen=True)
class VerifierKey:
    name: str
    key: str
    type: int = LOG

    def __post_init__(self) -> None:
        if not re.fullmatch(_NAME, self.name) or len(self.name.encode()) > 255:
            raise ValueError("a key's name has 1 to 255 bytes, without spaces or `+`")

    @classmethod
    def parse(cls, vkey: str, expected: int = LOG) -> "VerifierKey":
        if _ML_DSA.fullmatch(vkey):
            raise ValueError("an ML-DSA-44 key, which is unsupported. Ask its holder for their Ed25519 key")
        # The text is never repeated in the error: people paste private keys by mistake.
        try:
            name, key_id, encoded = vkey.split("+", 2)
            raw = unb64(encoded, 33)
            parsed = cls(name, key_text(raw[1:]), raw[0])
            if parsed.id.hex() == key_id and parsed.type == expected:
                return parsed
        except ValueError:
            pass
        whose = "a ledger's" if expected == LOG else "a witness's"
        raise ValueError(f"not {whose} verifier key: expected NAME+KEYID+BASE64, whole and unchanged")

    @cached_property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + bytes([self.type]) + key_bytes(self.key)).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64(bytes([self.type]) + key_bytes(self.key))}"


@dataclass(frozen=True)
class Note:
    """A parsed note. Nothing in it is to be believed until `verify` has returned."""

    text: bytes
    signatures: tuple[tuple[str, bytes], ...]

    @classmethod
    def parse(cls, data: bytes) -> "Note":
        if len(data) > MAX_BYTES:
            raise ValueError(f"a note has at most {MAX_BYTES:,} bytes")
        whole = data.decode()
        text, gap, block = whole.rpartition("\n\n")
        if _CONTROL.search(whole) or not gap or not block.endswith("\n"):
            raise ValueError("not a signed note: expected text, an empty line and signature lines, ending in LF")
        lines = block[:-1].split("\n")
        if len(lines) > _MAX_SIGNATURES:
            raise ValueError(f"a note has at most {_MAX_SIGNATURES} signatures")
        signatures = []
        for line in lines:
            match = _LINE.fullmatch(line)
            if not match or len(payload := unb64(match[2])) < 5:
                raise ValueError("a signature line is malformed")
            signatures.append((match[1], payload))
        return cls(text.encode() + b"\n", tuple(signatures))

    def _by(self, key: VerifierKey) -> list[bytes]:
        return [payload[4:] for name, payload in self.signatures if name == key.name and payload[:4] == key.id]

    def names(self, key: VerifierKey) -> bool:
        """Whether a line claims to be by this key."""
        return bool(self._by(key))

    def verify(self, key: VerifierKey) -> int:
        """Check every line that claims to be by `key`, of which there must be one. Returns a witness's time."""
        payloads = self._by(key)
        if not payloads:
            raise ValueError(f"it has no signature by {key}")
        seconds = 0
        for payload in payloads:
            if key.type == WITNESS:
                seconds = int.from_bytes(payload[:8])
                verify_signature(key.key, b"cosignature/v1\ntime %d\n%s" % (seconds, self.text), payload[8:])
            else:
                verify_signature(key.key, self.text, payload)
        return seconds

    def lines(self, key: VerifierKey) -> bytes:
        """The first line by `key`, as it is written in a note."""
        return b"".join(_line(key, payload) for payload in self._by(key)[:1])


def _line(key: VerifierKey, signature: bytes) -> bytes:
    return f"— {key.name} {b64(key.id + signature)}\n".encode()


def sign_note(text: bytes, key: VerifierKey, signer: Signer) -> bytes:
    return text + b"\n" + _line(key, signer.sign(text))
