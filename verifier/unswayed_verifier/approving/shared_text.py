"""Finds the text that differs from run to run, but that all panellists of one run got: what `{{same}}` stands for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from unswayed_verifier.approving.samples import Sample, Shape
from unswayed_verifier.approving.skeleton import Skeleton
from unswayed_verifier.approving.tokens import Tokens, is_blank

Shared = dict[int, dict[str, str]]  # by the `id` of a case and the blank's name, the text, squeezed
Values = dict[int, str]  # by the `id` of a case, what fills one gap, squeezed


class _Gap(NamedTuple):
    before: list[str]  # the constant words
    values: Values


class _Aligned:
    """One text of each run, and the gaps in which they differ."""

    def __init__(self, texts: dict[int, Tokens], *, finely: bool = False) -> None:
        self._texts, self._skeleton = texts, Skeleton(texts.values(), finely=finely)
        self._places = {run: places for run, text in texts.items() if (places := self._skeleton.gaps_in(text))}
        self.gaps = len(self._skeleton.stretches) - 1

    def gap(self, first: int, last: int) -> _Gap:
        """These two as one, with all that lies between them."""
        texts = self._texts
        values = {run: texts[run].between(one[first].start, one[last].stop) for run, one in self._places.items()}
        return _Gap(self._skeleton.stretches[first], values)

    def within(self, number: int) -> "_Aligned":
        """The texts of one gap, where even one word that all have is constant."""
        words = {run: self._texts[run].all[one[number].start : one[number].stop] for run, one in self._places.items()}
        return _Aligned({run: Tokens(" ".join(some)) for run, some in words.items()}, finely=True)


def shared_text(openings: Sequence[Sample]) -> Shared:
    """One panellist's openings show where runs differ. It is the one who is asked first most often."""
    runs: dict[int, list[Sample]] = defaultdict(list)
    for sample in filter(_may_have_same, openings):
        runs[id(sample.case)].append(sample)
    early = Counter(sample.reader for sample in openings if sample.reading.is_early)
    anchors: dict[tuple[str | None, Shape], list[Sample]] = defaultdict(list)
    for samples in runs.values():
        anchor = max(samples, key=lambda sample: (early[sample.reader], sample.reader or ""))
        anchors[anchor.reader, anchor.shape].append(anchor)

    def is_shared(values: Values) -> bool:
        """A leak changes a few runs, and those are then shown apart."""
        return 2 * sum(_is_in_all(value, runs[run]) for run, value in values.items()) >= len(values)

    shared: Shared = {run: {} for run in runs}
    for samples in anchors.values():
        names: set[str] = set()
        for before, values in _shared_gaps(samples, is_shared):
            if any(value not in shared[run].values() for run, value in values.items()):
                name = _new_name(before, names)
                for run, value in values.items():
                    shared[run][name] = value
    for run, samples in runs.items():  # an approval that is being extended has its own names
        bound = (sample.reading.fills.same for sample in samples if sample.reading.fills)
        shared[run] = next(filter(None, bound), shared[run])
    return shared


def _may_have_same(sample: Sample) -> bool:
    """Not if a person answered before the first prompt was made, since all of it may then come from them."""
    openings = sample.case.proof.openings
    return openings.first_is_early(sample.reading.reader) or openings.are_all_there


def _shared_gaps(samples: list[Sample], is_shared: Callable[[Values], bool]) -> Iterator[_Gap]:
    for place in range(len(samples[0].messages)):
        texts = _Aligned({id(sample.case): sample.texts[place] for sample in samples})
        for number in range(texts.gaps):
            gap = texts.gap(number, number)
            yield from [gap] if is_shared(gap.values) else _shared_parts(texts.within(number), gap.before, is_shared)


def _shared_parts(texts: _Aligned, before: list[str], is_shared: Callable[[Values], bool]) -> list[_Gap]:
    """Of a gap such as `Ada asks for 500`, where another panellist reads `500 for Ada`. All its parts, or none."""
    parts, first = [], 0
    while first < texts.gaps:
        if not is_shared(texts.gap(first, first).values):
            return []
        last = first
        while last + 1 < texts.gaps and is_shared(texts.gap(first, last + 1).values):
            last += 1
        part = texts.gap(first, last)
        parts.append(_Gap(part.before or before, part.values))
        first = last + 1
    return parts


def _new_name(before: list[str], taken: set[str]) -> str:
    """It is added to those that are taken."""
    name = word = name_after(before)
    number = 1
    while name in taken:
        number += 1
        name = f"{word}{number}"
    taken.add(name)
    return name


def name_after(before: list[str]) -> str:
    """For a blank: the word before it."""
    words = (token.lower() for token in reversed(before[-4:]) if token.isascii() and token.isalpha() and len(token) > 2)
    return next(words, "text")


def _is_in_all(value: str, samples: list[Sample]) -> bool:
    if "{{" in value and any(is_blank(token) and token in value for text in samples[0].texts for token in text.all):
        return False
    return all(any(value in text.squeezed for text in sample.texts) for sample in samples)
