"""Which anchors a ledger uses."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

import msgspec

from unswayed.format.errors import InputError
from unswayed.format.note import WITNESS, VerifierKey

_MOST = 32


class Anchors(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`timestamp_urls` are RFC 3161 authorities. `witnesses` maps a witness's verifier key to its URL."""

    timestamp_urls: Sequence[str] = ()
    witnesses: Mapping[str, str] = {}

    def __post_init__(self) -> None:
        if isinstance(self.timestamp_urls, str):
            raise InputError("`timestamp_urls` is a list. Put the URL in brackets.")
        if len(self.timestamp_urls) + len(self.witnesses) > _MOST:
            raise InputError(f"a ledger uses at most {_MOST} anchors")
        try:
            for key in self.witnesses:
                VerifierKey.parse(key, WITNESS)
        except ValueError as error:
            raise InputError(f"an anchor's key is {error}.") from None
        if not all(map(_is_url, (*self.timestamp_urls, *self.witnesses.values()))):
            raise InputError(
                "an anchor's URL is malformed. Write it as https://HOST/PATH, with %40 for each @ but the one "
                "after a password, and %2F for each / in a password."
            )

    def __bool__(self) -> bool:
        return bool(self.timestamp_urls or self.witnesses)


def _is_url(url: str) -> bool:
    """With a stray / or ?, the start of a password would be taken for the host and port, and be printed as such."""
    try:
        parts = urlsplit(url)
        whole = "@" not in url.partition(parts.netloc)[2]
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and whole
    except ValueError:  # its text may repeat the password
        return False
