"""Proposes what explains the further messages of later prompts: sources, and templates of single messages."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from unswayed.drafting.templates import literal, split_template
from unswayed.format.vocabulary import Message, MessageTemplate, Templates
from unswayed_verifier.approving.proposals import Proposal
from unswayed_verifier.approving.samples import Sample, add_blanks, own_before
from unswayed_verifier.approving.variants import Variant, variants_of
from unswayed_verifier.rules.entries import messages_of
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.lines import role_of, squeezed
from unswayed_verifier.rules.proof.readings import Reading

_LABEL = re.compile(r"\s*(?:[^\n:]{1,40}:|<[\w-]+>)\s*")  # as in `Observation:`
_MOST = 20  # templates that are asked for one by one, before those of one role are merged
_UNNAMED = "only the tools that --source names are taken unasked"
_WIDE = "it has text that differs from message to message, and only a person can vouch for that"
_NOT_ALL = "not all the runs have it, so a peer may have steered where it stands"

Due = Callable[[Case], list[Reading]]


def _unread(cases: Sequence[Case], due: Due) -> Iterator[tuple[Sample, bool]]:
    """Each unread further message, and whether it stands where the result of a call is due."""
    for case in cases:
        for reading in due(case):
            hidden = (reading.record.number, "text" if reading.record.kind == "notice" else "prompt")
            if reading.misfit != "further" or hidden in case.view.secrets.fields:
                continue
            samples = [Sample(case, reading, [message]) for message in reading.unread]
            apart = [one for one in samples if one.messages[0].role in ("tool", "user")]
            results = (apart or [one for one in samples if _after_the_call(one)])[: reading.awaited]
            yield from ((sample, sample in results) for sample in samples)


def _after_the_call(sample: Sample) -> str:
    """What follows the reader's latest output in an assistant's turn. Some frameworks put the result there."""
    message = sample.messages[0]
    call = "".join((output.content.text or "").strip() for output in own_before(sample)[-1:])
    before, _, after = message.content.partition(call) if call else ("", "", "")
    return after if message.role == "assistant" and not before.strip() else ""


def _tools_of(sample: Sample) -> set[str]:
    message = sample.messages[0]
    return {message.name} if message.role == "tool" and message.name else sample.reading.tools


def propose_sources(cases: Sequence[Case], due: Due, approved: frozenset[str]) -> list[Proposal]:
    by_tool: dict[str, list[Sample]] = defaultdict(list)
    for sample, is_a_result in _unread(cases, due):
        for tool in _tools_of(sample) - approved if is_a_result else ():
            by_tool[tool].append(sample)
    return [Proposal(Templates(sources=(tool,)), samples, _UNNAMED) for tool, samples in sorted(by_tool.items())]


def propose_messages(
    cases: Sequence[Case], due: Due, sources: frozenset[str], *, everyone: Sequence[Case]
) -> list[Proposal]:
    """`everyone` is all the given runs. The result of a tool that is no source gets no template."""
    wrapped: list[Sample] = []
    others: list[Sample] = []
    for sample, is_a_result in _unread(cases, due):
        if not is_a_result or not _tools_of(sample):
            others.append(sample)
        elif _tools_of(sample) <= sources:
            wrapped.append(sample)
    variants = [*_wrappers(wrapped), *_other_messages(others)]
    families: dict[str, list[Variant]] = defaultdict(list)
    for variant in variants:
        families[_family(variant)].append(variant)
    proposals = []
    for family in families.values():
        why_not = _WIDE if family[0].is_wide else None if _is_in_every_run(family, everyone) else _NOT_ALL
        proposals += [Proposal(Templates(message=variant.messages), variant.samples, why_not) for variant in family]
    return proposals


def _wrappers(samples: list[Sample]) -> Iterator[Variant]:
    """What a framework puts before a source's result is a label that recurs. The rest is the result."""
    by_label: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for sample in samples:
        label = _LABEL.match(_after_the_call(sample) or sample.messages[0].content)
        by_label[sample.messages[0].role, label[0].strip() if label else ""].append(sample)
    groups: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for (role, label_text), group in by_label.items():
        groups[role, label_text if len(group) > 1 or len(samples) == 1 else ""] += group
    for (role, label_text), group in groups.items():
        call = "{{own}}\n" if role == "assistant" else ""
        text = call + f"{literal(label_text)} {{{{result}}}}".lstrip()
        yield Variant((MessageTemplate(role, text, group[0].shape[0][1]),), group)


def _other_messages(samples: list[Sample]) -> list[Variant]:
    add_blanks(samples)
    shared = {id(one.case): one.reading.fills.same for one in samples if one.reading.fills}
    for words in (3, 0):
        groups: dict[object, list[Sample]] = defaultdict(list)
        for sample in samples:
            groups[sample.shape, *sample.texts[0].all[:words]].append(sample)
        if len(groups) <= _MOST:
            break
    variants = []
    for group in groups.values():
        distinct = variants_of(group, shared, merges=False) if _has_own(group[0]) else []
        # A framework's wrapper of a call differs by the tool's name, and each is better approved than a wide blank.
        variants += distinct if 0 < len(distinct) <= _MOST else variants_of(group, shared)
    return variants


def _has_own(sample: Sample) -> bool:
    return "{{own}}" in sample.texts[0].all


def _family(variant: Variant) -> str:
    """Its text, whichever tool it names."""
    message, sample = variant.messages[0], variant.samples[0]
    text = squeezed(message.text)
    tools = sample.case.proof.readers[sample.reading.reader].offered | sample.reading.tools
    for tool in sorted(tools, key=len, reverse=True) if "{{own}}" in text else ():
        text = text.replace(tool, "")
    return f"{message.role} {text}"


def _is_in_every_run(family: list[Variant], everyone: Sequence[Case]) -> bool:
    """Of the runs that have one of its readers. What wraps a call or a result is due only where a tool was called."""
    samples = [sample for variant in family for sample in variant.samples]
    having, readers = {id(sample.case) for sample in samples}, {sample.reader for sample in samples}
    templates = [variant.messages[0] for variant in family]
    wraps = "{{own}}" in templates[0].text or "{{result}}" in templates[0].text
    for case in everyone:
        chain = case.view.chain
        is_alike = None in readers if chain.stream else not readers.isdisjoint(chain.names)
        is_due = bool(case.view.all("step") or case.view.all("attempt")) or not wraps
        if id(case) not in having and is_alike and is_due and not _has_any(case, templates):
            return False
    return True


def _has_any(case: Case, templates: list[MessageTemplate]) -> bool:
    messages = {message for record in case.view.records for message in messages_of(record)}
    return any(_looks_like(template, message) for template in templates for message in messages)


def _looks_like(template: MessageTemplate, message: Message) -> bool:
    literals, text = list(map(squeezed, split_template(template.text)[0])), squeezed(message.content)
    if role_of(message.role) != template.role or (len(literals) == 1 and text != literals[0]):
        return False
    return text.startswith(literals[0]) and all(one in text for one in literals)
