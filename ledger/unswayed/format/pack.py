"""What the ledger's key signs of an audit pack: a signed note (note.py) with the text

    "unswayed pack v1" LF base64(SHA-256(the manifest's bytes)) LF

No checkpoint has that text, since a checkpoint's second line is a number.
"""

from hashlib import sha256

from unswayed.format.encoding import b64


def pack_text(manifest: bytes) -> bytes:
    return f"unswayed pack v1\n{b64(sha256(manifest).digest())}\n".encode()
