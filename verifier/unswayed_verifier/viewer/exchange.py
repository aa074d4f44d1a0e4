"""Requests and replies, and the addresses of pages. All pages are in one folder, so every link is relative."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from unswayed.format.errors import InputError

Fields = Iterable[tuple[str, object]]
# The pages load nothing but their style, and run nothing.
POLICY = (
    "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


@dataclass(frozen=True)
class Request:
    """`fields` are those of the address or of a posted form. `is_abandoned` says whether the browser has left."""

    page: str
    fields: list[tuple[str, str]]
    is_posted: bool = False
    is_abandoned: Callable[[], bool] = lambda: False

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.fields if key == name and value.strip()]

    def get(self, name: str, default: str = "") -> str:
        return next(reversed(self.all(name)), default)

    def number(self, name: str, default: int) -> int:
        text = self.get(name, str(default)).strip()
        if not text.removeprefix("-").isdecimal() or len(text) > 15:
            raise InputError(f"`{name}` takes a whole number, and not {text!r}. Check the address.")
        return int(text)


@dataclass(frozen=True)
class Reply:
    """With `file`, the browser saves it under that name. With `location`, it goes on to there."""

    body: bytes
    status: int = 200
    media_type: str = "text/html; charset=utf-8"
    file: str | None = None
    location: str | None = None
    policy: str = POLICY


def address(page: str, fields: Fields = (), /, **more: object) -> str:
    """`more` take the place of fields with their names. What is empty is left out."""
    kept = [(name, value) for name, value in fields if name not in more]
    query = urlencode([(name, value) for name, value in (*kept, *more.items()) if value not in (None, "")])
    return f"./{page}?{query}" if query else f"./{page}"


def place_of(id: str, entry: int | None = None, phrase: str = "") -> str:
    """The address of a deliberation, or of the page of it that has an entry. There a `phrase` is highlighted."""
    return address("deliberation", id=id, entry=entry, q=phrase) + ("" if entry is None else f"#entry-{entry}")


@dataclass(frozen=True)
class Paging:
    """One page of `total` things. A `wanted` page that is not there gives the nearest."""

    total: int
    size: int
    wanted: int

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def number(self) -> int:
        return min(max(self.wanted, 1), self.last)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def stop(self) -> int:
        return min(self.start + self.size, self.total)
