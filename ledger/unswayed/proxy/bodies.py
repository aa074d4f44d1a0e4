"""Reading the whole body of a request or a reply, within a limit."""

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
    """A request is forwarded unpacked, so that the provider reads the very bytes that were recorded."""
    encoding = encoding.strip().lower()
    if encoding == "identity":
        return body
    if encoding not in ("gzip", "x-gzip", "zstd"):
        raise Refusal(415, "it unpacks only the encodings gzip and zstd. Send one of those, or plain JSON.")
    packed = io.BytesIO(body)
    try:
        with zstd.ZstdFile(packed) if encoding == "zstd" else gzip.GzipFile(fileobj=packed) as file:
            plain = file.read(BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error, zstd.ZstdError):
        raise Refusal(400, f"the body is not valid {encoding}. Check its Content-Encoding.") from None
    if len(plain) > BODY_BYTES:
        raise Refusal(413, _TOO_LARGE)
    return plain
