"""A report before it has a format. Any string in it may hold users' text, so renderers escape them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from unswayed_verifier.reports.wording import count
from unswayed_verifier.rules.text.quoting import word_edge

T = TypeVar("T")
Tone = Literal["pass", "fail", "unproven", "pending", "warning", "plain"]


@dataclass(frozen=True)
class Badge:
    """A word that carries the meaning. Its tone only adds a symbol and a colour."""

    word: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Command:
    line: str


@dataclass(frozen=True)
class Link:
    """`target` is a place in this report or a file beside it. It never holds users' text as it came."""

    text: str
    target: str


@dataclass(frozen=True)
class Links:
    """A terminal leaves these out."""

    links: Sequence[Link]


Cell = str | Badge | Link


@dataclass(frozen=True)
class Fact:
    name: str
    text: str
    badge: Badge


@dataclass(frozen=True)
class Facts:
    facts: Sequence[Fact]

    @property
    def rows(self) -> list[list[Cell]]:
        return [[fact.name, fact.badge, fact.text] for fact in self.facts]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Quote:
    """Someone's words, of any number of lines. With `around`, they are highlighted between those two texts."""

    text: str
    label: str = ""
    around: tuple[str, str] | None = None


Part = Quote | Note | Command | Links


@dataclass(frozen=True)
class Card:
    title: str
    badge: Badge | None
    details: Sequence[str]
    body: Sequence[Part]


@dataclass(frozen=True)
class Cards:
    """With `abreast`, they stand side by side where there is room. A link to `anchor` leads to their title."""

    cards: Sequence[Card]
    title: str = ""
    abreast: bool = False
    anchor: str = ""


class Figure:
    """A drawing, which only the HTML page shows."""


Block = Part | Facts | Bullets | Table | Cards | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    @property
    def link(self) -> Link:
        return link_to(self.title)


def link_to(title: str, text: str = "") -> Link:
    """To the section with that title."""
    return Link(text or title.capitalize(), "#" + title.lower().replace(" ", "-"))


@dataclass(frozen=True)
class Document:
    """In the order of reading. `lead` bears out the headline, and `setting` says what the report is about.

    `names` are the right-to-left ones that stand in its sentences. `approval` says whose word the verdict rests on.
    """

    title: str
    verdict: Badge
    headline: str
    lead: Sequence[Block]
    details: Sequence[str]
    setting: Sequence[Block]
    sections: Sequence[Section]
    names: tuple[str, ...] = ()
    approval: str = ""

    def without_figures(self) -> Iterator[Section]:
        for section in self.sections:
            if blocks := [block for block in section.blocks if not isinstance(block, Figure)]:
                yield Section(section.title, blocks)


@dataclass(frozen=True)
class Room:
    """How much a format shows. Whatever is cut is counted."""

    items: int
    ticks: int
    characters: int

    def first(self, items: Sequence[T], what: str) -> tuple[Sequence[T], list[Note]]:
        if len(items) <= self.items:
            return items, []
        return items[: self.items], [Note(f"Showing {self.items:,} of {len(items):,} {what}. The JSON report has all.")]

    def quote(self, text: str, label: str = "") -> list[Quote | Note]:
        shown = "\n".join(text[: self.characters].split("\n")[: self.characters // 40])
        if len(shown) == len(text):
            return [Quote(text, label) if text.strip() else Note(f"{label or 'The text'} is empty.")]
        shown = text[: word_edge(text, len(shown), -1)]
        rest = count(len(text) - len(shown), "more character")
        return [Quote(f"{shown}…", label), Note(f"The JSON report has {rest}.")]


PAGE = Room(items=200, ticks=50, characters=8_000)
TERMINAL = Room(items=2_000, ticks=200, characters=1_000_000)
