"""Anchors: checkpoints that were shown to witnesses and timestamp authorities (step 7)."""

import json
from collections.abc import Callable, Iterator

from forge import ORIGIN, Event, Json, Log, b64, sha256, sign, signature_line, vkey
from recipes import Recipe
from recipes.files import RELEASED
from stories import LOCK, honest, opening, reveal, short

WITNESS = vkey("witness", "witness.example/one", b"\x04")
TRUST = f'witnesses = ["{WITNESS}"]\n'
SECONDS = 1_772_357_400


def _cosigned(log: Log, by: str = "witness") -> str:
    note = log.checkpoint()
    text = note.partition("\n\n")[0]
    signature = sign(by, f"cosignature/v1\ntime {SECONDS}\n{text}\n".encode())
    return note + signature_line(WITNESS, SECONDS.to_bytes(8) + signature)


def _anchor(checkpoint: Callable[[Log], str] = _cosigned, *timestamps: str) -> Event:
    def receipt(log: Log) -> Json:
        return {"checkpoint": checkpoint(log), "timestamps": timestamps}

    return {"kind": "anchor", "content": {"receipt": receipt}}


def _of_another_tree(size: int) -> Event:
    return _anchor(lambda log: log.checkpoint(text=f"{ORIGIN}\n{size}\n{b64(sha256(b'other'))}\n"))


def _released_timestamp() -> str:
    items = json.loads((RELEASED / "full.bundle.json").read_bytes())["entries"]
    [receipt] = [item["content"]["receipt"] for item in items if "receipt" in item.get("content", {})][:1]
    return str(json.loads(receipt["value"])["timestamps"][0])


def recipes() -> Iterator[Recipe]:
    def naming(number: int) -> list[Event]:
        return [reveal(seat, anchor=lambda log: log.hashes["panel"][number]) for seat in (1, 0)]

    for name, result, reason, evidence in (
        ("witnessed", "pass", "The reveals name a cosigned lock.", honest(lock=[LOCK, _anchor()], reveals=naming(4))),
        ("unnamed", "unproven", "The reveals may be older than the cosignature.", honest(lock=[LOCK, _anchor()])),
        ("before-lock", "unproven", "The witness never saw the lock.", honest(lock=[_anchor(), LOCK])),
        (
            "forged-cosignature",
            "damaged",
            "Step 7. It does not hold.",
            short(_anchor(lambda log: _cosigned(log, "bo"))),
        ),
    ):
        yield Recipe(f"anchor-{name}", result, reason, evidence, TRUST, "witnessed")

    elsewhere = Log([opening(id="other"), _anchor() | {"id": None}, opening()]).bundle()
    [(size, (root, path))] = elsewhere["consistency"].items()
    for name, reason, evidence in (
        (
            "other-signer",
            "The ledger did not sign its checkpoint.",
            short(_anchor(lambda log: log.checkpoint("forger"))),
        ),
        ("fork", "Its checkpoint is of another history.", short(_of_another_tree(1))),
        ("from-the-future", "Its checkpoint includes the anchor itself.", short(_of_another_tree(2))),
        ("no-timestamp", "A timestamp is no RFC 3161 reply.", short(_anchor(_cosigned, b64(b"\x30\x00")))),
        ("other-timestamp", "A timestamp is over another text.", short(_anchor(_cosigned, _released_timestamp()))),
        ("by-a-stranger", "It is not the ledger's.", Log([opening(), _anchor() | {"id": None, "by": "bo"}]).bundle()),
        ("withheld", "It is always present.", Log([opening(), _anchor() | {"id": None, "omit": ["receipt"]}]).bundle()),
        ("unconnected", "Nothing shows that the tree extends it.", elsewhere | {"consistency": {}}),
        (
            "bad-consistency",
            "A consistency proof is reversed.",
            elsewhere | {"consistency": {size: [root, path[::-1]]}},
        ),
    ):
        yield Recipe(f"anchor-{name}", "damaged", f"Step 7. {reason}", evidence)
