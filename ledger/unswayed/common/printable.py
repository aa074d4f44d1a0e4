"""Users' text made safe for a terminal."""

import re

# C0 and C1 controls but for tab and line feed, and the characters that reorder the text around them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Each control character becomes its JSON escape, so that JSON passed through here keeps its meaning."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str, limit: int = 1_000_000) -> str:
    """For a name or a quotation inside a line, where a line break would let it pose as a line of ours."""
    text = text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())
    return printable(text if len(text) <= limit else text[: limit - 1] + "…")


def encodable(text: str) -> str:
    """JSON and file names can hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
