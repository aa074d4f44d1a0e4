"""A document as plain text. Only headings start in the first column, and every quoted line has a bar before it."""

from collections.abc import Iterator, Sequence

from unswayed.common.direction import isolated
from unswayed.common.printable import one_line
from unswayed_verifier.reports import document as doc
from unswayed_verifier.reports.wording import joined, lines_of

_BAR = "│ "


class _Verbatim(str):
    """A line of a command or a quotation. Someone may copy it, so it gains no invisible character."""


def render(document: doc.Document) -> str:
    approval = f"  ({one_line(document.approval)})" if document.approval else ""
    lines = [f"VERDICT: {document.verdict.word.upper()}  {one_line(document.title)}{approval}"]
    blocks = [doc.Note(document.headline), *document.lead, doc.Note(joined(document.details)), *document.setting]
    lines += [line for block in blocks for line in _block(block, "  ")]
    for section in document.without_figures():
        lines += ["", section.title, *(line for block in section.blocks for line in _block(block, "  "))]
    return "".join(f"{_placed(line, document.names)}\n" for line in lines)


def _placed(line: str, names: tuple[str, ...]) -> str:
    return line if isinstance(line, _Verbatim) else isolated(line, names)


def _block(block: doc.Block, indent: str) -> Iterator[str]:
    match block:
        case doc.Note(text):
            yield indent + one_line(text)
        case doc.Command(line):
            yield from (_Verbatim(f"{indent}  {part}") for part in lines_of(line))
        case doc.Bullets(items):
            yield from (f"{indent}- {one_line(item)}" for item in items)
        case doc.Facts():
            yield from _aligned(block.rows, indent)
        case doc.Table(columns, rows):
            yield from _aligned([columns, *rows], indent)
        case doc.Quote(text, label, around):
            if label:
                yield f"{indent}{one_line(label)}:"
            whole = text if around is None else f"{around[0]}»{text}«{around[1]}"
            yield from (_Verbatim(indent + _BAR + line) for line in lines_of(whole.strip("\r\n")))
        case doc.Cards(cards, title):
            if title:
                yield indent + one_line(title)
            for card in cards:
                yield from _card(card, indent)


def _card(card: doc.Card, indent: str) -> Iterator[str]:
    yield f"{indent}- {f'[{card.badge.word}] ' if card.badge else ''}{one_line(card.title)}"
    if card.details:
        yield f"{indent}  {joined(card.details)}"
    for block in card.body:
        yield from _block(block, indent + "  ")


def _cell(cell: doc.Cell) -> str:
    if isinstance(cell, doc.Badge):
        return cell.word.upper() if cell.tone == "fail" else cell.word
    return one_line(cell.text if isinstance(cell, doc.Link) else cell)


def _aligned(rows: Sequence[Sequence[doc.Cell]], indent: str) -> Iterator[str]:
    cells = [[_cell(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 40) for column in zip(*cells, strict=True)]
    for row in cells:
        yield indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
