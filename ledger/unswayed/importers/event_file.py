"""Our own events, one JSON object a line. They keep their protocols and their ids."""

import io
import re
from collections.abc import Iterator

import msgspec

from unswayed.capture.values import fields, items
from unswayed.drafting.events import KINDS, Event, Open, parse_event, to_event
from unswayed.format.errors import InputError
from unswayed.importers.source import Source

_KIND = re.compile(rf'"event"\s*:\s*"({"|".join(KINDS.values())})"')


def recognises(source: Source) -> bool:
    if not source.is_json:
        return False
    line = source.text.lstrip().partition("\n")[0]
    if line.startswith("{") and _KIND.search(line):
        try:  # on its first line alone, so that a long file is parsed once and a later fault gets its own message
            return "event" in fields(msgspec.json.decode(line))
        except msgspec.DecodeError:
            pass
    return {"event", "id"} <= fields(next(iter(items(source.first)), source.first)).keys()


def read(source: Source) -> Iterator[Event]:
    opened = set()
    for locator, written in _written(source):
        try:
            event = parse_event(written) if isinstance(written, str) else to_event(fields(written))
            if isinstance(event, Open):
                opened.add(event.id)
            elif event.id not in opened:  # or a file could add to a deliberation that was captured live
                raise InputError(f"the file does not open {event.id!r}. Put its `open` first, or use `record`.")
        except InputError as error:
            raise InputError(f"{locator}: {error}") from None
        event.locator = locator
        yield event


def _written(source: Source) -> Iterator[tuple[str, object]]:
    start = source.text.lstrip()
    if start.startswith("["):
        yield from ((f"{root}[{n}]", item) for root, listed in source.roots for n, item in enumerate(items(listed)))
    elif start.partition("\n")[0].strip() == "{":  # indented, as by jq
        yield from source.roots
    else:
        lines = (line.removeprefix("\ufeff").strip() for line in io.StringIO(source.text, newline=None))
        yield from ((f"line {number}", line) for number, line in enumerate(lines, 1) if line)
