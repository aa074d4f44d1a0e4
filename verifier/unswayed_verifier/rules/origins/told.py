"""Rows 5 and 6 of the table: what new text tells of the peers. It gives doubts, and never an accusation."""

from collections.abc import Iterator
from functools import cached_property

from unswayed_verifier.rules.origins.copied import said_to_be_own
from unswayed_verifier.rules.origins.hearsay import Setting, speaks_of_peers
from unswayed_verifier.rules.origins.novelty import Novelty
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.short import Position, ShortAnswers
from unswayed_verifier.rules.origins.sightings import Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.wording import Wording
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.view import View

_DOCUMENT = 120  # new words from which text is a document rather than a note
_RESULT = 40  # the same for a tool's result
_DRAFT = 12  # words from which what is presented as the viewer's own is a draft rather than a bare answer
_SENTENCE = 4  # words without which nothing has wording to compare
_TO_OWN_WORDS = 4  # characters between a heading and the output that it introduces


class Told:
    def __init__(self, view: View, sources: Sources, novelty: Novelty) -> None:
        self._view, self._sources, self._novelty = view, sources, novelty
        self.short = ShortAnswers(view, sources)

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self._sources)

    def sightings(self, at: Occasion, new: list[Span], own: list[Span]) -> Iterator[Sighting]:
        """`new` is the stretch's new sentences, and `own` where it holds the viewer's outputs."""
        peer = self._latest_peer(at)
        if peer is None:
            return
        words = {sentence: at.text.words_in(sentence) for sentence in new}
        length = sum(map(len, words.values()))
        is_retrieved = at.stretch.channel == "tool" and length >= _RESULT
        is_document = is_retrieved or length >= _DOCUMENT
        # One's own draft has the wording and the conclusion of any answer to the same question.
        draft = said_to_be_own(at, own)
        if not at.stretch.example and sum(len(words[sentence]) for sentence in new if sentence[1] > draft) < _DRAFT:
            draft = len(at.text.readable)
        for sentence in new:
            positions = self.short.positions(at, sentence) if sentence[1] <= draft else []
            if positions and self._novelty.is_rearranged(at.text, sentence, at.viewer):
                continue
            for position in filter(self._is_whole_answer, positions) if is_retrieved else positions:
                if sighting := self.short.sighting(at, position, sentence):
                    yield sighting
            value = positions[0].found.value if positions else None
            introduces_own = any(0 <= start - sentence[1] <= _TO_OWN_WORDS for start, _ in own)
            setting = Setting(is_document or sentence[1] > draft, is_retrieved, bool(positions), introduces_own)
            if speaks_of_peers(at.text, sentence, words[sentence], setting):
                what, doubt = "new text that speaks of the other panellists", "it may report what they answered"
                yield Sighting("hearsay", peer, what, at.stretch, sentence, doubt, value=value)
        # A turn that answers nothing may be a framework's summary of what went before.
        is_aside = at.stretch.channel == "turn" and not (at.stretch.example or at.stretch.reply)
        others = {sentence: words[sentence] for sentence in new if sentence[1] <= draft or is_aside}
        if not (is_document or is_aside):
            yield from self.short.averages(at, list(others))
            yield from self.short.tallies(at, list(others), peer)
        if any(len(some) >= _SENTENCE for some in others.values()):
            yield from self._wording.sightings(at, others, is_document or is_aside)

    def _is_whole_answer(self, position: Position) -> bool:
        """A document has many a value that is also the stance or the last line of some long answer."""
        return any(self._sources.values.is_all_of(output, position.found.value) for output in position.outputs)

    def _latest_peer(self, at: Occasion) -> Output | None:
        """A panellist's output, or else a moderator's."""
        moderators = None
        for output in filter(at.is_peers, self._sources.latest_first(at.number)):
            if not self._view.chain.is_moderator(output.author):
                return output
            moderators = moderators or output
        return moderators
