"""Joining the checker's files into one page. Nothing of the machine or the moment goes in, so its hash is stable."""

import re
from hashlib import sha256
from importlib.resources import files

from unswayed.common.javascript import link
from unswayed.format.encoding import b64


def _read(path: str) -> str:
    """With LF for line ends, whatever a checkout has made of them."""
    return files(__package__).joinpath(path).read_text(encoding="utf-8")


def checker_modules() -> dict[str, bytes]:
    """The format's JavaScript modules, by file name."""
    names = sorted(file.name for file in files(__package__).joinpath("modules").iterdir())
    return {name: _read(f"modules/{name}").encode() for name in names if name.endswith(".js")}


def checker_page() -> bytes:
    """One HTML file. Its content policy admits its own script and style, by their hashes, and nothing else."""
    parts = {"script": "\n" + link("page/main.js", _read), "style": "\n" + _read("page/page.css")}
    parts |= {f"{name}_hash": b64(sha256(text.encode()).digest()) for name, text in parts.items()}
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _read("page/page.html")).encode()
