"""When two deliberations have the same subject, or the same question."""

from unswayed.format.content import SALT_BYTES

MATCHED = ("subject", "question")  # of these fields, the first that a panel has says which run it repeats


def gist(opening: bytes | None) -> bytes:
    """A field's text without the case of ASCII's letters or the width of its spaces. Empty if there is none."""
    return b" ".join((opening or b"")[SALT_BYTES:].lower().split())
