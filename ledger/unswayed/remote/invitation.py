"""Taking one seat of a panel from a program."""

import contextlib
import logging
import math
import time
from collections.abc import Iterator
from pathlib import Path

from unswayed.drafting import reveal_calls
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError, UnavailableError
from unswayed.format.vocabulary import Stances
from unswayed.recording.deliberation import Answer, Deliberation, Prompt
from unswayed.recording.keyring import Keyring
from unswayed.remote import tokens
from unswayed.remote.checking import is_locked_in
from unswayed.remote.connection import TooLateError
from unswayed.remote.log import RemoteLog


class Invitation(contextlib.AbstractContextManager["Invitation"]):
    """A participant's link, in use. The key, the receipts and the unrevealed answer stay in the folder `keys`.

    Everything can be done again after an interruption, from the same folder. `id` and `question` are the
    deliberation's, as are the `stances` that it offers: choices, "number" or None. `name` and the public `key` are the
    seat's.
    """

    id: str
    question: str | None
    stances: Stances | None
    name: str
    key: str

    def __init__(self, link: str, *, keys: str | Path | None = None) -> None:
        invitation = tokens.split_link(link)[1]
        invited = tokens.parse_invitation(invitation)
        self._log = RemoteLog(link, Keyring(keys), invitation)
        self._seat = invited.seat
        self._panel = Deliberation(self._log, invited.id)
        self.id = invited.id
        self.key = self._log.client.signer.key
        try:
            chain = self._chain()
            self._log.recover_receipts(self.id, self.key)
        except BaseException:
            self.close()
            raise
        self.name = chain.names[invited.seat]
        self.question = chain.opening.content.question
        self.stances = chain.opening.content.stances

    def _chain(self) -> Chain:
        return self._panel._chain()

    @property
    def answered(self) -> bool:
        """Whether the log holds this seat's answer."""
        return self._seat in self._chain().answered

    def _receipts_file(self) -> dict[str, object]:
        """The receipts, with all that it takes to check them. `vkey` is the ledger's first, which the link pins."""
        receipts, keys = self.receipts(), self._log.client.keys
        rotations = [record.data.decode() for record in keys.rotations]
        return {
            "vkey": str(keys.keys[0]),
            "name": self.name,
            "key": self.key,
            "receipts": receipts,
            "rotations": rotations,
        }

    def _require_in_time(self) -> None:
        chain = self._chain()
        if chain.closed or chain.lock is not None:
            raise InputError(f"{self.id!r} is {'closed' if chain.closed else 'locked'}, so it is too late to answer.")

    def answer(
        self,
        text: str,
        *,
        stance: str | None = None,
        confidence: float | None = None,
        prompt: Prompt | None = None,
        model: str | None = None,
    ) -> int:
        """Commit the seat's one answer, and return its entry. `prompt` and `model` are sent now, the rest in its time.

        The same answer given again returns the same entry.
        """
        if not self.answered:
            self._require_in_time()
            if not prompt and self._chain().seats[self._seat].kind == "model":
                logging.getLogger("unswayed").warning(
                    "%r is a model's seat, and without its prompt the answer cannot be shown independent.", self.name
                )
            return self._panel.answer(self.name, text, stance=stance, confidence=confidence, prompt=prompt, model=model)
        self._log.recover_receipts(self.id, self.key)
        first = self._log.own_answer(self.id, self._seat)
        if (first.content.text, first.content.stance, first.content.confidence) != (text, stance, confidence):
            raise InputError(
                f"{self.name!r} has already committed another answer, as entry {first.index}, and that one stands. "
                "Join again without an answer to wait for your turn."
            )
        return first.index

    def follow(self, *, timeout: float | None = None) -> Iterator[Answer]:
        """Wait for the lock, reveal when called on, and yield each answer as it is revealed, one's own too.

        Ends when all locked answers are revealed, or at the close. Raises UnavailableError after `timeout` seconds.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        start, shown = 0, set()
        while True:
            chain = self._chain()
            news = self._log.records(self.id, start) if chain.number >= start else []
            start += len(news)
            if revealed := [record.seat for record in news if record.kind == "reveal"]:
                firsts = {answer.by: answer for answer in reversed(self._panel.answers())}
                for seat in revealed:
                    if seat not in shown:
                        shown.add(seat)
                        yield firsts[chain.names[seat]]
            # Only the latest call counts: to reveal after being passed over would break the order.
            calls = [seat for seat in map(reveal_calls.called_seat, news) if seat is not None]
            waiting = {seat for seat in chain.answered if is_locked_in(chain, seat) and not chain.is_moderator(seat)}
            if calls[-1:] == [self._seat] and self._seat in waiting - chain.revealed and not chain.closed:
                self._reveal()
            elif chain.number < start and (chain.closed or (chain.lock is not None and waiting <= shown)):
                return
            elif time.monotonic() >= deadline:
                raise UnavailableError(
                    f"{self.id!r} has not finished its reveals in {timeout:g} s. Your answer is kept: join again later."
                )
            else:
                time.sleep(reveal_calls.POLL_SECONDS)

    def _reveal(self) -> None:
        try:
            self._panel.reveal(self.name)
        except TooLateError as refusal:  # the facilitator may call again, so following goes on
            logging.getLogger("unswayed").warning("%s", refusal)

    def receipts(self) -> list[dict[str, str]]:
        """The `entry` and the `proof` of each statement that was sent from this key folder."""
        return self._log.receipts(self.id)

    def close(self) -> None:
        """Release the connection. What is kept in the key folder stays."""
        self._log.close()

    def __exit__(self, *_: object) -> None:
        self.close()
