"""Times as people write them, and as entries hold them: whole microseconds since 1970, UTC."""

import re
import warnings
from datetime import UTC, datetime, timedelta

from unswayed.format import limits

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_ADVICE = "Write it as 2026-03-01 or 2026-03-01T09:30:00Z"


def from_micros(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def to_micros(value: str | float | datetime) -> int:
    """A time in any unambiguous spelling, or Unix seconds. One without a zone is UTC. Raises ValueError."""
    if isinstance(value, str):
        value = value.strip()
        value = float(value) if re.fullmatch(r"[0-9]{9,10}(\.[0-9]+)?", value) else _parse(value)
    if isinstance(value, datetime):
        micros: float = (value.replace(tzinfo=value.tzinfo or UTC) - _EPOCH) // _MICROSECOND
    else:
        micros = value * 1e6
    if not abs(micros) <= limits.INTEGER:
        raise ValueError(f"the time {value} is outside the years 1685 to 2255. {_ADVICE}, or as Unix seconds")
    return round(micros)


def _parse(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil import parser

    # Reading it under opposite assumptions shows whether the text itself settles the day, month and year.
    year_first = bool(re.match(r"[0-9]{4}", text))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            # dateutil reads "GMT+2" the POSIX way round; exports that write it mean east of Greenwich.
            plain = re.sub(r"(?:GMT|UTC)(?=[+-][0-9])", "", text[:100])
            one = parser.parse(plain, default=datetime(2000, 1, 1))
            other = parser.parse(plain, default=datetime(2004, 3, 3), dayfirst=not year_first)
    except parser.UnknownTimezoneWarning:
        raise ValueError(f"the time {text[:60]!r} names its zone by letters. Give an offset such as +01:00") from None
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text[:60]!r} is not a time. {_ADVICE}") from None
    if one != other:
        raise ValueError(f"the date {text[:60]!r} can be read in more than one way. {_ADVICE}")
    return one


def iso(moment: datetime) -> str:
    return moment.replace(tzinfo=None).isoformat() + "Z"
