"""What cannot be read, and is known by its hash: an image, encrypted reasoning, a reply's id, an unknown field."""

from collections.abc import Iterable
from itertools import filterfalse

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed.format.vocabulary import EARLIER_REPLY, Opaque
from unswayed_verifier.rules.proof.horizon import Horizon
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.results import Finding, Told, warning
from unswayed_verifier.rules.view import View, at_place

_REMEDY = "Send it as text, or log every prompt before the first call ends"
_APPROVE = "If it puts no text before the model, name it in the approval's `fields`"
_A_FIELD = "the field "  # how the `what` of an unknown one begins


class Opaques:
    """Tell it of each prompt and each output, in the order of the log. `fields` are those that are approved."""

    def __init__(self, view: View, horizon: Horizon, fields: Iterable[str]) -> None:
        self._view, self._horizon = view, horizon
        self._harmless = {f"{_A_FIELD}`{name}`" for name in fields}
        self._issued: set[tuple[int, str]] = set()  # by seat
        self._had: set[tuple[int, str]] = set()  # the same
        self._first_sent: dict[str, Record] = {}
        self.warnings: dict[str, Finding] = {}  # by what each is about

    def wrote(self, output: Record) -> None:
        self._issued.update((output.seat, issued) for issued in output.content.issued or ())

    def foreign(self, record: Record) -> list[Opaque]:
        """The items of a prompt that no reply to its reader gave out."""
        return [item for item in record.content.opaque or () if (record.seat, item.hash) not in self._issued]

    def continues_own_reply(self, record: Record) -> bool:
        """Whether the provider puts the reader's conversation so far in front of this prompt."""
        items = record.content.opaque or ()
        return any(item.what == EARLIER_REPLY and (record.seat, item.hash) in self._issued for item in items)

    def explain(self, reading: Reading, first: Record | None) -> None:
        """`first` is the panel's first opening, if others may repeat that. A choice among its items is no repeat."""
        record, seat = reading.record, reading.reader
        items = self.foreign(record)
        for item in items:
            self._first_sent.setdefault(item.hash, record)
        new = [item for item in items if not reading.is_early and not self._is_given(item, seat, first)]
        strays = list(filterfalse(self._is_approved, new))
        if strays:
            what = f"its prompt ({at_place(record)}) holds {one_line(strays[0].what, 120)}"
            reading.awaits_a_field = all(item.unknown and item.what.startswith(_A_FIELD) for item in strays)
            remedy = _APPROVE if reading.awaits_a_field else _REMEDY
            reading.gap = reading.gap or Told(f"{what}, which cannot be read and may have come from a peer", remedy)
        elif (
            reading.is_opening
            and not reading.is_early
            and first
            and _contents(first.content.opaque) != _contents(items)
        ):
            what = f"its prompt ({at_place(record)}) does not have the images or files of the panel's first prompt"
            reading.gap = reading.gap or Told(f"{what}, and they cannot be read", _REMEDY)
        else:
            if new:
                reading.approved = reading.on_word = True
            self._had.update((seat, item.hash) for item in items)
            self._warn_of_unknown(record, list(filterfalse(self._is_approved, items)))

    def _is_approved(self, item: Opaque) -> bool:
        return item.unknown and item.what in self._harmless

    def _is_given(self, item: Opaque, seat: int, first: Record | None) -> bool:
        if (seat, item.hash) in self._had or (first is not None and item in (first.content.opaque or ())):
            return True
        return item.unknown and self._horizon.precedes(self._first_sent[item.hash], seat)

    def _warn_of_unknown(self, record: Record, items: list[Opaque]) -> None:
        for what in (one_line(item.what, 120) for item in items if item.unknown):
            message = (
                f"a prompt ({at_place(record)}) holds {what}, which is not understood. It was sent before any output"
            )
            self.warnings.setdefault(
                what, warning("unknown-field", record.index, message, self._view.participant(record))
            )


def _contents(items: list[Opaque] | None) -> list[str]:
    return [item.hash for item in items or () if not item.unknown]
