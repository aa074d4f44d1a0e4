"""A test suite's approval file, and updating it from the suite's runs as one updates a snapshot."""

import getpass
from collections.abc import Sequence
from pathlib import Path

from unswayed.common.printable import one_line
from unswayed.drafting.approval_file import Approved, extended, read_approved
from unswayed.format.vocabulary import Templates
from unswayed_cli.files import write_file
from unswayed_verifier.approving.proposals import Proposal
from unswayed_verifier.approving.proposing import Outcome, propose
from unswayed_verifier.auditing.runs import Run
from unswayed_verifier.rules.results import Judged


class SuiteApproval:
    def __init__(self, file: Path, sources: Sequence[str], *, updates: bool) -> None:
        self.file, self._sources, self._updates = file, sources, updates
        self._base = Approved(getpass.getuser()) if updates and not file.exists() else read_approved(file)
        self._runs: list[Run] = []  # those that should pass
        self._judged: Judged | None = None
        self._passed_over: list[Proposal] = []
        self.remarks: list[str] = []

    def for_run(self, run: Run, judged: Judged | None, *, should_pass: bool) -> Approved:
        """An update proposes anew from all the runs so far, so that what differs between them becomes a blank."""
        if not self._updates:
            return self._base
        if should_pass:
            self._runs.append(run)
            self._judged = self._judged or judged
        return Approved(self._base.by, self._outcome().templates)

    def _outcome(self) -> Outcome:
        self._passed_over = []

        def decide(proposal: Proposal) -> bool:
            if not proposal.is_safe:
                self._passed_over.append(proposal)
            return proposal.is_safe

        return propose(self._runs, self._base, decide, sources=self._sources, judged=self._judged, for_later_runs=True)

    def finish(self) -> bool:
        """Writes an update. False if a run that should pass is still unread."""
        if not self._updates:
            return True
        outcome = self._outcome()
        if outcome.added != Templates():
            write_file(self.file, extended(self._base, outcome.added).encode())
            self.remarks.append(f"{self.file} is updated. Read what was added before you commit it.")
        self.remarks += [one_line(f"not taken: {one.subject}, since {one.why_not}.") for one in self._passed_over]
        return not outcome.unread
