"""A document as Markdown, in which no text can become a link, an image, a heading, a table cell or HTML."""

import re
from collections.abc import Iterator, Sequence

from unswayed.common.printable import one_line
from unswayed_verifier.reports import document as doc
from unswayed_verifier.reports.wording import joined, lines_of

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ACTIVE = re.compile(
    # GitHub links a mail address or a mention even when it is escaped, but not in a code span.
    r"(?P<address>(?<![\w.+@-])[\w.+-]*+@[\w.+@-]*)"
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


def render(document: doc.Document) -> str:
    blocks = [f"# Report on {_inline(document.title)}"]
    blocks.append(f"**Verdict: {document.verdict.word.upper()}.** {_inline(document.headline)}")
    sections = list(document.without_figures())
    contents = doc.Links([section.link for section in sections])
    for block in (*document.lead, contents, doc.Note(joined(document.details)), *document.setting):
        blocks += _block(block)
    for section in sections:
        blocks += [f"## {section.title}", *(text for block in section.blocks for text in _block(block))]
    return "\n\n".join(blocks) + "\n"


def _block(block: doc.Block) -> Iterator[str]:
    match block:
        case doc.Note(text):
            yield _inline(text)
        case doc.Command(line):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
            yield "\n".join([fence, *lines_of(line), fence])
        case doc.Links(links):
            yield " · ".join(map(_cell, links))
        case doc.Bullets(items):
            yield "\n".join(f"- {_inline(item)}" for item in items)
        case doc.Facts():
            yield _table(["What", "Result", "Meaning"], block.rows)
        case doc.Table(columns, rows):
            yield _table(columns, rows)
        case doc.Quote():
            yield from _quote(block)
        case doc.Cards(cards, title):
            if title:
                yield f"### {_inline(title)}"
            for card in cards:
                yield from _card(card, "####" if title else "###")


def _card(card: doc.Card, level: str) -> Iterator[str]:
    yield f"{level} {f'*{card.badge.word}* · ' if card.badge else ''}{_inline(card.title)}"
    if card.details:
        yield _inline(joined(card.details))
    for block in card.body:
        yield from _block(block)


def _quote(quote: doc.Quote) -> Iterator[str]:
    if quote.label:
        yield f"{_inline(quote.label)}:"
    if quote.around is not None:
        yield f"> {_inline(quote.around[0])} **»{_inline(quote.text)}«** {_inline(quote.around[1])}"
    else:
        yield "  \n".join(f"> {escape(line.strip())}" for line in lines_of(quote.text.strip()))


def _cell(cell: doc.Cell) -> str:
    if isinstance(cell, doc.Link):
        return f"[{_inline(cell.text)}]({cell.target})"
    if isinstance(cell, doc.Badge):
        return f"**{cell.word.upper()}**" if cell.tone == "fail" else cell.word
    return _inline(cell)


def _table(columns: Sequence[str], rows: Sequence[Sequence[doc.Cell]]) -> str:
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in (columns, *rows)]
    return "\n".join([lines[0], "|" + " --- |" * len(columns), *lines[1:]])
