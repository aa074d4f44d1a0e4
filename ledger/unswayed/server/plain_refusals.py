"""Plain words for an event that does not have its type, since a facilitator's page shows the refusal as it is."""

import re

from unswayed.drafting import events
from unswayed.format.errors import InputError

# As msgspec reports a length: Expected `str` of length <= 200 - at `$.participants[0].name`
_LENGTH = re.compile(r"Expected `(str|array)[^`]*` of length (<=|>=) (\d+) - at `\$\.(\w+)(?:\[(\d+)\])?")
_ITEMS = {"participants": "the name of participant", "stances": "choice", "between": "name"}
_LISTS = {"participants": "participants", "stances": "choices of stance", "between": "names in a divergence"}


def parse_event(body: bytes) -> events.Event:
    try:
        return events.parse_event(body)
    except InputError as error:
        if match := _LENGTH.match(str(error)):
            raise InputError(_reword(match[1] == "str", match[2] == "<=", int(match[3]), match[4], match[5])) from None
        raise


def _reword(is_text: bool, too_long: bool, limit: int, field: str, place: str | None) -> str:
    if not is_text:
        what = _LISTS.get(field, f"items in `{field}`")
        if too_long:
            return f"there can be at most {limit:,} {what}. List fewer."
        return f"there are too few {what}. List at least {limit}."
    what = f"the {field}" if place is None else f"{_ITEMS.get(field, f'`{field}` item')} {int(place) + 1}"
    return f"{what} is longer than {limit:,} characters. Shorten it." if too_long else f"{what} is empty. Fill it in."
