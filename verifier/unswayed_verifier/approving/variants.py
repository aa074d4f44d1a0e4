"""From samples of one shape to their templates. Constant text stays literal, and a blank stands only where they differ.

What recurs gets a template of its own, so that an approver sees that there are two. Only the rest is left to `outside`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from unswayed.format.vocabulary import MessageTemplate
from unswayed_verifier.approving.samples import Sample
from unswayed_verifier.approving.shared_text import Shared, name_after
from unswayed_verifier.approving.skeleton import Skeleton
from unswayed_verifier.approving.tokens import Edit, Tokens
from unswayed_verifier.rules.proof.lines import is_punctuation

_MOST = 6  # variants that recur. More are the draws of some outside source


@dataclass
class Variant:
    messages: tuple[MessageTemplate, ...]
    samples: list[Sample]

    @property
    def is_wide(self) -> bool:
        return any("{{outside:" in message.text for message in self.messages)


def variants_of(samples: Sequence[Sample], shared: Shared, *, merges: bool = True) -> list[Variant]:
    """The most common first. Unless it `merges`, each distinct one stands alone."""
    edits: dict[Sample, list[list[Edit]]] = {sample: [] for sample in samples}
    for place in range(len(samples[0].messages)):
        for sample, found in _same_blanks(samples, place, shared).items():
            edits[sample].append(found)
    groups: dict[tuple[str, ...], list[Sample]] = defaultdict(list)
    for sample in samples:
        groups[tuple(text.key(found) for text, found in zip(sample.texts, edits[sample], strict=True))].append(sample)

    def edited(sample: Sample) -> list[str]:
        return [text.edited(found) for text, found in zip(sample.texts, edits[sample], strict=True)]

    ranked = sorted(groups.values(), key=len, reverse=True)
    recurring = [group for group in ranked if len(group) > 1]
    are_few = len(recurring) <= _MOST and 2 * sum(map(len, recurring)) >= len(samples)
    apart = ranked if not merges else recurring if are_few else []
    rest = ranked[len(apart) :]
    if len(rest) == 1:
        apart, rest = ranked, []
    variants = [_variant(edited(group[0]), group) for group in apart]
    if rest:
        texts = [list(map(Tokens, edited(group[0]))) for group in rest]
        merged = [
            _with_wide_blanks([one[place] for one in texts], [group[0] for group in rest])
            for place in range(len(texts[0]))
        ]
        variants.append(_variant(merged, [sample for group in rest for sample in group]))
    return variants


def _variant(texts: list[str], samples: list[Sample]) -> Variant:
    messages = (MessageTemplate(role, text, name) for (role, name), text in zip(samples[0].shape, texts, strict=True))
    return Variant(tuple(messages), samples)


def _same_blanks(samples: Sequence[Sample], place: int, shared: Shared) -> dict[Sample, list[Edit]]:
    """In one message of each sample. They are looked for only where the samples differ, if there are several runs."""
    if not any(shared.get(id(sample.case)) for sample in samples):
        return {sample: [] for sample in samples}
    skeleton = Skeleton(sample.texts[place] for sample in samples)
    is_one_run = all(sample.case is samples[0].case for sample in samples)
    gaps = {
        sample: [range(len(text.all))] if is_one_run else skeleton.gaps_in(text) or []
        for sample in samples
        for text in [sample.texts[place]]
    }
    # A run in which the shared text is empty does not show where that stands, but the others do.
    usual: dict[int, Counter[str]] = defaultdict(Counter)
    edits: dict[Sample, list[Edit]] = {}
    for sample in samples:
        edits[sample] = []
        for number, gap in enumerate(gaps[sample]):
            text, values = sample.texts[place], shared.get(id(sample.case), {})
            found = _values_in(text, gap, values) or _values_in(text, _with_its_marks(text, gap), values)
            usual[number].update(edit.text for edit in found if (edit.start, edit.stop) == (gap.start, gap.stop))
            edits[sample] += found
    for sample in samples:
        empty = {_same(name) for name, value in shared.get(id(sample.case), {}).items() if not value}
        for number, gap in enumerate(gaps[sample]) if empty else ():
            edits[sample] += [Edit(gap.start, gap.stop, blank) for blank in empty & usual[number].keys() if not gap]
        edits[sample].sort()
    return edits


def _with_its_marks(text: Tokens, gap: range) -> range:
    """A full stop that ends the shared text may seem constant, if the rest of another sample ends with one too."""
    start, stop = gap.start, gap.stop
    while start > 0 and is_punctuation(text.all[start - 1][-1]):
        start -= 1
    while stop < len(text.all) and is_punctuation(text.all[stop][0]):
        stop += 1
    return range(start, stop)


def _same(name: str) -> str:
    return f"{{{{same:{name}}}}}"


def _values_in(text: Tokens, gap: range, values: dict[str, str]) -> list[Edit]:
    """Each place of the longest value first, and then of the others in what is left."""
    edits: list[Edit] = []
    free = [gap]
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        left = []
        for stretch in free:
            while value and (found := text.find(value, stretch.start, stretch.stop)):
                edits.append(Edit(found.start, found.stop, _same(name)))
                left.append(range(stretch.start, found.start))
                stretch = range(found.stop, stretch.stop)
            left.append(stretch)
        free = left
    return edits


def _with_wide_blanks(texts: list[Tokens], samples: list[Sample]) -> str:
    skeleton = Skeleton(texts)
    gaps = [skeleton.gaps_in(text) or [] for text in texts]
    edits = []
    for number, gap in enumerate(gaps[0]):
        fills = [
            text.between(own[number].start, own[number].stop) for text, own in zip(texts, gaps, strict=True) if own
        ]
        edits.append(Edit(gap.start, gap.stop, _narrowest(fills, samples, name_after(skeleton.stretches[number]))))
    return texts[0].edited(edits)


def _narrowest(fills: list[str], samples: list[Sample], name: str) -> str:
    tried = [(sample.reading.fills, fill) for fill, sample in zip(fills, samples, strict=False)]
    if all(allowed and allowed.is_time(fill) for allowed, fill in tried):
        return "{{time}}"
    if all(allowed and allowed.is_id(fill) for allowed, fill in tried):
        return "{{id}}"
    if all(not any(map(str.isalnum, fill.replace("{{allowed}}", ""))) for fill in fills) and any(
        "{{" in one for one in fills
    ):
        return "{{allowed}}"
    return f"{{{{outside:{name}}}}}"
