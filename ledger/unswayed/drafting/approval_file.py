"""The approval file, in TOML: reading it, with the line of any fault, and writing its tables."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import astuple

from unswayed.drafting.events import Approval
from unswayed.drafting.templates import RUNNER, first_fault
from unswayed.format import limits
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import MessageTemplate, OpeningTemplate, Templates

_KEYS = "The file takes `by`, `sources`, `fields`, [[opening]] (`of`, `messages`) and [[message]] (`role`, `text`)."
_MISPLACED = re.compile(r"unknown field `(by|sources|fields)`")
_TABLE_AT_FAULT = re.compile(r"`\$\.(opening|message)\[([0-9]+)\]")
_KEY_AT_FAULT = re.compile(r"`(?:\$\.)?([\w-]+)")
_UNSHOWN = re.compile("[\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")  # a reader must see all that is there


@dataclass(frozen=True)
class Approved:
    """An approval that is not yet signed into any deliberation. `file` and `text` are where it was read from."""

    by: str
    templates: Templates = field(default_factory=Templates)
    file: str = ""
    text: str = ""

    def fields(self) -> dict[str, Any]:
        return {"by": self.by, **msgspec.structs.asdict(self.templates)}

    def event(self, id: str) -> Approval:
        return Approval(id=id, **self.fields())

    def line_of(self, table: str, number: int) -> int:
        return _line_of(self.text, table, number)


def read_approved(path: str | PathLike[str], *, by: str | None = None) -> Approved:
    """`by` overrides the file's name for the approver. Raises InputError, with the line."""
    file = Path(path)
    try:
        if file.stat().st_size > limits.EVENT_BYTES:
            raise InputError(f"{file}: an approval has at most {limits.EVENT_BYTES >> 20} MiB. Use one for each panel.")
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Write an approval with `unswayed approve -o FILE`.") from None
    except UnicodeError:
        raise InputError(f"{file}: the text is not UTF-8. Save it as UTF-8.") from None
    return parse_approved(text, str(file), by=by)


def parse_approved(text: str, file: str, *, by: str | None = None) -> Approved:
    try:
        keys = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file}: it is not valid TOML: {error}. Mend that line.") from None
    written_by = keys.pop("by", None)
    try:
        templates = msgspec.convert(keys, Templates)
    except msgspec.ValidationError as error:
        misplaced = _MISPLACED.search(str(error))
        cause = f"`{misplaced[1]}` is in a table. Move it above the first one." if misplaced else f"{error}. {_KEYS}"
        raise InputError(f"{file}, line {_line_at_fault(text, str(error))}: {cause}") from None
    if fault := first_fault(templates):
        line = _line_of(text, fault.table, fault.number, fault.blank)
        raise InputError(f"{file}, line {line}: {fault.message}")
    by = by or written_by
    if not isinstance(by, str) or by.strip() in ("", RUNNER) or len(by) > limits.NAME_CHARS:
        raise InputError(f'{file}, line 1: it names no approver. Begin it with a line such as: by = "dee"')
    return Approved(by, templates, file, text)


def _line_of(text: str, table: str, number: int, within: str = "") -> int:
    """Where a table starts or, from there on, where some text stands."""
    headers = list(re.finditer(rf"^[ \t]*\[\[[ \t]*{table}[ \t]*\]\]", text, re.MULTILINE))
    start = headers[number].start() if number < len(headers) else 0
    return text.count("\n", 0, max(text.find(within, start), start)) + 1


def _line_at_fault(text: str, complaint: str) -> int:
    if table := _TABLE_AT_FAULT.search(complaint):
        unknown = re.search(r"unknown field `([^`]+)`", complaint)
        return _line_of(text, table[1], int(table[2]), unknown[1] if unknown else "")
    key = _KEY_AT_FAULT.search(complaint.rpartition(" - at ")[2])
    found = re.search(rf"^[ \t\[]*{key[1]}\b", text, re.MULTILINE) if key else None
    return text.count("\n", 0, found.start() if found else 0) + 1


def written(by: str, templates: Templates) -> str:
    """A whole file."""
    head = f"by = {_string(by)}\nsources = [{', '.join(map(_string, templates.sources))}]\n"
    if templates.fields:
        head += f"fields = [{', '.join(map(_string, templates.fields))}]\n"
    return head + _tables(templates)


def joined(one: Templates, other: Templates) -> Templates:
    return Templates(*(ours + theirs for ours, theirs in zip(astuple(one), astuple(other), strict=True)))


def extended(approved: Approved, more: Templates) -> str:
    """The file with more in it, and its approver's name up to date. Comments and layout stay where they can."""
    whole = joined(approved.templates, more)
    if not approved.text:
        return written(approved.by, whole)
    first_table = re.search(r"^[ \t]*\[\[", approved.text, re.MULTILINE)
    head, tables = (
        (approved.text[: first_table.start()], approved.text[first_table.start() :])
        if first_table
        else (
            approved.text,
            "",
        )
    )
    head = _with_key(head, "sources", r"\[[^\]]*\]", f"[{', '.join(map(_string, whole.sources))}]")
    head = _with_key(head, "by", r"""(?:"(?:[^"\\]|\\.)*"|'[^']*')""", _string(approved.by))
    text = (head + tables).rstrip("\n") + "\n" + _tables(more)
    try:
        if parse_approved(text, approved.file).templates == whole:
            return text
    except InputError:
        pass  # TOML cannot add a table to a list that was written inline
    return written(approved.by, whole)


def _with_key(head: str, key: str, old_value: str, value: str) -> str:
    pattern = rf"^[ \t]*{key}[ \t]*=[ \t]*{old_value}"
    changed, count = re.subn(pattern, lambda _: f"{key} = {value}", head, count=1, flags=re.MULTILINE)
    return changed if count else f"{key} = {value}\n{head}"


def _tables(templates: Templates) -> str:
    messages = (f"\n[[message]]\n{_message(message)}" for message in templates.message)
    return "".join([*map(_opening, templates.opening), *messages])


def _opening(opening: OpeningTemplate) -> str:
    of = "" if opening.of is None else f"of = {_string(opening.of)}\n"
    return f"\n[[opening]]\n{of}" + "".join(f"[[opening.messages]]\n{_message(one)}" for one in opening.messages)


def _message(message: MessageTemplate) -> str:
    name = "" if message.name is None else f"name = {_string(message.name)}\n"
    return f"role = {_string(message.role)}\n{name}text = {_text(message.text)}\n"


def _text(text: str) -> str:
    """Line by line and without escapes, where TOML allows that, so that a change to a prompt reads well in a diff."""
    is_plain = "'''" not in text and not text.endswith("'") and not re.search("[\x00-\x08\x0b-\x1f]", text)
    if is_plain and not _UNSHOWN.search(text) and ("\n" in text or '"' in text):
        return f"'''\n{text}'''"
    return _string(text)


def _string(text: str) -> str:
    return _UNSHOWN.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))
