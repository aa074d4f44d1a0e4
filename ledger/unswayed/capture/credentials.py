"""Keeping credentials out of the ledger.

The first defence is that only what the model reads is recorded: no header, and of a tool only its description. This
module is the second, for a credential that turns up inside that text.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

MASK = "[credential]"
_SHORTEST = 12  # anything shorter is a stand-in, such as "ollama", and may be an ordinary word
_NAMES = r"authorization|auth|(?:api|access|secret|private|subscription)[-_]?key|secret|token|password|passwd|cookie"
_NAME = re.compile(rf"(?:{_NAMES}|credentials?|connection_?string)\Z", re.IGNORECASE)
_VALUE = re.compile(rf"\s*(?:[A-Za-z]{{1,12}} +)?([!-~]{{{_SHORTEST},}})\s*")  # with its scheme, such as Bearer
_TOKEN = rf"(?=[\w.~+/-]{{0,200}}[0-9])[\w.~+/-]{{{_SHORTEST - 1},}}[\w+/-]=*"

# Each pattern begins with a fixed word, so that long texts are searched quickly. Its group is the credential.
_KEY_PREFIXES = (
    "sk-", "sk_live_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "hf_", "gsk_", "xai-",
    "AIza", "AKIA", "ASIA", "ya29.", "eyJhbGci",
)  # fmt: skip
_KEY = r"({0}(?<![\w.-]{0})(?=[\w.-]{{0,200}}[0-9A-Z])[\w.-]{{15,}}[\w-])"
_SHAPES = {
    **{prefix: re.compile(_KEY.format(re.escape(prefix)), re.ASCII) for prefix in _KEY_PREFIXES},
    "Bearer ": re.compile(rf"Bearer +({_TOKEN})", re.ASCII),
    "://": re.compile(r"://[^\s/:@]{0,200}:([^\s/@]{1,200})@"),
    "PRIVATE KEY": re.compile(r"PRIVATE KEY-----((?:[A-Za-z0-9+/=\s]|\\n){40,})"),
}
# `api_key=…` and `"token": "…"`, in any letter case. It is matched from the separator, for the same reason.
_ASSIGNED = re.compile(rf"[:=][ \\\"']{{0,6}}(?:(?:Basic|Bearer|Token) )?({_TOKEN})(?![\w(])", re.ASCII)
_ASSIGNED_TO = re.compile(rf"(?:{_NAMES}|[?&]key|[?&]sig)[ \\\"']{{0,4}}\Z", re.IGNORECASE)


def names_credential(name: str) -> bool:
    return bool(_NAME.search(name[-40:]))


def credentials_in(value: Any, is_credential: bool = False) -> Iterator[str]:
    """The credentials that a request's body, or a mapping of its headers, gives under names that say so."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if not (name == "input" and isinstance(inner, dict)):  # a tool's arguments are text, and masked as such
                yield from credentials_in(inner, names_credential(name))
    elif isinstance(value, list):
        for inner in value:
            yield from credentials_in(inner, is_credential)
    elif is_credential and isinstance(value, str) and (match := _VALUE.fullmatch(value)):
        yield match[1]


def masked(text: str, known: Collection[str] = ()) -> str:
    """The text without the credentials that are known, and without anything that has the shape of one."""
    if len(text) < _SHORTEST:
        return text
    for credential in sorted(known, key=len, reverse=True):
        text = text.replace(credential, MASK)
    for start, shape in _SHAPES.items():
        if start in text:
            text = shape.sub(_mask, text)
    return _ASSIGNED.sub(_mask_if_named, text)


def _mask(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start(1)] + MASK + match.string[match.end(1) : match.end()]


def _mask_if_named(match: re.Match[str]) -> str:
    name = match.string[max(match.start() - 30, 0) : match.start()]
    return _mask(match) if _ASSIGNED_TO.search(name) else match[0]
