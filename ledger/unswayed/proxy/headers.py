"""The headers by which a call says whose it is, and what its deliberation is about. Their values are percent-encoded.

Unswayed-Deliberation: loan-7
Unswayed-Participant: fraud
Unswayed-Subject: applicant%2017
Unswayed-Labels: region=north,product=car%20loan
Unswayed-Panel: credit,fraud
"""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from unswayed.format.errors import InputError

DELIBERATION = "unswayed-deliberation"
NAME_HEADERS = DELIBERATION, "unswayed-participant"
SUBJECT, LABELS, PANEL = ABOUT_HEADERS = "unswayed-subject", "unswayed-labels", "unswayed-panel"


class About(NamedTuple):
    subject: str | None = None
    labels: Mapping[str, str] | None = None
    panel: tuple[str, ...] = ()  # who must answer


def encoded(text: str) -> str:
    return quote(text, safe="")


def decoded(value: str) -> str:
    """A server reads a header as Latin-1. Clients that do not percent-encode send either that or UTF-8."""
    with contextlib.suppress(UnicodeError):
        value = value.encode("latin-1").decode()
    return unquote(value.strip())


def headers_for(id: str, about: About) -> dict[str, str]:
    labels = ",".join(f"{encoded(key)}={encoded(str(value))}" for key, value in (about.labels or {}).items())
    panel = ",".join(map(encoded, about.panel))
    headers = {DELIBERATION: encoded(id), SUBJECT: encoded(about.subject or ""), LABELS: labels, PANEL: panel}
    return {name: value for name, value in headers.items() if value}


def about_in(headers: Mapping[str, str]) -> About:
    """Raises InputError."""
    labels: dict[str, str] = {}
    for pair in filter(str.strip, headers.get(LABELS, "").split(",")):
        key, equals, value = map(decoded, pair.partition("="))
        if not key or not equals or labels.setdefault(key, value) != value:
            raise InputError(
                "the header Unswayed-Labels is not a list such as region=north,product=car%20loan. "
                "Give each key once, and percent-encode any comma in a value."
            )
    panel = dict.fromkeys(filter(None, map(decoded, headers.get(PANEL, "").split(","))))
    return About(decoded(headers.get(SUBJECT, "")) or None, labels, tuple(panel))
