"""New text that shares wording which a peer's output had and that peer's prompts had not, as a summary does.

Two texts on one subject share words too. So a sentence counts only if most of what it adds to the viewer's own
vocabulary is the peers'; and in a document, only if that holds for much of the document or for some sentences in a row.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from unswayed_verifier.rules.origins.holdings import Holdings
from unswayed_verifier.rules.origins.origins import EVERYONE
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.sightings import Occasion, Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.values import last_line
from unswayed_verifier.rules.text.phrases import COMMON
from unswayed_verifier.rules.text.spans import Span, consecutive
from unswayed_verifier.rules.text.text import GRAM, LONG, UNSPACED, Text, grams_of

_STEM = 5  # letters, so that `charges` and `charging` are one term
_COMMON_STEMS = frozenset(word[:_STEM] for word in COMMON)
_AUTHORS = 3  # peers whose terms count together, since a large panel has between them every word
_LEAD_IN = 8  # words that may stand before a peer's last line
_QUOTATION = 16  # half-words of a peer's in a row


class _Enough(NamedTuple):
    """So many terms of the peers', which are that share of the terms that some text adds."""

    terms: int
    share: float


_WITH_PHRASE = _Enough(3, 0.5)  # a sentence that also has four words of theirs in a row
_WITHOUT_PHRASE = _Enough(4, 0.6)
_NOTE = _Enough(6, 0.5)  # all of a short text
_DOCUMENT = _Enough(10, 0.75)  # all of a document
_IN_A_ROW = _Enough(10, 0.9)  # sentences in a row in a document


def terms_of(words: list[str], spaced: bool) -> set[str]:
    """The stems of the words that carry meaning; in a script without spaces, each two characters."""
    terms = {word[:_STEM] for word in set(words) if len(word) > 2 or (len(word) == 2 and word[0] in "0123456789")}
    if not spaced:
        terms.update(one + other for one, other in pairwise(words) if UNSPACED.match(one) and UNSPACED.match(other))
    return terms - _COMMON_STEMS


class _Vocabulary:
    """Since when a party has had each term."""

    def __init__(self, holdings: Holdings) -> None:
        self._since: dict[str, int] = {}
        for number, text in reversed(holdings.texts):
            self._since.update(dict.fromkeys(terms_of(text.split(), text.spaced), number))

    def without(self, terms: set[str], number: int) -> set[str]:
        return terms - {term for term in filter(self._since.__contains__, terms) if self._since[term] <= number}


class _Passage(NamedTuple):
    """`added` is its terms that the viewer had not met before, and `theirs` those of them that are a peer's."""

    span: Span
    added: set[str]
    theirs: set[str]

    def has(self, enough: _Enough) -> bool:
        return len(self.theirs) >= max(enough.terms, enough.share * len(self.added))


def _joined(passages: list[_Passage]) -> _Passage:
    added = {term for passage in passages for term in passage.added}
    theirs = {term for passage in passages for term in passage.theirs}
    return _Passage((passages[0].span[0], passages[-1].span[1]), added, theirs)


class Wording:
    def __init__(self, sources: Sources) -> None:
        self._origins = sources.origins
        self._vocabularies: dict[int, _Vocabulary] = {}
        self._first: dict[str, Output] = {}  # whose each term is
        self._last_lines: dict[str, Output] = {}  # by skeleton
        for output in sources.outputs:
            terms = terms_of(output.text.split(), output.text.spaced).difference(self._first)
            self._first.update(dict.fromkeys(self._unknown_to(output.author, terms, output.number), output))
            if output.kind == "answer" and "\n" in output.reply.raw and (line := Text(last_line(output))).reaches(LONG):
                self._last_lines.setdefault(line.skeleton, output)

    def sightings(self, at: Occasion, new: dict[Span, list[str]], is_document: bool) -> Iterator[Sighting]:
        """`new` is the new sentences, with their words."""
        sentences = self._sentences(at, new)
        echoes = _in_a_document(sentences) if is_document else self._in_a_note(at, sentences)
        if echo := max(echoes, key=lambda passage: len(passage.theirs), default=None):
            source = Counter(self._first[term] for term in sorted(echo.theirs)).most_common(1)[0][0]
            yield _sighting(at, source, echo.span, echo.theirs)
        elif not is_document:
            yield from self._conclusions(at, list(new))

    def _unknown_to(self, party: int, terms: set[str], number: int) -> set[str]:
        for one in (EVERYONE, party):
            if one not in self._vocabularies:
                self._vocabularies[one] = _Vocabulary(self._origins.given[one])
            terms = self._vocabularies[one].without(terms, number)
        return terms

    def _sentences(self, at: Occasion, new: dict[Span, list[str]]) -> list[_Passage]:
        terms = {span: terms_of(words, at.text.spaced) for span, words in new.items()}
        added = self._unknown_to(at.viewer, set().union(*terms.values()), at.number - 1)
        by_author: dict[int, set[str]] = defaultdict(set)
        for term in sorted(filter(self._first.__contains__, added)):
            if self._first[term].number < at.number:
                by_author[self._first[term].author].add(term)
        added -= by_author.pop(at.viewer, set())
        theirs = set[str]().union(*sorted(by_author.values(), key=len, reverse=True)[:_AUTHORS])
        return [_Passage(span, some & added, some & theirs) for span, some in terms.items()]

    def _in_a_note(self, at: Occasion, sentences: list[_Passage]) -> Iterator[_Passage]:
        for sentence in sentences:
            if sentence.has(_WITHOUT_PHRASE) or (sentence.theirs and self._has_phrase(at, sentence)):
                yield sentence
        if (note := _joined(sentences)).has(_NOTE):
            yield note

    def _has_phrase(self, at: Occasion, sentence: _Passage) -> bool:
        """A long run of a peer's words is enough by itself, and a short one where the terms agree too."""
        text, holders = at.text, self._origins.first_holders
        words = text.words_in(sentence.span)
        places = (place for place, gram in enumerate(grams_of(words)) if gram in holders and at.is_peers(holders[gram]))
        for run in consecutive(places):
            phrase = words[run.start : run.stop + GRAM - 1]
            terms = terms_of(phrase, text.spaced) & sentence.theirs
            is_long = len(phrase) * (2 if text.spaced else 1) >= _QUOTATION
            if (is_long and len(terms) > 1) or (terms and sentence.has(_WITH_PHRASE)):
                return True
        return False

    def _conclusions(self, at: Occasion, new: list[Span]) -> Iterator[Sighting]:
        """Sentences that end with a peer's last line, however plain its words."""
        for sentence in new if self._last_lines else ():
            words = at.text.words_in(sentence)
            for line in (words[first:] for first in range(min(len(words), _LEAD_IN))):
                source = self._last_lines.get("".join(line))
                if source is not None and at.is_peers(source):
                    grams = set(grams_of(line))
                    if grams - self._origins.explained(grams, source, at.viewer, at.number):
                        yield _sighting(at, source, sentence, terms_of(line, at.text.spaced))


def _in_a_document(sentences: list[_Passage]) -> Iterator[_Passage]:
    if (document := _joined(sentences)).has(_DOCUMENT):
        yield document
    for is_theirs, some in groupby(sentences, key=lambda sentence: sentence.has(_Enough(0, _DOCUMENT.share))):
        if is_theirs and (row := _joined(list(some))).has(_IN_A_ROW):
            yield row


def _sighting(at: Occasion, source: Output, span: Span, terms: set[str]) -> Sighting:
    what, doubt = "new text with wording of {}", "it may be a summary of it, or only about the same subject"
    return Sighting("wording", source, what, at.stretch, span, doubt, frozenset(terms), divisible=True)
