"""The two ends of a period that a user names."""

import re
from datetime import date, datetime

from unswayed.common.times import to_micros
from unswayed.format.errors import InputError

_DAY = 86_400 * 10**6


def bound(value: str | date, *, end: bool) -> int:
    """A time in microseconds. As the end of a period, a day without a time of day means its last moment."""
    text = value if isinstance(value, str) else value.isoformat()
    try:
        micros = to_micros(value if isinstance(value, datetime) else text)
    except ValueError as error:
        raise InputError(f"{error}.") from None
    whole_day = micros % _DAY == 0 and not re.search(r":|[0-9]T[0-9]|[0-9]{9}", text)
    return micros + _DAY - 1 if end and whole_day else micros
