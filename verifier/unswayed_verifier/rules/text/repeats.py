"""The stretches of a long message that its reader's previous one did not have.

An agent's prompt repeats its whole history. Reading that again at each turn would take time as the square of the turns,
and show nothing: what someone was shown once, they have seen. Comparing is left to `str`, at the speed of memory.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from unswayed_verifier.rules.text.spans import Cover, Span

_PROBE = 256  # characters that must be the same for a repeat to count
_LOOKAHEAD = 32  # how many times further than in the new message a repeat is sought in the old
_MARGIN = 320  # characters that are read again on each side, so that a label or a passage is not cut
SHORT = 4 * _PROBE  # up to here a message is simply read again


class Window(NamedTuple):
    """Text to read, and the part of it that is not known to be a repeat."""

    text: str
    fresh: Span


def windows(message: str, previous: str) -> list[Window]:
    fresh = list(Cover(_repeats(message, previous)).gaps((0, len(message))))
    widened = Cover((_line_start(message, start), _line_end(message, stop)) for start, stop in fresh)
    known = Cover(Cover(fresh).gaps((0, len(message))))
    found = []
    for start, stop in widened.spans:
        inside = list(known.gaps((start, stop)))
        found.append(Window(message[start:stop], (inside[0][0] - start, inside[-1][1] - start)))
    return found


def _repeats(new: str, old: str) -> Iterator[Span]:
    """Long stretches of `new` that `old` has in the same order. After each miss it steps twice as far."""
    done = old_done = 0
    place, step = 0, _PROBE
    while place + _PROBE <= len(new):
        found = old.find(new[place : place + _PROBE], old_done, old_done + _LOOKAHEAD * step)
        if found < 0:
            place, step = place + step, 2 * step
            continue
        start = place - _alike_before(new, place, old, found, min(place - done, found - old_done))
        length = _alike_after(new, place, old, found)
        done, old_done = place + length, found + length
        yield start, done
        place, step = done, _PROBE


def _alike_after(new: str, place: int, old: str, found: int) -> int:
    def alike(known: int, size: int) -> bool:
        return new.startswith(old[found + known : found + size], place + known)

    return _longest(alike, min(len(new) - place, len(old) - found))


def _alike_before(new: str, place: int, old: str, found: int, most: int) -> int:
    def alike(known: int, size: int) -> bool:
        return new.endswith(old[found - size : found - known], 0, place - known)

    return _longest(alike, most)


def _longest(alike: Callable[[int, int], bool], most: int) -> int:
    """How many characters are alike. `alike(known, size)` compares those from `known` up to `size`."""
    known, step = 0, _PROBE
    while step and known < most:
        size = min(known + step, most)
        if alike(known, size):
            known, step = size, 2 * step
        else:
            most, step = size - 1, (size - known) // 2
    return known


def _line_start(message: str, place: int) -> int:
    """A margin before a place: from the start of a line if one is near, or else of a word."""
    earliest, latest = max(place - 2 * _MARGIN, 0), max(place - _MARGIN, 0)
    if earliest == 0:
        return 0
    edges = (message.rfind(mark, earliest, latest) for mark in "\n ")
    return next((edge + 1 for edge in edges if edge >= 0), latest)


def _line_end(message: str, place: int) -> int:
    earliest, latest = place + _MARGIN, place + 2 * _MARGIN
    if latest >= len(message):
        return len(message)
    edges = (message.find(mark, earliest, latest) for mark in "\n ")
    return next((edge for edge in edges if edge >= 0), earliest)
