"""How a pipeline describes its panel to the members. Such a description may look like a report, but is none."""

from fractions import Fraction
from functools import cached_property

from unswayed_verifier.rules.accounted import Accounts
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.values import Value, numbers
from unswayed_verifier.rules.text.labels import Label, labels_of
from unswayed_verifier.rules.text.statements import is_subject
from unswayed_verifier.rules.text.text import Text


def _verb(text: Text, label: Label) -> list[str]:
    return text.words_in((label.name[1], label.passage[1]))[:1]


class Descriptions:
    """What the first prompt said of the participants, before any of them had written anything."""

    def __init__(self, sources: Sources, accounts: Accounts) -> None:
        self._sources, self._accounts = sources, accounts

    @cached_property
    def _labels(self) -> list[tuple[Text, Label]]:
        sources, first_output = self._sources, self._accounts.horizon(-1)
        texts = {one.text for number, some in sources.stretches.items() if number <= first_output for one in some}
        return [(text, label) for text in texts for label in labels_of(text, sources.names.find(text))]

    @cached_property
    def _verbs(self) -> set[str]:
        return {verb for text, label in self._labels if label.form == "sentence" for verb in _verb(text, label)}

    @cached_property
    def has_statements(self) -> bool:
        return any(label.form == "mention" and is_subject(text, label) for text, label in self._labels)

    def has_verb_of(self, text: Text, label: Label) -> bool:
        """As where each is told which side the other argues."""
        return label.form == "sentence" and not self._verbs.isdisjoint(_verb(text, label))


def is_said_of_both(text: Text, label: Label, value: Value, own: list[Label], sources: Sources) -> bool:
    """Whether a label of a viewer who has written nothing holds the like: a weight, a place in a row, or a side."""
    for other in (other for other in own if other.form == label.form):
        if label.form == "sentence":
            if _verb(text, other) == _verb(text, label):
                return True
        elif isinstance(value, Fraction):
            if any(next(numbers(text, (max(start, other.name[1]), stop)), None) for start, stop in other.places):
                return True
        elif any(found.value == value for place in other.places for found in sources.values.find(text, place)):
            return True
    return False
