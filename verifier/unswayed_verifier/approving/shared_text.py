"""Finds the text that differs from run to run, but that all panellists of one run got: what `{{same}}` stands for."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from unswayed_verifier.approving.samples import Sample, Shape
from unswayed_verifier.approving.skeleton import Skeleton
from unswayed_verifier.approving.tokens import is_blank

Shared = dict[int, dict[str, str]]  # by the `id` of a case and the blank's name, the text, squeezed


def shared_text(openings: Sequence[Sample]) -> Shared:
    """One panellist's openings show where runs differ. It is the one who is asked first most often."""
    runs: dict[int, list[Sample]] = defaultdict(list)
    for sample in openings:
        runs[id(sample.case)].append(sample)
    early = Counter(sample.reader for sample in openings if sample.reading.is_early)
    anchors: dict[tuple[str | None, Shape], list[Sample]] = defaultdict(list)
    for samples in runs.values():
        anchor = max(samples, key=lambda sample: (early[sample.reader], sample.reader or ""))
        anchors[anchor.reader, anchor.shape].append(anchor)
    shared: Shared = {run: {} for run in runs}
    for samples in anchors.values():
        for name, values in _gaps(samples).items():
            # A leak changes a few runs, and those are then shown apart.
            is_shared = 2 * sum(_is_in_all(value, runs[run]) for run, value in values.items()) >= len(values)
            if is_shared and any(value not in shared[run].values() for run, value in values.items()):
                for run, value in values.items():
                    shared[run][name] = value
    for run, samples in runs.items():  # an approval that is being extended has its own names
        bound = (sample.reading.fills.same for sample in samples if sample.reading.fills)
        shared[run] = next(filter(None, bound), shared[run])
    return shared


def _gaps(samples: list[Sample]) -> dict[str, dict[int, str]]:
    """By a name for each gap, and by run, what fills it."""
    gaps: dict[str, dict[int, str]] = {}
    for place in range(len(samples[0].messages)):
        skeleton = Skeleton(sample.texts[place] for sample in samples)
        names = [_name(stretch, gaps) for stretch in skeleton.stretches[:-1]]
        for sample in samples if names else ():
            text = sample.texts[place]
            for name, gap in zip(names, skeleton.gaps_in(text) or (), strict=False):
                gaps[name][id(sample.case)] = text.between(gap.start, gap.stop)
    return {name: values for name, values in gaps.items() if values}


def _name(before: list[str], taken: dict[str, dict[int, str]]) -> str:
    """A new one, which it adds."""
    name = word = name_after(before)
    number = 1
    while name in taken:
        number += 1
        name = f"{word}{number}"
    taken[name] = {}
    return name


def name_after(before: list[str]) -> str:
    """For a blank: the word before it."""
    words = (token.lower() for token in reversed(before[-4:]) if token.isascii() and token.isalpha() and len(token) > 2)
    return next(words, "text")


def _is_in_all(value: str, samples: list[Sample]) -> bool:
    if "{{" in value and any(is_blank(token) and token in value for text in samples[0].texts for token in text.all):
        return False
    return all(any(value in text.squeezed for text in sample.texts) for sample in samples)
