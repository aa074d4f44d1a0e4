"""What a later release may write leaves one deliberation unproven, and everything else as it is."""

import json
from pathlib import Path

import pytest

from histories import opened, sign_again
from panels import TEXTS, answer, honest, leaky, opening, record
from support import cli, lines
from unswayed import Ledger
from unswayed.format.content import commit_content, pack
from unswayed.format.encoding import b64, canonical
from unswayed.format.merkle import leaf_hash
from unswayed.format.note import VerifierKey
from unswayed.format.statement import ledger_id
from unswayed.recording.keyring import Keyring
from unswayed_verifier import export, prove, query, verify

NOVELTIES = [
    {"kind": "hologram"},
    {"v": 4},
    {"v": 4, "seat": "all of them"},
    {"mood": {"calm": [1, True]}},
    {"kind": "retirement", "seat": 0, "decision": "postpone"},
    {"content": {"aura": "blue"}},
]


def append_signed(folder, id, changes, signed=None):
    """Append a `review`, or where `id` is new an `open`, with some changes. `signed` are changes to what is signed."""
    with opened(folder) as database:
        vkey = database.execute("SELECT vkey FROM head").fetchone()[0]
        chain = [row[0] for row in database.execute("SELECT data FROM entries WHERE deliberation = ?", (id,))]
        index = database.execute("SELECT count(*) FROM entries").fetchone()[0]
        signer = Keyring().holding(VerifierKey.parse(vkey).key, "the ledger")
        hashes = [b64(leaf_hash(data)) for data in chain]
        values = {"by": "eve", "decision": "accept", "reason": "Ultramarine."} | changes.get("content", {})
        commitments, openings = commit_content(id or None, signer.key, values)
        statement = {"v": 2, "kind": "review" if chain else "open", "author": signer.key} | ({"id": id} if id else {})
        statement |= {"open": hashes[0], "seen": hashes[-1], "after": len(chain) - 1} if chain else {}
        statement |= ({} if chain else {"ledger": ledger_id(vkey)}) | changes | {"content": commitments}
        signature = b64(signer.sign(b"unswayed statement v1\n" + canonical(statement | (signed or {}))))
        entry = {"index": index, "number": len(chain), "time": 1, "signature": signature, "statement": statement}
        data = canonical(entry | ({"prev": hashes[-1]} if chain else {}))
        database.execute(
            "INSERT INTO entries (idx, deliberation, number, kind, data, nodes) VALUES (?, ?, ?, ?, ?, x'')",
            (index, id, len(chain), statement["kind"], data),
        )
        database.execute("INSERT INTO contents (idx, data) VALUES (?, ?)", (index, pack(openings)))
    sign_again(folder)


def make(home, *events):
    with Ledger.init() as ledger:
        record(ledger, [event for some in events for event in some])
    return home / "ledger"


def verdicts(where=None):
    return {one.id: one.verdict for one in verify(where).deliberations}


@pytest.mark.parametrize("novelty", NOVELTIES, ids=json.dumps)
def test_unknown_entry_leaves_only_its_deliberation_unproven(home, novelty):
    append_signed(make(home, honest("d"), honest("other")), "d", novelty)
    assert verdicts() == {"d": "unproven", "other": "pass"}
    assert "Upgrade Unswayed" in cli("verify", status=4).stdout


def test_it_goes_through_bundles_exports_and_tables_and_only_it_refuses_new_entries(home):
    folder = make(home, leaky("d"), honest("other"))
    append_signed(folder, "d", {"kind": "hologram"})
    append_signed(folder, "d", {})
    append_signed(folder, "new", {"v": 4})
    append_signed(folder, "", {"kind": "merger"})
    expected = {"d": "unproven", "other": "pass", "new": "unproven"}
    export("export", with_sealed=True)
    cli("--ledger", "restored", "restore", "export")
    assert verdicts() == verdicts("export") == verdicts("restored") == expected
    assert {answer.status for answer in verify().deliberations[0].answers} == {"unknown"}
    assert query("SELECT verdict FROM deliberations ORDER BY entry")["verdict"].to_pylist() == [*expected.values()]
    for id in ("d", "new"):
        Path("bundle").write_bytes(prove(id))
        assert verdicts("bundle") == {id: "unproven"}
        assert "Upgrade" in cli("show", id).stdout
        assert "Upgrade" in cli("review", id, "--by", "eve", "--decision", "no", "--reason", "Odd.", status=2).stderr
    cli("record", stdin=lines(honest("next")))
    assert verdicts()["next"] == "pass"


def test_unknown_content_of_a_blind_round_stays_sealed(home):
    append_signed(make(home, [opening(), answer("ana")]), "d", {"kind": "hologram"})
    bundle = prove("d").decode()
    assert "Ultramarine" not in bundle and TEXTS["ana"] not in bundle


@pytest.mark.parametrize(
    ("changes", "signed"),
    [({"kind": "hologram"}, {"kind": "other"}), ({"v": 4, "after": 2}, None), ({"at": "x"}, None)],
)
def test_entry_that_is_forged_unlinked_or_of_the_wrong_type_is_still_damage(home, changes, signed):
    append_signed(make(home, honest()), "d", changes, signed)
    cli("verify", status=3)
