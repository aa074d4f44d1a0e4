"""What the rules conclude about one answer."""

from dataclasses import dataclass, field

from unswayed.format.record import Record
from unswayed_verifier.rules.results import Basis, Excerpt, Status
from unswayed_verifier.rules.text.quoting import as_recorded
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View

FACILITATOR = -1  # the source of a divergence or synthesis that names nobody else


@dataclass(frozen=True)
class Exposure:
    """The first evidence that someone saw `source`, or may have. `how` is prompt, inherited, gap or an entry's kind."""

    source: int
    how: str
    entry: int
    evidence: str
    remedy: str
    excerpt: Excerpt | None = None


class NewText:
    """The new passages of one participant's prompts so far, each once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._passages: dict[str, tuple[Record, Text, Span]] = {}
        self.words = 0

    def __len__(self) -> int:
        return len(self._passages)

    def add(self, record: Record, text: Text, span: Span) -> None:
        passage = text.readable[span[0] : span[1]].strip()
        if passage not in self._passages:
            self._passages[passage] = (record, text, span)
            self.words += len(text.words_in(span)) or 1

    def first(self, count: int) -> list[str]:
        """As they were recorded, less those of a prompt or a notice that holds something sealed."""
        hidden = self._view.secrets.fields
        return [
            text.raw[slice(*as_recorded(text, span))]
            for record, text, span in list(self._passages.values())[:count]
            if (record.number, "text" if record.kind == "notice" else "prompt") not in hidden
        ]


@dataclass(frozen=True)
class Assessed:
    """`shown` is the peers' outputs that its author was certainly shown since their previous answer."""

    answer: Record
    status: Status
    basis: Basis | None
    exposures: list[Exposure]
    doubt: Exposure | None
    accounted: bool
    new_words: int
    shown: list[Record]
    new: tuple[NewText, int] = field(repr=False)  # and how many of its passages came before this answer

    @property
    def new_text(self) -> list[str]:
        """The passages of its prompts that nothing accounts for: all that a reviewer still has to read."""
        passages, count = self.new
        return passages.first(count) if count else []
