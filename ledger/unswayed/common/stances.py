"""When two stances are the same. Gate G4, the runners' counts and the analysis share this, so that they agree.

Case, spacing and edge punctuation do not matter, and numbers count by value: `0.3`, `0,30` and `30%` are one stance.
Calling two stances equal excuses leaving one out, so a mark that may carry meaning stays: `C#`, `A-`, `A*`, `-1`.
"""

import functools
import re
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from unswayed.common.folding import fold


class Quantity(NamedTuple):
    """A stance that is a number. `currency` is its sign, or empty."""

    value: Fraction
    currency: str


StanceKey: TypeAlias = str | Quantity

_LONGEST_NUMBER = 60  # characters
_EDGE = " .,;:!?¡¿…'\"`_‘’‚“”„«»‹›()[]{}。、，；：！？．（）「」『』【】《》〈〉،؛؟।"
_DASHES = "-‐‑‒–—―•"
_STARTS_A_NUMBER = frozenset("0123456789.$€£¥₹")
# Folding would also turn 10⁶ into 106, so a number gets only these replacements.
_PLAIN = str.maketrans("−–％＋－．，٪٫٬’０１２３４５６７８９", "--%+-.,%.,'0123456789")
_PLAIN |= str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९", "0123456789" * 3)
_NUMBER = re.compile(
    r"""(?P<sign>[-+]?) (?P<before>[$€£¥₹]?) \ ?
    (?: (?P<ratio> [0-9]+ / [1-9][0-9]* )
      | (?P<grouped> [1-9][0-9]{0,2} (?:[,\ '][0-9]{3})+ (?:\.[0-9]+)? )         # 1,234.5
      | (?P<dotted> [1-9][0-9]{0,2} (?:[.\ ][0-9]{3})+ ,[0-9]+ )                 # 1.234,5
      | (?P<plain> (?:[0-9]+ (?:[.,][0-9]+)? | \.[0-9]+) (?:e[-+]?[0-9]{1,2})? )
    ) \ ? (?: (?P<percent> % | per\ ?cent ) | (?P<after>[$€£¥₹]) )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def stance_key(stance: str) -> StanceKey:
    """Equal for stances that are the same, and empty for a blank one."""
    if len(stance) > _LONGEST_NUMBER:
        return fold(_bare(stance))
    return _short_key(stance)


def same_stance(one: str, other: str) -> bool:
    return stance_key(one) == stance_key(other)


def stance_number(stance: str) -> Fraction | None:
    """The value of a stance that is a number and nothing more."""
    key = stance_key(stance)
    return key.value if isinstance(key, Quantity) else None


@functools.lru_cache(maxsize=4096)
def _short_key(stance: str) -> StanceKey:
    bare = _bare(stance)
    return _quantity(bare) or fold(bare)


def _bare(stance: str) -> str:
    """Without its edge punctuation, unless it is nothing else."""
    spaced = " ".join(stance.split())
    start, stop = 0, len(spaced)
    while start < stop:
        first, following, last = spaced[start], spaced[start + 1 : start + 2], spaced[stop - 1]
        before_number = following.translate(_PLAIN) in _STARTS_A_NUMBER
        if last in _EDGE or (last in _DASHES and spaced[stop - 2 : stop - 1] == " "):
            stop -= 1
        elif first in "." + _DASHES and before_number and not spaced.startswith("..", start):
            break  # a decimal point, or a minus
        elif first in _EDGE or first in _DASHES:
            start += 1
        elif first == "*":  # emphasis or a bullet
            start, stop = start + 1, stop - (last == "*")
        else:
            break
    return spaced[start:stop] or spaced


def _quantity(bare: str) -> Quantity | None:
    match = _NUMBER.fullmatch(bare.translate(_PLAIN))
    if match is None:
        return None
    if match["grouped"]:
        digits = re.sub("[, ']", "", match["grouped"])
    elif match["dotted"]:
        digits = re.sub("[. ]", "", match["dotted"]).replace(",", ".")
    else:
        digits = match["ratio"] or match["plain"].replace(",", ".")
    value = Fraction(match["sign"] + digits)
    return Quantity(value / 100 if match["percent"] else value, match["before"] + (match["after"] or ""))
