"""Invitations, and the links that carry them. A server keeps no list of them, so any server of a ledger can check one.

    invitation = "join." b64url(id) "." seat "." b64url(ledger id) "." b64url(mac)
    mac        = HMAC-SHA-256(facilitator's token, "unswayed invitation v1" LF all that stands before it)
    key proof  = Ed25519(seat's key, "unswayed access v1" LF invitation)

The ledger's id pins its key. Once a seat has a key, its invitation works only together with that key's proof.
A link is the server's address, `#` and a token: browsers never send that part, so no proxy can log it.
"""

import base64
import hmac
import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from unswayed.format.encoding import b64, unb64
from unswayed.format.errors import InputError

PREFIX = "join."
_INVITATION = re.compile(r"join\.([\w-]{2,1100})\.(0|[1-9][0-9]{0,3})\.([\w-]{43})\.[\w-]{43}", re.ASCII)
_TOKEN = re.compile(r"[\w.~+/=-]{20,1300}", re.ASCII)


class Invited(NamedTuple):
    id: str
    seat: int
    ledger: str


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def sign_invitation(token: str, invited: Invited) -> str:
    claim = f"{PREFIX}{_encode(invited.id.encode())}.{invited.seat}.{_encode(unb64(invited.ledger))}."
    return claim + _encode(hmac.digest(token.encode(), b"unswayed invitation v1\n" + claim.encode(), "sha256"))


def parse_invitation(invitation: str) -> Invited:
    """What an invitation claims to be for. Only a server can tell whether it is real."""
    try:
        if match := _INVITATION.fullmatch(invitation):
            return Invited(_decode(match[1]).decode(), int(match[2]), b64(_decode(match[3])))
    except ValueError:
        pass
    raise InputError("the invitation is cut short or altered. Copy the whole link again, with all that follows `#`.")


def access_message(invitation: str) -> bytes:
    return b"unswayed access v1\n" + invitation.encode()


def require_token(token: str) -> str:
    if not _TOKEN.fullmatch(token := token.strip()):
        raise InputError(
            "a token has 20 or more letters, digits and marks of `-_.~+/=`. "
            "Check UNSWAYED_TOKEN; `unswayed serve --show-token` prints the server's."
        )
    return token


def works_only_here(link: str) -> bool:
    """Whether a link's host means "this machine" to whoever follows it."""
    host = urlsplit(link).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def split_link(link: str) -> tuple[str, str]:
    """A server's address, which is fit to print, and the token after its `#`, if any."""
    try:
        parts = urlsplit(link.strip().strip("<>\"'"))
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in parts.netloc or parts.query:
        raise InputError("that is not a server's address. Write it as https://HOST/PATH, with no password or query.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/", parts.fragment
