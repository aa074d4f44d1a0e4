"""Reading a policy's folder: each .sql file is a rule, and each spreadsheet is a table that the rules may read."""

import re
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from unswayed.common.bounded_reading import read_at_most
from unswayed.common.spreadsheet import decode
from unswayed.format.errors import InputError

_RULE_BYTES = 2**20
_SHEET_BYTES = 64 * 2**20
_SHEET_ENDINGS = (".csv", ".tsv", ".xlsx")
# A text in quotes is matched too, so that dashes within one are not taken for a comment.
_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--(?P<line>[^\r\n]*)|/\*(?P<block>.*?)(?:\*/|\Z)""", re.DOTALL)


class Folder(NamedTuple):
    """The rules by their paths within it, and the spreadsheets by the names of their tables."""

    rules: dict[str, Path]
    sheets: dict[str, list[Path]]


def read_folder(folder: Path) -> Folder:
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Name one that holds .sql files; --examples writes some.")
    found = Folder({}, {})
    for file in _files(folder):
        if file.suffix.lower() == ".sql":
            found.rules[file.relative_to(folder).as_posix()] = file
        elif file.suffix.lower() in _SHEET_ENDINGS:
            found.sheets.setdefault(sql_name(file.stem), []).append(file)
    if not found.rules:
        raise InputError(f"{folder} holds no .sql file, so nothing was checked. Add a rule; --examples writes some.")
    return found


def _files(folder: Path) -> Iterable[Path]:
    """Without hidden ones. A folder that cannot be listed is an error, or its rules would go unchecked."""
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "~$")):
            yield from _files(path) if path.is_dir() else [path]


def sql_name(name: str) -> str:
    """`Case ID` is `case_id`."""
    return re.sub(r"\W+", "_", name.lower()).strip("_")


def read_rule(file: Path) -> str:
    return decode(_read(file, _RULE_BYTES), file.name)


def read_sheet(file: Path) -> bytes:
    return _read(file, _SHEET_BYTES)


def _read(file: Path, most: int) -> bytes:
    return read_at_most(
        file, most, name=file.name, if_unreadable="Check the file and its permissions.", if_too_large="Split it."
    )


def title_of(sql: str) -> str | None:
    """The first line with words in the first comment that has one."""
    for comment in _COMMENT.finditer(sql):
        for line in (comment["line"] or comment["block"] or "").splitlines():
            if any(map(str.isalnum, line)):
                return line.strip(" \t*-")
    return None


def write_examples(folder: Path) -> list[str]:
    """Returns the files' names. It replaces none."""
    examples = sorted((resources.files("unswayed_verifier.policies") / "examples").iterdir(), key=lambda one: one.name)
    for example in (example for example in examples if (folder / example.name).exists()):
        raise InputError(f"{folder / example.name} is there already, so nothing was written. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for example in examples:
        (folder / example.name).write_bytes(example.read_bytes())
    return [example.name for example in examples]
