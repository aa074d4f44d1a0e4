"""A ledger that signs whatever it is told to. It follows docs/format.md, and shares no code with Unswayed.

An event is a dict of a statement's fields, which replace the right ones; None leaves a field out. A value may be a
function of the log so far. These keys are instructions instead:

    by        whose key is the author; the default is the ledger's
    content   the texts to commit to. Bytes are taken as they are
    sign      a function from the message to the signature
    entry     fields of the entry, to replace the right ones
    spell     a function on the entry's text
    withhold  the fields to declare withheld
    omit      the fields to leave out without a word

Every key is derived from a name, so none is secret.
"""

import base64
import functools
import hashlib
import json
from collections.abc import Callable
from typing import Any

from nacl.signing import SigningKey

Event = dict[str, Any]
Json = dict[str, Any]
ORIGIN = "example.com/conformance"
_INSTRUCTIONS = ("by", "content", "sign", "entry", "spell", "withhold", "omit")
_JSON_EVEN_AS_TEXT = ("prompt", "stances")


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def sha256(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


@functools.cache
def secret(name: str) -> SigningKey:
    return SigningKey(sha256(name.encode()))


def key(name: str) -> str:
    return "ed25519:" + b64(bytes(secret(name).verify_key))


def sign(name: str, message: bytes) -> bytes:
    return secret(name).sign(message).signature


def vkey(name: str, origin: str = ORIGIN, type: bytes = b"\x01") -> str:
    typed = type + bytes(secret(name).verify_key)
    key_id = sha256(origin.encode(), b"\n", typed)[:4]
    return f"{origin}+{key_id.hex()}+{b64(typed)}"


def signature_line(verifier_key: str, signature: bytes) -> str:
    origin, key_id, _ = verifier_key.split("+", 2)
    return f"\u2014 {origin} {b64(bytes.fromhex(key_id) + signature)}\n"


def _split(size: int) -> int:
    return 1 << ((size - 1).bit_length() - 1)


def root(leaves: list[bytes]) -> bytes:
    if len(leaves) < 2:
        return leaves[0] if leaves else sha256()
    middle = _split(len(leaves))
    return sha256(b"\x01", root(leaves[:middle]), root(leaves[middle:]))


def _inclusion(index: int, leaves: list[bytes]) -> list[bytes]:
    if len(leaves) == 1:
        return []
    middle = _split(len(leaves))
    if index < middle:
        return [*_inclusion(index, leaves[:middle]), root(leaves[middle:])]
    return [*_inclusion(index - middle, leaves[middle:]), root(leaves[:middle])]


def _consistency(old: int, leaves: list[bytes], whole: bool = True) -> list[bytes]:
    if old == len(leaves):
        return [] if whole else [root(leaves)]
    middle = _split(len(leaves))
    if old <= middle:
        return [*_consistency(old, leaves[:middle], whole), root(leaves[middle:])]
    return [*_consistency(old - middle, leaves[middle:], False), root(leaves[:middle])]


def _bytes_of(field: str, value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    is_text = isinstance(value, str) and field not in _JSON_EVEN_AS_TEXT
    return value.encode() if is_text else json.dumps(value, ensure_ascii=False).encode()


def _commitment(statement: Json, field: str, salt: bytes, data: bytes) -> str:
    parts = (str(statement.get("id", "")).encode(), str(statement.get("author")).encode(), field.encode(), salt, data)
    return b64(sha256(b"unswayed commitment v1\n", *(len(part).to_bytes(4) + part for part in parts)))


class Log:
    def __init__(self, events: list[Event]) -> None:
        self.signer = "ledger"
        self.id = b64(sha256(b"unswayed ledger v1\n", vkey("ledger").encode()))
        self.leaves: list[bytes] = []
        self.hashes: dict[str | None, list[str]] = {}  # by deliberation
        self.items: dict[str | None, list[Json]] = {}
        self._sizes: set[int] = set()  # of the checkpoints that were handed out
        for event in events:
            self.append(event)

    def _resolved(self, fields: Json) -> Json:
        values = {name: value(self) if callable(value) else value for name, value in fields.items()}
        return {name: value for name, value in values.items() if value is not None}

    def append(self, event: Event) -> None:
        id, by = event.get("id", "panel"), event.get("by", self.signer)
        hashes = self.hashes.setdefault(id, [])
        statement = {"v": 1, "author": key(by), "id": id, "ledger": self.id}
        if hashes and id is not None:
            statement |= {"ledger": None, "open": hashes[0], "seen": hashes[-1], "after": len(hashes) - 1}
        statement = self._resolved(statement | {name: event[name] for name in event if name not in _INSTRUCTIONS})
        openings = self._commit(statement, self._resolved(event.get("content", {})))

        signing: Callable[[bytes], bytes] = event.get("sign", functools.partial(sign, by))
        signature = b64(signing(b"unswayed statement v1\n" + canonical(statement).encode()))
        index, prev = len(self.leaves), hashes[-1] if hashes else None
        entry = {"index": index, "number": len(hashes), "prev": prev, "time": 1_772_357_400_000_000 + index}
        entry = self._resolved(entry | {"signature": signature, "statement": statement} | event.get("entry", {}))
        text = event.get("spell", str)(canonical(entry))
        self.leaves.append(sha256(b"\x00", text.encode()))
        hashes.append(b64(self.leaves[-1]))

        left_out = [*event.get("withhold", ()), *event.get("omit", ())]
        content = {field: opening for field, opening in openings.items() if field not in left_out}
        item = {"index": index, "entry": text, "content": content, "withheld": list(event.get("withhold", ()))}
        self.items.setdefault(id, []).append({name: value for name, value in item.items() if value not in ({}, [])})

    def _commit(self, statement: Json, content: Json) -> Json:
        openings = {}
        for field, value in content.items():
            data = _bytes_of(field, value)
            salt = sha256(str(statement.get("seen")).encode(), field.encode())
            statement.setdefault("content", {})[field] = _commitment(statement, field, salt, data)
            openings[field] = {"salt": b64(salt), "value": data.decode()}
        return openings

    def rotate(self, old: str, new: str, **changes: Any) -> None:
        consent = b64(sign(new, f"unswayed rotation v1\n{self.id}\n{key(old)}\n".encode()))
        self.append({"kind": "rotation", "id": None, "by": old, "key": key(new), "consent": consent} | changes)
        if old == self.signer:
            self.signer = new

    def checkpoint(self, by: str | None = None, text: str | None = None) -> str:
        self._sizes.add(len(self.leaves))
        text = text or f"{ORIGIN}\n{len(self.leaves)}\n{b64(root(self.leaves))}\n"
        return f"{text}\n" + signature_line(vkey(by or self.signer), sign(by or self.signer, text.encode()))

    def _proven(self, id: str | None) -> list[Json]:
        items = self.items.get(id, [])
        return [item | {"proof": list(map(b64, _inclusion(item["index"], self.leaves)))} for item in items]

    def bundle(self, id: str = "panel", by: str | None = None) -> Json:
        sizes = sorted(self._sizes - {0, len(self.leaves)})
        return {
            "unswayed_bundle": 1,
            "id": id,
            "vkey": vkey("ledger"),
            "checkpoint": self.checkpoint(by),
            "entries": self._proven(id),
            "previous": self._proven("earlier"),
            "ledger": self._proven(None),
            "consistency": {
                str(size): [b64(root(self.leaves[:size])), list(map(b64, _consistency(size, self.leaves)))]
                for size in sizes
            },
        }

    def receipts(self, name: str, number: int, by: str | None = None) -> Json:
        """A receipt file for one entry of the panel."""
        item = self._proven("panel")[number]
        lines = ["c2sp.org/tlog-proof@v1", f"index {item['index']}", *item["proof"], "", self.checkpoint(by)]
        receipt = {"entry": item["entry"], "proof": "\n".join(lines)}
        rotations = {"rotations": [item["entry"] for item in self.items[None]]} if None in self.items else {}
        return {"vkey": vkey("ledger"), "name": name, "key": key(name), "receipts": [receipt]} | rotations
