"""The files that browsers load, and the rules that they run under."""

import re
from collections.abc import Mapping
from hashlib import sha256
from importlib import resources
from typing import NamedTuple

from unswayed.common.javascript import link
from unswayed.format.encoding import b64

_INLINE_SCRIPT = re.compile(rb"<script>(.*?)</script>", re.DOTALL)
_AFTER_A_LOST_MARK = re.compile(r"/(?:#|%23)(.*)", re.DOTALL)
POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; script-src 'self'"
)
NOT_FOUND = "There is no such page. If you followed a link to a panel, it has been altered: ask for it again.\n"


class Checker(NamedTuple):
    """The verifier's files: its page, and by name the modules that the server's pages share with it."""

    page: bytes
    modules: Mapping[str, bytes]


class File(NamedTuple):
    path: str
    content: bytes
    media_type: str
    policy: str = POLICY


def files(checker: Checker) -> list[File]:
    folder = resources.files(__package__) / "static"
    # Read as text, line ends are LF whatever a checkout has made of them, as they are when a browser hashes a script.
    own = {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir() if file.is_file()}
    shared = {f"modules/{name}": module.decode() for name, module in checker.modules.items()}
    page = own["index.html"].encode()
    inline = "".join(f" 'sha256-{b64(sha256(code).digest())}'" for code in _INLINE_SCRIPT.findall(page))
    return [
        File("/", page, "text/html", POLICY + inline),
        File("/static/main.js", link("main.js", (own | shared).__getitem__).encode(), "text/javascript"),
        File("/static/style.css", own["style.css"].encode(), "text/css"),
        File("/static/icon.svg", own["icon.svg"].encode(), "image/svg+xml"),
        # The checker is the same bytes everywhere, and carries its own policy.
        File("/checker", checker.page, "text/html", "frame-ancestors 'none'"),
    ]


def mended_link(path: str) -> str | None:
    """Where a link should lead whose `#` a mail program wrote as `%23`. Relative, since a proxy may add a path."""
    match = _AFTER_A_LOST_MARK.fullmatch(path)
    return match and f"./{'../' * match[1].count('/')}#{match[1]}"
