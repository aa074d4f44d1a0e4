"""New text that shares wording which a peer's output had and that peer's prompts had not, as a summary does.

Two texts on one subject share words too. So a sentence counts only if most of what it adds to the viewer's own
vocabulary is the peer's, and in a long document only if many sentences do.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from unswayed_verifier.rules.holdings import Holdings
from unswayed_verifier.rules.origins import EVERYONE
from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.sightings import Sighting
from unswayed_verifier.rules.sources import Sources
from unswayed_verifier.rules.spans import Span, consecutive
from unswayed_verifier.rules.stretches import Stretch
from unswayed_verifier.rules.text import GRAM, LONG, UNSPACED, Text, grams_of
from unswayed_verifier.rules.values import last_line

_STEM = 5  # letters, so that `charges` and `charging` are one term
_COMMON = frozenset(
    word[:_STEM]
    for word in """about above after again all also and another answer any are based because been before being between
    both but can cannot check correct could did does doing don done down each either even every few final find first
    following for from further get give given had has have her here him his how however into its itself just know last
    less let like likely make many may means might more most much must need next nor not now number off once one only
    option other our out over own per problem question rather really reason result same second see shall she should
    since some step still such sure take than that the their them then there therefore these they thing think this those
    though through thus too total two under until upon use used uses using very want was way well were what when where
    whether which while who whom whose why will with within without would yes yet you your""".split()
)
_PHRASE_TERMS = 3  # terms of a peer in a sentence that also has a phrase of theirs
_PHRASE_SHARE = 0.5
_LOOSE_TERMS = 4  # and in one that has none
_LOOSE_SHARE = 0.7
_DOCUMENT = 120  # new words from which text is a document
_DOCUMENT_SHARE = 0.25
_QUOTATION = 16  # half-words in a row that count in any text, if they have enough terms


def terms_of(words: list[str], spaced: bool = True) -> set[str]:
    """The stems of the words that carry meaning; in a script without spaces, each two characters."""
    terms = {word[:_STEM] for word in words if len(word) > 2 or (len(word) == 2 and word[0] in "0123456789")} - _COMMON
    if not spaced:
        terms.update(one + other for one, other in pairwise(words) if UNSPACED.match(one) and UNSPACED.match(other))
    return terms


class _Vocabulary:
    """Since when a party has had each term."""

    def __init__(self, *holdings: Holdings) -> None:
        self._since: dict[str, int] = {}
        for number, text in sorted((held for one in holdings for held in one.texts), key=lambda held: -held[0]):
            self._since.update(dict.fromkeys(terms_of(text.split(), text.spaced), number))

    def without(self, terms: set[str], number: int) -> set[str]:
        return {term for term in terms if self._since.get(term, math.inf) > number}


class _Echo(NamedTuple):
    sentence: Span
    words: int
    source: Output
    terms: set[str]
    is_quotation: bool


class Wording:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._origins = sources, sources.origins
        self._vocabularies: dict[int, _Vocabulary] = {}
        self._first: dict[str, Output] = {}  # whose each term is
        self._last_lines: dict[str, Output] = {}
        for output in sources.outputs:
            terms = terms_of(output.text.split(), output.text.spaced).difference(self._first)
            self._first.update(dict.fromkeys(self._unknown_to(output.author, terms, output.number), output))
            if output.kind == "answer" and (line := Text(last_line(output))).reaches(LONG):
                self._last_lines.setdefault(line.skeleton, output)

    def _unknown_to(self, party: int, terms: set[str], number: int) -> set[str]:
        for one in (EVERYONE, party):
            if one not in self._vocabularies:
                self._vocabularies[one] = _Vocabulary(self._origins.given[one])
            terms = self._vocabularies[one].without(terms, number)
        return terms

    def sighting(self, stretch: Stretch, new: list[Span], viewer: int, number: int) -> Sighting | None:
        text = stretch.text
        echoes = [echo for sentence in new if (echo := self._echo(text, sentence, viewer, number))]
        if not echoes:
            return None
        words = sum(len(text.words_in(sentence)) for sentence in new)
        is_document = words >= _DOCUMENT or stretch.channel == "tool"
        if is_document and sum(echo.words for echo in echoes) < _DOCUMENT_SHARE * words:
            echoes = [echo for echo in echoes if echo.is_quotation]
        if not echoes:
            return None
        best = max(echoes, key=lambda echo: len(echo.terms))
        what, doubt = "new text with wording of {}", "it may be a summary of it, or only about the same subject"
        return Sighting(
            "wording", best.source, what, stretch, best.sentence, doubt, frozenset(best.terms), divisible=True
        )

    def _echo(self, text: Text, sentence: Span, viewer: int, number: int) -> _Echo | None:
        words = text.words_in(sentence)
        added = self._unknown_to(viewer, terms_of(words, text.spaced), number - 1)
        theirs = {term for term in added if term in self._first and _is_peers(self._first[term], viewer, number)}
        if len(theirs) < _PHRASE_TERMS:
            return self._conclusion(text, sentence, viewer, number)
        source = Counter(self._first[term] for term in sorted(theirs)).most_common(1)[0][0]
        phrases = [terms_of(phrase, text.spaced) & theirs for phrase in self._phrases(text, words, viewer, number, 0)]
        quotations = self._phrases(text, words, viewer, number, _QUOTATION)
        is_quotation = any(len(terms_of(phrase, text.spaced) & theirs) >= _LOOSE_TERMS for phrase in quotations)
        has_phrase = any(phrases) and len(theirs) >= _PHRASE_SHARE * len(added)
        is_loose = len(theirs) >= _LOOSE_TERMS and len(theirs) >= _LOOSE_SHARE * len(added)
        if is_quotation or has_phrase or is_loose:
            return _Echo(sentence, len(words), source, theirs, is_quotation)
        return self._conclusion(text, sentence, viewer, number)

    def _conclusion(self, text: Text, sentence: Span, viewer: int, number: int) -> _Echo | None:
        """A sentence that ends with a peer's last line, however plain its words."""
        words = text.words_in(sentence)
        for first in range(min(len(words), 8)):
            source = self._last_lines.get("".join(words[first:]))
            if source is not None and _is_peers(source, viewer, number):
                grams = set(grams_of(words[first:]))
                if grams - self._origins.explained(grams, source, viewer, number):
                    return _Echo(sentence, len(words), source, terms_of(words[first:], text.spaced), False)
        return None

    def _phrases(self, text: Text, words: list[str], viewer: int, number: int, halves: int) -> Iterable[list[str]]:
        """The sentence's runs of a peer's words, from that length."""
        holders = self._origins.first_holders
        places = (
            n for n, gram in enumerate(grams_of(words)) if gram in holders and _is_peers(holders[gram], viewer, number)
        )
        for run in consecutive(places):
            phrase = words[run.start : run.stop + GRAM - 1]
            if len(phrase) * (2 if text.spaced else 1) >= halves:
                yield phrase


def _is_peers(output: Output, viewer: int, number: int) -> bool:
    return output.author != viewer and output.number < number
