"""Reading the whole body of a request or a reply, within a limit. The collector does so too."""

import gzip
import io
import sys
import zlib
from collections.abc import AsyncIterator

from unswayed.proxy.errors import Refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BODY_BYTES = 64 * 2**20
_TOO_LARGE = f"the body is over the limit of {BODY_BYTES >> 20} MiB. Shorten it."


async def whole(chunks: AsyncIterator[bytes], status: int) -> bytes:
    """`status` is that of the refusal, if it is too large."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > BODY_BYTES:
            raise Refusal(status, _TOO_LARGE)
    return bytes(body)


def unpacked(body: bytes, encoding: str) -> bytes:
    """`encoding` is the header Content-Encoding."""
    encoding = encoding.strip().lower()
    if encoding in ("", "identity"):
        return body
    if encoding not in _UNPACKERS:
        raise Refusal(415, "it unpacks only the encodings gzip, deflate and zstd. Send one of those, or none.")
    try:
        plain = _UNPACKERS[encoding](body)
    except (OSError, EOFError, zlib.error, zstd.ZstdError):
        raise Refusal(400, f"the body is not valid {encoding}. Check its Content-Encoding.") from None
    if len(plain) > BODY_BYTES:
        raise Refusal(413, _TOO_LARGE)
    return plain


def _from_gzip(body: bytes) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(body)).read(BODY_BYTES + 1)


def _from_zstd(body: bytes) -> bytes:
    return zstd.ZstdFile(io.BytesIO(body)).read(BODY_BYTES + 1)


def _from_deflate(body: bytes) -> bytes:
    unpacker = zlib.decompressobj()
    plain = unpacker.decompress(body, BODY_BYTES + 1)
    if len(plain) <= BODY_BYTES and (not unpacker.eof or unpacker.unused_data):
        raise EOFError
    return plain


_UNPACKERS = {"gzip": _from_gzip, "x-gzip": _from_gzip, "zstd": _from_zstd, "deflate": _from_deflate}
