"""Joining a page's modules into one script.

A page that is opened from disk cannot import, and on a weak signal one request arrives where thirty would not.
Each module keeps its own scope, as a function that returns its exports. So modules import names alone, with no `as`
and no cycle, and export by declaration.
"""

import graphlib
import posixpath
import re
from collections.abc import Callable

_IMPORT = re.compile(r'^import (?P<names>\{[^}]*\}) from "(?P<file>[^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:(?:async )?function\*?|class|const) (?P<name>[\w$]+))", re.MULTILINE)


def link(main: str, read: Callable[[str], str]) -> str:
    """`main` after all that it imports. `read` gives the source at a path."""
    needs: dict[str, list[str]] = {}
    waiting = [main]
    while waiting:
        path = waiting.pop()
        if path not in needs:
            needs[path] = [_imported(path, found) for found in _IMPORT.finditer(read(path))]
            waiting += needs[path]
    order = graphlib.TopologicalSorter(needs).static_order()
    return "const MODULES = {};\n" + "".join(_scoped(path, read(path)) for path in order)


def _imported(importer: str, found: re.Match[str]) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), found["file"]))


def _scoped(path: str, source: str) -> str:
    exports = ", ".join(found["name"] for found in _EXPORT.finditer(source))
    body = _IMPORT.sub(lambda found: f'const {found["names"]} = MODULES["{_imported(path, found)}"];', source)
    body = _EXPORT.sub(r"\1", body)
    return f'\nMODULES["{path}"] = await (async () => {{\n{body}\nreturn {{ {exports} }};\n}})();\n'
