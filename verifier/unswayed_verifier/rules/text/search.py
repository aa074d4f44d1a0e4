"""Finding every copy of many strings in a text, at a cost that hardly grows with how many they are.

An Aho-Corasick automaton does this, but it has a state for each character of each string, and once it outgrows the
processor's cache it is slow to build and to run. So where the strings are many, it gets only the short ones. A long one
is known by four grams: its first 18 characters, and the 18 from its second, third and fourth. In any copy of it, one of
those starts at a multiple of four in the text, so only such places are looked up.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from ahocorasick_rs import AhoCorasick, Implementation

from unswayed_verifier.rules.text.spans import Span

_FEW = 16  # strings that are quicker to rule out one by one
_MANY = 1000
_LEAD = 10  # characters that tell a few strings apart
_GRAM = 18
_STRIDE = 4
_LONG = _GRAM + _STRIDE - 1


class Search:
    def __init__(self, strings: Iterable[str]) -> None:
        self._strings = set(strings)
        many = len(self._strings) >= _MANY
        self._cut = cut = _LONG if many else _LEAD
        leads = {string[:cut] for string in self._strings}
        self._leads = [lead for lead in leads if len(lead) < _LONG] if many else list(leads)
        long = leads.difference(self._leads) if many else ()
        self._grams = {lead[shift : shift + _GRAM] for lead in long for shift in range(_STRIDE)}

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(self._leads, store_patterns=False, implementation=Implementation.NoncontiguousNFA)

    @cached_property
    def _lengths(self) -> dict[str, tuple[int, ...]]:
        """Of the strings, by how they start."""
        lengths: dict[str, tuple[int, ...]] = {}
        for string in self._strings:
            if len(string) not in (known := lengths.get(lead := string[: self._cut], ())):
                lengths[lead] = (*known, len(string))
        return lengths

    def find(self, text: str) -> list[Span]:
        """In order, with those that overlap."""
        if len(self._strings) <= _FEW and not any(map(text.__contains__, self._strings)):
            return []
        return sorted(
            (start, start + length)
            for start, lead in self._starts(text)
            for length in self._lengths.get(lead, ())
            if start + length <= len(text) and text[start : start + length] in self._strings
        )

    def _starts(self, text: str) -> Iterator[tuple[int, str]]:
        """The places where a string may start, each with how it would."""
        for lead, start, _ in self._automaton.find_matches_as_indexes(text, overlapping=True):
            yield start, self._leads[lead]
        if grams := self._grams:
            for at in [at for at in range(0, len(text), _STRIDE) if text[at : at + _GRAM] in grams]:
                for start in range(max(at - _STRIDE + 1, 0), min(at, len(text) - _LONG) + 1):
                    yield start, text[start : start + _LONG]
