"""Keys, rotations and the checkpoint (step 2)."""

import hashlib
from collections.abc import Callable, Iterator
from typing import Any

from nacl import bindings

from forge import ORIGIN, Json, Log, b64, key, root, secret, sign, signature_line, vkey
from recipes import Recipe
from stories import LOCK, answer, honest, opening, panel, short

PRIME = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
IDENTITY = (1).to_bytes(32, "little")
OF_ORDER_TWO = (PRIME - 1).to_bytes(32, "little")


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _times_base(scalar: int) -> bytes:
    return bindings.crypto_scalarmult_ed25519_base_noclamp(scalar.to_bytes(32, "little"))


def _plus_order_two(point: bytes) -> bytes:
    """(x, y) + (0, -1) = (-x, -y)"""
    y, sign_of_x = _number(point) % 2**255, point[31] >> 7
    return (PRIME - y + (1 - sign_of_x) * 2**255).to_bytes(32, "little")


def _by_hand(public: bytes, point_of: Callable[[int], bytes], nonces: range) -> Callable[[bytes], bytes]:
    """Sign with ana's secret, for any key and R. An even challenge cancels a key's component of order two."""
    scalar = _number(hashlib.sha512(bytes(secret("ana"))).digest()[:32]) % 2**254 // 8 * 8 + 2**254

    def signing(message: bytes) -> bytes:
        for nonce in nonces:
            challenge = _number(hashlib.sha512(point_of(nonce) + public + message).digest()) % ORDER
            if challenge % 2 == 0:
                break
        return point_of(nonce) + ((nonce + challenge * scalar) % ORDER).to_bytes(32, "little")

    return signing


def _unreduced(message: bytes) -> bytes:
    signature = sign("ana", message)
    return signature[:32] + (_number(signature[32:]) + ORDER).to_bytes(32, "little")


def _curve() -> Iterator[Recipe]:
    public = bytes(secret("ana").verify_key)
    twin = _plus_order_two(public)
    as_identity = answer(0, author="ed25519:" + b64(IDENTITY), sign=lambda _: _times_base(5) + bytes([5] + [0] * 31))
    as_twin = answer(1, author="ed25519:" + b64(twin), sign=_by_hand(twin, _times_base, range(1, 99)))
    zero_nonce = answer(0, sign=_by_hand(public, lambda _: IDENTITY, range(1)))
    mixed_nonce = answer(0, sign=_by_hand(public, lambda nonce: _plus_order_two(_times_base(nonce)), range(1, 2)))
    for name, reason, evidence in (
        ("small-order", "Under the identity as a key, one signature fits every message.", honest(first=as_identity)),
        ("outside-subgroup", "One secret takes two seats, with a point of order two added.", honest(second=as_twin)),
        ("signature-unreduced", "S is not below the group's order.", short(answer(0, sign=_unreduced))),
        ("signature-identity", "R is the identity.", short(zero_nonce)),
        ("signature-cofactored", "The signature holds only when multiplied by the cofactor.", short(mixed_nonce)),
    ):
        yield Recipe(f"key-{name}", "damaged", f"Step 4. {reason}", evidence)
    for name, point in (("order-two", OF_ORDER_TWO), ("off-curve", (2).to_bytes(32, "little"))):
        listed = opening(roster={"seats": [{"key": "ed25519:" + b64(point)}, {}]})
        yield Recipe(f"key-listed-{name}", "damaged", "Step 5. A roster's key is unusable.", Log([listed]).bundle())


def _rotated(old: str = "ledger", signer: str | None = None, **changes: Any) -> Json:
    log = Log(panel())
    log.rotate(old, "successor", **changes)
    return log.bundle(by=signer)


def _checkpoints() -> Iterator[Recipe]:
    log = Log([opening()])
    good, tree = log.bundle(), f"1\n{b64(root(log.leaves))}\n"
    junk = signature_line(vkey("stranger", "example.com/stranger"), b"junk")
    yield Recipe("checkpoint-unknown-line", "pass", "Lines by other keys mean nothing.", _with_line(honest(), junk))
    wrong_id = vkey("ledger").replace(vkey("ledger").split("+")[1], "00000000")
    for name, reason, evidence in (
        ("other-signer", "Another key signed it.", log.bundle(by="forger")),
        ("other-origin", "It is for another log.", good | {"checkpoint": log.checkpoint(text=f"other\n{tree}")}),
        ("leading-zero", "A size has one spelling.", good | {"checkpoint": log.checkpoint(text=f"{ORIGIN}\n0{tree}")}),
        ("crlf", "A note has no CR.", good | {"checkpoint": good["checkpoint"].replace("\n", "\r\n")}),
        (
            "bad-second-line",
            "Each line by the key must hold.",
            _with_line(good, signature_line(vkey("ledger"), bytes(64))),
        ),
        ("malformed-line", "Each signature line is well formed.", _with_line(good, "- name AAAAAAAA\n")),
        ("wrong-key-id", "The verifier key's id is not its own.", good | {"vkey": wrong_id}),
    ):
        yield Recipe(f"checkpoint-{name}", "damaged", f"Step 2. {reason}", evidence)


def _with_line(bundle: Json, line: str) -> Json:
    return bundle | {"checkpoint": bundle["checkpoint"] + line}


def _rotations() -> Iterator[Recipe]:
    for name, pinned in (("old", "ledger"), ("new", "successor")):
        trust = f'ledger_keys = ["{vkey(pinned)}"]\n'
        yield Recipe(
            f"rotation-{name}-key-pinned", "pass", "Any key of the line will do.", _rotated(), trust, "ledger-key"
        )
    other = f'ledger_keys = ["{vkey("forger")}"]\n'
    yield Recipe("trust-other-ledger", "damaged", "Step 2. The reader's key is not in the line.", honest(), other)
    midway = Log([opening(), answer(0), answer(1)])
    midway.rotate("ledger", "successor")
    midway.append(LOCK | {"by": "ledger"})
    for name, reason, evidence in (
        ("without-consent", "Step 2. The new key did not consent.", _rotated(consent=b64(sign("ledger", b"")))),
        ("left-out", "Step 2. No rotation leads to the checkpoint's key.", _rotated() | {"ledger": []}),
        ("by-a-stranger", "Step 2. Only the ledger's key can hand the ledger over.", _rotated("forger", "successor")),
        ("for-another-ledger", "Step 2. It names another ledger.", _rotated(ledger=b64(bytes(32)))),
        ("repeated", "Step 3. It appears twice.", _rotated() | {"ledger": _rotated()["ledger"] * 2}),
        ("old-key-signs-checkpoint", "Step 2. A retired key signed the checkpoint.", _rotated(signer="ledger")),
        ("old-key-signs-lock", "Step 4. A retired key is no longer the facilitator.", midway.bundle()),
    ):
        yield Recipe(f"rotation-{name}", "damaged", reason, evidence)


def _participants() -> Iterator[Recipe]:
    def case(name: str, result: str, reason: str, anas: str, *handovers: tuple[str, str]) -> Recipe:
        log = Log(panel())
        for old, new in handovers:
            log.rotate(old, new)
        trust = f'[participants]\nana = "{key(anas)}"\nbo = "{key("bo")}"\n'
        return Recipe(f"trust-participant-{name}", result, reason, log.bundle(), trust, "participant-keys")

    yield case("keys", "pass", "Each answer is by the key that the reader gave.", "ana")
    yield case("other-key", "unproven", "An answer is by another key than the reader gave.", "old")
    yield case("successor", "pass", "The reader's key handed over to the author's.", "old", ("old", "ana"))
    yield case("second-successor", "unproven", "Only a first handover counts.", "old", ("old", "new"), ("old", "ana"))


def recipes() -> Iterator[Recipe]:
    for some in (_curve, _checkpoints, _rotations, _participants):
        yield from some()
