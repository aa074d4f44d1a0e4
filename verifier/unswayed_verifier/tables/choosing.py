"""A filter, and the same in SQL. auditing/filters.py applies it to a deliberation that is in no table."""

import fnmatch
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from unswayed.common.periods import bound
from unswayed.common.printable import encodable
from unswayed.common.times import from_micros
from unswayed.format.caching import cached_property
from unswayed.format.errors import InputError

_FEW = 100
_WILDCARDS = {"*": ".*", "?": "."}
# What `lower` leaves apart in one subject: a final sigma, a curly apostrophe, and full-width ASCII.
_VARIANTS = "ς’" + "".join(map(chr, range(0xFF01, 0xFF5F)))
_USUAL_FORMS = "σ'" + "".join(map(chr, range(0x21, 0x7F)))
_TO_USUAL_FORMS = str.maketrans(_VARIANTS, _USUAL_FORMS)
_SPACES = r"[\s\v\x1c-\x1f\x85\pZ]+"  # all at which Python splits


@dataclass(frozen=True)
class Filter:
    """Deliberations with any of the `ids` or `id_patterns`, any of the `subjects` and all of the `labels`, opened from
    `start` to `end` inclusive, in UTC.

    In a pattern, `*` stands for any text and `?` for one character. A subject is compared whole, apart from spacing,
    letter case, full-width forms and how its accents are encoded. A deliberation whose labels or subject were erased
    or withheld may match. It is neither kept nor left out, but named.
    """

    ids: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    start: str | date | None = None
    end: str | date | None = None
    subjects: Sequence[str] = ()
    id_patterns: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("ids", "subjects", "id_patterns"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        for text in (*self.ids, *self.id_patterns, *self.subjects, *self.labels, *self.labels.values()):
            if text != encodable(text):
                raise InputError("the filter is not valid text. Pass it as UTF-8.")
        if not all(map(subject_gist, self.subjects)):
            raise InputError("the subject is blank. Name whom or what the decisions are about, or leave it out.")
        if self._period[0] > self._period[1]:
            raise InputError(f"the period starts at {self.start}, after its end at {self.end}. Swap the two.")

    def takes_id(self, id: str) -> bool:
        if not (self.ids or self.id_patterns) or id in self._ids:
            return True
        return any(fnmatch.fnmatchcase(id, pattern.replace("[", "[[]")) for pattern in self.id_patterns)

    @cached_property
    def _ids(self) -> frozenset[str]:
        return frozenset(self.ids)

    @cached_property
    def _period(self) -> tuple[int, int]:
        start = -(2**53) if self.start is None else bound(self.start, end=False)
        return start, 2**53 if self.end is None else bound(self.end, end=True)


def is_pattern(text: str) -> bool:
    return not _WILDCARDS.keys().isdisjoint(text)


def as_typed(
    ids: Sequence[str],
    labels: Mapping[str, str],
    start: str | date | None,
    end: str | date | None,
    subjects: Sequence[str],
) -> Filter:
    """From options or parameters, where an id with a wildcard is a pattern."""
    exact = [id for id in ids if not is_pattern(id)]
    return Filter(exact, labels, start, end, subjects, list(filter(is_pattern, ids)))


def subject_gist(subject: str) -> str:
    """As DuckDB can do it too: it lowers each letter alone and to one letter, and would cut the text at a NUL."""
    composed = unicodedata.normalize("NFC", subject.replace("\0", " "))
    lowered = "".join(letter.lower()[0] for letter in composed)
    return " ".join(lowered.translate(_TO_USUAL_FORMS).replace("ß", "ss").split())


def folded(column: str) -> str:
    """`subject_gist` in SQL. Most texts are plain ASCII, for which there is a far quicker way."""
    lowered = f"lower(nfc_normalize(replace({column}, chr(0), ' ')))"
    usual = f"replace(translate({lowered}, {literal(_VARIANTS)}, {literal(_USUAL_FORMS)}), 'ß', 'ss')"
    return (
        f"CASE WHEN regexp_full_match({column}, '[!-~]+( [!-~]+)*') THEN lower({column}) "
        f"ELSE trim(regexp_replace({usual}, '{_SPACES}', ' ', 'g'), ' ') END"
    )


def literal(text: str) -> str:
    """A string as DuckDB reads it, in which a doubled quote is the only escape."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def among(texts: Iterable[str]) -> str:
    """An IN. DuckDB takes seconds to plan a long list of literals, so that goes in as one text."""
    listed = list(texts)
    if 0 < len(listed) <= _FEW:
        return f"IN ({', '.join(map(literal, listed))})"
    return f"IN (SELECT unnest({literal(json.dumps(listed))}::JSON::VARCHAR[]))"


def _regex(pattern: str) -> str:
    return "(?s)" + "".join(_WILDCARDS.get(char) or re.escape(char) for char in pattern)


def kept(only: Filter, id: str = "id") -> str:
    """The condition on a row of `deliberations`. It is NULL where it turns on a label or a subject that is NULL."""
    conditions = [f"labels[{literal(key)}] = {literal(value)}" for key, value in only.labels.items()]
    by_id = [f"{id} {among(only.ids)}"] if only.ids else []
    by_id += [f"regexp_full_match({id}, {literal(_regex(pattern))})" for pattern in only.id_patterns]
    if by_id:
        conditions.append(f"({' OR '.join(by_id)})")
    if only.subjects:
        conditions.append(f"{folded('subject')} {among(map(subject_gist, only.subjects))}")
    for comparison, given, micros in zip((">=", "<="), (only.start, only.end), only._period, strict=True):
        if given is not None:
            conditions.append(f"opened {comparison} TIMESTAMP '{from_micros(micros).replace(tzinfo=None)}'")
    return " AND ".join(conditions) or "true"


def undecided(only: Filter, id: str = "id") -> str:
    """The condition for those that may match: nothing rules them out, and what is NULL was erased or withheld."""
    conditions = [f"(labels_missing OR labels[{literal(key)}] IS NOT NULL)" for key in only.labels]
    if only.subjects:
        conditions.append("(subject_missing OR subject IS NOT NULL)")
    if not conditions:
        return "false"
    return " AND ".join(["(labels_missing OR subject_missing)", *conditions, f"({kept(only, id)}) IS NULL"])
