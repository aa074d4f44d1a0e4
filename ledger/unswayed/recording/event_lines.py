"""Recording lines of events as they come: what is already waiting commits together, and nothing waits for more."""

import codecs
import json
from collections.abc import Iterator
from typing import Any

from unswayed.drafting.events import KINDS, Event, parse_event
from unswayed.format import limits
from unswayed.format.errors import InputError, UnswayedError
from unswayed.recording.log import Log

_READ_BYTES = 2**20


def _waiting_lines(stream: Any) -> Iterator[list[bytes]]:
    """The whole lines of each read. `readinto1` gives what is there, and blocks only when nothing is."""
    partial, buffer = bytearray(), memoryview(bytearray(_READ_BYTES))
    while length := stream.readinto1(buffer):
        *lines, rest = bytes(buffer[:length]).split(b"\n")
        if lines:
            lines[0] = bytes(partial) + lines[0]
            partial.clear()
            yield lines
        partial += rest
        if len(partial) > limits.EVENT_BYTES:
            break  # no need to read on: the parser refuses it
    yield [bytes(partial)]


def record_stream(log: Log, stream: Any) -> Iterator[tuple[bytes, int]]:
    """Yields the acknowledgement lines of each durable batch, and their count. Raises at the first bad line."""
    number = 0
    for lines in _waiting_lines(stream):
        events: list[Event] = []
        numbers: list[int] = []
        fault: UnswayedError | None = None
        for line in lines:
            number += 1
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                numbers.append(number)
                try:
                    events.append(parse_event(line))
                except InputError as error:
                    fault = error
                    break
        entries, refusal = log.append(events) if events else ([], None)
        acknowledgements = (
            f'{{"entry": {entry}, "event": "{KINDS[type(event)]}", "id": {json.dumps(event.id)}}}\n'
            for entry, event in zip(entries, events, strict=False)
        )
        yield "".join(acknowledgements).encode(), len(entries)
        if fault := refusal or fault:
            cause = str(fault).rstrip(".")
            line_number = numbers[len(entries)]
            kept = " The lines before it are recorded." if line_number > 1 else ""
            raise type(fault)(f"line {line_number}: {cause}.{kept}")
