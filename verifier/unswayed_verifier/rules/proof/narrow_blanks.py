"""What may fill `{{time}}`, `{{id}}` and `{{own}}`. All texts here are squeezed."""

import functools
import re
from collections.abc import Iterator
from datetime import date

from unswayed_verifier.rules.proof.lines import squeezed
from unswayed_verifier.rules.text.readable import unescaped

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r")\.?"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)?,?"
_DAY, _YEAR = "(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?", "(?P<year>[12][0-9]{3})"
_DATES = (
    rf"{_YEAR}[-/.年](?P<month>[01]?[0-9])[-/.月](?P<day>[0-3][0-9]|[1-9])日?",  # 2026-12-31
    rf"{_WEEKDAY}{_MONTH}{_DAY},?{_YEAR}",  # Thursday, December 31, 2026
    rf"{_WEEKDAY}{_DAY}[-.]?{_MONTH}[-,]?{_YEAR}",  # Thu, 31 Dec 2026
    rf"{_WEEKDAY}{_MONTH}{_DAY}[0-2][0-9]:[0-5][0-9]:[0-6][0-9](?:utc)?{_YEAR}",  # Thu Dec 31 07:00:00 2026
    rf"(?P<day>[0-3]?[0-9])[-/.](?P<month>[01]?[0-9])[-/.]{_YEAR}",  # 31/12/2026
    rf"(?P<month>[01]?[0-9])[-/.](?P<day>[0-3]?[0-9])[-/.]{_YEAR}",  # 12/31/2026
)
_CLOCK = (
    r"[0-2]?[0-9]:[0-5][0-9](?::[0-6][0-9](?:[.,][0-9]{1,9})?)?(?:[ap]m)?"
    r"(?:z|utc|gmt|(?-i:[A-Z]{1,3}T))?(?:[-+][01][0-9]:?[0-5][0-9])?"
)
LONGEST = 80  # characters of a time or an id

_UUID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE | re.ASCII)
_PREFIX = re.compile("(?:call|toolu|tooluse|fc|req|msg|resp|chatcmpl|run|trace|span|thread|session)[_-]")
_HEX = re.compile("[0-9a-f]{8,64}|[0-9A-F]{8,64}")
_MIXED = re.compile("[0-9A-Za-z]{16,64}")
_DIGITS_APART = re.compile("[0-9][A-Za-z]+[0-9]")

_QUOTES = str.maketrans("", "", "\"'\\")
_PYTHON_WORDS = re.compile(r"(?<=[:,\[])(?:True|False|None)(?=[,\]}])")
_AS_JSON = {"True": "true", "False": "false", "None": "null"}


@functools.cache
def _patterns() -> tuple[list[re.Pattern[str]], re.Pattern[str]]:
    flags = re.IGNORECASE | re.ASCII
    return [re.compile(rf"{form}(?:(?:t|,|at)?{_CLOCK})?", flags) for form in _DATES], re.compile(_CLOCK, flags)


def _day_of(match: re.Match[str]) -> date | None:
    month = match["month"].lower()
    number = int(month) if month.isdigit() else [name[:3] for name in _MONTHS].index(month[:3]) + 1
    try:
        return date(int(match["year"]), number, int(match["day"]))
    except ValueError:
        return None


def days_in(text: str) -> set[date]:
    """Each date that stands anywhere in a text."""
    found = (_day_of(match) for pattern in _patterns()[0] for match in pattern.finditer(text))
    return set(filter(None, found))


def days_meant_by(text: str) -> Iterator[date]:
    """If the whole text is a date, with or without a time. 01/02/2026 can mean two."""
    matches = (pattern.fullmatch(text) for pattern in _patterns()[0])
    return filter(None, map(_day_of, filter(None, matches)))


def is_time_of_day(text: str) -> bool:
    return _patterns()[1].fullmatch(text) is not None


def is_random_id(text: str) -> bool:
    """Never a plain number, and never a word."""
    prefix = _PREFIX.match(text)
    body = text[prefix.end() :] if prefix else text
    if _UUID.fullmatch(body):
        return True
    if body.isdigit():
        return False
    return bool(_HEX.fullmatch(body) or (_MIXED.fullmatch(body) and (prefix or _DIGITS_APART.search(body))))


def unserialised(text: str) -> str:
    """What stays the same whether a text is bare, in JSON or in Python's notation, with its keys in any order."""
    plain = squeezed(unescaped(text)).translate(_QUOTES)
    if not (plain.startswith("{") and plain.endswith("}")):
        return plain
    plain = _PYTHON_WORDS.sub(lambda word: _AS_JSON[word[0]], plain)
    return "{" + ",".join(sorted(re.split(r"[,{}]", plain))) + "}"
