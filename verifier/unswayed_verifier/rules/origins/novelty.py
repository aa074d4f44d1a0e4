"""New text: the sentences of a prompt that were not logged before a peer's first output, and are nobody's output."""

import math
from collections import Counter
from collections.abc import Iterator

from unswayed.common.folding import has_content
from unswayed_verifier.rules.accounted import Accounts
from unswayed_verifier.rules.origins.origins import EVERYONE
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.text.layouts import line_of
from unswayed_verifier.rules.text.spans import Cover, Span, overlap
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View

_TERSE = 6  # words under which one more copy of a given sentence is new: it may be somebody's answer


def _key(text: Text, sentence: Span) -> str:
    """Empty for a sentence that says nothing."""
    if words := text.words_in(sentence):
        return " ".join(words)
    marks = text.readable[sentence[0] : sentence[1]].strip()
    return marks if not marks.isascii() and has_content(marks) else ""


class Novelty:
    def __init__(self, view: View, sources: Sources, accounts: Accounts) -> None:
        self._view, self._sources, self._accounts = view, sources, accounts
        self._sentences: dict[Text, Counter[str]] = {}
        self._given: dict[float, Counter[str]] = {}  # by horizon
        self._wordings: dict[float, set[str]] = {}  # the same sentences, with their words sorted

    def _sentences_of(self, text: Text) -> Counter[str]:
        if text not in self._sentences:
            keys = (_key(text, sentence) for sentence in text.sentences((0, len(text.readable))))
            self._sentences[text] = Counter(keys)
        return self._sentences[text]

    def _given_to(self, viewer: int) -> Counter[str]:
        """The sentences that were logged early, each with the most copies that one text had."""
        horizon = self._accounts.horizon(viewer)
        if horizon not in self._given:
            sources, given = self._sources, Counter[str]()
            early = (one for number, some in sources.stretches.items() if number <= horizon for one in some)
            shown = (stretch.text for stretch in early if stretch.is_given)
            briefs = (one.text for one in sources.outputs if one.number < horizon and self._is_moderators(one))
            for text in {sources.question, *shown, *briefs}:
                for key, copies in self._sentences_of(text).items():
                    given[key] = max(given[key], copies)
            self._given[horizon] = given
        return self._given[horizon]

    def _is_moderators(self, output: Output) -> bool:
        return self._view.chain.is_moderator(output.author)

    def new_sentences(self, stretch: Stretch, viewer: int, traced: Cover) -> Iterator[Span]:
        """`traced` is what is known to be the viewer's or a peer's. Of a sentence that holds some, the rest is new."""
        text, given, met = stretch.text, self._given_to(viewer), Counter[str]()
        for untraced in traced.gaps((0, len(text.readable))):
            for sentence in text.sentences(untraced):
                if overlap(sentence, stretch.fresh) and (key := _key(text, sentence)):
                    met[key] += 1
                    if key not in given or (met[key] > given[key] and key.count(" ") + 1 < _TERSE):
                        yield sentence

    def is_rearranged(self, text: Text, sentence: Span, viewer: int) -> bool:
        """Whether a sentence has just the words of a given one, as where choices are shuffled for each panellist."""
        horizon = self._accounts.horizon(viewer)
        if horizon not in self._wordings:
            self._wordings[horizon] = {" ".join(sorted(key.split())) for key in self._given_to(viewer)}
        words = text.words_in(sentence)
        return len(words) >= _TERSE and " ".join(sorted(words)) in self._wordings[horizon]

    def _keys(self, text: Text, span: Span) -> set[str]:
        """Of the sentences that a span touches."""
        line = line_of(text.readable, span)
        keys = set()
        for sentence in text.sentences(line):
            if sentence[0] >= span[1]:
                break
            if overlap(sentence, span):
                keys.add(_key(text, sentence))
        return keys

    def was_early(self, text: Text, span: Span, viewer: int) -> bool:
        """Whether a passage was in the log before any peer's output."""
        return self._accounts.horizon(viewer) == math.inf or self._keys(text, span) <= self._given_to(viewer).keys()

    def author_had(self, text: Text, span: Span, source: Output) -> bool:
        """Whether an output's author had been given the same sentences, as in a worked example."""
        keys, given = self._keys(text, span), self._sources.origins.given
        earlier = (one for party in (EVERYONE, source.author) for one in given[party].up_to(source.number))
        return any(keys <= self._sentences_of(one).keys() for one in earlier)
