"""How far two texts are alike, at the speed of memory."""

from collections.abc import Callable


def alike_from(one: str, start: int, other: str, other_start: int) -> int:
    """How many characters are the same, from these places on."""

    def alike(known: int, size: int) -> bool:
        return one.startswith(other[other_start + known : other_start + size], start + known)

    return _longest(alike, min(len(one) - start, len(other) - other_start))


def alike_at_the_ends(one: str, other: str) -> tuple[int, int]:
    """How many characters are the same at the start and, of the rest, at the end."""
    head = alike_from(one, 0, other, 0)

    def alike(known: int, size: int) -> bool:
        return one.endswith(other[len(other) - size : len(other) - known], 0, len(one) - known)

    return head, _longest(alike, min(len(one), len(other)) - head)


def _longest(alike: Callable[[int, int], bool], most: int) -> int:
    """`alike(known, size)` compares the characters from `known` up to `size`. Steps double, and halve on a miss."""
    known, step = 0, 16 if most and alike(0, 1) else 0
    while step and known < most:
        size = min(known + step, most)
        if alike(known, size):
            known, step = size, 2 * step
        else:
            most, step = size - 1, (size - known) // 2
    return known
