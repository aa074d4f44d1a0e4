"""Who is calling, and what they may write. The log itself checks that each statement is signed by its author."""

import contextlib
import hmac
import os
import secrets
from pathlib import Path
from typing import NamedTuple

from unswayed.format.chain import Chain
from unswayed.format.encoding import unb64
from unswayed.format.errors import InputError
from unswayed.format.signing import verify_signature
from unswayed.format.statement import Statement
from unswayed.recording.keyring import Keyring
from unswayed.remote import tokens


class RefusedError(InputError):
    """Bad input that has an HTTP status of its own."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Guest(NamedTuple):
    """The holder of a real invitation. Where a caller is None, it is the facilitator."""

    id: str
    seat: int
    invitation: str
    proof: str


def token_file(keyring: Keyring, ledger: str) -> Path:
    return keyring.folder / "tokens" / f"{unb64(ledger).hex()[:32]}.token"


def facilitator_token(keyring: Keyring, ledger: str) -> str:
    """UNSWAYED_TOKEN, else the one that is kept beside the ledger's key, made on first use."""
    token, file = os.environ.get("UNSWAYED_TOKEN"), token_file(keyring, ledger)
    if not token and not file.exists():
        with contextlib.suppress(FileExistsError):
            keyring.write(file, f"{secrets.token_hex(32)}\n".encode())
    token = tokens.require_token(token or file.read_text(encoding="utf-8-sig", errors="replace"))
    if token.startswith(tokens.PREFIX):
        raise InputError("UNSWAYED_TOKEN holds an invitation, which cannot be a server's token. Unset it.")
    return token


def identify(authorization: str, proof: str, token: str, ledger: str) -> Guest | None:
    scheme, _, shown = authorization.partition(" ")
    if scheme.lower() != "bearer" or not shown:
        raise RefusedError(401, "this needs the facilitator's token or an invitation. Set UNSWAYED_TOKEN.")
    if hmac.compare_digest(shown.encode(), token.encode()):
        return None
    try:
        invited = tokens.parse_invitation(shown)
    except InputError:
        raise RefusedError(
            401,
            "this server does not know that token or invitation. It is cut short, or has been replaced. "
            "`unswayed serve --show-token` prints the facilitator's token, and the facilitator has each invitation.",
        ) from None
    if not hmac.compare_digest(shown, tokens.sign_invitation(token, invited._replace(ledger=ledger))):
        raise RefusedError(
            401,
            "this link no longer works: the facilitator's token has been replaced since it was made, or it is altered. "
            "Ask the facilitator for a new link. Your key and your answer are kept, and work with that one.",
        )
    return Guest(invited.id, invited.seat, shown, proof)


def require_invited(guest: Guest | None, id: str | None) -> None:
    """Comes before any look-up, so that a guest cannot even tell which other deliberations exist."""
    if guest is not None and id != guest.id:
        raise RefusedError(403, "the invitation is for another deliberation. Ask its facilitator for one.")


def require_key(guest: Guest, key: str) -> None:
    try:
        verify_signature(key, tokens.access_message(guest.invitation), unb64(guest.proof))
    except ValueError:
        raise RefusedError(
            403,
            "the request lacks the proof of this seat's key: an invitation works only with the first key that used it. "
            "Use the machine that took the seat, or the same browser at the same address. If that was not you, ask "
            "the facilitator to cancel the panel and start again.",
        ) from None


def require_own(guest: Guest, chain: Chain, statement: Statement) -> None:
    """What a guest may submit. Without this, the log would bind any free seat to the first key that signs for it."""
    kind, moderates = statement.kind, chain.is_moderator(guest.seat)
    if guest.seat not in chain.keys:
        raise RefusedError(403, "the seat has no key yet. Bind one first, with POST /v1/seat.")
    if statement.seat != guest.seat or statement.author != chain.keys[guest.seat]:
        raise RefusedError(403, "an invitation writes for its own seat alone, with that seat's key")
    if not chain.signs_as_participant(kind, guest.seat) or (kind == "synthesis" and not moderates):
        raise RefusedError(403, f"only the facilitator records `{kind}`")
    if kind == "reveal" and chain.blind and (chain.lock is None or (statement.after or 0) < chain.lock):
        raise RefusedError(403, "a participant's reveal must have seen the lock. Wait for it, and sign again.")
    if kind == "answer" and _overtaken_by_the_lock(chain, guest.seat, statement):
        raise RefusedError(409, "the answer came too late, after the lock, and is not recorded. Tell the facilitator.")


def _overtaken_by_the_lock(chain: Chain, seat: int, answer: Statement) -> bool:
    """Whether a first answer was signed in time and arrives late. To record it would fail the panel, for no fault."""
    if chain.lock is None or seat in chain.answered or chain.is_moderator(seat):
        return False
    return answer.round == 1 and (answer.after or 0) < chain.lock
