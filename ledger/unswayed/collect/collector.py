"""Keeping spans until their trace is over, importing it, and taking back the pass of one that was not over."""

import contextlib
import itertools
import logging
import threading
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from unswayed.collect.parcels import Parcel, credentials_of, deliberation_id, parcel_of
from unswayed.collect.spool import Ending, Spool
from unswayed.collect.traces import Trace
from unswayed.drafting.approval_file import Approved
from unswayed.drafting.events import Event, Gap, Open, to_event
from unswayed.format.errors import InputError, UnavailableError, UnswayedError
from unswayed.ledger import Ledger
from unswayed.proxy.known_credentials import KnownCredentials, masking_key
from unswayed.recording.approving import sign_into

TRACE_BYTES = 256 * 2**20
SPOOL_BYTES = 4 * 2**30
_REMEMBERED_SECONDS = 24 * 3600
_LATE = "spans of its trace came after it was imported. Give `unswayed collect` a longer --quiet"
_REST = "it holds only the spans that came after {} was imported. Give `unswayed collect` a longer --quiet"
_UNFINISHED = (
    "the root span of its trace never came, so other spans may be missing too. End each span, and flush them before "
    "the program exits"
)
_CUT = f"its trace is over {TRACE_BYTES >> 20} MiB, so spans were refused. Give each decision its own trace"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    """`quiet` is in seconds. `secrets` are to be masked, beside those that the spans give away themselves."""

    quiet: float
    moderators: Collection[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    approved: Approved | None = None
    agent_from: str | None = None
    secrets: Collection[str] = ()


class Collector:
    """Safe to call from several threads. Each `now` is in seconds since 1970."""

    def __init__(self, ledger: Ledger, settings: Settings, now: float) -> None:
        self._ledger, self._log, self._settings = ledger, ledger._local("collect"), settings
        self._key, self._credentials = masking_key(self._log.keyring), KnownCredentials()
        self._lock = threading.Lock()
        # The key folder is private, whereas a ledger's folder is handed to auditors, and PostgreSQL has none.
        name = sha256(self._log.ledger_id().encode()).hexdigest()[:32]
        self._spool = Spool(self._log.keyring.folder / "spool" / f"{name}.sqlite")
        with self._spool.transaction():
            self._spool.wait_afresh(now)  # what could not be sent while we were down is being sent again
            waiting = self._spool.ended(Ending.NONE)
        # A kill may have come between an import and the removal of its spans.
        self._import_each([trace for trace in waiting if deliberation_id(trace) in ledger], now)

    def receive(self, records: Sequence[Mapping[str, Any]], are_spans: bool, now: float) -> int:
        """Keep spans or log records durably. Returns how many were refused, since their traces are too large."""
        with self._lock:
            traces = self._parcels(records, are_spans)
            with self._spool.transaction():
                if self._spool.size() > SPOOL_BYTES:
                    raise UnavailableError(f"over {SPOOL_BYTES >> 30} GiB of spans are waiting. Send them again later.")
                fresh = {trace: new for trace, some in traces.items() if (new := self._unseen(trace, some))}
                refused = sum(self._keep(trace, parcels, now) for trace, parcels in fresh.items())
            # The spans are safe by now. If the ledger is out of reach, this is done when they are due.
            with contextlib.suppress(UnswayedError):
                for trace, parcels in fresh.items():
                    self._mark_if_late(trace, Trace(parcels))
            return refused

    def import_due(self, now: float) -> None:
        with self._lock, self._spool.transaction():
            self._spool.forget_before(now - _REMEMBERED_SECONDS)
            due = self._spool.due(self._settings.quiet, now)
        self._import_each(due, now)

    def waiting(self) -> int:
        with self._lock, self._spool.transaction():
            return self._spool.count()

    def close(self, now: float) -> None:
        """Import the traces whose roots have ended. The others wait for the next start."""
        with contextlib.closing(self._spool):
            with self._lock, self._spool.transaction():
                ended = self._spool.ended(Ending.ROOT)
            self._import_each(ended, now)
            if waiting := self.waiting():
                _log.warning("%s unfinished traces stay in the spool until the next start.", waiting)

    # Receiving

    def _parcels(self, records: Sequence[Mapping[str, Any]], are_spans: bool) -> dict[str, list[Parcel]]:
        """By trace, each once."""
        traces = defaultdict(list)
        for record in records:
            traces[record["traceId"].lower()].append(record)
        parcels = {}
        for trace, some in traces.items():
            own = [found for record in some for found in credentials_of(record)]
            self._credentials.add(trace, own)
            known = {*own, *self._credentials.to_mask_in(trace), *self._settings.secrets}
            masked = (parcel_of(record, are_spans, self._key, known) for record in some)
            parcels[trace] = list({parcel.key: parcel for parcel in masked}.values())
        return parcels

    def _unseen(self, trace: str, parcels: Collection[Parcel]) -> list[Parcel]:
        imported = self._spool.imported(trace).keys
        return [parcel for parcel in parcels if parcel.key not in imported and not self._spool.holds(parcel)]

    def _keep(self, trace: str, parcels: list[Parcel], now: float) -> int:
        sizes = itertools.accumulate(len(parcel.data) for parcel in parcels)
        room = TRACE_BYTES - self._spool.size_of(trace)
        kept = [parcel for parcel, size in zip(parcels, sizes, strict=True) if size <= room]
        ending = Trace(parcels).ending
        if self._spool.imported(trace).keys:  # no second root will come
            ending = min(ending, Ending.SERVICE)
        self._spool.add(trace, kept, ending, now, is_cut=len(kept) < len(parcels))
        return len(parcels) - len(kept)

    def _mark_if_late(self, trace: str, arrived: Trace) -> bool:
        """Whether the trace was imported without these parcels, and they could have changed its verdict."""
        id = deliberation_id(trace)
        if id not in self._ledger:
            return False
        with self._spool.transaction():
            imported = self._spool.imported(trace)
        # Where we do not know what the import rested on, anything may bear on it.
        if imported.keys and not arrived.could_change(imported.watched):
            return False
        if all(heading.kind != "gap" for heading in self._log.outline(id)):
            self._log.append_whole([Gap(id=id, reason=_LATE)])
            _log.warning("%s is unproven: %s.", id, _LATE)
        return True

    # Importing

    def _import_each(self, traces: Sequence[str], now: float) -> None:
        for trace in traces:
            with self._lock:
                self._import(trace, now)

    def _import(self, trace: str, now: float) -> None:
        with self._spool.transaction():
            parcels, is_cut = self._spool.parcels(trace), self._spool.is_cut(trace)
        whole, ids = Trace(parcels), self._parts(trace)
        opening = self._log.record(ids[-1], 0).content if ids else None
        if opening is None:
            gaps = [_CUT] if is_cut else [_UNFINISHED] if whole.is_unfinished else []
            self._record(whole, deliberation_id(trace), gaps)
        elif opening.imported is None:
            pass  # it was erased, and these spans would bring its text back
        elif opening.imported.sha256 != whole.digest and self._mark_if_late(trace, whole):
            self._record(whole, deliberation_id(trace, len(ids) + 1), [_REST.format(ids[0])], opening.subject)
        ids = self._parts(trace)
        self._approve(ids)
        with self._spool.transaction():
            self._spool.remove(trace)
            if ids:
                self._spool.remember(trace, (parcel.key for parcel in parcels), whole.watched, now)

    def _parts(self, trace: str) -> list[str]:
        """The ids of the deliberations that were made of a trace. There is one, unless spans came late."""
        ids = (deliberation_id(trace, part) for part in itertools.count(1))
        return list(itertools.takewhile(self._ledger.__contains__, ids))

    def _record(self, trace: Trace, id: str, gaps: list[str], subject: str | None = None) -> None:
        try:
            events = trace.events(id, self._settings.moderators, self._settings.agent_from)
            if events:
                self._append([*events[:-1], *(Gap(id=id, reason=gap) for gap in gaps), events[-1]], subject)
        except InputError as error:
            _log.warning("%s is unproven, since its trace could not be read: %s", id, error)
            self._append(trace.unreadable(id, error), subject)

    def _append(self, events: list[Event], subject: str | None) -> None:
        for opening in (event for event in events if isinstance(event, Open)):
            opening.labels = {**(opening.labels or {}), **self._settings.labels} or None
            opening.subject = opening.subject or subject
        self._log.append_whole(map(to_event, events))

    def _approve(self, ids: list[str]) -> None:
        """An approval that someone has signed in since is not replaced."""
        unapproved = [id for id in ids if all(heading.kind != "approval" for heading in self._log.outline(id))]
        try:
            if self._settings.approved:
                sign_into(self._log, unapproved, self._settings.approved)
        except InputError as error:
            _log.warning("%s", error)
