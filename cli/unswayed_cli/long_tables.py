"""The lines of `tabular.as_table`, made a column at a time from Arrow's batches of texts and whole numbers.

That is several times quicker for a long result. A short one would lose more by loading Arrow.
"""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from unswayed.common.printable import one_line
from unswayed_cli.tabular import GAP, WIDEST

_IRREGULAR = "  |[^ -~]"  # two spaces in a row, or anything but printable ASCII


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
    if irregular.true_count:
        mended = [one_line(text, WIDEST) for text in texts.filter(irregular).to_pylist()]
        cells = pc.replace_with_mask(cells, irregular, pa.array(mended, pa.binary()))
    return cells.view(pa.string())


def _lines(columns: Sequence[Any], widths: Sequence[int]) -> Iterator[bytes]:
    padded = [pc.utf8_rpad(cells, width) for cells, width in zip(columns, widths, strict=True)]
    lines = pc.ascii_rtrim(pc.binary_join_element_wise(*padded, GAP), " ")
    [joined] = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), os.linesep)
    yield joined.as_buffer()
    yield os.linesep.encode()


def as_long_table(batches: Any) -> Iterator[bytes]:
    """In UTF-8, from a reader that has at least one batch."""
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
