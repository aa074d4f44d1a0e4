"""The viewer's way to what it shows. Each page looks anew, so new entries and damage appear on a reload."""

import abc
from collections.abc import Sequence
from typing import NamedTuple

from unswayed.common.progress import Progress
from unswayed_verifier.auditing.accounts import Account, Source
from unswayed_verifier.auditing.runs import Run
from unswayed_verifier.reports.document import Fact
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.viewer.choices import Choice
from unswayed_verifier.viewer.index import Chosen, Index, Row

TRANSCRIPTS = "transcripts"  # the one kind of source that is not signed


class State(NamedTuple):
    """What is there now. `facts` add to what it rests on, and `caveats` say what is left out."""

    source: Source
    listed: Index
    facts: Sequence[Fact] = ()
    caveats: Sequence[str] = ()

    def chosen(self, choice: Choice) -> Chosen:
        return Chosen(self.listed, choice)


class Examined(NamedTuple):
    """`where` names its evidence in the commands that a report prints."""

    account: Account
    case: Case
    where: str
    listed: Index

    def neighbours(self) -> tuple[dict[str, Row], set[str]]:
        """The rows around it, and the earlier runs that it draws on but that have no page here, as in a bundle."""
        [row] = self.account.tables.deliberations
        earlier = [id for id in (row.repeats, row.continues) if id]
        around = self.listed.around(row.id, earlier)
        return around, set(earlier) - around.keys()


class Reader(abc.ABC):
    """Threads may share one. Each method raises IntegrityError on damage."""

    judge: Judged | None

    def close(self) -> None:  # noqa: B027
        """Remove any temporary file."""

    def reread(self) -> None:  # noqa: B027
        """Verify every entry again. Files need not be asked to: they are reread whenever they change."""

    @abc.abstractmethod
    def state(self, progress: Progress | None = None) -> State: ...

    @abc.abstractmethod
    def examined(self, id: str) -> Examined: ...

    @abc.abstractmethod
    def runs(self, ids: list[str]) -> list[Run]:
        """To be judged under an approval on trial, in the order of the log."""
