"""When two short texts, such as stances or survey answers, are the same."""

import unicodedata


def fold(text: str) -> str:
    """Case and spacing aside, as gate G4 compares stances."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
