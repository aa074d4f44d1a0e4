"""How a pipeline describes its panel to the members. Such a description may look like a report, but is none."""

from fractions import Fraction
from functools import cached_property

from unswayed_verifier.rules.accounted import Accounts
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.origins.values import Value, Values, numbers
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


class SaidOfOne:
    """What a text says of one who has written nothing: a weight, a place in a row, or a side."""

    def __init__(self, text: Text, labels: list[Label], values: Values) -> None:
        self._text = text
        self._verbs = {verb for label in labels if label.form == "sentence" for verb in _verb(text, label)}
        places = [(label, place) for label in labels for place in label.places]
        self._values = {(label.form, found.value) for label, place in places for found in values.find(text, place)}
        self._with_number = {
            label.form for label, (start, stop) in places if any(numbers(text, (max(start, label.name[1]), stop)))
        }

    def is_like(self, label: Label, value: Value) -> bool:
        """Whether another's label, which holds that value, says the same sort of thing."""
        if label.form == "sentence":
            return not self._verbs.isdisjoint(_verb(self._text, label))
        return label.form in self._with_number if isinstance(value, Fraction) else (label.form, value) in self._values
