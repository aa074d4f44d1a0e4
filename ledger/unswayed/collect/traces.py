"""What some parcels of one trace amount to. Pure. This is the collector's only use of the importers."""

from collections.abc import Collection, Sequence, Set
from hashlib import sha256

from unswayed.capture.masking import with_warning
from unswayed.collect.parcels import Parcel, parent_of, starts_a_service
from unswayed.collect.spool import Ending
from unswayed.drafting.events import Close, Event, Gap, Open
from unswayed.format.caching import cached_property
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Imported
from unswayed.importers.traces.received import received_events, spans_that_count


class Trace:
    def __init__(self, parcels: Sequence[Parcel]) -> None:
        self._parcels = parcels

    @cached_property
    def _spans(self) -> list[dict[str, object]]:
        return [parcel.record for parcel in self._parcels if parcel.is_span]

    @cached_property
    def _document(self) -> list[dict[str, object]]:
        return [{"spans": self._spans}, {"logRecords": [one.record for one in self._parcels if not one.is_span]}]

    @property
    def digest(self) -> str:
        return sha256(b"\n".join(parcel.data for parcel in self._parcels)).hexdigest()

    @property
    def ending(self) -> Ending:
        ended = [span for span in self._spans if span.get("endTimeUnixNano") not in (None, 0, "0")]
        if any(parent_of(span) is None for span in ended):
            return Ending.ROOT
        return Ending.SERVICE if any(map(starts_a_service, ended)) else Ending.NONE

    @property
    def is_unfinished(self) -> bool:
        """Without a root, a span whose parent is missing shows that its program stopped, or is still at work."""
        return self.ending is Ending.NONE or (self.ending is Ending.SERVICE and bool(self._missing_parents))

    @cached_property
    def _missing_parents(self) -> set[str]:
        parents = {parent for span in self._spans if not starts_a_service(span) and (parent := parent_of(span))}
        return parents - {span["spanId"] for span in self._spans}

    @cached_property
    def _counting(self) -> set[str]:
        try:
            return spans_that_count(self._document)
        except Exception:  # then any of them may
            return {str(span["spanId"]) for span in self._spans}

    @property
    def watched(self) -> set[str]:
        """The spans of which later news could change a verdict. A missing parent may be the one that names an agent."""
        return self._counting | self._missing_parents

    def could_change(self, watched: Set[str]) -> bool:
        """Whether these parcels, which came late, bear on a verdict that rests on the `watched` spans."""
        return bool(self._counting) or any(parcel.record["spanId"] in watched for parcel in self._parcels)

    def events(self, id: str, moderators: Collection[str], agent_from: str | None) -> list[Event]:
        """None if no model was called. Raises InputError."""
        try:
            events = list(map(with_warning, received_events(self._document, moderators, agent_from)))
        except InputError:
            raise
        except Exception as error:  # one odd trace must not hold up all that wait behind it
            raise InputError(f"its spans have a shape that is not known ({type(error).__name__})") from None
        for event in events:
            event.id = id
            if isinstance(event, Open):
                event.imported = self._source
        return events

    def unreadable(self, id: str, error: InputError) -> list[Event]:
        """What stands for a trace that cannot be imported, so that it is counted and does not pass."""
        opening = Open(id=id, protocol="observed", question="", imported=self._source)
        return [opening, Gap(id=id, reason=f"the trace could not be read: {error}".rstrip(".")), Close(id=id)]

    @property
    def _source(self) -> Imported:
        return Imported("otel", self.digest, f"trace {self._parcels[0].trace}")
