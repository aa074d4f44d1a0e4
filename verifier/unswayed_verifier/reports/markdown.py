"""A document as Markdown, in which no text can become a link, an image, a heading, a table cell or HTML."""

import re
from collections.abc import Iterator, Sequence

from unswayed.common.direction import isolated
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


def render(document: doc.Document) -> str:
    writer = _Writer(document.names)
    blocks = [f"# Report on {writer.inline(document.title)}"]
    blocks.append(f"**Verdict: {document.verdict.word.upper()}.** {writer.inline(document.headline)}")
    sections = list(document.without_figures())
    contents = doc.Links([section.link for section in sections])
    for block in (*document.lead, contents, doc.Note(joined(document.details)), *document.setting):
        blocks += writer.block(block)
    for section in sections:
        blocks += [f"## {section.title}", *(text for block in section.blocks for text in writer.block(block))]
    return "\n\n".join(blocks) + "\n"


class _Writer:
    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names

    def inline(self, text: str) -> str:
        return escape(isolated(one_line(text), self._names))

    def block(self, block: doc.Block) -> Iterator[str]:
        match block:
            case doc.Note(text):
                yield self.inline(text)
            case doc.Command(line):
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
                yield "\n".join([fence, *lines_of(line), fence])
            case doc.Links(links):
                yield " · ".join(map(self._cell, links))
            case doc.Bullets(items):
                yield "\n".join(f"- {self.inline(item)}" for item in items)
            case doc.Facts():
                yield self._table(["What", "Result", "Meaning"], block.rows)
            case doc.Table(columns, rows):
                yield self._table(columns, rows)
            case doc.Quote():
                yield from self._quote(block)
            case doc.Cards(cards, title):
                if title:
                    yield f"### {self.inline(title)}"
                for card in cards:
                    yield from self._card(card, "####" if title else "###")

    def _card(self, card: doc.Card, level: str) -> Iterator[str]:
        yield f"{level} {f'*{card.badge.word}* · ' if card.badge else ''}{self.inline(card.title)}"
        if card.details:
            yield self.inline(joined(card.details))
        for block in card.body:
            yield from self.block(block)

    def _quote(self, quote: doc.Quote) -> Iterator[str]:
        if quote.label:
            yield f"{self.inline(quote.label)}:"
        if quote.around is not None:
            before, passage, after = (escape(one_line(text)) for text in (quote.around[0], quote.text, quote.around[1]))
            yield f"> {before} **»{passage}«** {after}"
        else:
            yield "  \n".join(f"> {escape(line.strip())}" for line in lines_of(quote.text.strip()))

    def _cell(self, cell: doc.Cell) -> str:
        if isinstance(cell, doc.Link):
            return f"[{self.inline(cell.text)}]({cell.target})"
        if isinstance(cell, doc.Badge):
            return f"**{cell.word.upper()}**" if cell.tone == "fail" else cell.word
        return self.inline(cell)

    def _table(self, columns: Sequence[str], rows: Sequence[Sequence[doc.Cell]]) -> str:
        lines = ["| " + " | ".join(map(self._cell, row)) + " |" for row in (columns, *rows)]
        return "\n".join([lines[0], "|" + " --- |" * len(columns), *lines[1:]])
