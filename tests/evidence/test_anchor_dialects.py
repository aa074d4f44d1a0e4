"""Replies and keys that real anchors give, beyond the plainest."""

import base64
import hashlib
import itertools
import ssl

import pytest

from anchoring import Authority
from unswayed import Anchors, InputError
from unswayed.format.note import Note
from unswayed.format.timestamps import read_timestamp, timestamp_request, verify_timestamp
from unswayed_verifier import Trust

TEXT = b"example.com/test\n1\nroot\n"
GRANTED = bytes.fromhex("3003020100")


@pytest.fixture
def authority(home):
    return Authority(home / "authority")


def reply_with_chain(authority):
    (authority.folder / "query").write_bytes(timestamp_request(TEXT)[0])
    return authority.openssl("ts -reply -config tsa.cnf -queryfile query -chain root.pem").stdout


def test_any_order_of_certificates_and_either_grant_verifies_as_in_openssl(authority):
    reply, roots = reply_with_chain(authority), (authority.root.read_text(),)
    pair = [ssl.PEM_cert_to_DER_cert((authority.folder / name).read_text()) for name in ("root.pem", "signer.pem")]
    orders = [b"".join(pair), b"".join(reversed(pair))]
    (given,) = [order for order in orders if order in reply]
    (authority.folder / "text").write_bytes(TEXT)
    for order, status in itertools.product(orders, b"\0\1"):
        changed = reply.replace(given, order).replace(GRANTED, GRANTED[:-1] + bytes([status]), 1)
        (authority.folder / "token").write_bytes(changed)
        assert b"OK" in authority.openssl("ts -verify -data text -in token -CAfile root.pem").stdout
        assert verify_timestamp(changed, TEXT, roots) == read_timestamp(reply, TEXT).tst_info.gen_time
        with pytest.raises(ValueError, match="certificates"):
            verify_timestamp(changed[:-1] + bytes([changed[-1] ^ 1]), TEXT, roots)


def test_a_refusal_or_a_cut_reply_is_no_timestamp(authority):
    reply = reply_with_chain(authority)
    with pytest.raises(ValueError, match=r"refused the request \(status 2\)"):
        read_timestamp(bytes.fromhex("30053003020102"), TEXT)
    for broken in (*(reply[:length] for length in range(0, len(reply), 7)), reply + b"\0", b"<html>"):
        with pytest.raises(ValueError, match="not an RFC 3161 reply"):
            read_timestamp(broken, TEXT)


def test_an_ml_dsa_witness_is_unsupported_and_its_line_does_no_harm():
    raw = b"\x06" + bytes(range(32)) * 41
    key_id = hashlib.sha256(b"w.example\n" + raw).digest()[:4]
    vkey = f"w.example+{key_id.hex()}+{base64.b64encode(raw).decode()}"
    for use in (lambda: Trust(witnesses=[vkey]), lambda: Anchors(witnesses={vkey: "http://127.0.0.1:1"})):
        with pytest.raises(InputError, match="ML-DSA-44 key, which is unsupported"):
            use()
    line = f"— w.example {base64.b64encode(key_id + bytes(2428)).decode()}\n"
    assert Note.parse(TEXT + b"\n" + line.encode()).text == TEXT
