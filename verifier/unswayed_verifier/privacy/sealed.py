"""What nothing may show yet: the sealed fields of a blind round, and whatever would give them away."""

from collections.abc import Sequence

from unswayed.format.caching import cached_property
from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed.format.sealing import held_back, sealed
from unswayed_verifier.privacy.copies import Field, copies_of, searchable
from unswayed_verifier.privacy.matcher import Likeness, Matcher
from unswayed_verifier.privacy.unsearchable import is_unsearchable, possible_copies
from unswayed_verifier.privacy.words import phrase, words_of


class Secrets:
    """`records` are a deliberation's, from number 0. `sealed` gives the sealed fields by entry number."""

    def __init__(self, chain: Chain, records: Sequence[Record]) -> None:
        self._chain, self._records = chain, records
        blind = records if chain.blind else ()
        self.sealed = {record.number: fields for record in blind if (fields := sealed(chain, record))}

    @cached_property
    def fields(self) -> set[Field]:
        """All that must stay out of a bundle, an export or a table: what is sealed, and its copies."""
        if not self.sealed:
            return set()
        own = {(number, field) for number, fields in self.sealed.items() for field in fields}
        copies = copies_of(self._outputs, self._records, self._matcher)
        # A revealed answer is shown on purpose, whatever it quotes.
        quoted = {field for field in copies.quoted if field[0] not in self._revealed}
        return own | copies.passed_on | quoted | self._possible_copies()

    def gives_away(self, text: str) -> bool:
        """Whether quoting a text would show something that is sealed."""
        if not self.sealed:
            return False
        if self._unsearchable and phrase(words_of(text)).strip() not in self._shown_words:
            return True
        return self._matcher.likeness(text, len(self._records)) is not Likeness.NONE

    def precede(self, record: Record) -> bool:
        """Then its prompt may give one away without repeating it, as a tally does."""
        return record.number > next(iter(self.sealed), record.number)

    @property
    def awaits_content(self) -> bool:
        """Whether an author still holds something back, which a server may be handed without a new entry."""
        chain = self._chain
        return chain.blind and any(
            record.lacks(field) and (record.number, field) not in chain.erased
            for record in self._records
            for field in held_back(chain, record)
        )

    def _possible_copies(self) -> set[Field]:
        """Of the sealed text that is not at hand. What was said to the whole panel is no secret, and stays."""
        copies = possible_copies(self._unsearchable, self._records)
        lock = len(self._records) if self._chain.lock is None else self._chain.lock
        passed_on = {(number, field) for number, field in copies.passed_on if not self._is_told_to_all(number, field)}
        quoted = {(number, field) for number, field in copies.quoted if number < lock and number not in self._revealed}
        return passed_on | quoted

    def _is_told_to_all(self, number: int, field: str) -> bool:
        lock = self._chain.lock
        is_after_lock = lock is not None and number > lock
        return field == "cancelled" or (is_after_lock and (self._records[number].kind, field) == ("divergence", "text"))

    @cached_property
    def _unsearchable(self) -> list[Record]:
        outputs = (self._records[number] for number in self.sealed)
        return [output for output in outputs if is_unsearchable(self._chain, output)]

    @cached_property
    def _shown_words(self) -> str:
        """The words of all that is shown anyway. A quotation from there gives away nothing more."""
        texts = [self._records[0].content.question or ""]
        for record in self._records:
            texts += [text for field, text in searchable(record) if (record.number, field) not in self.fields]
        return "\n".join(phrase(words_of(text)) for text in texts)

    @cached_property
    def _revealed(self) -> set[int]:
        return {self._chain.answered[seat] for seat in self._chain.revealed}

    @cached_property
    def _outputs(self) -> list[Record]:
        """The sealed outputs, less those whose very text someone else's reveal has made known."""
        known = {self._records[number].content.text for number in self._revealed}
        outputs = (self._records[number] for number in self.sealed)
        return [output for output in outputs if output.content.text not in known]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._chain, self._records, self._outputs)
