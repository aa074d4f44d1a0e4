"""Proposes the openings that unread runs need: each panellist's first prompt, and later ones that keep none."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from unswayed.format.vocabulary import Message, MessageTemplate, OpeningTemplate, Templates
from unswayed_verifier.approving.proposals import Proposal
from unswayed_verifier.approving.samples import Sample, Shape, add_blanks
from unswayed_verifier.approving.shared_text import shared_text
from unswayed_verifier.approving.variants import Variant, variants_of
from unswayed_verifier.rules.entries import messages_of
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.approval import Compiled, Opening
from unswayed_verifier.rules.proof.frames import Prompt, keeps_patterns, only_pieces
from unswayed_verifier.rules.proof.lines import Lines, role_of, squeezed
from unswayed_verifier.rules.proof.readings import Reading

_WIDE = "it has text that differs from prompt to prompt, and only a person can vouch for that"
_SEVERAL = "only a person can say that no peer steered which of them was given"
_NOT_ALL = "not all the runs fit it"
_SECOND = "there is an opening for them already. To replace that one, delete it from the file"


def propose_openings(
    cases: Sequence[Case], due: Callable[[Case], list[Reading] | None], approved: Compiled, *, leaks: Sequence[Case]
) -> list[Proposal]:
    """`due` gives a run's readings that await an approval, or None if it needs nothing.

    No template is made from the `leaks`, which failed.
    """
    lines = Lines()
    samples = [sample for case in cases for sample in _samples(case, due(case), approved, lines)]
    readers = {sample.reader for sample in samples if sample.is_needed or sample.is_wanted}
    if not readers:
        return []
    failed = [sample for case in leaks for sample in _samples(case, None, approved, lines) if sample.reader in readers]
    if approved.openings and not approved.lists_tools and all(map(_has_the_firsts_tools, samples)):
        for sample in (*samples, *failed):
            sample.messages = [message for message in sample.messages if message.role != "tools"]
    add_blanks([*samples, *failed])
    by_reader = _variants_by_reader(samples, readers)
    with_leaks = _variants_by_reader([*samples, *failed], readers) if failed else {}
    strays = {reader for reader, variants in with_leaks.items() if len(variants) > 1 or variants[0].is_wide}
    is_for_all = readers == {sample.reader for sample in samples} and not approved.openings and len(readers) > 1
    if is_for_all and _are_alike(by_reader):
        by_reader = {None: _joined(by_reader)}
        strays = {None} if strays else set()
    return [
        one
        for reader, variants in by_reader.items()
        for one in _proposals(reader, variants, approved, reader in strays)
    ]


def _samples(case: Case, due: list[Reading] | None, approved: Compiled, lines: Lines) -> Iterator[Sample]:
    """Every panellist's opening must fit a template as soon as one prompt needs one."""
    chain = case.view.chain
    misfits = [reading for reading in due or () if reading.misfit in ("frame", "others")]
    needs_all = any(not chain.is_moderator(reading.reader) for reading in misfits)
    openings = {one.reader: one for readings in case.proof.readings.values() for one in readings if one.is_opening}
    is_for_panellists = due is not None and not any(chain.is_moderator(reading.reader) for reading in due)
    openings_differ = is_for_panellists and len(openings) > 1 and not case.proof.openings.are_all_alike
    for seat, reading in openings.items():
        if reading.fills is not None and not chain.is_moderator(seat) and _is_at_hand(case, reading):
            sample = Sample(case, reading, _frame_of(reading, lines))
            is_unfit = (needs_all or openings_differ) and not _fits(sample, approved, lines)
            sample.is_needed, sample.is_wanted = is_unfit and needs_all, is_unfit and openings_differ
            yield sample
    for reading in misfits:
        is_a_panellists_opening = reading.is_opening and not chain.is_moderator(reading.reader)
        if reading.misfit == "frame" and not is_a_panellists_opening and _is_at_hand(case, reading):
            frame = _frame_of(reading, lines)
            opening = [] if reading.is_opening else _frame_of(openings[reading.reader], lines)
            yield Sample(case, reading, _in_the_shape_of(opening, frame) or frame)


def _is_at_hand(case: Case, reading: Reading) -> bool:
    return bool(messages_of(reading.record)) and (reading.record.number, "prompt") not in case.view.secrets.fields


def _frame_of(reading: Reading, lines: Lines) -> list[Message]:
    """Its messages, less those that need no place in a template."""
    fills = reading.fills

    def stands_alone(message: Message) -> bool:
        if fills is None:
            return False
        is_own = message.role == "assistant" and fills.is_own(lines[message].text)
        is_further = not reading.is_opening and (is_own or message.role == "tool")
        return is_further or only_pieces(lines[message], fills.allowed) is not None

    messages = messages_of(reading.record)
    return [message for message in messages if not stands_alone(message)] or messages


def _in_the_shape_of(opening: list[Message], frame: list[Message]) -> list[Message] | None:
    """The first messages in the opening's roles. What else a later prompt has is proposed as further messages."""
    rest = iter(frame)
    found = [next((one for one in rest if role_of(one.role) == role_of(wanted.role)), None) for wanted in opening]
    return None if None in found else list(filter(None, found))


def _fits(sample: Sample, approved: Compiled, lines: Lines) -> bool:
    messages = [one for one in sample.messages if approved.lists_tools or one.role != "tools"]
    prompt, fills = Prompt(messages, [lines[message] for message in messages]), sample.reading.fills
    kept = (
        fills and keeps_patterns(prompt, opening.patterns, fills) for opening in approved.openings_of(sample.reader)
    )
    return (approved.lists_tools or _has_the_firsts_tools(sample)) and any(one and not one.further for one in kept)


def _has_the_firsts_tools(sample: Sample) -> bool:
    first = messages_of(sample.case.proof.openings.first or sample.reading.record)
    return [one for one in sample.messages if one.role == "tools"] == [one for one in first if one.role == "tools"]


def _variants_by_reader(samples: list[Sample], readers: set[str | None]) -> dict[str | None, list[Variant]]:
    panellists = [one for one in samples if not one.case.view.chain.is_moderator(one.reading.reader)]
    shared = shared_text([sample for sample in panellists if sample.reading.is_opening])
    groups: dict[tuple[str | None, Shape], list[Sample]] = defaultdict(list)
    for sample in samples:
        if sample.reader in readers:
            groups[sample.reader, sample.shape].append(sample)
    by_reader: dict[str | None, list[Variant]] = defaultdict(list)
    for (reader, _), group in groups.items():
        by_reader[reader] += variants_of(group, shared)
    return {reader: _without_the_covered(variants) for reader, variants in by_reader.items()}


def _without_the_covered(variants: list[Variant]) -> list[Variant]:
    """`{{allowed}}` may be empty, so a prompt from before there was anything to show needs no template of its own."""
    kept: dict[tuple[tuple[str, str], ...], Variant] = {}
    for variant in sorted(
        variants, key=lambda one: -sum(message.text.count("{{allowed}}") for message in one.messages)
    ):
        wider = next((one for one in kept.values() if _covers(one, variant)), None)
        if wider is None:
            kept[_key(variant)] = variant
        else:
            wider.samples += variant.samples
    return sorted(kept.values(), key=lambda variant: -len(variant.samples))


def _key(variant: Variant) -> tuple[tuple[str, str], ...]:
    return tuple((message.role, squeezed(message.text)) for message in variant.messages)


def _covers(wider: Variant, other: Variant) -> bool:
    emptied = tuple((role, text.replace("{{allowed}}", "")) for role, text in _key(wider))
    return _key(other) in (emptied, _key(wider))


def _are_alike(by_reader: dict[str | None, list[Variant]]) -> bool:
    return len({tuple(map(_key, variants)) for variants in by_reader.values()}) == 1


def _joined(by_reader: dict[str | None, list[Variant]]) -> list[Variant]:
    together = zip(*by_reader.values(), strict=True)
    return [Variant(same[0].messages, [sample for one in same for sample in one.samples]) for same in together]


def _proposals(reader: str | None, variants: list[Variant], approved: Compiled, has_strays: bool) -> list[Proposal]:
    proposals = []
    for variant in variants:
        proposal = Proposal(
            Templates(opening=(OpeningTemplate(of=reader, messages=variant.messages),)), variant.samples
        )
        if approved.openings_of(reader):
            proposal.why_not = _SECOND
        elif variant.is_wide:
            proposal.why_not = _WIDE
        elif len(variants) > 1:
            proposal.why_not = _SEVERAL
        elif has_strays:
            proposal.why_not = _NOT_ALL
        proposals.append(proposal)
    needed = [proposal for proposal in proposals if _is_due(proposal)]
    standing = [_as_approved(opening) for opening in approved.openings_of(reader)]
    rivals = [*standing, *needed] if standing else proposals
    for proposal in needed:
        proposal.rivals = rivals
    return needed


def _is_due(proposal: Proposal) -> bool:
    return any(sample.is_needed or (sample.is_wanted and proposal.is_safe) for sample in proposal.samples)


def _as_approved(opening: Opening) -> Proposal:
    messages = tuple(MessageTemplate(one.role, one.text, one.name) for one in opening.patterns)
    return Proposal(Templates(opening=(OpeningTemplate(of=opening.of, messages=messages),)), [])
