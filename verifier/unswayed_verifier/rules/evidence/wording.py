"""Since when some texts have had which wording. It is worked out only once somebody asks."""

from collections.abc import Callable, Iterable, Set
from operator import itemgetter
from typing import Generic, TypeVar

from unswayed_verifier.rules.evidence.labels import Labelled, Names
from unswayed_verifier.rules.text.text import Text

Mark = TypeVar("Mark")  # something that a text has, such as a gram


class Since(Generic[Mark]):
    """`texts` have their entries' numbers, and may grow."""

    def __init__(self, texts: list[tuple[int, Text]], marks_of: Callable[[Text], Iterable[Mark]]) -> None:
        self._texts, self._marks_of = texts, marks_of
        self._first: dict[Mark, int] = {}
        self._entered = 0

    @property
    def first(self) -> dict[Mark, int]:
        """By mark, the number of the first entry that has it."""
        if waiting := self._texts[self._entered :]:
            new: dict[Mark, int] = {}
            for number, text in sorted(waiting, key=itemgetter(0), reverse=True):
                new.update(dict.fromkeys(self._marks_of(text), number))
            new.update((mark, min(new[mark], self._first[mark])) for mark in self._first.keys() & new.keys())
            self._first.update(new)
            self._entered = len(self._texts)
        return self._first

    def lacked(self, marks: Set[Mark], number: int) -> Set[Mark]:
        """Those of the marks that it did not have by the entry with that number, that one included."""
        first = self.first if marks else {}
        return marks - {mark for mark in first.keys() & marks if first[mark] <= number}


class Wording:
    """Some texts, such as all that one participant was given."""

    def __init__(self) -> None:
        self._texts: list[tuple[int, Text]] = []
        self.grams = Since(self._texts, Text.every_gram)
        self._labelled: tuple[Names, Since[Labelled]] | None = None

    def add(self, number: int, text: Text) -> None:
        self._texts.append((number, text))

    def labelled(self, names: Names) -> Since[Labelled]:
        """Once somebody has joined, their name makes labels in the older texts too."""
        if self._labelled is None or self._labelled[0] is not names:
            self._labelled = names, Since(self._texts, names.labelled)
        return self._labelled[1]
