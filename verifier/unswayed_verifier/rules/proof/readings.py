"""What the proof says of one prompt or notice, as one reader got it."""

from dataclasses import dataclass, field
from typing import Literal

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.proof.templates import Fills
from unswayed_verifier.rules.results import Told

# `frame`: it is no opening that is explained, or does not keep one. `further`: these messages were added to one.
# `others`: it fits a template, but a peer's opening does not.
Misfit = Literal["frame", "further", "others"]


@dataclass
class Reading:
    """`unread` are the messages that nothing explains. A `frame` misfit may have none, if it only lacks some."""

    record: Record
    reader: int
    is_opening: bool = False
    is_early: bool = False
    gap: Told | None = None
    awaits_a_field: bool = False  # that gap is an unknown field, which an approval may name
    is_untimed: bool = False  # it is from a file that does not say when
    misfit: Misfit | None = None
    unread: list[Message] = field(default_factory=list)
    expected: list[Message] = field(default_factory=list)  # the nearest frame, to show the difference from
    is_template: bool = False  # `expected` is one, and so has blanks
    blamed: Record | None = None  # the opening that does not fit, so that no other can
    shown: list[Record] = field(default_factory=list)  # the allowed outputs that it holds
    approved: bool = False  # it rests on the approval
    on_opening: bool = False  # more exactly, on an approved opening
    on_word: bool = False  # on a source or a field, or on a moderator's approved prompt
    tools: set[str] = field(default_factory=set)  # that its reader may have called just before
    awaited: int = 0  # how many of those calls have no explained result in it
    fills: Fills | None = field(default=None, repr=False)

    @property
    def is_explained(self) -> bool:
        return self.gap is None and self.misfit is None
