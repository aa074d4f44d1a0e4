"""Replacing the secrets in an event's text with placeholders, under a warning.

The first defence is that only what the model reads is recorded: no header, and of a tool only its description. This
is the second, for a secret that turns up inside that text.

    placeholder = "[credential " + hex(HMAC-SHA256(key, deliberation's id || 0x00 || secret))[:12] + "]"

So texts that were equal stay equal, and texts that differed still differ. The key is never in the ledger, so a reader
can neither test a guess at a secret nor follow one from deliberation to deliberation.
"""

import hmac
import re
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

import msgspec

from unswayed.capture.issued_secrets import Secret, issued_secrets
from unswayed.drafting.events import Event
from unswayed.format.vocabulary import Message

E = TypeVar("E", bound=Event)

_SHORTEST_TEXT = 8  # that can hold a secret
_FIELDS = (
    "subject", "labels", "cancelled",
    "question", "prompt", "text", "stance", "truth", "outcome", "reason", "model", "tool", "prompt_gap", "opaque",
    "run",
)  # fmt: skip
_PLACEHOLDER = re.compile(r"\[credential [0-9a-f]{12}\]")
_PLACEHOLDERS_NAMED = 5  # in one warning
_CLEAN_KEPT = 2**15
_clean: set[int] = set()  # the hashes of messages that have no issued secret


def masked(event: E, key: bytes, credentials: Collection[str] = ()) -> E:
    """The event without these credentials, and without anything that is surely an issued secret."""
    mask = _Mask(key, event.id, credentials)
    changes = {name: mask.value(value) for name in _FIELDS if (value := getattr(event, name, None))}
    return _warned(msgspec.structs.replace(event, **changes), list(mask.placeholders)) if mask.placeholders else event


def masked_value(value: Any, key: bytes, id: str, credentials: Collection[str]) -> Any:
    """The same for JSON that events will be made of later. Pass each of those to `with_warning`."""
    return _Mask(key, id, credentials).value(value)


def with_warning(event: E) -> E:
    placeholders = list(dict.fromkeys(_PLACEHOLDER.findall(msgspec.json.encode(event).decode())))
    return _warned(event, placeholders) if placeholders else event


def _warned(event: E, placeholders: list[str]) -> E:
    named = ", ".join(placeholders[:_PLACEHOLDERS_NAMED])
    more = " and more" if len(placeholders) > _PLACEHOLDERS_NAMED else ""
    warning = f"a secret was masked, so the text is not exactly what was sent: see {named}{more}"
    return msgspec.structs.replace(event, caveat="; ".join(filter(None, [event.caveat, warning])))


def _has_an_issued_secret(message: Message) -> bool:
    if hash(message) in _clean:
        return False
    texts = message.role, message.name or "", message.content
    if any(any(issued_secrets(text)) for text in texts if len(text) >= _SHORTEST_TEXT):
        return True
    if len(_clean) >= _CLEAN_KEPT:
        _clean.clear()
    _clean.add(hash(message))
    return False


class _Mask:
    def __init__(self, key: bytes, id: str, credentials: Collection[str]) -> None:
        self._key, self._id, self._credentials = key, id, credentials
        self.placeholders: dict[str, None] = {}  # those that were used, in order

    def value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, list) and all(isinstance(inner, Message) for inner in value):
            return self._prompt(value)
        if isinstance(value, list):
            return [self.value(inner) for inner in value]
        if isinstance(value, dict):
            return {name: self.value(inner) for name, inner in value.items()}
        if isinstance(value, msgspec.Struct):
            return msgspec.structs.replace(value, **self.value(msgspec.structs.asdict(value)))
        return value

    def _prompt(self, messages: list[Message]) -> list[Message]:
        """Quickly, since each prompt repeats most of the one before."""
        whole = "\0".join([f"{one.role}\0{one.name}\0{one.content}" for one in messages])
        has_a_credential = any(credential in whole for credential in self._credentials)
        return [self.value(one) if has_a_credential or _has_an_issued_secret(one) else one for one in messages]

    def _text(self, text: str) -> str:
        if len(text) < _SHORTEST_TEXT:
            return text
        found = [*issued_secrets(text), *self._credentials_in(text)]
        pieces, done = [], 0
        # Of two that start together the longer goes first, and covers the other.
        for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
            if secret.end > done:
                pieces += [text[done : secret.start], self._placeholder(secret.value)]
                done = secret.end
        return "".join([*pieces, text[done:]])

    def _credentials_in(self, text: str) -> Iterator[Secret]:
        for credential in self._credentials:
            if credential in text:
                for match in re.finditer(re.escape(credential), text):
                    yield Secret(match.start(), match.end(), credential)

    def _placeholder(self, secret: str) -> str:
        tag = hmac.digest(self._key, f"{self._id}\0{secret}".encode(errors="replace"), "sha256")
        placeholder = f"[credential {tag.hex()[:12]}]"
        self.placeholders[placeholder] = None
        return placeholder
