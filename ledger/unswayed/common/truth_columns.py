"""How a spreadsheet of right answers names its columns, and says that it has no value."""

from unswayed.common.spreadsheet import Row

# The columns, each with the other names that it may go by.
ID = ("id", "deliberation", "deliberation id")
TRUTH = ("truth", "ground truth", "correct answer", "gold", "target")
# How programs and spreadsheets write that they have no value. As a truth, it would have all members err together.
_MISSING = {
    "N/A", "n/a", "NA", "<NA>", "NaN", "nan", "NULL", "null",
    "#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
}  # fmt: skip


def truth_in(row: Row, column: str, text: str) -> str:
    """`text` is the cell's. Empty where there is no truth."""
    if text in _MISSING:
        return ""
    return row.unambiguous(column) if "," in text or "." in text else text
