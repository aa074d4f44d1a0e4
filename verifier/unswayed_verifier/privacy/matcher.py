"""Whether a text holds a copy of what some participants wrote. It errs towards finding one.

| the text holds                                                         | likeness |
|------------------------------------------------------------------------|----------|
| a whole output of 12 words or more, unless the question has it         | certain  |
| 12 words of an output in a row, or all of one of 6 words or more       | certain  |
| beside the author's name: 3 words of an output, a short one, a stance  | certain  |
| 8 words in a row, or half of an output of 6 to 16 words                | possible |
| a clause that ends with a short output that was logged before it       | possible |

Apart from the first row, what the author had been given does not count.
"""

import enum
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ahocorasick_rs import AhoCorasick

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.privacy.words import clauses_in, lines_of, phrase, runs_of, words_in, words_of

_SHORT = 6  # an output of fewer words is short
_CERTAIN_RUN = 12
_POSSIBLE_RUN = 8
_NAMED_RUN = 3
_NEAR_WORDS = 12
_NEAR_LINES = 3
OWN_ROLES = ("assistant", "tool", "function")  # a draft comes back to its author in these
_JSON_VALUE = re.compile(r'": ?"((?:[^"\\]|\\.)*+)"')


class Likeness(enum.IntEnum):
    NONE = 0
    POSSIBLE = 1
    CERTAIN = 2


@dataclass
class _Author:
    """The phrases by which one seat's outputs are known, each with the number of the first entry that holds it."""

    certain: dict[str, int] = field(default_factory=dict)
    possible: dict[str, int] = field(default_factory=dict)
    short: dict[str, int] = field(default_factory=dict)
    beside_name: set[str] = field(default_factory=set)
    given_lines: set[str] = field(default_factory=set)

    def add_output(self, words: list[str], number: int) -> None:
        self.beside_name.update(runs_of(words, min(len(words), _NAMED_RUN)))
        if len(words) < _SHORT:
            self.short.setdefault(phrase(words), number)
            return
        for run in runs_of(words, min(len(words), _CERTAIN_RUN)):
            self.certain.setdefault(run, number)
        # Half of it is left whole by one changed word.
        for run in runs_of(words, min(max(len(words) // 2, 4), _POSSIBLE_RUN)):
            self.possible.setdefault(run, number)

    def leave_out(self, givens: Iterable[tuple[int, str]]) -> None:
        """Drop the phrases that the author was given before writing them."""
        known = [*self.certain, *self.possible]
        finder = AhoCorasick(known)
        for number, text in givens:
            lines = [line for line in lines_of(text) if line not in self.given_lines]
            self.given_lines.update(lines)
            for found, _, _ in finder.find_matches_as_indexes(phrase(words_in(*lines)), overlapping=True):
                for phrases in (self.certain, self.possible):
                    if phrases.get(known[found], -1) >= number:
                        del phrases[known[found]]


class Matcher:
    def __init__(self, chain: Chain, records: Sequence[Record], outputs: Sequence[Record]) -> None:
        question = chain.opening.content.question or ""
        asked = phrase(words_of(question))
        self._authors: dict[int, _Author] = defaultdict(_Author)
        certain = []
        for output in outputs:
            author = self._authors[output.seat]
            for words in filter(None, map(words_of, _written(output))):
                author.add_output(words, output.number)
                if len(words) >= _CERTAIN_RUN and phrase(words) not in asked:
                    certain.append(phrase(words))
            if stance := words_of(output.content.stance or ""):
                author.beside_name.add(phrase(stance[:_NAMED_RUN]))
        givens = _givens(records)
        self._short: dict[str, list[int]] = defaultdict(list)  # a short output: the seats that wrote it
        names: dict[str, list[int]] = defaultdict(list)
        for seat, author in self._authors.items():
            author.leave_out([(0, question), *givens[seat]])
            certain += author.certain
            for short in author.short:
                self._short[short].append(seat)
            if seat >= 0 and (name := words_of(chain.names[seat])):
                names[phrase(name)].append(seat)
        self._certain = AhoCorasick(certain)
        self._possible = AhoCorasick([run for author in self._authors.values() for run in author.possible])
        self._names, self._name_finder = names, AhoCorasick(list(names))

    def likeness(self, text: str, number: int) -> Likeness:
        """`number` is that of the entry which holds the text."""
        lines = lines_of(text)
        whole = phrase(words_in(*lines))
        if self._certain.find_matches_as_indexes(whole) or self._stands_beside_name(lines, whole):
            return Likeness.CERTAIN
        if self._possible.find_matches_as_indexes(whole) or self._ends_a_clause(lines, number):
            return Likeness.POSSIBLE
        return Likeness.NONE

    def _names_in(self, words: str) -> set[str]:
        return set(self._name_finder.find_matches_as_strings(words, overlapping=True))

    def _stands_beside_name(self, lines: list[str], whole: str) -> bool:
        if not self._names_in(whole):
            return False
        for at, line in enumerate(lines):
            for name in self._names_in(phrase(words_in(line))):
                before, after = lines[max(at - _NEAR_LINES, 0) : at], lines[at + 1 : at + 1 + _NEAR_LINES]
                for author in (self._authors[seat] for seat in self._names[name]):
                    if _is_beside(name, author, before, line, after):
                        return True
        return False

    def _ends_a_clause(self, lines: list[str], number: int) -> bool:
        for line in lines if self._short else ():
            endings = {phrase(clause[-length:]) for clause in clauses_in(line) for length in range(1, _SHORT)}
            for ending in self._short.keys() & {*endings, phrase(words_in(line))}:
                authors = (self._authors[seat] for seat in self._short[ending])
                if any(author.short[ending] < number and line not in author.given_lines for author in authors):
                    return True
        return False


def _is_beside(name: str, author: _Author, before: list[str], line: str, after: list[str]) -> bool:
    """Whether some of the author's words stand near their name, which is in `line`."""
    new_before = [other for other in before if other not in author.given_lines]
    new_after = [other for other in after if other not in author.given_lines]
    if line in author.given_lines:
        line = name
    stretches = phrase(words_in(*new_before, line, *new_after)).split(name)
    near = [stretch.split()[-_NEAR_WORDS:] for stretch in stretches[:-1]]
    near += [stretch.split()[:_NEAR_WORDS] for stretch in stretches[1:]]
    runs = (run for words in near for length in range(1, _NAMED_RUN + 1) for run in runs_of(words, length))
    return not author.beside_name.isdisjoint(runs)


def _written(output: Record) -> Iterator[str]:
    """An output's text, the parts of it that may be passed on alone, and reasoning as format 1 kept it."""
    text = output.content.text or ""
    yield text
    if output.kind == "answer":
        yield from _JSON_VALUE.findall(text)
    if "</think>" in text:
        yield text.rpartition("</think>")[2]
    if isinstance(reasoning := (output.content.details or {}).get("reasoning"), str):
        yield reasoning


def _givens(records: Sequence[Record]) -> dict[int, list[tuple[int, str]]]:
    """By seat, what its prompts gave it, with the number of each prompt's entry."""
    givens: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for record in records:
        prompt = record.content.prompt
        if isinstance(prompt, str):
            givens[record.seat].append((record.number, prompt))
        elif prompt is not None:
            givens[record.seat] += [(record.number, one.content) for one in prompt if one.role not in OWN_ROLES]
    return givens
