"""Numbers as people write them in a sheet. Whether `4.102` is about four or over four thousand, its neighbours tell."""

import re
import unicodedata
from collections.abc import Iterable

_PLAIN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(?P<mark>[,. '’])[0-9]{3}((?P=mark)[0-9]{3})*((?!(?P=mark))[.,][0-9]+)?")
_BEFORE = r"[-+−]?[$€£¥₹]?\s?[-+−]?"
_AFTER = r"\s?[%$€£¥₹]?"
_AMBIGUOUS = re.compile(rf"{_BEFORE}[1-9][0-9]{{0,2}}(?P<mark>[.,])[0-9]{{3}}{_AFTER}")
_MILLIONS_WITH_POINTS = re.compile(
    rf"{_BEFORE}[1-9][0-9]{{0,2}}(\.[0-9]{{3}}){{2}}{_AFTER}"
)  # longer may be an address
_MILLIONS_WITH_COMMAS = re.compile(rf"{_BEFORE}[1-9][0-9]{{0,2}}(,[0-9]{{3}}){{2,}}{_AFTER}")
_WITH_DECIMALS = re.compile(
    rf"{_BEFORE}(?:[0-9]*|[1-9][0-9]{{0,2}}(?:(?P<group>[.,\s'’])[0-9]{{3}})+(?!(?P=group)))(?P<mark>[.,])[0-9]+{_AFTER}"
)


def parse_number(text: str) -> float:
    """`0.8`, `0,8`, `80%` or `1,234.5`. Raises ValueError, also for `1,234`."""
    digits = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    scale = 100 if digits.endswith("%") else 1
    digits = digits.removesuffix("%").rstrip()
    if ambiguous_mark(digits) == ",":
        raise two_readings(text)
    if not _PLAIN.fullmatch(digits) and (grouped := _GROUPED.fullmatch(digits)):
        digits = digits.replace(grouped["mark"], "")
    digits = digits.replace(",", ".")
    if not _PLAIN.fullmatch(digits):
        raise ValueError(f"{text[:60]!r} is not a number. Write it as 0.8")
    return float(digits) / scale


def ambiguous_mark(text: str) -> str | None:
    """The mark in a number such as `4.102` or `1,250 €`, which may be decimal or may set off thousands."""
    match = _AMBIGUOUS.fullmatch(text)
    return match["mark"] if match else None


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these texts show to be in use."""
    return set(filter(None, map(_decimal_mark, texts)))


def _decimal_mark(text: str) -> str | None:
    if ambiguous_mark(text):
        return None
    if _MILLIONS_WITH_POINTS.fullmatch(text):
        return ","
    if _MILLIONS_WITH_COMMAS.fullmatch(text):
        return "."
    match = _WITH_DECIMALS.fullmatch(text)
    return match["mark"] if match else None


def without_grouping_points(text: str) -> str:
    """`1.200.300` as `1200300`. Any other text stays as it is."""
    return text.replace(".", "") if _MILLIONS_WITH_POINTS.fullmatch(text) else text


def respelled(text: str, decimal_mark: str) -> str:
    """An ambiguous number with no mark but a decimal point."""
    grouping_mark = "." if decimal_mark == "," else ","
    return text.replace(grouping_mark, "").replace(",", ".")


def two_readings(text: str) -> ValueError:
    whole, fraction = respelled(text.replace(".", ","), "."), respelled(text.replace(".", ","), ",")
    longer = re.sub(r"(\.[0-9]{3})", r"\g<1>0", fraction)
    return ValueError(f"the number {text!r} can be read in two ways. Write it as {whole} or as {longer}")
