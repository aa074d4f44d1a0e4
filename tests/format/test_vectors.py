"""The standards, against vectors that we did not make."""

import base64
import json

import pytest
import rfc8785

from panels import honest, record
from support import shared
from unswayed.format import merkle
from unswayed.format.checkpoint import Checkpoint, sign_checkpoint
from unswayed.format.encoding import canonical
from unswayed.format.note import WITNESS, Note, VerifierKey, sign_note
from unswayed.format.signing import Signer, key_text, verify_signature
from unswayed.format.timestamps import verify_timestamp
from unswayed.store.reading import read


def load(path):
    text = shared(f"vectors/{path}").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.split("\n") if line] if path.endswith("l") else json.loads(text)


def decode(*texts):
    return [base64.b64decode(text or "") for text in texts]


def accepts(check, *args):
    try:
        check(*args)
    except ValueError:
        return False
    return True


def test_merkle_roots():
    vectors, tree = load("merkle/roots.json"), merkle.Frontier()
    roots = [tree.root().hex()]
    for entry in vectors["entries_hex"]:
        tree.append(merkle.leaf_hash(bytes.fromhex(entry)))
        roots.append(tree.root().hex())
    assert roots == vectors["root_hex_by_size"]


def test_inclusion_proofs():
    cases = load("merkle/inclusion.jsonl")
    assert len(cases) == 98
    for case in cases:
        leaf, root = decode(case["leafHash"], case["root"])
        proof = decode(*case["proof"] or ())
        assert accepts(merkle.verify_inclusion, case["leafIdx"], case["treeSize"], leaf, proof, root) != case["wantErr"]


def test_consistency_proofs():
    cases = load("merkle/consistency.jsonl")
    assert len(cases) == 98
    for case in cases:
        proof, roots = decode(*case["proof"] or ()), decode(case["root1"], case["root2"])
        assert accepts(merkle.verify_consistency, case["size1"], case["size2"], proof, *roots) != case["wantErr"], case


def test_every_small_proof_holds_and_none_survives_damage():
    tree, stored, roots = merkle.Frontier(), [], [merkle.EMPTY_ROOT]
    for index in range(20):
        stored.append(tree.append(merkle.leaf_hash(b"%d" % index)))
        roots.append(tree.root())

    def nodes(level, position):
        return stored[((position + 1) << level) - 1][32 * level : 32 * level + 32]

    def harmed(proof):
        return [[*proof, bytes(32)], *([*proof[:n], bytes(32), *proof[n + 1 :]] for n in range(len(proof)))]

    for size in range(1, 21):
        for index in range(size):
            leaf, path = nodes(0, index), merkle.prove_inclusion(nodes, index, size)
            assert merkle.verify_inclusion(index, size, leaf, path, roots[size]) == roots[index + 1]
            assert not any(accepts(merkle.verify_inclusion, index, size, leaf, p, roots[size]) for p in harmed(path))
            path, ends = merkle.prove_consistency(nodes, index + 1, size), (roots[index + 1], roots[size])
            merkle.verify_consistency(index + 1, size, path, *ends)
            assert not any(accepts(merkle.verify_consistency, index + 1, size, p, *ends) for p in harmed(path))


def test_ed25519():
    for case in load("ed25519/rfc8032.json"):
        seed, public, message, signature = (bytes.fromhex(case[k]) for k in ("seed", "public", "message", "signature"))
        assert (Signer(seed).key, Signer(seed).sign(message)) == (key_text(public), signature)
        verify_signature(key_text(public), message, signature)
        assert not accepts(verify_signature, key_text(public), message + b"!", signature)


def test_identity_key_under_which_one_signature_fits_everything_is_refused():
    identity = b"\x01" + bytes(31)
    assert not accepts(verify_signature, key_text(identity), b"anything", identity + bytes(32))


def test_notes():
    for case in load("notes/notes.jsonl"):
        key, data = VerifierKey.parse(case["vkey"]), case["note"].encode()
        Note.parse(data).verify(key)
        assert str(key) == case["vkey"]
        assert not accepts(Note.parse(b"x" + data).verify, key)
        assert not accepts(Note.parse, data.replace(b"\n", b"\r\n"))
        if secret := case.get("published_example_skey"):
            signer = Signer(base64.b64decode(secret.split("+", 4)[4])[1:])
            assert sign_note(Note.parse(data).text, key, signer) == data


def test_cosignatures_and_our_checkpoint_bytes():
    session = load("witness/cosigned-session.json")
    log, witness = VerifierKey.parse(session["log_vkey"]), VerifierKey.parse(session["witness_vkey"], WITNESS)
    accepted = [step for step in session["steps"] if step["status"] == 200 and "request" in step]
    assert len(accepted) > 1
    for step in accepted:
        data = step["request"].partition("\n\n")[2].encode()
        checkpoint = Checkpoint.parse(data + step["body"].encode())
        assert checkpoint.note.verify(witness) > 0
        signer = Signer(bytes.fromhex(session["log_seed_hex"]))
        assert data.startswith(sign_checkpoint(checkpoint.size, checkpoint.root, log, signer))
    moved = accepted[0]["request"].partition("\n\n")[2] + accepted[1]["body"]
    assert not accepts(Checkpoint.parse(moved.encode()).note.verify, witness)


def test_litewitness_checkpoints():
    sequence = load("witness/litewitness-sequence.json")
    key = VerifierKey.parse(sequence["log_vkey"])
    for step in sequence["steps"]:
        data = step["request"].partition("\n\n")[2].encode()
        signed = accepts(lambda data: Checkpoint.parse(data).verify(key), data)
        assert signed == (step["spec_status"] not in (403, 404))


@pytest.mark.parametrize("kind", ["ecdsa", "rsa"])
def test_timestamps(kind):
    case = load(f"rfc3161/openssl-{kind}.json")
    reply, data = decode(case["response_der_base64"], case["data_base64"])
    assert f"{verify_timestamp(reply, data, (case['root_pem'],)):%Y-%m-%dT%H:%M:%SZ}" == case["gen_time"]
    assert not accepts(verify_timestamp, reply, data + b"!", (case["root_pem"],))


@pytest.mark.parametrize(
    ("name", "signable"),
    [
        ("arrays", True),
        ("unicode", True),
        ("structures", False),
        ("values", False),
        ("french", False),
        ("weird", False),
    ],
)
def test_jcs_is_matched_within_our_subset_and_refused_outside_it(name, signable):
    value, expected = load(f"jcs/input/{name}.json"), shared(f"vectors/jcs/output/{name}.json").read_bytes()
    if signable:
        assert canonical(value) == expected
    else:
        assert not accepts(canonical, value)
    if name in ("structures", "values"):  # once the floats are out, the rest is in the subset
        rest = {key: item for key, item in json.loads(expected).items() if key != "numbers"}
        assert canonical(rest) == rfc8785.dumps(rest)


def test_entries_are_what_another_jcs_implementation_writes(ledger, home):
    record(ledger, honest(id='a"\\/\b\x1f\x7f\u2028é😀'))
    with read(home / "ledger") as reader:
        entries = [row.data for row in reader.rows(0, 100)]
    assert len(entries) == 14
    assert entries == [rfc8785.dumps(json.loads(data)) for data in entries]
