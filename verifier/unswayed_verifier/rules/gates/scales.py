"""One panel's stances on one scale, so that a divergence can cover the numbers between two of them."""

import re

from unswayed.common.folding import category
from unswayed.common.stances import Quantity, StanceKey, stance_key, stance_number

# In a folded stance, which has no spaces. One letter may be a choice's label, as in `3a`.
_WITH_UNIT = re.compile(r"(-?[0-9][0-9.,]{0,20})([a-z\xc0-\uffff]{2,20}|[\u3040-\ud7a3])")


def comparable(stances: dict[int, str]) -> dict[int, StanceKey]:
    """A number with a unit is a number too. Where only one currency is named, a bare number is in that."""
    keys = {seat: stance_key(stance) for seat, stance in stances.items()}
    currencies = {key.currency for key in keys.values() if isinstance(key, Quantity)} - {""}
    only = currencies.pop() if len(currencies) == 1 else ""
    return {
        seat: key._replace(currency=key.currency or only) if isinstance(key, Quantity) else _with_unit(key)
        for seat, key in keys.items()
    }


def _with_unit(key: str) -> StanceKey:
    """The unit takes the place of a currency."""
    match = _WITH_UNIT.fullmatch(key)
    if match is None or not all(category(letter).startswith("L") for letter in match[2]):
        return key
    value = stance_number(match[1])
    return key if value is None else Quantity(value, match[2])
