"""What a person is asked to approve, with what they need in order to decide."""

import re
from dataclasses import dataclass, field

from unswayed.common.printable import one_line
from unswayed.format.caching import cached_property
from unswayed.format.vocabulary import MessageTemplate, Templates
from unswayed_verifier.approving.samples import Sample
from unswayed_verifier.rules.entries import OUTPUTS, messages_of

_SAMPLES = 3
_FEW = 5  # words
_NEAR = 100  # entries at the start, and before a prompt, in which a peer's words are looked for
_WORD = re.compile(r"\d[\w.,:-]*\w|\d|\w{4,}")


@dataclass(frozen=True)
class Example:
    """One message that a template was made from. `peers_words` are those that only a peer's output had before it."""

    id: str
    entry: int
    reader: str | None
    role: str
    text: str
    peers_words: frozenset[str]


@dataclass(eq=False)
class Proposal:
    """One opening, one message or one source. It `is_safe` if it may be taken unasked; otherwise `why_not` says why."""

    templates: Templates
    samples: list[Sample]
    why_not: str | None = None
    # All the openings for its panellist. One without samples is approved already.
    rivals: list["Proposal"] = field(default_factory=list, repr=False)

    @property
    def is_safe(self) -> bool:
        return self.why_not is None

    @property
    def messages(self) -> tuple[MessageTemplate, ...]:
        return self.templates.opening[0].messages if self.templates.opening else self.templates.message

    @property
    def subject(self) -> str:
        """What it is, to stand in a sentence."""
        templates, rivals = self.templates, self.rivals
        if templates.sources:
            return f"the tool {one_line(templates.sources[0], 60)} as a source"
        if not templates.opening:
            return f'the message "{one_line(templates.message[0].text, 50)}"'
        of = templates.opening[0].of
        which = f"opening {rivals.index(self) + 1} of {len(rivals)}" if len(rivals) > 1 else "the opening"
        return f"{which} for {'anyone' if of is None else one_line(of, 60)}"

    @cached_property
    def runs(self) -> int:
        return len({id(sample.case) for sample in self.samples})

    @cached_property
    def examples(self) -> list[Example]:
        """Of the messages that vary or have a peer's words: a few distinct ones, those with a peer's words first."""
        spread, literal = _spread(self.samples), {message.text for message in self.messages}
        only_peers = {sample: _only_peers_had(sample) for sample in spread}
        # A word that some prompt has without a peer having written it is the pipeline's own.
        own = {
            word for sample in spread for one in sample.messages for word in _words(one.content) - only_peers[sample]
        }
        examples: dict[str, Example] = {}
        for sample in spread:
            for message in sample.messages:
                words = frozenset(word for word in _WORD.findall(message.content) if word.casefold() not in own)
                if words or message.content not in literal:
                    place = sample.case.view.chain.id, sample.reading.record.index, sample.reader
                    examples.setdefault(message.content, Example(*place, message.role, message.content, words))
        ranked = sorted(examples.values(), key=lambda example: -len(example.peers_words))
        first_of_each_role = {example.role: example for example in reversed(ranked)}
        return list(dict.fromkeys([*ranked[:1], *first_of_each_role.values(), *ranked]))[:_SAMPLES]


def _words(text: str | None) -> set[str]:
    return set(map(str.casefold, _WORD.findall(text or "")))


def _telling_words(text: str) -> set[str]:
    """A short word such as "hold" tells something as an answer, while prose is full of words such as "with"."""
    words = _words(text)
    return words if len(words) <= _FEW else {word for word in words if len(word) > 4 or not word.isalpha()}


def _spread(samples: list[Sample]) -> list[Sample]:
    """Enough of them that an odd one is likely to show."""
    return samples[:: max(len(samples) // 50, 1)]


def _only_peers_had(sample: Sample) -> set[str]:
    reading, view = sample.reading, sample.case.view
    if reading.is_early:
        return set()
    had = {word for output in reading.shown for word in _words(output.content.text)}
    peers: set[str] = set()
    earlier = view.records[: reading.record.number]
    for record in (*earlier[:_NEAR], *earlier[_NEAR:][-_NEAR:]):
        is_a_peers = record.kind == "tick" or (record.kind in OUTPUTS and record.seat != reading.reader)
        text = record.content.text or record.content.completion
        if is_a_peers:
            peers.update(_telling_words(text or ""), _words(record.content.stance))
        else:
            had.update(_words(text))
        # What was given before any output, such as a document, is no peer's.
        if sample.case.proof.horizon.precedes(record, record.seat):
            had.update(word for message in messages_of(record) for word in _words(message.content))
    return peers - had
