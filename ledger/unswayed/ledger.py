"""The entry point for recording."""

import contextlib
import logging
import secrets
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

from unswayed.anchors.settings import Anchors
from unswayed.common.progress import Progress
from unswayed.drafting.erasure import ErasurePlan
from unswayed.drafting.events import Participant
from unswayed.format.errors import InputError, IntegrityError, UnavailableError
from unswayed.format.vocabulary import Order, Protocol
from unswayed.recording.anchoring import anchor
from unswayed.recording.deliberation import Deliberation, append_event
from unswayed.recording.erasing import erase, scrub
from unswayed.recording.keyring import Keyring
from unswayed.recording.local import LocalLog, create_log
from unswayed.recording.log import Log
from unswayed.recording.saved_anchors import load_anchors, save_anchors
from unswayed.store.database import is_server, locate


class Ledger:
    """A ledger, open for recording. Threads may share one, and processes may each open their own.

    `where` is a folder, a PostgreSQL URL or a server's URL; it defaults to `UNSWAYED_LEDGER`, else `./.unswayed`.
    `keys` is the folder of private keys; it defaults to `UNSWAYED_KEYS`, else the user's config folder.
    `token` is for a server: the facilitator's token or an invitation. It defaults to what follows `#` in the URL,
    else `UNSWAYED_TOKEN`.
    """

    def __init__(
        self, where: str | Path | None = None, *, keys: str | Path | None = None, token: str | None = None
    ) -> None:
        self._where = locate(where)
        self._log: Log
        if is_server(self._where):
            from unswayed.remote.log import RemoteLog

            self._log = remote = RemoteLog(self._where, Keyring(keys), token)
            self._where = remote.client.url
        else:
            self._log = LocalLog(self._where, Keyring(keys))

    @classmethod
    def init(
        cls, where: str | Path | None = None, *, origin: str | None = None, keys: str | Path | None = None
    ) -> Self:
        """Create a ledger and its key. `origin` names the log in its checkpoints, such as `example.com/panels`."""
        where = locate(where)
        if is_server(where):
            raise InputError("a server's ledger is created on the server. Run `unswayed init` there.")
        create_log(where, f"unswayed/{secrets.token_hex(8)}" if origin is None else origin, Keyring(keys))
        return cls(where, keys=keys)

    @property
    def verifier_key(self) -> str:
        """The public key that readers pass to `verify --key`."""
        return self._log.verifier_key()

    def checkpoint(self) -> str:
        """The current signed checkpoint."""
        return self._log.checkpoint().decode()

    def record(self, event: Mapping[str, Any]) -> int:
        """Sign and append one event, given as in a JSON line. Returns its entry once that is durable."""
        return append_event(self._log, event)

    def open(
        self,
        id: str,
        question: str,
        participants: Sequence[str | Participant] | None = None,
        *,
        protocol: Protocol = "silent-start",
        labels: Mapping[str, str] | None = None,
        order: Order | None = None,
        last_n: int | None = None,
        edges: Sequence[tuple[str, str]] | None = None,
        blind_first: bool = False,
        voices: Sequence[str] | None = None,
        window: int | None = None,
        continues: str | None = None,
        at: datetime | str | None = None,
        details: Mapping[str, Any] | None = None,
        stances: Sequence[str] | Literal["number"] | None = None,
        truth: str | None = None,
        subject: str | None = None,
        keep_until: datetime | str | None = None,
    ) -> Deliberation:
        """Open a deliberation. A participant given as a name is a model.

        `stances` are those that the panel is offered. `truth` is the right one, for `analyze`. `subject` is whom or
        what the decision is about, and `keep_until` the time before which it should not be erased.
        """
        members: Any = participants
        if participants is not None and not isinstance(participants, str):
            members = [{"name": member} if isinstance(member, str) else member for member in participants]
        self.record(
            {
                "event": "open",
                "id": id,
                "protocol": protocol,
                "question": question,
                "participants": members,
                "labels": labels,
                "order": order,
                "last_n": last_n,
                "edges": edges,
                "blind_first": blind_first,
                "voices": voices,
                "window": window,
                "continues": continues,
                "at": at,
                "details": details,
                "stances": stances,
                "truth": truth,
                "subject": subject,
                "keep_until": keep_until,
            }
        )
        return Deliberation(self._log, id)

    def __contains__(self, id: str) -> bool:
        """Whether a deliberation with this id was opened."""
        return self._log.chain(id) is not None

    def deliberation(self, id: str) -> Deliberation:
        """A deliberation that was opened before, by this program or another."""
        if id not in self:
            raise InputError(f"there is no deliberation {id!r}. See `unswayed list`.")
        return Deliberation(self._log, id)

    def rotate_key(self, name: str | None = None) -> str:
        """Replace the ledger's key, or a participant's, under a signed record. Returns the new public half."""
        return self._local("rotate keys").rotate(name)

    @property
    def anchors(self) -> Anchors:
        """The outside anchors that each lock is sent to. There are none until they are set."""
        log = self._local("see its anchors")
        return load_anchors(log.keyring, log.ledger_id())

    @anchors.setter
    def anchors(self, anchors: Anchors) -> None:
        log = self._local("set its anchors")
        save_anchors(log.keyring, log.ledger_id(), anchors)

    def anchor(self, id: str | None = None, *, using: Anchors | None = None) -> int:
        """Get receipts for the current checkpoint now, and record them: in a deliberation, or for the whole ledger.

        Returns the entry. If some anchor fails, the others' receipts are recorded, and then its error is raised.
        """
        log, anchors = self._local("anchor it"), using or self.anchors
        if not anchors:
            raise InputError(
                "no anchor is set. Name one with `unswayed anchor --timestamp URL` or `--witness VKEY URL`."
            )
        entry, failures = anchor(log.writer, log.consistency, anchors, id)
        if entry is not None and not failures:
            return entry
        kept = "Nothing was recorded." if entry is None else f"The other receipts are in entry {entry}."
        alarming = any(isinstance(failure, IntegrityError) for failure in failures)
        message = "".join(f"{str(failure).rstrip('.')}.\n" for failure in failures) + kept
        raise IntegrityError(message) if alarming else UnavailableError(f"{message} Try again later.")

    def erase(
        self,
        plan: ErasurePlan | Sequence[ErasurePlan],
        reason: str,
        *,
        override: str | None = None,
        progress: Progress | None = None,
    ) -> int | None:
        """Carry out a plan from `unswayed_verifier.plan_erasure`, or several at once, under signed records.

        Under a hold it raises InputError, and erases nothing. So it does before `keep_until`, unless `override` says
        why. Returns the first record's entry, or None if nothing was left to erase. It also clears your cache and key
        folder.
        """
        log, plans = self._local("erase"), [plan] if isinstance(plan, ErasurePlan) else list(plan)
        entry = erase(log.writer, plans, reason, override, progress)
        # Also when nothing was left: an earlier run may have been cut off. Each step runs even if another fails.
        with contextlib.ExitStack() as afterwards:
            for clear_cache in {one.clear_cache for one in plans if one.clear_cache is not None}:
                afterwards.callback(clear_cache, self._where)
            afterwards.callback(_forget_held, log, [one.id for one in plans])
            if caution := scrub(log.writer):
                logging.getLogger("unswayed").warning("%s", caution)
        return entry

    def close(self) -> None:
        """Release the connection. Everything that was acknowledged is durable already."""
        self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _local(self, purpose: str) -> LocalLog:
        if not isinstance(self._log, LocalLog):
            raise InputError(f"a server does not let clients {purpose}. Run this on the server, against its ledger.")
        return self._log


def _forget_held(log: LocalLog, ids: Sequence[str]) -> None:
    """Clear what was erased out of this key folder, which keeps text if it was ever a client of the ledger's server."""
    from unswayed.remote.custody import Custody, custody_file  # slow to load, and needed only here
    from unswayed.remote.erased import Erased

    with log.writer.transaction():
        ledger = log.writer.keys.ledger
        if not custody_file(log.keyring, ledger).exists():
            return
        erasures = {id: Erased(list(log.writer.bare(id))) for id in ids}
    with contextlib.closing(Custody(log.keyring, ledger)) as custody:
        custody.erase(erasures)
