"""Joining the checker's files into one page. Nothing of the machine or the moment goes in, so its hash is stable."""

import graphlib
import posixpath
import re
from hashlib import sha256
from importlib.resources import files

from unswayed.format.encoding import b64

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:const|class|function\*?) (\w+))", re.MULTILINE)


def _read(path: str) -> str:
    """With LF for line ends, whatever a checkout has made of them."""
    return files(__package__).joinpath(path).read_text(encoding="utf-8")


def checker_modules() -> dict[str, bytes]:
    """The format's JavaScript modules, by file name."""
    names = sorted(file.name for file in files(__package__).joinpath("modules").iterdir())
    return {name: _read(f"modules/{name}").encode() for name in names if name.endswith(".js")}


def _imported(importer: str, name: str) -> str:
    return posixpath.normpath(f"{posixpath.dirname(importer)}/{name}")


def _in_its_own_scope(path: str) -> str:
    """A module as a function that is called at once. Its imports and its exports are in `modules`."""
    source = _read(path)
    body = _IMPORT.sub(lambda line: f'const {line[1]} = modules["{_imported(path, line[2])}"];', source)
    exports = ", ".join(_EXPORT.findall(source))
    return f'\nmodules["{path}"] = (() => {{\n{_EXPORT.sub("", body)}\nreturn {{ {exports} }};\n}})();\n'


def _script(main: str) -> str:
    """A module after all that it imports, in one script: a page that is opened from disk cannot import."""
    imports: dict[str, list[str]] = {}
    waiting = [main]
    while waiting:
        path = waiting.pop()
        if path not in imports:
            imports[path] = [_imported(path, name) for _, name in _IMPORT.findall(_read(path))]
            waiting += imports[path]
    order = graphlib.TopologicalSorter(imports).static_order()
    return "\nconst modules = {};\n" + "".join(map(_in_its_own_scope, order))


def checker_page() -> bytes:
    """One HTML file. Its content policy admits its own script and style, by their hashes, and nothing else."""
    parts = {"script": _script("page/main.js"), "style": "\n" + _read("page/page.css")}
    parts |= {f"{name}_hash": b64(sha256(text.encode()).digest()) for name, text in parts.items()}
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _read("page/page.html")).encode()
