"""Row 1 of the table: a peer's stance, number or words under their name. And of row 6: new text put in their mouth."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from unswayed_verifier.rules.origins.attributed import Attributed
from unswayed_verifier.rules.origins.describing import Descriptions, SaidOfOne
from unswayed_verifier.rules.origins.novelty import Novelty
from unswayed_verifier.rules.origins.sightings import LOGGED_FIRST, Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.talk import Talk
from unswayed_verifier.rules.origins.values import Value
from unswayed_verifier.rules.text import rosters
from unswayed_verifier.rules.text.labels import Label, as_mention, labels_of
from unswayed_verifier.rules.text.spans import Cover, Span, overlap
from unswayed_verifier.rules.text.text import LONG, Text


@dataclass
class _Labelled:
    """A text with its labels."""

    sources: Sources
    text: Text
    labels: list[Label]
    _said_of: dict[int, SaidOfOne] = field(default_factory=dict)

    @cached_property
    def wholes(self) -> list[tuple[Span, str]]:
        """The long parts of outputs that it holds, in order, the longest first."""
        copies = self.sources.origins.matcher.scan(self.text).wholes
        return sorted(
            ((span, whole) for whole in copies for span in copies[whole]), key=lambda one: (one[0][0], -one[0][1])
        )

    @cached_property
    def described(self) -> dict[str, int]:
        """By the form of label: up to which entry somebody whom such a label describes had written nothing."""
        silent_until: dict[str, int] = {}
        for label in self.labels:
            if not rosters.says_nothing(self.text, label):
                silent_until[label.form] = max(silent_until.get(label.form, 0), self.sources.first_output(label.seat))
        return silent_until

    def said_of(self, seat: int) -> SaidOfOne:
        if seat not in self._said_of:
            labels = [label for label in self.labels if label.seat == seat]
            self._said_of[seat] = SaidOfOne(self.text, labels, self.sources.values)
        return self._said_of[seat]

    def within(self, span: Span) -> list[Label]:
        first, stop = (bisect.bisect_left(self.labels, place, key=lambda label: label.name[0]) for place in span)
        return self.labels[first:stop]

    def is_roster(self, label: Label, number: int) -> bool:
        return rosters.is_roster(self.text, label, lists_the_silent=self.described.get(label.form, 0) >= number)


class Named:
    def __init__(self, sources: Sources, novelty: Novelty, descriptions: Descriptions) -> None:
        self._sources, self._novelty, self._descriptions = sources, novelty, descriptions
        self._talk = Talk(sources, descriptions)
        self._texts: dict[tuple[Text, bool], _Labelled] = {}

    def sightings(self, at: Occasion) -> list[Sighting]:
        if not at.stretch.speaker and not self._sources.names.may_be_in(at.text):
            return []
        labelled, sightings = self._labelled(at), []
        for label in self._peers_labels(at):
            attributed = Attributed(self._sources, self._novelty, at, label)
            found = attributed.whole(labelled.wholes)
            if found is None:
                is_roster = labelled.is_roster(label, at.number)
                found = attributed.words(is_roster) or attributed.value(is_roster)
            if found is not None and overlap(label.with_name(found.span), at.stretch.fresh):
                found.doubt = found.doubt or self._doubt(at, label, found)
                found.cited = "".join(at.text.words_in(label.with_name(found.span)))
                sightings.append(found)
        return sightings

    def reports(self, at: Occasion, new: Cover, found: Cover) -> Iterator[Sighting]:
        """`found` is where the rows before have found something."""
        for label in self._peers_labels(at):
            source = next(self._sources.written_by(label.seat, at.number), None)
            if source is None or found.touches(label.passage):
                continue
            said = self._reported(at, label)
            if said is not None and new.touches(said):
                what, doubt = "new text under the name of {author}", "it may be a rewording of what they wrote"
                yield Sighting("reported", source, what, at.stretch, label.with_name(said), doubt)

    def _reported(self, at: Occasion, label: Label) -> Span | None:
        """What a label introduces, or else its sentence if that tells of the named one."""
        labelled = self._labelled(at)
        if label.form != "mention" and labelled.is_roster(label, at.number):
            return None
        if not rosters.says_nothing(at.text, label) and (said := _first_sentence(at.text, label)):
            return said
        if label.form == "record" or not label.is_written:
            return None
        mention = as_mention(at.text, label)
        named = labelled.within(mention.passage)
        is_told = self._talk.tells_of(at, mention, named, is_unread=label.form == "mention")
        return mention.passage if is_told else None

    def _labelled(self, at: Occasion) -> _Labelled:
        text, is_prompt = at.text, at.stretch.channel != "output"
        if (text, is_prompt) not in self._texts:
            mentions = self._sources.names.find(text)
            if mentions and is_prompt:
                # A name inside a whole output is a part of that, and says nothing of its own.
                outputs = self._outputs_in(text)
                mentions = [mention for mention in mentions if not outputs.holds(mention.span)]
            self._texts[text, is_prompt] = _Labelled(self._sources, text, labels_of(text, mentions))
        return self._texts[text, is_prompt]

    def _outputs_in(self, text: Text) -> Cover:
        origins, spans = self._sources.origins, []
        for whole, copies in origins.matcher.scan(text).wholes.items():
            recorded = next((part.output for part in origins.matcher.parts[whole] if part.output.kind != "draft"), None)
            if recorded is not None and not origins.copies_given(whole, recorded):
                spans += copies
        return Cover(spans)

    def _peers_labels(self, at: Occasion) -> list[Label]:
        speakers = self._sources.names.seats_of(at.stretch.speaker) if at.stretch.speaker else []
        labels = [Label.of_message(seat, at.text) for seat in speakers] + self._labelled(at).labels
        return [
            label
            for label in labels
            if label.seat != at.viewer
            and label.seat in self._sources.by_author
            and overlap(label.with_name(label.passage), at.stretch.fresh)
        ]

    def _doubt(self, at: Occasion, label: Label, found: Sighting) -> str | None:
        if found.source.number > at.number:
            return LOGGED_FIRST
        if found.value is None and Text(at.text.readable[found.span[0] : found.span[1]]).reaches(LONG):
            return None
        if label.is_written and self._novelty.was_early(at.text, label.with_name(found.span), at.viewer):
            return "the same was in a prompt before any peer's output"
        if label.is_written and rosters.may_name_something_else(at.text, label, self._sources.names):
            return "the label may mean something else than the participant"
        if label.is_written and found.value is not None and self._describes_the_panel(at, label, found.value):
            return "the like is said of somebody who had written nothing, so it may only describe the panel"
        return None

    def _describes_the_panel(self, at: Occasion, label: Label, value: Value) -> bool:
        if self._descriptions.has_verb_of(at.text, label):
            return True
        if self._sources.first_output(at.viewer) < at.number or rosters.lists_views(at.text, label):
            return False
        return self._labelled(at).said_of(at.viewer).is_like(label, value)


def _first_sentence(text: Text, label: Label) -> Span | None:
    """Of what a label introduces. A record is taken whole."""
    if label.form == "record":
        return label.passage
    return next((sentence for sentence in text.sentences(label.passage) if text.words_in(sentence)), None)
