"""A document as Markdown, in which no text can become a link, an image, a heading, a table cell or HTML."""

import re
from collections.abc import Iterator, Sequence

from unswayed.format.printable import one_line
from unswayed_verifier.reports.document import (
    Block,
    Bullets,
    Card,
    Cards,
    Command,
    Document,
    Facts,
    Note,
    Quote,
    Table,
)
from unswayed_verifier.reports.text import lines_of

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ACTIVE = re.compile(
    # GitHub links a mail address or a mention even when it is escaped, but not in a code span.
    r"(?P<address>(?<![\w.+@-])[\w.+-]*+@[\w.+@-]+)"
    r"|[\\`*\[\]|#~$&<>{}]|(?<=\])\("
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word it is no emphasis
    r"|(?<=www)\.|:(?=[/a-z])",  # bare links, and emoji
    re.IGNORECASE,
)
_LINE_START = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+=:]))")


def escape(line: str) -> str:
    """One line of text, to stand anywhere."""

    def inert(match: re.Match[str]) -> str:
        return f"`{match[0]}`" if match["address"] else _ENTITIES.get(match[0], "\\" + match[0])

    return _LINE_START.sub(r"\g<0>\\", _ACTIVE.sub(inert, line))


def _inline(text: str) -> str:
    return escape(one_line(text))


def render(document: Document) -> str:
    blocks = [f"# Report on {_inline(document.title)}"]
    blocks += [f"**Verdict: {document.verdict.word.upper()}.** {_inline(document.headline)}", _joined(document.details)]
    blocks += [text for block in document.lead for text in _block(block)]
    for section in document.sections:
        if section.written:
            blocks += [f"## {section.title}", *(text for block in section.written for text in _block(block))]
    return "\n\n".join(blocks) + "\n"


def _joined(details: Sequence[str]) -> str:
    return _inline(" · ".join(details))


def _block(block: Block) -> Iterator[str]:
    match block:
        case Note(text):
            yield _inline(text)
        case Command(line):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
            yield "\n".join([fence, *lines_of(line), fence])
        case Bullets(items):
            yield "\n".join(f"- {_inline(item)}" for item in items)
        case Facts(facts):
            yield _table(["What", "Result", "Meaning"], [[fact.name, fact.badge.word, fact.text] for fact in facts])
        case Table(columns, rows):
            yield _table(columns, rows)
        case Quote():
            yield from _quote(block)
        case Cards(cards, title):
            if title:
                yield f"### {_inline(title)}"
            for card in cards:
                yield from _card(card, "####" if title else "###")


def _card(card: Card, level: str) -> Iterator[str]:
    yield f"{level} {f'*{card.badge.word}* · ' if card.badge else ''}{_inline(card.title)}"
    if card.details:
        yield _joined(card.details)
    for block in card.body:
        yield from _block(block)


def _quote(quote: Quote) -> Iterator[str]:
    if quote.label:
        yield f"{_inline(quote.label)}:"
    if quote.around is not None:
        yield f"> {_inline(quote.around[0])} **»{_inline(quote.text)}«** {_inline(quote.around[1])}"
    else:
        yield "  \n".join(f"> {escape(line.strip())}" for line in lines_of(quote.text.strip()))


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(map(_inline, row)) + " |" for row in (columns, *rows)]
    return "\n".join([lines[0], "|" + " --- |" * len(columns), *lines[1:]])
