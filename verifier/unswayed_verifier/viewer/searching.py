"""A search as SQL over the tables, which hold nothing that is sealed or erased. Pure."""

import functools
import re
import unicodedata
from collections import defaultdict

from unswayed.format.errors import InputError
from unswayed_verifier.tables.choosing import literal

# The column of ids, what to call a find, the table, and the column of text.
_PLACES = [
    ("id", "the id", "deliberations", "id"),
    ("id", "the subject", "deliberations", "subject"),
    ("id", "the question", "deliberations", "question"),
    ("deliberation", "an answer", "answers", "text"),
    ("deliberation", "a step", "steps", "text"),
    ("deliberation", "the synthesis", "syntheses", "text"),
    ("deliberation", "a remark", "remarks", "text"),
    ("deliberation", "a candidate", "candidates", "text"),
    ("deliberation", "a prompt", "prompts", "text"),
]
TABLES = tuple({table for _, _, table, _ in _PLACES})
_LONGEST = 200  # characters
# The accents of Latin, Greek and Cyrillic, and the vowel points of Hebrew and Arabic, where they are written apart.
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]"
_WITH_A_STROKE = str.maketrans("øłđħı’", "oldhi'")  # Unicode does not take these apart


def _bare(text: str) -> str:
    apart = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", re.sub(_ACCENTS, "", apart)).translate(_WITH_A_STROKE)


@functools.cache
def _spellings() -> dict[str, str]:
    """By bare character, the others that stand for it. Those for `e` include É and ê."""
    spellings: dict[str, str] = defaultdict(str)
    for character in map(chr, (*range(0x80, 0x2200), *range(0xFB00, 0xFFF0))):
        if (bare := _bare(character)) != character:
            spellings[bare] += character
    return dict(spellings)


def _any_spelling(bare: str) -> str:
    if bare == " ":
        return "[\\s\u00a0\u202f\u3000]+"
    if bare == "ss":
        return f"(?:{_any_spelling('s') * 2}|ß)"
    return f"[{re.escape(bare)}{_spellings().get(bare, '')}]{_ACCENTS}*"


def pattern(phrase: str) -> str:
    """A regular expression that finds the phrase whatever the case, the accents and the spacing."""
    bare = " ".join(_bare(phrase).split())
    if not 0 < len(bare) <= _LONGEST:
        raise InputError(f"a search takes from 1 to {_LONGEST} characters. For more, write SQL.")
    return "(?i)" + "".join(map(_any_spelling, re.findall("ss|.", bare)))


def sql(phrase: str) -> str:
    """For each deliberation that has the phrase: its first entry with it, and what that is."""
    found = literal(pattern(phrase))
    every = " UNION ALL ".join(
        f"SELECT {id} AS id, entry, '{what}' AS what FROM {table} WHERE regexp_matches({column}, {found})"
        for id, what, table, column in _PLACES
    )
    return f"SELECT id, min(entry) AS found_at, arg_min(what, (entry, what)) AS found_in FROM ({every}) GROUP BY id"
