"""The JavaScript modules against vectors that others made, and against libsodium."""

import base64
import json
import random
import subprocess

from nacl import bindings

from support import ROOT, program, shared

MODULES = (ROOT / "verifier/unswayed_verifier/checker/modules").as_uri()


def accepted(module, call, vectors):
    """Whether each vector, as `v`, gets through a call on the module, as `m`."""
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ Damage }} from "{MODULES}/errors.js";
        import * as m from "{MODULES}/{module}";
        const holds = async (v) => {{
            try {{ await {call}; return true; }}
            catch (error) {{ if (error instanceof Damage) return false; throw error; }}
        }};
        console.log(JSON.stringify(await Promise.all(JSON.parse(readFileSync(0, "utf8")).map(holds))));"""
    command = [program("node"), "--input-type=module", "--eval", script]
    return json.loads(subprocess.run(command, input=json.dumps(vectors), text=True, stdout=subprocess.PIPE).stdout)


def test_the_subgroup_check_agrees_with_libsodium():
    chance, prime = random.Random(0), 2**255 - 19
    edges = [(y + sign).to_bytes(32, "little") for y in (0, 1, *range(prime - 1, prime + 19)) for sign in (0, 2**255)]
    points = edges + [chance.randbytes(32) for _ in range(150)]
    valid = list(map(bindings.crypto_core_ed25519_is_valid_point, points))
    keys = ["ed25519:" + base64.b64encode(point).decode() for point in points]
    assert accepted("keys.js", "m.keyBytes(v)", keys) == valid and sum(valid) > 3


def test_merkle_proofs_are_judged_as_transparency_dev_judges_them():
    calls = {
        "inclusion": "m.verifyInclusion(v.leafIdx, v.leafHash, v.proof ?? [], {size: v.treeSize, root: v.root})",
        "consistency": "m.verifyConsistency({size: v.size1, root: v.root1}, {size: v.size2, root: v.root2}, "
        "v.proof ?? [])",
    }
    for name, call in calls.items():
        vectors = [json.loads(line) for line in shared(f"vectors/merkle/{name}.jsonl").read_text().splitlines()]
        assert accepted("merkle.js", call, vectors) == [not vector["wantErr"] for vector in vectors]


def test_openssls_timestamps_are_over_their_own_text_alone():
    files = [json.loads(shared(f"vectors/rfc3161/openssl-{kind}.json").read_text()) for kind in ("rsa", "ecdsa")]
    vectors = [(file["response_der_base64"], text) for file in files for text in ("hello\n", "hello")]
    assert accepted("timestamps.js", "m.requireTimestampOver(...v)", vectors) == [True, False] * 2
