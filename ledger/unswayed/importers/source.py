"""A file's bytes as the formats' modules see them, with what the user said about it."""

import contextlib
import json
import logging
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from unswayed.capture.values import load_json
from unswayed.common.spreadsheet import decode
from unswayed.common.workbook import Record, is_workbook, read_sheets
from unswayed.format.caching import cached_property
from unswayed.format.errors import InputError

DateOrder = Literal["dmy", "mdy"]

_JSON_START = re.compile(r"[\s\ufeff]*(\{|\[\s*([\[\]{\"]|\Z))")
_log = logging.getLogger(__name__)


class UnrecognisedError(InputError):
    """The file is sound, as far as one can tell, but is no transcript that we know."""


@dataclass
class Source:
    data: bytes
    name: str
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    rows: str | None = None
    moderators: Collection[str] = ()
    in_order: bool = False
    agent_from: str | None = None
    is_a_trial: bool = False  # it is read only to see whether it can be

    def warn(self, message: str) -> None:
        if not self.is_a_trial:
            _log.warning("%s: %s", self.name, message)

    @property
    def is_archive(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def sheets(self) -> dict[str, list[Record]]:
        """Empty unless the file is a workbook."""
        return read_sheets(self.data, self.name) if is_workbook(self.data) else {}

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.name)

    @cached_property
    def is_json(self) -> bool:
        return not self.is_archive and bool(_JSON_START.match(self.text))

    @cached_property
    def documents(self) -> list[Any]:
        try:
            return load_json(self.text)
        except json.JSONDecodeError as error:
            raise InputError(
                f"line {error.lineno}, column {error.colno}: the JSON is damaged or cut short ({error.msg}). "
                "Export the file again."
            ) from None
        except ValueError:
            raise InputError("the JSON holds a number of thousands of digits. Export the file again.") from None

    @property
    def roots(self) -> list[tuple[str, Any]]:
        """Each document with the start of its JSON paths."""
        if len(self.documents) == 1:
            return [("$", self.documents[0])]
        return [(f"document {number}, $", document) for number, document in enumerate(self.documents, 1)]

    @cached_property
    def first(self) -> Any:
        """The first JSON document, by which the format is recognised, or None. What follows it may be damaged."""
        if not self.is_json:
            return None
        with contextlib.suppress(InputError):
            return self.documents[0]
        try:
            return json.JSONDecoder().raw_decode(self.text.lstrip("\ufeff \t\r\n"))[0]
        except ValueError:
            return None
