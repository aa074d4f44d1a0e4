"""Who is calling, which route of the provider they want, and where that is upstream.

    /DELIBERATION/PARTICIPANT/v1/chat/completions

A header may stand in for either name, or both, and `v1` may be left out. Azure's clients put `openai`,
`openai/v1` or `openai/deployments/NAME` before the route.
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
_AZURE = re.compile(r"((?:openai/)?deployments/[\w%+-][\w.:@%+-]*|openai/v1|openai)/")


@dataclass(frozen=True)
class Call:
    route: str
    deliberation: str | None
    participant: str | None
    azure: str = ""  # what an Azure client put before the route


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def parse_call(method: str, raw_path: str, headers: Mapping[str, str]) -> Call | None:
    """None for a route that the proxy does not serve. Raises InputError."""
    segments, azure = _without_azure([segment for segment in raw_path.split("/") if segment], headers)
    # Names may be spelt like routes, so `v1` decides where it can.
    for start in [n + 1 for n in (2, 1, 0) if segments[n : n + 1] == ["v1"]] or range(3):
        route = "/".join(segments[start:])
        recorded = method == "POST" and route in (*GENERATING, "close")
        if recorded or (method in _PASSING and _PASSING[method].fullmatch(route) and ".." not in unquote(route)):
            names = segments[: start - 1] if start and segments[start - 1] == "v1" else segments[:start]
            deliberation, participant = _names(list(map(unquote, names)), headers)
            return Call(route, deliberation, participant, azure)
    return None


def _without_azure(segments: list[str], headers: Mapping[str, str]) -> tuple[list[str], str]:
    """The names come first, so a participant may be called `openai`."""
    names = sum(header not in headers for header in NAME_HEADERS)
    for start in range(names, min(len(segments), len(NAME_HEADERS) + 2)):
        rest = "/".join(segments[start:])
        if (azure := _AZURE.match(rest)) and ".." not in unquote(azure[1]):
            return [*segments[:start], *rest[azure.end() :].split("/")], azure[1]
    return segments, ""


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

    def url(self, route: str, query: bytes, azure: str = "") -> httpx.URL:
        path, _, fixed = self.base.raw_path.partition(b"?")
        path = path.rstrip(b"/")
        if azure:
            path = _azure_path(path.decode(), azure).encode()
        elif not path or (route.startswith("messages") and not path.endswith(b"/v1")):
            path += b"/v1"
        query = b"&".join(filter(None, (fixed, query)))
        return self.base.copy_with(raw_path=path + b"/" + route.encode() + (b"?" + query if query else b""))


def _azure_path(base: str, azure: str) -> str:
    """The upstream may be the resource's endpoint, or go on as far as a deployment. The caller's own steps prevail."""
    endpoint, has_openai = re.subn(r"/openai(/v1|/deployments/[^/]+)?\Z", "", base)
    needs_openai = (has_openai or not endpoint) and not azure.startswith("openai")
    return f"{endpoint}/openai/{azure}" if needs_openai else f"{endpoint}/{azure}"
