"""Where the passages of a text came from. Gates G1, S1 and V3 all rest on this.

Wording belongs to the first output that has it without its author having been given it. So in a text that someone is
shown, a passage which an output also has is one of three things:

    given      the question, a notice or that author's own prompts had it before the output
    own        the viewer had written it, or may rightly keep it
    a peer's   neither: `trace` returns these

What is left is new text, which only the rules for panels read further.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from unswayed_verifier.rules.origins.holdings import Copy, Holdings
from unswayed_verifier.rules.origins.matching import Matcher, Part, Row
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.text.chance import doubt_of_chance, unexplained_length
from unswayed_verifier.rules.text.spans import Cover, Span, consecutive, contains, overlap
from unswayed_verifier.rules.text.text import EXCERPT, GRAM, Text, grams_of

EVERYONE = -2
_LEAD_IN = 3  # words before a copy that show how it was presented


@dataclass(frozen=True)
class Passage:
    """Some of `text` is `source`'s. `doubt` says how else it may have come there; `grams` is the wording at stake."""

    source: Output
    extent: Literal["whole", "nearly", "excerpt"]
    text: Text
    span: Span
    grams: frozenset[int]
    doubt: str | None = None
    part: Text | None = None  # the whole or nearly whole part of the source


class _Maker(NamedTuple):
    """An output's part, with the copies of it that its author had been given."""

    part: Part
    given: list[Copy]


class Origins:
    """`outputs` are in the order of the log. Give and keep in that order too, and before the first trace."""

    def __init__(self, outputs: Sequence[Output], question: Text | None = None, matcher: Matcher | None = None) -> None:
        self._outputs, self._question = outputs, question
        self.matcher = matcher = matcher or Matcher(outputs)
        self.given: dict[int, Holdings] = defaultdict(lambda: Holdings(matcher))
        self.kept: dict[int, Holdings] = defaultdict(lambda: Holdings(matcher))
        self._makers: dict[str, list[_Maker]] = {}
        if question is not None:
            self.give(question, EVERYONE, -1)

    def give(self, text: Text, to: int, number: int) -> None:
        """An author had this text from that entry on, so what their outputs repeat of it is not theirs."""
        self.given[to].add(text, number)

    def keep(self, text: Text, by: int, number: int) -> None:
        """A viewer may be shown this text after that entry, since it is their own."""
        self.kept[by].add(text, number)

    def given_instead(self, texts: Mapping[tuple[int, Text], Text]) -> "Origins":
        """The origins if, for each of these parties and texts, the party had been given another text."""
        other = Origins(self._outputs, self._question, self.matcher)
        other.kept = self.kept
        other.given.clear()
        for party, holdings in self.given.items():
            for number, text in holdings.texts:
                other.give(texts.get((party, text), text), party, number)
        return other

    def was_given(self, grams: set[int], source: Output) -> set[int]:
        """Those of an output's grams that its author had been given."""
        return self.given[EVERYONE].among(grams, source.number) | self.given[source.author].among(grams, source.number)

    def copies_given(self, whole: str, source: Output) -> list[Copy]:
        return self.given[EVERYONE].copies(whole, source.number) + self.given[source.author].copies(
            whole, source.number
        )

    @cached_property
    def first_holders(self) -> dict[int, Output]:
        """The output that each gram belongs to."""
        holders: dict[int, Output] = {}
        for output in self._outputs:
            unclaimed = set(output.iter_grams()).difference(holders)
            holders.update(dict.fromkeys(unclaimed - self.was_given(unclaimed, output), output))
        return holders

    def trace(
        self, text: Text, viewer: int, number: int, beside: Sequence[Text] = (), within: Span | None = None
    ) -> list[Passage]:
        """What a text, shown to `viewer` at that entry, holds of others. `beside` is the rest of its prompt.

        With `within`, only passages that reach into that span count.
        """
        shared = self.matcher.scan(text)
        if not shared:
            return []
        within, wholes, settled = within or (0, len(text.readable)), [], Cover([])
        if shared.wholes:
            own = self.own_spans(text, viewer, number)
            wholes = _outermost(list(self._wholes(text, viewer, number, beside)), own)
            # What is exactly one output is not also nearly another, or an excerpt of one that it quotes.
            settled = Cover([*own, *(whole.span for whole in wholes if _settles(whole))])
        others = list(self._variants(text, viewer, number, settled)) if shared.variants else []
        for row in self.matcher.rows(text, within, settled):
            others += self._excerpts(text, row, viewer, number)
        others = [other for other in _outermost(others, []) if not settled.holds(other.span)] if others else []
        return [passage for passage in wholes + others if overlap(passage.span, within)]

    def own_spans(self, text: Text, viewer: int, number: int) -> list[Span]:
        """Where a text holds the viewer's earlier outputs, one copy for each."""
        spans = []
        for whole, copies in self.matcher.scan(text).wholes.items():
            outputs = {part.output for part in self.matcher.parts[whole] if part.output.author == viewer}
            spans += copies[: sum(output.number < number and output.prompted for output in outputs)]
        return spans

    def _wholes(self, text: Text, viewer: int, number: int, beside: Sequence[Text]) -> Iterator[Passage]:
        for whole, spans in self.matcher.scan(text).wholes.items():
            makers = [maker for maker in self._makers_of(whole) if _can_reach(maker.part.output, viewer, number)]
            if not makers:
                continue
            own = len(self.kept[viewer].copies(whole, number - 1))
            part, given = next((maker for maker in makers if not maker.given), makers[0])
            grams = frozenset(part.text.grams())
            if not given and not own:
                yield from (Passage(part.output, "whole", text, span, grams, part=part.text) for span in spans)
            elif part.output.number < number:
                prompt = [text, *(other for other in beside if other is not text)]
                doubt = self._surplus(whole, given, own, prompt, viewer, number) or self._new_setting(part, given, text)
                yield from [Passage(part.output, "whole", text, spans[-1], grams, doubt, part.text)] if doubt else ()

    def _makers_of(self, whole: str) -> list[_Maker]:
        """The outputs with that part, earliest first.

        Of those that are alike in all that matters, two authors are enough: one of them is not the viewer.
        """
        if whole not in self._makers:
            self._makers[whole] = []
            authors: dict[tuple[int, bool], set[int]] = defaultdict(set)
            for part in self.matcher.parts[whole]:
                given = self.copies_given(whole, part.output)
                alike = authors[min(len(given), 2), part.output.blind]
                if len(alike) < 2 and part.output.author not in alike:
                    alike.add(part.output.author)
                    self._makers[whole].append(_Maker(part, given))
        return self._makers[whole]

    def _surplus(
        self, whole: str, given: list[Copy], own: int, prompt: list[Text], viewer: int, number: int
    ) -> str | None:
        """A doubt if a prompt has more copies of a whole than are given or the viewer's own."""
        question = self._question.skeleton if self._question else ""
        asked = len(self.matcher.scan(self._question).wholes.get(whole, ())) if self._question else 0

        def beyond_the_question(text: Text) -> int:
            copies = len(self.matcher.scan(text).wholes.get(whole, ()))
            return copies - asked * text.skeleton.count(question) if asked else copies

        explained = own + sum(map(beyond_the_question, {copy.text for copy in given}))
        if asked and not any(question in text.skeleton for text in self.given[viewer].up_to(number)):
            explained = max(explained, own + asked)  # the viewer got the question in another form
        if sum(map(beyond_the_question, prompt)) > explained:
            return "there are more copies of it than the question, its author's prompts and one's own words explain"
        return None

    def _new_setting(self, part: Part, given: list[Copy], text: Text) -> str | None:
        """A draft that is shown back in a user's message looks given. A document keeps its setting; a leak does not."""
        if self._question is None or not given or given[0].text is self._question or not part.text.reaches(EXCERPT):
            return None
        holders = (self.first_holders.get(gram, part.output) for gram in part.text.grams())
        if any(holder.author != part.output.author for holder in holders):  # it repeats somebody else
            return None
        settings = {_lead_in(copy.text, copy.span) for copy in given}
        if any(_lead_in(text, span) not in settings for span in self.matcher.scan(text).wholes[part.text.skeleton]):
            return "its author's own prompt had it too, in another setting, perhaps as a draft"
        return None

    def _variants(self, text: Text, viewer: int, number: int, settled: Cover) -> Iterator[Passage]:
        for variant, span in self.matcher.scan(text).variants.items():
            if settled.holds(span) or self.kept[viewer].has_variant(variant, number - 1):
                continue
            makers = (part for whole in self.matcher.variants.wholes[variant] for part, _ in self._makers_of(whole))
            for output, part in makers:
                given = any(
                    self.given[party].has_variant(variant, output.number) for party in (EVERYONE, output.author)
                )
                if _can_reach(output, viewer, number) and not given:
                    grams = frozenset(part.grams()).intersection(grams_of(text.words_in(span)))
                    yield Passage(output, "nearly", text, span, grams, part=part)
                    break

    def _excerpts(self, text: Text, row: Row, viewer: int, number: int) -> Iterator[Passage]:
        holders = self.first_holders
        sources = dict.fromkeys(holders[gram] for gram in row.grams if gram in holders)
        for source in (source for source in sources if _can_reach(source, viewer, number)):
            for places in consecutive(place for place, gram in enumerate(row.grams) if gram in source.grams):
                first, stop = row.first + places.start, row.first + places.stop + GRAM - 1
                if row.form.length(first, stop) < EXCERPT:
                    continue
                grams = row.grams[places.start : places.stop]
                explained = self.explained(set(grams), source, viewer, number)
                if length := unexplained_length(row.form, first, grams, explained):
                    span = row.form.span(first, stop)
                    doubt = doubt_of_chance(text, span, length)
                    yield Passage(source, "excerpt", text, span, frozenset(grams) - explained, doubt)

    def explained(self, grams: set[int], source: Output, viewer: int, number: int) -> set[int]:
        """Those of a peer's grams that are given or the viewer's own."""
        holders = self.first_holders
        first_written = {
            g for g in grams if g in holders and holders[g].author == viewer and holders[g].number <= number
        }
        return self.was_given(grams, source) | self.kept[viewer].among(grams, number - 1) | first_written


def _can_reach(source: Output, viewer: int, number: int) -> bool:
    return source.author != viewer and (source.number < number or source.blind)


def _settles(passage: Passage) -> bool:
    # A draft is known only from a prompt, so it may be anybody's words.
    return passage.doubt is None and passage.source.kind != "draft"


def _outermost(passages: list[Passage], own: list[Span]) -> list[Passage]:
    """Without those that lie inside the viewer's own words, or inside a longer passage that is certain."""
    kept: list[Passage] = []
    own_cover, outer = Cover(own), (0, 0)
    for passage in sorted(passages, key=lambda one: (one.span[0], -one.span[1], one.source.number)):
        if not contains(outer, passage.span) and not own_cover.holds(passage.span):
            kept.append(passage)
            outer = passage.span if _settles(passage) else outer
    return kept


def _lead_in(text: Text, span: Span) -> tuple[str, ...]:
    line = max(text.readable.rfind("\n", 0, max(span[0] - 3, 0)), span[0] - 80, 0)
    return tuple(text.words_in((line, span[0]))[-_LEAD_IN:])
