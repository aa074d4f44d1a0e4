"""When two deliberations have the same subject, or the same question."""

from unswayed.common.folding import fold_case, normalize
from unswayed.format.content import SALT_BYTES

MATCHED = ("subject", "question")  # of these fields, the first that a panel has says which run it repeats


def gist(opening: bytes | None) -> bytes:
    """A field's text in NFKC, without its letters' case or the width of its spaces. Empty if there is none."""
    text = (opening or b"")[SALT_BYTES:].decode(errors="replace")
    return " ".join(fold_case(normalize(text)).split()).encode()
