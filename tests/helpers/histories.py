"""A ledger with every kind of entry, and ways to doctor one."""

import contextlib
import sqlite3
from pathlib import Path

from panels import QUESTION, TEXTS, answer, ending, event, leaky, opening, record, sayings, stream, tick, with_id
from unswayed.format.checkpoint import Checkpoint, sign_checkpoint
from unswayed.format.merkle import Frontier, leaf_hash
from unswayed.format.note import VerifierKey
from unswayed.recording.keyring import Keyring
from unswayed_verifier import plan_erasure


def every_kind(ledger, anchors=None):
    """With `anchors` there are receipts too."""
    if anchors:
        ledger.anchors = anchors
    members = [*TEXTS, {"name": "di", "kind": "person"}, {"name": "mo", "role": "moderator"}]
    full = [
        opening(names=members, labels={"team": "billing"}, at="2026-03-01T09:00:00Z"),
        event("join", name="ana"),
        *(event("ask", to=name, prompt=[{"role": "user", "content": QUESTION}]) for name in TEXTS),
        event("notice", text="Two minutes left."),
        event("step", by="cy", kind="reasoning", text="Does anyone know the numbers?"),
        event("attempt", by="bo", text="Uh", reason="no stance"),
        *(answer(name, prompt=None, model="small") for name in TEXTS),
        event("absent", by="di", reason="On leave."),
        *ending()[:4],
        event("expose", to="ana", of=["cy"]),
        event("remark", by="mo", text="Thank you all."),
        *ending()[4:],
        event("review", by="eve", decision="accept", reason="Sound."),
    ]
    record(ledger, with_id("full", full) + leaky("leaky"))
    ledger.rotate_key()
    ledger.rotate_key("ana")
    retired = event("retirement", voice="seer", decision="retire", reason="No wins.")
    record(ledger, with_id("first", [stream(), tick(sayings(1), "scout"), tick(sayings(2), "critic"), event("close")]))
    record(
        ledger,
        with_id(
            "second",
            [stream(continues="first"), retired, tick(sayings(3, ["scout", "critic"]), "critic"), event("close")],
        ),
    )
    chain = [opening("chain", last_n=1), answer("ana"), answer("bo", prompt=TEXTS["ana"]), event("close")]
    seen = [
        opening("observed", []),
        *(event("join", name=n) for n in ("ana", "bo")),
        event("streaming", by="ana"),
        event("blocked", to="bo", prompt="What did ana say?", reason="unread"),
        answer("ana"),
        answer("bo"),
        event("close"),
        event(
            "approval", by="dee", sources=["search"], opening=[{"messages": [{"role": "user", "text": "{{same:q}}"}]}]
        ),
        event("hold", reason="A dispute."),
        event("release", reason="Settled."),
        event("hindsight", truth="database"),
        event("gap", reason="A span came late."),
    ]
    record(ledger, with_id("chain", chain) + with_id("observed", seen) + with_id("open", [opening(), answer("ana")]))
    record(ledger, leaky("erased"))
    ledger.erase(plan_erasure("erased", ledger._where, participant="ana"), "On request.")
    if anchors:
        ledger.anchor()


@contextlib.contextmanager
def opened(folder):
    with contextlib.closing(sqlite3.connect(Path(folder, "ledger.sqlite"))) as database, database:
        yield database


def sign_again(folder):
    """What the holder of the ledger's key can do after changing rows: rebuild the tree, and sign its root."""
    with opened(folder) as database:
        tree = Frontier()
        for index, data in database.execute("SELECT idx, data FROM entries ORDER BY idx").fetchall():
            database.execute("UPDATE entries SET nodes = ? WHERE idx = ?", (tree.append(leaf_hash(data)), index))
        key = VerifierKey.parse(database.execute("SELECT vkey FROM head").fetchone()[0])
        checkpoint = sign_checkpoint(tree.size, tree.root(), key, Keyring().holding(key.key, "the ledger"))
        database.execute("UPDATE head SET checkpoint = ?", (checkpoint,))
    return Checkpoint.parse(checkpoint)


def cut_back(folder, size):
    with opened(folder) as database:
        for table in ("entries", "contents"):
            database.execute(f"DELETE FROM {table} WHERE idx >= ?", (size,))
    return sign_again(folder)
