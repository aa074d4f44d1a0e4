"""The file itself, the tree (step 1), and receipts."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from forge import ORIGIN, Json, Log, b64, key, sha256, vkey
from recipes import Recipe
from stories import LOCK, answer, honest, opening, panel, short

RELEASED = Path(__file__).resolve().parents[2] / "tests/release/format1"
OTHER_HASH = b64(sha256(b"other"))


def edited(place: int, **changes: Any) -> Json:
    bundle = short(answer(0), answer(1), LOCK)
    item = bundle["entries"][place]
    item |= {name: change(item[name]) for name, change in changes.items()}
    return bundle


def recipes() -> Iterator[Recipe]:
    text = json.dumps(honest(), indent=1)
    resaved = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    yield Recipe("file-resaved", "pass", "A byte order mark, CRLF and other escapes change no signed byte.", resaved)
    released = (RELEASED / "full.bundle.json").read_bytes()
    yield Recipe("file-of-release-1", "pass", "Format 1 as released, with a rotation and a timestamp.", released)
    yield Recipe("file-empty", "refused", "It is no evidence, so it is neither intact nor damaged.", b"")
    yield Recipe("file-other-json", "refused", "It is no evidence.", {"verdict": "pass"})
    yield Recipe("file-later-layout", "refused", "Its layout is unknown.", short() | {"unswayed_bundle": 2})
    for name, reason, evidence in (
        ("cut", "The file ends midway.", text[:1500].encode()),
        ("trailing-text", "Text follows the JSON.", json.dumps(short()).encode() + b"{}"),
        ("not-utf8", "A byte is not UTF-8.", json.dumps(short()).encode().replace(b"billing", b"bill\xffng")),
        ("unknown-key", "A bundle has no such key.", short() | {"verdict": "pass"}),
        ("other-id", "The entries are of another deliberation than it names.", short() | {"id": "other"}),
        ("no-entries", "Checking nothing is no pass.", short() | {"entries": []}),
        ("fractional-index", "An integer has no point.", edited(1, index=float)),
    ):
        yield Recipe(f"file-{name}", "damaged", reason, evidence)

    for name, reason, evidence in (
        ("entry-altered", "An entry's time differs.", edited(1, entry=lambda old: old.replace(":1772", ":1771"))),
        ("proof-altered", "A hash of a proof differs.", edited(1, proof=lambda old: [OTHER_HASH, old[1]])),
        ("proof-short", "A proof lacks its last hash.", edited(1, proof=lambda old: old[:1])),
        ("proof-long", "A proof has a hash left over.", edited(1, proof=lambda old: [*old, OTHER_HASH])),
        ("proof-unpadded", "Base64 has one spelling.", edited(1, proof=lambda old: [old[0][:-1], old[1]])),
        ("index-outside", "The index is past the tree's size.", edited(3, index=lambda old: old + 4)),
        ("index-wraps", "The index is right only in 32 bits.", edited(3, index=lambda old: old + 2**32)),
        ("index-differs", "An entry gives another index than it has.", short(LOCK | {"entry": {"index": 5}})),
    ):
        yield Recipe(f"tree-{name}", "damaged", f"Step 1. {reason}", evidence)
    yield from _receipts()


def _receipts() -> Iterator[Recipe]:
    log = Log(panel())
    good = log.receipts("ana", 1)
    pinned = f'ledger_keys = ["{vkey("ledger")}"]\n'
    yield Recipe("receipt-good", "pass", "The entry is in a checkpoint that the reader's key signed.", good, pinned)
    other = f'ledger_keys = ["{vkey("forger")}"]\n'
    yield Recipe("receipt-other-ledger", "damaged", "The reader's key is not the ledger's.", good, other)
    yield Recipe("receipt-other-key", "damaged", "The entry is not by the key named.", good | {"key": key("bo")})
    for name, reason, field, old, new in (
        ("entry-altered", "The entry's time differs.", "entry", ":1772", ":1771"),
        ("other-index", "The proof is for another index.", "proof", "index 1", "index 2"),
        ("size-altered", "The checkpoint's size differs.", "proof", f"{ORIGIN}\n8\n", f"{ORIGIN}\n7\n"),
        ("no-proof-file", "The proof lacks its first line.", "proof", "c2sp.org/tlog-proof@v1\n", ""),
    ):
        receipt = good["receipts"][0]
        spoilt = good | {"receipts": [receipt | {field: receipt[field].replace(old, new)}]}
        yield Recipe(f"receipt-{name}", "damaged", reason, spoilt)
    forged = Log([opening(), answer(0, by="bo", author=key("ana"))]).receipts("ana", 1)
    yield Recipe("receipt-forged-entry", "damaged", "The entry is in the log, but its author never signed it.", forged)

    log.rotate("ledger", "successor")
    yield Recipe("receipt-after-rotation", "pass", "The rotation leads to its key.", log.receipts("ana", 1), pinned)
    bare = {name: value for name, value in log.receipts("ana", 1).items() if name != "rotations"}
    later = f'ledger_keys = ["{vkey("successor")}"]\n'
    yield Recipe("receipt-unknown-signer", "unproven", "Nothing ties its checkpoint's key to the ledger.", bare)
    yield Recipe("receipt-later-key-given", "pass", "The reader has the key of its checkpoint.", bare, later)
    retired = log.receipts("ana", 1, by="ledger")
    yield Recipe("receipt-by-retired-key", "damaged", "A key signs nothing after its rotation.", retired)
