"""One stretch of a prompt as it is read, and what the rules find there."""

from dataclasses import dataclass
from typing import Literal

from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.origins.values import Value
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text

LOGGED_FIRST = "the prompt was logged first"
# A peer's words under their name, or without it; a short answer; new text that is put in a peer's mouth, speaks of the
# others, or has a peer's wording; or something that a peer's reply issued.
Sign = Literal["named", "copied", "value", "reported", "hearsay", "wording", "issued"]


@dataclass(frozen=True)
class Occasion:
    """`viewer` is shown `stretch`, as a part of `prompt`, in the entry with that number."""

    stretch: Stretch
    prompt: list[Stretch]
    viewer: int
    number: int

    @property
    def text(self) -> Text:
        return self.stretch.text

    def is_peers(self, output: Output) -> bool:
        """Whether an output is somebody else's, and earlier."""
        return output.author != self.viewer and output.number < self.number


@dataclass
class Sighting:
    """A prompt holds something of `source`. With a `doubt`, the evidence cannot tell whether that is a leak."""

    sign: Sign
    source: Output
    what: str  # completes "the prompt holds …", with {} for the source
    stretch: Stretch | None
    span: Span
    doubt: str | None = None
    wording: frozenset[int | str] = frozenset()  # the grams or terms that it rests on
    value: Value | None = None  # or the short answer
    cited: str = ""  # the skeleton of a named passage with its label
    divisible: bool = False  # whether several outputs together could explain its wording

    @property
    def certain(self) -> bool:
        return self.doubt is None
