"""The fields and the content of each kind of statement, in each version. A `?` marks what may be absent.

A version only ever adds to the one before.
"""

import re
from collections.abc import Set
from dataclasses import dataclass

NAME_FIELD = re.compile(r"name(0|[1-9][0-9]{0,3})")
_IN = "id open seen after "

# kind: its fields, and its content
_FORMAT_1 = {
    "open": (
        "id ledger rules protocol capture order? last_n? blind_first? window? continues? continues_head?",
        "question roster labels? imported?",
    ),
    "join": (_IN + "seat key?", "roster?"),
    "ask": (_IN + "seat round?", "prompt prompt_gap?"),
    "answer": (_IN + "seat round", "text stance? confidence? prompt? model? prompt_gap?"),
    "attempt": (_IN + "seat?", "text reason prompt?"),
    "absent": (_IN + "seat", "reason"),
    "lock": (_IN, ""),
    "close": (_IN, ""),
    "reveal": (_IN + "seat anchor?", ""),
    "expose": (_IN + "seat of", ""),
    "remark": (_IN + "seat", "text"),
    "notice": (_IN, "text"),
    "divergence": (_IN + "of", "key text"),
    "synthesis": (_IN + "seat?", "text addresses? outcome?"),
    "tick": (_IN, "completion prompt? model?"),
    "retirement": (_IN + "seat decision", "reason"),
    "review": (_IN, "by decision reason"),
    "erasure": (_IN + "seat?", "erased reason"),
    "anchor": (_IN, "receipt"),
}
_ADDED_IN_FORMAT_2 = {
    "open": ("inferred_rounds?", "stances? truth?"),
    "ask": ("", "opaque? call?"),
    "answer": ("", "opaque? issued? call?"),
    "attempt": ("", "model? prompt_gap? opaque? issued? call?"),
    "step": (_IN + "seat", "text kind? prompt? model? prompt_gap? opaque? issued? call?"),
    "close": ("", "cancelled?"),
}
_ADDED_IN_FORMAT_3 = {
    "approval": (_IN, "by templates"),
    "streaming": (_IN + "seat", "call?"),
    "blocked": (_IN + "seat", "prompt reason"),
    "step": ("", "tool?"),
    "erasure": ("", "labels? override?"),
    "open": ("keep_until?", "subject?"),
    "close": ("", "outcome?"),
    "hold": (_IN, "reason by?"),
    "release": (_IN, "reason by? hold?"),
    "hindsight": (_IN + "tick? of?", "truth?"),
    "gap": (_IN, "reason"),
}
_VERSIONS = (_FORMAT_1, _ADDED_IN_FORMAT_2, _ADDED_IN_FORMAT_3)
_WITHOUT_ID = {"rotation": ("ledger key consent", ""), "anchor": ("ledger", "receipt")}
_FIELDS_OF_ALL = "v kind author content? at?"
_CONTENT_OF_ALL = "locator? caveat? details?"  # and from format 2 on, `run?`


@dataclass(frozen=True, eq=False)
class Shape:
    fields: frozenset[str]
    required_fields: frozenset[str]
    content: frozenset[str]
    required_content: frozenset[str]
    has_names: bool  # whether its content may also be name0, name1 and so on

    def has_content(self, fields: Set[str]) -> bool:
        if fields <= self.content:
            return True
        return self.has_names and all(map(NAME_FIELD.fullmatch, fields - self.content))


def _shape(version: int, kind: str, *tables: dict[str, tuple[str, str]]) -> Shape:
    fields, content = _FIELDS_OF_ALL.split(), _CONTENT_OF_ALL.split()
    if version > 1:
        content.append("run?")
    for table in tables:
        more_fields, more_content = table.get(kind, ("", ""))
        fields += more_fields.split()
        content += more_content.split()
    return Shape(_names(fields), _required(fields), _names(content), _required(content), kind in ("open", "join"))


def _names(words: list[str]) -> frozenset[str]:
    return frozenset(word.removesuffix("?") for word in words)


def _required(words: list[str]) -> frozenset[str]:
    return frozenset(word for word in words if not word.endswith("?"))


# By version and kind.
IN_A_DELIBERATION = {
    (version, kind): _shape(version, kind, *_VERSIONS[:version])
    for version in (1, 2, 3)
    for table in _VERSIONS[:version]
    for kind in table
}
ABOUT_THE_LEDGER = {
    (version, kind): _shape(version, kind, _WITHOUT_ID) for version in (1, 2, 3) for kind in _WITHOUT_ID
}
