"""The formats of `tabular`, made a column at a time from Arrow's batches of texts and whole numbers.

That is several times quicker for a long result. A short one would lose more by loading Arrow.
Each gives UTF-8, and takes a reader that has at least one batch. Irregular texts go through the code for short results.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from unswayed.common.printable import one_line, printable
from unswayed_cli.tabular import GAP, WIDEST, as_csv, csv_cell

_IRREGULAR = "  |[^ -~]"  # two spaces in a row, or anything but printable ASCII
_CONTROL = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\x{2028}-\x{202e}\x{2066}-\x{2069}]"  # but for a line feed
_JSON_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n"}
_PLAIN_BYTES = bytes(range(0x20, 0x7F)).translate(None, b'"\\;,')


def _odd_bytes(texts: Any) -> bytes:
    """Of a whole column. Looking at these is far quicker than searching each text for what is seldom there."""
    return bytes(texts.buffers()[2] or b"").translate(None, _PLAIN_BYTES)


def _may_have_controls(odd: bytes) -> bool:
    return bool(odd.translate(None, b'"\\;,\n'))


def _mended(cells: Any, texts: Any, irregular: Any, mend: Callable[[str], str]) -> Any:
    """The cells, with those of the irregular texts made one at a time."""
    if not irregular.true_count:
        return cells
    mended = pa.array(map(mend, texts.filter(irregular).to_pylist()), cells.type)
    return pc.replace_with_mask(cells, irregular, mended)


def _joined(lines: Any, separator: str) -> bytes:
    [joined] = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), separator)
    buffer: bytes = joined.as_buffer()
    return buffer


def _cells(column: Any) -> Any:
    """Regular texts only need cutting. The others go through `one_line`."""
    texts = column.cast(pa.string()).fill_null("")
    if not pa.types.is_string(column.type):
        return texts
    # Two bytes more than fit, since the first of them may be one of several spaces.
    starts = pc.binary_slice(texts.cast(pa.binary()), 0, WIDEST + 2)
    too_long = pc.greater(pc.binary_length(starts), WIDEST)
    cells = pc.if_else(too_long, pc.binary_replace_slice(starts, WIDEST - 1, WIDEST + 2, "…"), starts)
    untrimmed = pc.or_(pc.starts_with(texts, " "), pc.ends_with(texts, " "))
    irregular = pc.or_(untrimmed, pc.match_substring_regex(starts, _IRREGULAR))
    return _mended(cells, texts, irregular, lambda text: one_line(text, WIDEST)).view(pa.string())


def _lines(columns: Sequence[Any], widths: Sequence[int]) -> Iterator[bytes]:
    padded = [pc.utf8_rpad(cells, width) for cells, width in zip(columns, widths, strict=True)]
    lines = pc.ascii_rtrim(pc.binary_join_element_wise(*padded, GAP), " ")
    yield _joined(lines, os.linesep)
    yield os.linesep.encode()


def as_long_table(batches: Any) -> Iterator[bytes]:
    widths: list[int] = []
    for batch in batches:
        columns = list(map(_cells, batch.columns))
        if not widths:
            names = [one_line(name, WIDEST) for name in batch.schema.names]
            longest = [pc.max(pc.utf8_length(cells)).as_py() for cells in columns]
            widths = list(map(max, map(len, names), longest))
            header = [pa.array([name, "-" * width]) for name, width in zip(names, widths, strict=True)]
            yield from _lines(header, widths)
        yield from _lines(columns, widths)


def _json_values(column: Any) -> Any:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string()).fill_null("null")
    escaped, odd = column, _odd_bytes(column)
    for character, escape in _JSON_ESCAPES.items():
        if character.encode() in odd:
            escaped = pc.replace_substring(escaped, character, escape)
    quoted = pc.binary_join_element_wise('"', escaped, '"', "").fill_null("null")
    if not _may_have_controls(odd):
        return quoted
    irregular = pc.match_substring_regex(column, _CONTROL).fill_null(False)
    return _mended(quoted, column, irregular, lambda text: printable(msgspec.json.encode(text).decode()))


def as_long_json(batches: Any) -> Iterator[bytes]:
    """The columns' names must differ."""
    opening = "["
    for batch in batches:
        pieces: list[Any] = []
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            key = msgspec.json.encode(name).decode()
            pieces += [f",{key}:" if pieces else f"{{{key}:", _json_values(column)]
        yield opening.encode()
        opening = f",{os.linesep}"
        yield _joined(pc.binary_join_element_wise(*pieces, "}", ""), opening)
    yield f"]{os.linesep}".encode()


def _csv_cells(column: Any) -> Any:
    texts = column.cast(pa.string()).fill_null("")
    if not pa.types.is_string(column.type):
        return texts
    odd = _odd_bytes(texts)
    anywhere = f"|;|{_CONTROL}" if b";" in odd or _may_have_controls(odd) else ""
    cells = _mended(texts, texts, pc.match_substring_regex(texts, f"^[^0-9A-Za-z]{anywhere}"), csv_cell)
    if not odd:
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, '[",\n]'), quoted, cells)


def as_long_csv(batches: Any) -> Iterator[bytes]:
    for number, batch in enumerate(batches):
        if number == 0:
            yield "".join(as_csv(batch.schema.names, [])).replace("\n", os.linesep).encode()
        yield _joined(pc.binary_join_element_wise(*map(_csv_cells, batch.columns), ","), os.linesep)
        yield os.linesep.encode()


LONG_FORMATS = {"table": as_long_table, "json": as_long_json, "csv": as_long_csv}
