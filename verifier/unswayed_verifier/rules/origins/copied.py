"""Rows 2 to 4 of the table: what a peer's words mean, by their length and by the channel that brought them."""

import re
from collections.abc import Iterator

from unswayed_verifier.rules.origins.novelty import Novelty
from unswayed_verifier.rules.origins.origins import Passage
from unswayed_verifier.rules.origins.sightings import LOGGED_FIRST, Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.text.spans import Cover, Span
from unswayed_verifier.rules.text.text import EXCERPT, Text
from unswayed_verifier.rules.view import View

_OWN_WORDS_FOLLOW = re.compile(
    r"""\b(?: your\ (?:(?:own|previous|earlier|last|first|prior|initial|current)\ )*
              (?:draft|answer|attempt|response|reply|solution|reasoning|notes|work) (?:\ was|\ is|\ so\ far)?
            | you\ (?:previously\ |earlier\ )? (?:wrote|said|answered)
            | (?:previous|first|current)\ draft | ^draft | ^assistant ) \** :""",
    re.IGNORECASE | re.ASCII | re.MULTILINE | re.VERBOSE,
)
_TO_OWN_WORDS = 8  # characters between such a cue and a recorded output that it introduces
_AS_A_RESULT = re.compile("^Observation:|<tool_res", re.MULTILINE)  # in a user's message, for want of a tool's role
_FULL_REPLY = 80  # half-words
_WHAT = {"whole": "a part of {}", "nearly": "{} but for one word", "excerpt": "an excerpt of {}"}


def said_to_be_own(at: Occasion, own: list[Span]) -> int:
    """From where a stretch is presented as the viewer's words: an assistant's turn, or what follows "Your draft:"."""
    return 0 if at.stretch.channel == "turn" else after_own_cue(at.text, own)


def after_own_cue(text: Text, own: list[Span]) -> int:
    """A cue before a recorded output of the reader's does not count, since that shows how far their words go."""
    cues = (cue.end() for cue in _OWN_WORDS_FOLLOW.finditer(text.readable))
    open_ended = (end for end in cues if not any(0 <= start - end <= _TO_OWN_WORDS for start, _ in own))
    return next(open_ended, len(text.readable))


def what_of(passage: Passage) -> str:
    return "the whole of {}" if _is_whole(passage) else _WHAT[passage.extent]


class Copied:
    def __init__(self, view: View, sources: Sources, novelty: Novelty) -> None:
        self._view, self._sources, self._novelty = view, sources, novelty

    def sightings(self, at: Occasion, own: list[Span], named: Cover) -> Iterator[Sighting]:
        """`own` is where the viewer's outputs are, and `named` what the first row has settled."""
        beside = [stretch.text for stretch in at.prompt]
        passages = self._sources.origins.trace(at.text, at.viewer, at.number, beside, at.stretch.fresh)
        if not passages or _is_own_reply(at, passages):
            return
        draft = said_to_be_own(at, own)
        for passage in passages:
            if named.holds(passage.span) or self._is_given(at, passage):
                continue
            what = what_of(passage)
            doubt = passage.doubt or self._doubt(at, passage, draft)
            sighting = Sighting("copied", passage.source, what, at.stretch, passage.span, doubt, passage.grams)
            sighting.divisible = passage.extent == "excerpt"
            yield sighting

    def _is_given(self, at: Occasion, passage: Passage) -> bool:
        """Instructions or a document that went into the log ahead of their call, and of the output that quotes them."""
        is_ahead = self._view.records[at.number].kind == "ask" and not self._view.chain.imported
        return is_ahead and passage.source.number > at.number and _is_elsewhere(at, passage) and not _is_long(passage)

    def _doubt(self, at: Occasion, passage: Passage, draft: int) -> str | None:
        """`draft` is from where the stretch is presented as the viewer's words."""
        if passage.source.number > at.number and (not _is_whole(passage) or at.stretch.channel == "turn"):
            return LOGGED_FIRST
        if passage.source.author in at.stretch.readers or self._repeats_unprompted_step(at, passage):
            return "both may have written it, and the record does not show who did"
        if _is_long(passage):
            return None
        if _is_elsewhere(at, passage) or passage.span[1] > draft:
            return "both may have it from one source, or have come to the same words"
        if not _is_whole(passage) and self._novelty.was_early(at.text, passage.span, at.viewer):
            return "the same was in a prompt before any peer's output"
        return None

    def _repeats_unprompted_step(self, at: Occasion, passage: Passage) -> bool:
        """Whether it is in a step of the viewer's own, which has no prompt to show that it was not copied."""
        steps = (
            one for one in self._sources.written_by(at.viewer, at.number) if one.kind == "step" and not one.prompted
        )
        return any(passage.grams <= step.grams and step.text.skeleton in at.text.skeleton for step in steps)


def _is_own_reply(at: Occasion, passages: list[Passage]) -> bool:
    """Whether a turn answers the question at length, and only a small part of it is also a peer's.

    One model phrases some sentences alike each time. A peer's reply in a shared history would match for the most part.
    """
    if not at.stretch.reply or any(passage.extent != "excerpt" for passage in passages):
        return False
    shared = sum(stop - start for start, stop in Cover(passage.span for passage in passages).spans)
    return at.text.reaches(_FULL_REPLY) and 3 * shared < len(at.text.readable)


def _is_whole(passage: Passage) -> bool:
    return passage.extent == "whole" and passage.part is not None and passage.source.is_whole(passage.part)


def _is_long(passage: Passage) -> bool:
    """An output, or one of its parts, that is complete and has twelve words or more."""
    return passage.extent == "whole" and passage.part is not None and passage.part.reaches(EXCERPT)


def _is_elsewhere(at: Occasion, passage: Passage) -> bool:
    """Whether the channel is one that also brings documents, instructions or one's own words."""
    is_result = _AS_A_RESULT.search(at.text.readable, 0, passage.span[0]) is not None
    return is_result or at.stretch.channel in ("system", "tool", "turn")
