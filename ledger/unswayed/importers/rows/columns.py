"""Which column of a user's table holds which of our fields."""

from collections.abc import Collection, Mapping

from unswayed.common.spreadsheet import fold_column

REQUIRED = ("participant", "text")
FIELDS = (
    *REQUIRED, "deliberation", "question", "time", "round", "stance", "confidence", "prompt", "system_prompt", "model",
    "truth",
)  # fmt: skip
_NO_COLUMN = "\0"  # a name that no header has


class Columns:
    """`named` is what the user said. Any other field is in the column of its own name, unless that one is taken."""

    def __init__(self, named: Mapping[str, str]) -> None:
        taken = set(map(fold_column, named.values()))
        self.named = named
        self._of = {field: _NO_COLUMN if fold_column(field) in taken else field for field in FIELDS} | dict(named)
        self.wanted = set(self._of.values()) - {_NO_COLUMN}
        self._folded = set(map(fold_column, self.wanted))

    def __getitem__(self, field: str) -> str:
        return self._of[field]

    def reads(self, column: str) -> bool:
        return fold_column(column) in self._folded

    def missing(self, present: Collection[str]) -> list[str]:
        """The fields that must have a column and have none. `present` holds folded names."""
        return [field for field in dict.fromkeys([*REQUIRED, *self.named]) if fold_column(self[field]) not in present]
