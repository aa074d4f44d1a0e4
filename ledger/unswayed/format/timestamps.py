"""RFC 3161 timestamps over a checkpoint's text, which stays the same when cosignatures are added.

Everything here raises ValueError.
"""

import functools
import hashlib
from datetime import datetime

import rfc3161_client
from cryptography import x509

_DIGESTS = {"2.16.840.1.101.3.4.2.1": "sha256", "2.16.840.1.101.3.4.2.2": "sha384", "2.16.840.1.101.3.4.2.3": "sha512"}
_GRANTED, _GRANTED_WITH_MODS = 0, 1
_SETS = (0x31, 0xA0, 0xA1)  # the tags of the sets in SignedData: digests and signers, certificates, revocation lists


def timestamp_request(text: bytes) -> tuple[bytes, int | None]:
    """The request's DER, and its nonce."""
    builder = rfc3161_client.TimestampRequestBuilder().data(text).hash_algorithm(rfc3161_client.HashAlgorithm.SHA256)
    request = builder.nonce(nonce=True).cert_request(cert_request=True).build()
    return request.as_bytes(), request.nonce


def _values(der: bytes) -> list[tuple[bytes, bytes]]:
    """The header and the body of each DER value in a run of them."""
    values, start = [], 0
    while start < len(der):
        length, body = der[start + 1], start + 2
        if length & 0x80:  # its other bits count the bytes that hold the length
            body += length & 0x7F
            length = int.from_bytes(der[start + 2 : body])
        values.append((der[start:body], der[body : body + length]))
        start = body + length
    return values


def _normalised(reply: bytes) -> bytes:
    """Our library takes less than RFC 3161 and OpenSSL do. Neither change touches what the authority signed."""
    ((header, body),) = _values(reply)
    (status_header, status), *token = _values(body)
    if status.startswith(bytes([2, 1, _GRANTED_WITH_MODS])):
        status = bytes([2, 1, _GRANTED]) + status[3:]
    rest = b"".join(map(b"".join, token))
    for _, content_info in token:
        ((_, signed_data),) = _values(_values(content_info)[1][1])
        fields = b"".join(
            tag + (b"".join(sorted(map(b"".join, _values(field)))) if tag[0] in _SETS else field)
            for tag, field in _values(signed_data)
        )
        rest = rest.removesuffix(signed_data) + fields
    return header + status_header + status + rest


def read_timestamp(reply: bytes, text: bytes, nonce: int | None = None) -> rfc3161_client.TimeStampResponse:
    """Parse a reply, and require that it grants a token for this text. Who signed it is not checked."""
    try:
        response = rfc3161_client.decode_timestamp_response(_normalised(reply))
        info = response.tst_info if response.status == _GRANTED else None
    except (ValueError, IndexError):
        raise ValueError("it is not an RFC 3161 reply") from None
    if info is None:
        raise ValueError(f"the authority refused the request (status {response.status})")
    digest = _DIGESTS.get(info.message_imprint.hash_algorithm.dotted_string)
    if digest is None or hashlib.new(digest, text).digest() != info.message_imprint.message:
        raise ValueError("it was issued for another checkpoint")
    if nonce not in (None, info.nonce):
        raise ValueError("it answers another request")
    return response


@functools.lru_cache(maxsize=8)
def load_roots(pems: tuple[str, ...]) -> list[x509.Certificate]:
    return [certificate for pem in pems for certificate in x509.load_pem_x509_certificates(pem.encode())]


def verify_timestamp(reply: bytes, text: bytes, roots: tuple[str, ...]) -> datetime:
    """The time by which the text existed, on the word of an authority that chains to one of the reader's roots."""
    response = read_timestamp(reply, text)
    builder = rfc3161_client.VerifierBuilder()
    for root in load_roots(roots):
        builder = builder.add_root_certificate(root)
    try:
        builder.build().verify_message(response, text)
    except rfc3161_client.VerificationError as error:
        raise ValueError(str(error)) from None
    return response.tst_info.gen_time
