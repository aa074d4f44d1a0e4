"""When two spellings name one voice."""

import re
import unicodedata


def fold_voice(name: str) -> str:
    return re.sub(r"[\s*_`\"'“”‘’‐‑-]", "", unicodedata.normalize("NFKC", name).casefold())
