"""What a prompt shows: the table of docs/rules.md, row by row."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from unswayed_verifier.rules import rosters
from unswayed_verifier.rules.accounted import Accounts
from unswayed_verifier.rules.counts import Counts
from unswayed_verifier.rules.cuts import mark_of_a_cut
from unswayed_verifier.rules.hearsay import Setting, speaks_of_peers
from unswayed_verifier.rules.labels import Label, labels_of
from unswayed_verifier.rules.mentions import Names
from unswayed_verifier.rules.named import LOGGED_FIRST, Named
from unswayed_verifier.rules.novelty import Novelty
from unswayed_verifier.rules.origins import Passage
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.sightings import Sighting
from unswayed_verifier.rules.sources import Sources
from unswayed_verifier.rules.spans import Cover, Span, contains, overlap
from unswayed_verifier.rules.stretches import Stretch
from unswayed_verifier.rules.text import EXCERPT, GRAM, Text
from unswayed_verifier.rules.values import Values
from unswayed_verifier.rules.view import View
from unswayed_verifier.rules.wording import Wording

_DOCUMENT = 120  # new words from which the people in a text are likelier strangers than peers
_OWN_WORDS_FOLLOW = re.compile(
    r"\b(?:your (?:own |previous |earlier |last |first |prior |initial |current )*"
    r"(?:draft|answer|attempt|response|reply|solution|reasoning|notes|work)(?: was| is| so far)?"
    r"|you (?:previously |earlier )?(?:wrote|said|answered)|(?:previous|first|current) draft|^draft|^assistant)\**:",
    re.IGNORECASE | re.ASCII | re.MULTILINE,
)


@dataclass
class Shown:
    """What one prompt shows one viewer."""

    sightings: list[Sighting] = field(default_factory=list)
    new: list[tuple[Text, Span]] = field(default_factory=list)
    cut: tuple[Text, Span] | None = None


@dataclass(frozen=True)
class _Occasion:
    """A prompt's stretches, their viewer, and the number of its entry."""

    prompt: list[Stretch]
    viewer: int
    number: int


class Table:
    def __init__(self, view: View, sources: Sources, accounts: Accounts) -> None:
        self._view, self._sources, self._accounts = view, sources, accounts
        self._origins, self._novelty = sources.origins, Novelty(view, sources, accounts)
        chain = view.chain
        self._names = Names((seat, name) for seat, name in enumerate(chain.names) if seat not in chain.nameless)
        self._labels: dict[Text, list[Label]] = {}

    @cached_property
    def values(self) -> Values:
        return Values(self._sources.outputs)

    @cached_property
    def _counts(self) -> Counts:
        return Counts(self._view, self._sources, self.values, self._names)

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self._sources)

    def read(self, number: int, viewer: int) -> Shown:
        """The prompt or the notice in the entry with that number."""
        shown, occasion = Shown(), _Occasion(self._sources.stretches[number], viewer, number)
        for stretch in occasion.prompt:
            if not self._is_own_output(stretch, occasion):
                self._read(stretch, occasion, shown)
        return shown

    def quotations(self, stretch: Stretch, viewer: int, number: int) -> list[Sighting]:
        """What an output of the viewer's own has of a peer's, under their name."""
        labels = [label for label in labels_of(stretch.text, self._names.find(stretch.text)) if label.seat != viewer]
        return [one for one in self._under_names(stretch, labels, _Occasion([stretch], viewer, number)) if one.certain]

    def recalls(self, text: Text, output: Output) -> bool:
        """Whether a text holds a long part of an output, twelve of its words, or its position as a value."""
        matcher = self._origins.matcher
        shared = matcher.scan(text)
        if any(part.output is output for whole in shared.wholes for part in matcher.parts[whole]):
            return True
        theirs = shared.grams & output.grams
        if shared.rows and len(theirs - self._origins.was_given(theirs, output)) > EXCERPT // 2 - GRAM:
            return True
        return any(
            found.value in self.values.of[output] for found in self._counts.own(text, output.author, output.number + 1)
        )

    def _is_own_output(self, stretch: Stretch, occasion: _Occasion) -> bool:
        outputs = self._sources.by_author.get(occasion.viewer, [])
        is_own = self._accounts.is_own(stretch.message, occasion.viewer, occasion.number)
        return is_own and any(one.prompted and one.text.raw == stretch.message.content for one in reversed(outputs))

    def _read(self, stretch: Stretch, occasion: _Occasion, shown: Shown) -> None:
        text, viewer, number = stretch.text, occasion.viewer, occasion.number
        own = self._origins.own_spans(text, viewer, number)
        labels = self._peers_labels(stretch, viewer)
        # Row 1: under a peer's name.
        found = self._under_names(stretch, labels, occasion)
        # Rows 2 to 4: a peer's words.
        named = Cover(sighting.span for sighting in found if sighting.certain)
        for passage in self._origins.trace(text, viewer, number, [other.text for other in occasion.prompt]):
            if overlap(passage.span, stretch.fresh) and not named.holds(passage.span):
                found += self._copied(stretch, passage, own, occasion)
        shown.sightings += found
        if number <= self._accounts.horizon(viewer):
            return
        new: list[Span] = []
        if not self._accounts.is_early(stretch.message, viewer):
            if self._has_written(viewer, number):
                own += [value.span for value in self._counts.own(text, viewer, number)]
            # A moderator's words may turn out to be a brief, which is read like any notice.
            theirs = (one.span for one in found if one.certain and not self._view.chain.is_moderator(one.source.author))
            new = list(self._novelty.new_sentences(stretch, viewer, Cover([*own, *theirs])))
            shown.new += [(text, span) for span in Cover(new).spans]
        # Rows 5 and 6: short answers, and new text that tells of the peers.
        if new and not stretch.example:
            unexplained = [label for label in labels if not any(overlap(one.span, label.passage) for one in found)]
            shown.sightings += self._told(stretch, new, unexplained, own, occasion)
        # Row 7: a cut.
        if shown.cut is None and (mark := mark_of_a_cut(stretch, new)):
            shown.cut = (text, mark)

    def _has_written(self, seat: int, number: int) -> bool:
        outputs = self._sources.by_author.get(seat)
        return outputs is not None and outputs[0].number < number

    def _labels_of(self, text: Text) -> list[Label]:
        if text not in self._labels:
            mentions = self._names.find(text)
            # A name inside a whole output is part of that, and says nothing of its own.
            wholes = self._origins.matcher.scan(text).wholes if mentions else {}
            recorded = (
                whole for whole in wholes if any(p.output.kind != "draft" for p in self._origins.matcher.parts[whole])
            )
            inside = Cover(span for whole in recorded for span in wholes[whole] if self._is_not_given(whole))
            self._labels[text] = labels_of(text, [one for one in mentions if not inside.holds(one.span)])
        return self._labels[text]

    def _is_not_given(self, whole: str) -> bool:
        return not self._origins.copies_given(whole, self._origins.matcher.parts[whole][0].output)

    def _peers_labels(self, stretch: Stretch, viewer: int) -> list[Label]:
        """A message's own name is a heading of no length."""
        everything = (0, len(stretch.text.readable))
        speakers = self._names.seats_of(stretch.speaker) if stretch.speaker else []
        labels = [Label(seat, (0, 0), "heading", [everything], everything) for seat in speakers]
        return [label for label in labels + self._labels_of(stretch.text) if label.seat != viewer]

    def _named(self, stretch: Stretch, occasion: _Occasion) -> Named:
        return Named(self._sources, self.values, self._novelty, stretch, occasion.viewer, occasion.number)

    def _is_roster(self, text: Text, label: Label, number: int) -> bool:
        silent = (other for other in self._labels_of(text) if not self._has_written(other.seat, number))
        return rosters.is_roster(text, label, silent)

    def _under_names(self, stretch: Stretch, labels: list[Label], occasion: _Occasion) -> list[Sighting]:
        found = []
        for label in labels:
            if overlap((min(label.name[0], label.passage[0]), label.passage[1] + 1), stretch.fresh):
                is_roster = self._is_roster(stretch.text, label, occasion.number)
                if sighting := self._named(stretch, occasion).sighting(label, self._names, is_roster):
                    found.append(sighting)
        return found

    def _copied(self, stretch: Stretch, passage: Passage, own: list[Span], occasion: _Occasion) -> list[Sighting]:
        source, part = passage.source, passage.part
        is_whole = passage.extent == "whole" and part is not None and source.is_whole(part)
        is_long = passage.extent == "whole" and part is not None and part.reaches(EXCERPT)
        is_first = source.number > occasion.number
        is_elsewhere = stretch.channel in ("system", "tool", "turn")
        doubt = passage.doubt
        if is_first and is_elsewhere and not is_long and self._was_logged_ahead(occasion.number):
            return []
        if is_first and (not is_whole or stretch.channel == "turn"):
            doubt = doubt or LOGGED_FIRST
        elif stretch.common or self._repeats_unprompted(stretch, passage, occasion):
            doubt = doubt or "both may have written it, and the record does not show who did"
        elif not is_long and (is_elsewhere or _is_said_to_be_own(stretch.text, passage.span, own)):
            doubt = doubt or "both may have it from one source, or have come to the same words"
        whole = "the whole of {}" if is_whole else "a part of {}"
        what = {"whole": whole, "nearly": "{} but for one word", "excerpt": "an excerpt of {}"}[passage.extent]
        divisible = passage.extent == "excerpt"
        return [Sighting("copied", source, what, stretch, passage.span, doubt, passage.grams, divisible=divisible)]

    def _was_logged_ahead(self, number: int) -> bool:
        """Whether a prompt went into the log before its call, so that what it holds was there before later outputs."""
        return self._view.records[number].kind == "ask" and not self._view.chain.imported

    def _repeats_unprompted(self, stretch: Stretch, passage: Passage, occasion: _Occasion) -> bool:
        """Whether the passage is in a step of the viewer's own, which has no prompt to show that it was not copied."""
        outputs = self._sources.by_author.get(occasion.viewer, [])
        steps = (one for one in outputs if not one.prompted and one.kind == "step" and one.number < occasion.number)
        return any(step.text.skeleton in stretch.text.skeleton and passage.grams <= step.grams for step in steps)

    def _told(
        self, stretch: Stretch, new: list[Span], labels: list[Label], own: list[Span], occasion: _Occasion
    ) -> Iterator[Sighting]:
        text, viewer, number = stretch.text, occasion.viewer, occasion.number
        peer = self._latest_peer(viewer, number)
        if peer is None:
            return
        for label in labels:
            if not rosters.says_nothing(text, label) and not self._is_roster(text, label, number):
                yield from self._named(stretch, occasion).reports(label, new)
        in_document = stretch.channel == "tool" or sum(len(text.words_in(span)) for span in new) >= _DOCUMENT
        for sentence in new:
            yield from self._counts.sightings(stretch, sentence, occasion.prompt, viewer, number)
            value = next((found.value for found, _ in self._counts.positions(text, sentence, viewer, number)), None)
            introduces_own = any(0 <= start - sentence[1] <= 4 for start, _ in own)
            if speaks_of_peers(text, sentence, Setting(in_document, value is not None, introduces_own)):
                doubt = "it may report what they answered"
                yield Sighting(
                    "hearsay",
                    peer,
                    "new text that speaks of the other panellists",
                    stretch,
                    sentence,
                    doubt,
                    value=value,
                )
        # One's own draft has the wording of any answer to the same question.
        others = [span for span in new if stretch.channel != "turn" and not _is_said_to_be_own(text, span, own)]
        for sighting in (
            self._counts.average(stretch, others, viewer, number),
            self._wording.sighting(stretch, others, viewer, number) if others else None,
        ):
            yield from [sighting] if sighting else ()

    def _latest_peer(self, viewer: int, number: int) -> Output | None:
        """A panellist's output before that entry, or else a moderator's."""
        outputs, moderators = self._sources.outputs, None
        for place in reversed(range(bisect.bisect_left(outputs, number, key=lambda output: output.number))):
            if outputs[place].author != viewer and not self._view.chain.is_moderator(outputs[place].author):
                return outputs[place]
            moderators = moderators or (outputs[place] if outputs[place].author != viewer else None)
        return moderators


def _is_said_to_be_own(text: Text, span: Span, own: list[Span]) -> bool:
    """Whether a passage follows "Your draft:", where no recorded output of the viewer's shows how far that goes."""
    cues = list(_OWN_WORDS_FOLLOW.finditer(text.readable, max(span[0] - 20_000, 0), span[0] + 40))
    return bool(cues) and not any(contains((cues[-1].end(), cues[-1].end() + 8), (start, start)) for start, _ in own)
