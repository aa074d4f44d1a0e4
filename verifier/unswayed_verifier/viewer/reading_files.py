"""Reading a pack, or transcripts. Their tables are in memory, and are made again when a file changes."""

import abc
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from unswayed.common.progress import Progress
from unswayed.drafting.approval_file import Approved
from unswayed.format.errors import InputError, IntegrityError
from unswayed_verifier.auditing.accounts import Source, account_of_case, bare_account
from unswayed_verifier.auditing.packs import filter_of, verify_pack
from unswayed_verifier.auditing.runs import Run, runs_in_events, runs_of
from unswayed_verifier.core import steps
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.judging import examine
from unswayed_verifier.reports.document import Badge, Fact
from unswayed_verifier.reports.recheck import filter_words
from unswayed_verifier.reports.wording import names
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.sources.files import load_bundle
from unswayed_verifier.tables.parts import tables_of
from unswayed_verifier.tables.rows import rows_of
from unswayed_verifier.tables.schema import Rows
from unswayed_verifier.tables.sql import InMemory, connect
from unswayed_verifier.viewer import index
from unswayed_verifier.viewer.index import Index
from unswayed_verifier.viewer.reading import TRANSCRIPTS, Examined, Reader, State

Events = Sequence[Mapping[str, Any]]
_COMPLETE = {
    "proved": Badge("proved", "pass"),
    "owners-word": Badge("owner's word"),
    "unproven": Badge("unproven", "unproven"),
}


class _FilesReader(Reader):
    def __init__(self, paths: Sequence[Path], judge: Judged | None) -> None:
        self._paths, self.judge = paths, judge
        self._lock = threading.RLock()
        self._stamp: list[tuple[Path, int, int]] = []
        self._state: State | None = None

    def state(self, progress: Progress | None = None) -> State:
        with self._lock:
            files = sorted(file for path in self._paths for file in (path, *path.rglob("*")) if file.is_file())
            stamp = [(file, status.st_size, status.st_ctime_ns) for file in files for status in [file.stat()]]
            if self._state is None or stamp != self._stamp:
                self._state = None
                self._state, self._stamp = self._read(progress), stamp
            return self._state

    @abc.abstractmethod
    def _read(self, progress: Progress | None) -> State: ...


def _index(rows: Iterable[Rows]) -> Index:
    tables = InMemory(tables_of(list(rows)))
    with connect(tables, None, index.TABLES) as connection:
        return Index(tables, Trust(), connection)


class PackReader(_FilesReader):
    def __init__(self, folder: Path, trust: Trust, judge: Judged | None) -> None:
        super().__init__([folder], judge)
        self._folder, self._trust = folder, trust
        self._bundles: dict[str, str] = {}  # each one's file, by id

    def _read(self, progress: Progress | None) -> State:
        def keep(log: VerifiedLog, verified: VerifiedDeliberation) -> tuple[str, Rows]:
            return log.evidence.name, rows_of(examine(log, verified, self.judge))

        pack = verify_pack(self._folder, self._trust, None, keep, progress)
        self._bundles = {id: file for id, (file, _) in pack.kept.items()}
        source, result = Source("pack", pack.verifier_key, bool(self._trust.ledger_keys), pack.size, ""), pack.result
        complete = Fact("Complete", f"{result.message[0].upper()}{result.message[1:]}.", _COMPLETE[result.complete])
        lacking = [*pack.may_match, *result.too_large]
        caveats = [f"The pack's manifest names these, but it does not hold them: {names(lacking, 50)}."]
        facts = [complete]
        if result.filter is not None:
            chosen = filter_words(filter_of(result.filter))
            facts.append(Fact("Scope", chosen or "The whole ledger.", Badge("filtered" if chosen else "all")))
        return State(source, _index(rows for _, rows in pack.kept.values()), facts, caveats if lacking else [])

    def _verified(self, listed: Index, id: str) -> tuple[VerifiedLog, VerifiedDeliberation]:
        wanted, file = listed.wanted(id), self._bundles[id]
        log = steps.verify(load_bundle(Path(file)), self._trust)
        if log.wanted() != [wanted]:
            raise IntegrityError(f"{file} is not the bundle that the pack had a moment ago. Reload the page.")
        return log, verify_one(log, wanted)

    def examined(self, id: str) -> Examined:
        with self._lock:
            listed = self.state().listed
            log, verified = self._verified(listed, id)
        case = examine(log, verified, self.judge)
        return Examined(account_of_case(case, log, verified, self.judge), case, log.evidence.name, listed)

    def runs(self, ids: list[str]) -> list[Run]:
        with self._lock:
            listed = self.state().listed
            runs = runs_of(self._verified(listed, id)[1] for id in ids)
        return sorted(runs, key=lambda run: run.view.chain.opening.index)


class TranscriptReader(_FilesReader):
    """Judges as `check` does. `read` gives the events of each file, and a sentence on each that it could not read."""

    def __init__(
        self,
        paths: Sequence[Path],
        read: Callable[[], tuple[list[Events], list[str]]],
        judge: Judged | None,
        approved: Approved | None,
    ) -> None:
        super().__init__(paths, judge)
        self._events, self._approved = read, approved
        self._runs: dict[str, Run] = {}

    def _read(self, progress: Progress | None) -> State:
        (files, refusals), size, self._runs = self._events(), 0, {}
        for events in files:
            runs = runs_in_events(self._with_free_ids(events), size)  # an entry's number is unique among all the files
            size += sum(len(run.view.records) for run in runs)
            self._runs |= {run.view.chain.id: run for run in runs}
        if not self._runs:
            raise InputError("there is nothing to view, since no input could be read.")
        rows = []
        for run in self._runs.values():
            rows.append(rows_of(run.judged(self.judge, self._approved)))
            if progress:
                progress(len(rows), len(self._runs))
        return State(Source(TRANSCRIPTS, "", False, size, ""), _index(rows), caveats=refusals)

    def _with_free_ids(self, events: Events) -> Iterable[Mapping[str, Any]]:
        """Two files may use one id. The later one's gets a number."""
        free: dict[str, str] = {}
        for event in events:
            id = event["id"]
            if id not in free:
                free[id] = id if id not in self._runs else f"{id[:150]} (run {len(self._runs) + len(free) + 1})"
            yield {**event, **{key: free.get(event[key], event[key]) for key in ("id", "continues") if key in event}}

    def examined(self, id: str) -> Examined:
        with self._lock:
            state = self.state()
            run = self._runs[state.listed.wanted(id).id]
        case = run.judged(self.judge, self._approved)
        return Examined(bare_account(case, state.source, self.judge), case, "", state.listed)

    def runs(self, ids: list[str]) -> list[Run]:
        with self._lock:
            wanted = set(ids)
            return [run for id, run in self._runs.items() if id in wanted]
