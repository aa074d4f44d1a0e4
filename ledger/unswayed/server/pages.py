"""The files that browsers load, and the rules that they run under."""

import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from importlib import resources
from typing import NamedTuple

from unswayed.format.encoding import b64

_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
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


def files(checker: Checker) -> Iterator[File]:
    for file in (resources.files(__package__) / "static").iterdir():
        if file.name == "index.html":
            page = file.read_bytes()
            allowed = "".join(f" 'sha256-{b64(sha256(code).digest())}'" for code in _INLINE_SCRIPT.findall(page))
            yield File("/", page, _MEDIA_TYPES["html"], POLICY + allowed)
        elif media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            yield File(f"/static/{file.name}", file.read_bytes(), media_type)
    for name, module in checker.modules.items():
        yield File(f"/static/modules/{name}", module, _MEDIA_TYPES["js"])
    # The checker is the same bytes everywhere, and carries its own policy.
    yield File("/checker", checker.page, _MEDIA_TYPES["html"], "frame-ancestors 'none'")


def mended_link(path: str) -> str | None:
    """Where a link should lead whose `#` a mail program wrote as `%23`. Relative, since a proxy may add a path."""
    match = _AFTER_A_LOST_MARK.fullmatch(path)
    return match and f"./{'../' * match[1].count('/')}#{match[1]}"
