"""The credentials that a call itself carries, in its headers, its query or its tools' connection settings."""

import re
from collections.abc import Iterator
from typing import Any

from unswayed.capture.issued_secrets import is_a_word
from unswayed.capture.values import words

_SHORTEST = 12  # anything shorter is a stand-in, such as "ollama"
_NAMES = r"authorization|auth|(?:api|access|secret|private|subscription)[-_]?key|secret|token|password|passwd|cookie"
_NAME = re.compile(rf"(?:{_NAMES}|credentials?|connection_?string)\Z", re.IGNORECASE)
_VALUE = re.compile(rf"\s*(?:[A-Za-z]{{1,12}} +)?([!-~]{{{_SHORTEST},}})\s*")  # with its scheme, such as Bearer
# An object under one of these names is text that the model reads, so its keys say nothing of the call.
_TEXT = words("input arguments args content output response result variables")


def names_credential(name: str) -> bool:
    return bool(_NAME.search(name[-40:]))


def credentials_in(value: Any, is_credential: bool = False) -> Iterator[str]:
    """The credentials that a request's body, or a mapping of its headers, gives under names that say so."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if not _is_read_by_the_model(name, inner):
                yield from credentials_in(inner, names_credential(name))
    elif isinstance(value, list):
        for inner in value:
            yield from credentials_in(inner, is_credential)
    elif is_credential and isinstance(value, str):
        match = _VALUE.fullmatch(value)
        if match and not is_a_word(match[1]):
            yield match[1]


def _is_read_by_the_model(name: str, value: Any) -> bool:
    if not isinstance(value, dict):
        return name == "input_examples"
    is_a_schema = "properties" in value
    return name in _TEXT or is_a_schema
