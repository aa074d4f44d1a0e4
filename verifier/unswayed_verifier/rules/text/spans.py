"""Places in a text."""

import bisect
from collections.abc import Iterable, Iterator

Span = tuple[int, int]  # from the first character, up to and without the last


def contains(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def consecutive(numbers: Iterable[int]) -> Iterator[range]:
    """Ascending numbers, in unbroken runs."""
    start = stop = -1
    for number in numbers:
        if number != stop:
            if start >= 0:
                yield range(start, stop)
            start = number
        stop = number + 1
    if start >= 0:
        yield range(start, stop)


class Cover:
    """The characters that some spans take up."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans: list[Span] = []
        for start, stop in sorted(spans):
            if self.spans and start <= self.spans[-1][1]:
                self.spans[-1] = (self.spans[-1][0], max(self.spans[-1][1], stop))
            else:
                self.spans.append((start, stop))

    def holds(self, span: Span) -> bool:
        place = bisect.bisect_left(self.spans, (span[0] + 1, 0)) - 1
        return place >= 0 and self.spans[place][1] >= span[1]

    def touches(self, span: Span) -> bool:
        place = bisect.bisect_left(self.spans, (span[1], 0)) - 1
        return place >= 0 and self.spans[place][1] > span[0]

    def gaps(self, within: Span) -> Iterator[Span]:
        """What is left of a span."""
        start, stop = within
        place = max(bisect.bisect_left(self.spans, (start, 0)) - 1, 0)
        while place < len(self.spans) and self.spans[place][0] < stop:
            covered_from, covered_to = self.spans[place]
            if start < covered_from:
                yield start, covered_from
            start = max(start, covered_to)
            place += 1
        if start < stop:
            yield start, stop
