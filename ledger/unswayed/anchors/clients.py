"""Asking anchors for their word on a checkpoint (RFC 3161; c2sp.org/tlog-witness)."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from unswayed.anchors.settings import Anchors
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.content import RawReceipt
from unswayed.format.encoding import b64
from unswayed.format.errors import IntegrityError, UnavailableError, UnswayedError
from unswayed.format.note import WITNESS, Note, VerifierKey
from unswayed.format.timestamps import read_timestamp, timestamp_request

Consistency = Callable[[int, int], list[bytes]]
_SECONDS = 10
_REPLY_BYTES = 2**17
_TRIES = 4


class OvertakenError(UnavailableError):
    """A witness has cosigned a later checkpoint of this log, which another writer sent first."""


class Gathered(NamedTuple):
    receipt: RawReceipt | None  # None if no anchor answered
    failures: list[UnswayedError]


def _post(url: str, body: bytes, content_type: str) -> tuple[int, bytes]:
    deadline, reply, address = time.monotonic() + 2 * _SECONDS, b"", httpx.URL(url)
    # httpx logs each URL, so a password travels beside it.
    auth = (address.username, address.password) if address.userinfo else None
    address, headers = address.copy_with(userinfo=b""), {"content-type": content_type}
    with httpx.stream("POST", address, content=body, headers=headers, auth=auth, timeout=_SECONDS) as response:
        for chunk in response.iter_bytes():
            reply += chunk
            if len(reply) > _REPLY_BYTES or time.monotonic() > deadline:
                raise ValueError("its reply is too long or too slow")
        return response.status_code, reply


def _timestamp(url: str, checkpoint: Checkpoint) -> bytes:
    request, nonce = timestamp_request(checkpoint.note.text)
    status, reply = _post(url, request, "application/timestamp-query")
    if status != 200:
        raise ValueError(f"it answered {status}")
    read_timestamp(reply, checkpoint.note.text, nonce)
    return reply


def _cosignature(key: VerifierKey, url: str, checkpoint: Checkpoint, consistency: Consistency) -> bytes:
    old = 0  # a witness that has seen more says how much
    for _ in range(_TRIES):
        proof = "".join(f"{b64(node)}\n" for node in consistency(old, checkpoint.size))
        body = f"old {old}\n{proof}\n".encode() + checkpoint.data
        status, reply = _post(f"{url.rstrip('/')}/add-checkpoint", body, "text/plain; charset=utf-8")
        if status == 200:
            note = Note.parse(checkpoint.note.text + b"\n" + reply)
            note.verify(key)
            return note.lines(key)
        if status == 409 and re.fullmatch(rb"[0-9]{1,18}\n?", reply):
            old = int(reply)
            if old > checkpoint.size:
                raise OvertakenError(f"the witness {key.name} has already cosigned {old} entries")
        elif old > 0 and (status == 422 or (status == 409 and old == checkpoint.size)):  # any log extends size 0
            raise IntegrityError(
                f"fork: the witness {key.name} cosigned {old} entries that this log does not extend. The ledger was "
                "rewritten, or an old backup went on signing. Stop writing, and ask the witness for its checkpoint."
            )
        else:
            advice = (
                ": it does not know this log, so give its operator the verifier key" if status in (403, 404) else ""
            )
            raise ValueError(f"it answered {status}{advice}")
    raise ValueError("its size kept changing")


def gather(anchors: Anchors, checkpoint: Checkpoint, consistency: Consistency) -> Gathered:
    """Ask all anchors at once. One that fails takes nothing from the others."""
    failures: list[UnswayedError] = []

    def ask(url: str, vkey: str | None) -> bytes | None:
        try:
            if vkey is None:
                return _timestamp(url, checkpoint)
            return _cosignature(VerifierKey.parse(vkey, WITNESS), url, checkpoint, consistency)
        except UnswayedError as error:
            failures.append(error)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            # Only the host is named, since a URL may hold a password or a key.
            host = urlsplit(url).netloc.rpartition("@")[2]
            what = "timestamp authority" if vkey is None else "witness"
            failures.append(UnavailableError(f"the {what} at {host} gave no receipt: {error or type(error).__name__}"))
        return None

    with ThreadPoolExecutor(8) as pool:
        stamps = pool.map(ask, anchors.timestamp_urls, [None] * len(anchors.timestamp_urls))
        lines = pool.map(ask, anchors.witnesses.values(), anchors.witnesses)
        timestamps, cosignatures = list(filter(None, stamps)), b"".join(filter(None, lines))
    if not timestamps and not cosignatures:
        return Gathered(None, failures)
    return Gathered(RawReceipt((checkpoint.data + cosignatures).decode(), timestamps), failures)
