"""Who is calling, which route of the provider they want, and where that is upstream.

    /DELIBERATION/PARTICIPANT/v1/chat/completions

A header may stand in for either name, or both, and `v1` may be left out.
"""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

import httpx

from unswayed.format.errors import InputError

NAME_HEADERS = ("unswayed-deliberation", "unswayed-participant")
GENERATING = ("chat/completions", "completions", "responses", "messages")
# Any route that is not listed is refused, since it might generate text that we would not record.
_PASSING = {
    "GET": re.compile(r"models(/[\w:@%+-][\w.:@%+-]*)*"),
    "POST": re.compile("embeddings|moderations|messages/count_tokens|responses/input_tokens"),
}


@dataclass(frozen=True)
class Call:
    route: str
    deliberation: str | None
    participant: str | None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def parse_call(method: str, raw_path: str, headers: Mapping[str, str]) -> Call | None:
    """None for a route that the proxy does not serve. Raises InputError."""
    segments = [segment for segment in raw_path.split("/") if segment]
    # Names may be spelt like routes, so `v1` decides where it can.
    for start in [n + 1 for n in (2, 1, 0) if segments[n : n + 1] == ["v1"]] or range(3):
        route = "/".join(segments[start:])
        recorded = method == "POST" and route in (*GENERATING, "close")
        if recorded or (method in _PASSING and _PASSING[method].fullmatch(route) and ".." not in unquote(route)):
            names = segments[: start - 1] if start and segments[start - 1] == "v1" else segments[:start]
            return Call(route, *_names(list(map(unquote, names)), headers))
    return None


def _names(in_path: list[str], headers: Mapping[str, str]) -> list[str | None]:
    stated = [unquote(headers[key].encode("latin-1")) if key in headers else None for key in NAME_HEADERS]
    if len(in_path) == 1 and stated[0] is not None and stated[1] is None and in_path != stated[:1]:
        return [stated[0], in_path[0]]
    names: list[str | None] = []
    for header, given, found in zip(NAME_HEADERS, stated, [*in_path, None, None], strict=False):
        if None not in (given, found) and given != found:
            raise InputError(f"the path names {found!r} and the header {header} names {given!r}. Leave one out.")
        names.append(given or found)
    return names


class Upstream:
    """The provider's base URL, as its own SDK takes it: with `/v1` or without."""

    def __init__(self, base: str) -> None:
        try:
            self.base = url = httpx.URL(base.strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("the upstream is not an http or https URL. Write it as https://api.openai.com/v1.")
        if url.userinfo:
            raise InputError("the upstream's URL holds a password. Let each caller send its own credentials.")
        self.name = url.netloc.decode()  # safe to show, which the path and the query may not be

    def url(self, route: str, query: bytes) -> httpx.URL:
        path, _, fixed = self.base.raw_path.partition(b"?")
        path = path.rstrip(b"/")
        if not path or (route.startswith("messages") and not path.endswith(b"/v1")):
            path += b"/v1"
        query = b"&".join(filter(None, (fixed, query)))
        return self.base.copy_with(raw_path=path + b"/" + route.encode() + (b"?" + query if query else b""))
