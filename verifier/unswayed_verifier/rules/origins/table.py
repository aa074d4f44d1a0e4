"""What a prompt shows: the table of docs/rules.md, row by row."""

from dataclasses import dataclass, field
from functools import cached_property

from unswayed_verifier.rules.accounted import Accounts
from unswayed_verifier.rules.origins.copied import Copied
from unswayed_verifier.rules.origins.cuts import mark_of_a_cut
from unswayed_verifier.rules.origins.describing import Descriptions
from unswayed_verifier.rules.origins.named import Named
from unswayed_verifier.rules.origins.novelty import Novelty
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.pasted import Pasted
from unswayed_verifier.rules.origins.quotations import quotations
from unswayed_verifier.rules.origins.sightings import Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.origins.told import Told
from unswayed_verifier.rules.text.spans import Cover, Span
from unswayed_verifier.rules.text.text import EXCERPT, GRAM, Text
from unswayed_verifier.rules.view import View


@dataclass
class Shown:
    """What one prompt shows one viewer."""

    sightings: list[Sighting] = field(default_factory=list)
    new: list[tuple[Text, Span]] = field(default_factory=list)
    cut: tuple[Text, Span] | None = None


class Table:
    def __init__(self, view: View, sources: Sources, accounts: Accounts) -> None:
        self._view, self._sources, self._accounts = view, sources, accounts
        self._novelty = Novelty(view, sources, accounts)
        self._named = Named(sources, self._novelty, Descriptions(sources, accounts))
        self._copied = Copied(view, sources, self._novelty)

    @cached_property
    def _told(self) -> Told:
        return Told(self._view, self._sources, self._novelty)

    @cached_property
    def _pasted(self) -> Pasted:
        return Pasted(self._sources, self._told.short)

    def read(self, number: int, viewer: int) -> Shown:
        """The prompt or the notice in the entry with that number."""
        shown, prompt = Shown(), self._sources.stretches[number]
        for stretch in prompt:
            if not self._sources.is_own_output(stretch, viewer, number):
                self._read(Occasion(stretch, prompt, viewer, number), shown)
        return shown

    def _read(self, at: Occasion, shown: Shown) -> None:
        origins, own = self._sources.origins, []
        # Row 1: under a peer's name.
        found = self._named.sightings(at)
        # Rows 2 to 4: a peer's words.
        if origins.matcher.scan(at.text):
            own = origins.own_spans(at.text, at.viewer, at.number)
            found += self._copied.sightings(at, own, Cover(one.span for one in found if one.certain))
        shown.sightings += found
        if at.number <= self._accounts.horizon(at.viewer):
            return
        new: list[Span] = []
        if not self._accounts.is_early(at.stretch.message, at.viewer):
            own += [position.span for position in self._told.short.own(at.text, at.viewer, at.number)]
            # A moderator's words may turn out to be a brief, which is read like any notice.
            theirs = [one.span for one in found if one.certain and not self._view.chain.is_moderator(one.source.author)]
            new = list(self._novelty.new_sentences(at.stretch, at.viewer, Cover(own + theirs)))
            shown.new += [(at.text, span) for span in Cover(new).spans]
            shown.sightings += self._pasted.sightings(at, own, Cover(one.span for one in found))
        # Rows 5 and 6: a short answer, and new text that tells of the peers.
        if new:
            shown.sightings += self._named.reports(at, Cover(new), Cover(one.span for one in found))
            shown.sightings += self._told.sightings(at, new, own)
        # Row 7: a mark that it was cut.
        if shown.cut is None and (mark := mark_of_a_cut(at.stretch, new)):
            shown.cut = (at.text, mark)

    def quotations(self, reply: Stretch, viewer: int, number: int) -> list[Sighting]:
        """What the viewer's own output has of a peer's, under or beside their name."""
        at = Occasion(reply, [reply], viewer, number)
        return [one for one in self._named.sightings(at) if one.certain] or list(quotations(self._sources, at))

    def recalls(self, text: Text, output: Output) -> bool:
        """Whether a text holds a long part of an output, twelve of its words, or its position as a value."""
        origins = self._sources.origins
        shared = origins.matcher.scan(text)
        if any(part.output is output for whole in shared.wholes for part in origins.matcher.parts[whole]):
            return True
        common = output.grams & origins.matcher.grams(text)
        if len(common - origins.was_given(set(common), output)) > EXCERPT // 2 - GRAM:
            return True
        own = self._told.short.own(text, output.author, output.number + 1)
        return any(position.value in self._sources.values.of[output] for position in own)
