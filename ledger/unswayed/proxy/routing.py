"""Who is calling, which route of the provider they want, and where that is upstream.

    /DELIBERATION/PARTICIPANT/v1/chat/completions

A header may stand in for either name, or both, and `v1` may be left out. Azure's clients put `openai`,
`openai/v1` or `openai/deployments/NAME` before the route, and Gemini's a version such as `v1beta`. A client may add its
own version to a base URL that has one.
"""

import functools
import ipaddress
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote

import httpx2

from unswayed.format.errors import InputError
from unswayed.proxy.headers import NAME_HEADERS, decoded

if TYPE_CHECKING:
    from starlette.requests import Request

GENERATING = ("chat/completions", "completions", "responses", "messages", "models/MODEL:generateContent")
_NAME = r"[\w@%+-][\w.@%+-]*"
_AT_GOOGLE = rf"(?:projects/{_NAME}/locations/{_NAME}/)?(?:publishers/{_NAME}/)?(?:models|tunedModels|endpoints)"
_GEMINI = re.compile(rf"{_AT_GOOGLE}/({_NAME})(?::|%3A)(generate|streamGenerate)Content")
# Any route that is not listed is refused, since it might generate text that we would not record.
_PASSING = {
    "GET": re.compile(r"models(/[\w:@%+-][\w.:@%+-]*)*"),
    "POST": re.compile(
        "embeddings|moderations|messages/count_tokens|responses/input_tokens|"
        rf"{_AT_GOOGLE}/{_NAME}:(countTokens|embedContent|batchEmbedContents)"
    ),
}
_VERSION = re.compile(r"v1((alpha|beta)1?)?")
_AZURE = re.compile(r"((?:openai/)?deployments/[\w%+-][\w.:@%+-]*|openai/v1|openai)/")


@dataclass(frozen=True)
class Call:
    route: str
    deliberation: str | None
    participant: str | None
    azure: str = ""  # what an Azure client put before the route
    version: str = ""  # that a client of Gemini asked for, unless it is v1

    @property
    def generates(self) -> bool:
        return self.route in GENERATING or bool(_GEMINI.fullmatch(self.route))

    @property
    def model(self) -> str | None:
        """Gemini's is in the route."""
        found = _GEMINI.fullmatch(self.route)
        return unquote(found[1]) if found else None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_from_a_program_here(request: "Request") -> bool:
    """Any web page that the user has open can send to loopback too."""
    return "origin" not in request.headers and is_loopback(request.url.hostname or "")


def parse_call(method: str, raw_path: str, headers: Mapping[str, str]) -> Call | None:
    """None for a route that the proxy does not serve. Raises InputError."""
    # The names come first, so a participant may be called `openai` or `v1`.
    names_in_path = sum(header not in headers for header in NAME_HEADERS)
    segments, version = _with_one_version([segment for segment in raw_path.split("/") if segment], names_in_path)
    segments, azure = _without_azure(segments, names_in_path)
    # Names may be spelt like routes, so `v1` decides where it can.
    for start in [n + 1 for n in (2, 1, 0) if segments[n : n + 1] == ["v1"]] or range(3):
        route = "/".join(segments[start:])
        is_recorded = method == "POST" and (route in (*GENERATING, "close") or _GEMINI.fullmatch(route))
        is_passing = method in _PASSING and _PASSING[method].fullmatch(route)
        if (is_recorded or is_passing) and ".." not in unquote(route):
            names = segments[: start - 1] if start and segments[start - 1] == "v1" else segments[:start]
            deliberation, participant = _names(list(map(unquote, names)), headers)
            return Call(route, deliberation, participant, azure, version)
    return None


def _with_one_version(segments: list[str], names: int) -> tuple[list[str], str]:
    """A plain `v1` in the place of `v1beta`, `v1/v1` and the like; and the client's own version, if it is another."""
    for start in range(names, len(NAME_HEADERS) + 1):
        if versions := list(itertools.takewhile(_VERSION.fullmatch, segments[start : start + 2])):
            own = "" if versions[-1] == "v1" else versions[-1]
            return [*segments[:start], "v1", *segments[start + len(versions) :]], own
    return segments, ""


def _without_azure(segments: list[str], names: int) -> tuple[list[str], str]:
    for start in range(names, min(len(segments), len(NAME_HEADERS) + 2)):
        rest = "/".join(segments[start:])
        if (azure := _AZURE.match(rest)) and ".." not in unquote(azure[1]):
            return [*segments[:start], *rest[azure.end() :].split("/")], azure[1]
    return segments, ""


def _names(in_path: list[str], headers: Mapping[str, str]) -> list[str | None]:
    stated = [decoded(headers[key]) if key in headers else None for key in NAME_HEADERS]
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
            self.base = url = httpx2.URL(base.strip())
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("the upstream is not an http or https URL. Write it as https://api.openai.com/v1.")
        if url.userinfo:
            raise InputError("the upstream's URL holds a password. Let each caller send its own credentials.")
        self.name = url.netloc.decode()  # safe to show, which the path and the query may not be

    def url(self, call: Call, query: bytes) -> httpx2.URL:
        raw_path, _, fixed = self.base.raw_path.partition(b"?")
        path = raw_path.decode().rstrip("/")
        if call.azure:
            path = _azure_path(path, call.azure)
        elif call.version or call.model:
            path = _gemini_path(path, call.version)
        elif not path or (call.route.startswith("messages") and not path.endswith("/v1")):
            path += "/v1"
        query = b"&".join(filter(None, (fixed, query)))
        return _with_target(self.base, f"{path}/{call.route}".encode() + (b"?" + query if query else b""))


@functools.lru_cache(maxsize=64)  # nearly every call has the same one, and it is slow to check
def _with_target(base: httpx2.URL, target: bytes) -> httpx2.URL:
    return base.copy_with(raw_path=target)


def _gemini_path(base: str, version: str) -> str:
    """The caller's version prevails. A plain `v1` may be only the end of its base URL, so there the upstream's does."""
    own = re.search(rf"/({_VERSION.pattern})(/openai)?\Z", base)
    return f"{base[: own.start()]}/{version or own[1]}" if own else f"{base}/{version or 'v1'}"


def _azure_path(base: str, azure: str) -> str:
    """The upstream may be the resource's endpoint, or go on as far as a deployment. The caller's own steps prevail."""
    endpoint, has_openai = re.subn(r"/openai(/v1|/deployments/[^/]+)?\Z", "", base)
    needs_openai = (has_openai or not endpoint) and not azure.startswith("openai")
    return f"{endpoint}/openai/{azure}" if needs_openai else f"{endpoint}/{azure}"
