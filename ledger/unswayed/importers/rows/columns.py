"""Which column of a user's table holds which of our fields."""

import re
from collections.abc import Collection, Mapping

from unswayed.common.spreadsheet import fold_column
from unswayed.format.errors import InputError

REQUIRED = ("participant", "text")
FIELDS = (
    *REQUIRED, "deliberation", "question", "time", "round", "stance", "confidence", "prompt", "system_prompt", "model",
    "truth", "label", "status",
)  # fmt: skip
_BY_ROUND = ("text", "stance", "confidence", "prompt", "time")  # where a row holds rounds, each has its own column
_LISTS = (*_BY_ROUND, "deliberation", "label")
_ONLY_IF_NAMED = ("label", "status")  # a column of such a name mostly means something else
_NO_COLUMN = "\0"  # a name that no header has
_OUT_OF = re.compile(r"(.+)/([1-9][0-9]{0,3})")


class Columns:
    """`named` is what the user said. Any other field is in the column of its own name, unless that one is taken.

    Some fields take a list, `r1,r2,r3`. But a column's own name may hold commas, which only the header can tell:
    `present` holds its folded names. Until those are known, both readings are `wanted`. So it is with
    `confidence=sure/7`, which names the column `sure` and says that the ratings go up to 7.
    """

    def __init__(self, named: Mapping[str, str], present: Collection[str] | None = None) -> None:
        self.named, self.top_confidence = named, 1
        self._of = {field: _listed(field, name, present or ()) for field, name in named.items()}
        if (rated := _OUT_OF.fullmatch(named.get("confidence", ""))) and fold_column(rated[0]) not in (present or ()):
            self._of["confidence"], self.top_confidence = _listed("confidence", rated[1], present or ()), int(rated[2])
        # Where a row holds rounds, nothing says to which of them a lone `prompt` or `stance` would belong.
        unread = {*_ONLY_IF_NAMED, *(("round", *_BY_ROUND) if self.rounds > 1 and present is not None else ())}
        taken = {fold_column(column) for columns in self._of.values() for column in columns}
        for field in (field for field in FIELDS if field not in named):
            self._of[field] = [_NO_COLUMN if field in unread or fold_column(field) in taken else field]
        self.wanted = {column for columns in self._of.values() for column in columns} - {_NO_COLUMN}
        if present is None:
            self.wanted |= set(named.values())
        self._folded = set(map(fold_column, self.wanted))

    def __getitem__(self, field: str) -> str:
        """The field's column, or the first of its list."""
        return self._of[field][0]

    def all(self, field: str) -> list[str]:
        return [column for column in self._of[field] if column != _NO_COLUMN]

    def readings(self, field: str) -> list[str]:
        """The names to look for before the header is known."""
        return list(dict.fromkeys([*self.all(field), *filter(None, [self.named.get(field)])]))

    @property
    def rounds(self) -> int:
        """How many of them each row holds."""
        return len(self._of.get("text", ())) or 1

    def by_round(self) -> list[dict[str, str]]:
        """Each field's column, for each round that a row holds."""
        if self.rounds > 1 and "round" in self.named:
            raise InputError("each of the columns of `text` is a round, so leave out --column round.")
        for field in (field for field in _BY_ROUND if field in self.named and len(self._of[field]) != self.rounds):
            raise InputError(
                f"--column {field} names {len(self._of[field])} and `text` {self.rounds}, but each round needs its own "
                f"column. Leave a place empty for a round that has none: {field}=NAME{',' * (self.rounds - 1)} gives "
                "one to the first round alone."
            )
        of_round = [field for field in _BY_ROUND if field in self.named]
        return [
            {field: self[field] for field in FIELDS} | {field: self._of[field][place] for field in of_round}
            for place in range(self.rounds)
        ]

    def reads(self, column: str) -> bool:
        return fold_column(column) in self._folded

    def missing(self, present: Collection[str]) -> dict[str, str]:
        """The fields that must have a column and lack one, with that column. `present` holds folded names."""
        lacking: dict[str, str] = {}
        for field in (*REQUIRED, *self.named):
            for column in self.all(field) or [_NO_COLUMN]:
                if fold_column(column) not in present:
                    lacking.setdefault(field, self.named.get(field, field) if column == _NO_COLUMN else column)
        return lacking


def _listed(field: str, name: str, present: Collection[str]) -> list[str]:
    if field not in _LISTS or "," not in name or fold_column(name) in present:
        return [name]
    return [part.strip() or _NO_COLUMN for part in name.split(",")]
