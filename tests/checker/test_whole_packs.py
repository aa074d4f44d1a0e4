"""The checker, given a whole audit pack."""

import fnmatch
import itertools
import json
import subprocess
from pathlib import Path

from packed import QUARTER, decided, quarter, tampered, with_reruns
from support import ROOT, cli, program
from unswayed_verifier import plan_erasure, verify

VERDICTS = {0: "pass", 3: "damaged", 4: "unproven"}


def shown(checker, folder):
    checker.page.run("() => delete document.getElementById('verdict').dataset.verdict")
    checker.page.upload("#evidence", *Path(folder).iterdir())
    return checker.verdict(), checker.page.run("() => document.querySelector('main').textContent")


def test_it_agrees_with_verify_on_each_tampered_pack(ledger, checker):
    quarter(ledger)
    cli("report", "--pack", "pack", "--census", *QUARTER)
    cli("prove", "april", "-o", "april.json")
    verdict, text = shown(checker, "pack")
    assert verdict == "pass" and "proved complete" in text and "loan-3 repeats loan-1" in text
    for copy, _, status in tampered("pack", "april.json", ledger.verifier_key):
        verdict, text = shown(checker, copy)
        assert verdict == VERDICTS[status], (copy, text)


def test_it_says_what_completeness_rests_on_and_reads_holds(ledger, in_chromium):
    panel = decided(ledger, "kept", subject="Applicant 17", keep_until="2200-01-01")
    panel.hold("Case 1", by="legal"), panel.release("Settled", hold="Case 1"), panel.hindsight("repaid")
    decided(ledger, "other", subject="Applicant 18", keep_until="2200-01-01")
    cli("report", "--pack", "word", "--census", "--subject", "Applicant 17")
    verdict, text = shown(in_chromium, "word")
    assert verdict == "pass" and "on the owner's word" in text and "subject Applicant 17" in text
    assert in_chromium.choose("word/pack.json") == "refused"
    in_chromium.page.upload("#folder", "word")
    in_chromium.page.says("#verdict", "on the owner's word")
    bundle = json.loads(Path("word/kept.bundle.json").read_text())
    hold = next(item for item in bundle["entries"] if '"kind":"hold"' in item["entry"])
    hold["withheld"] = [hold["content"].popitem()[0]]
    assert in_chromium.one(bundle).verdict == "damaged"
    ledger.erase(plan_erasure("other"), "Asked.", override="A court said so")
    cli("report", "--pack", "erased", "--census")
    verdict, text = shown(in_chromium, "erased")
    assert verdict == verify("erased").deliberations[1].verdict == "unproven"
    assert "erasures in 1 deliberation" in text and "later format" not in text


def test_it_lists_the_reruns_that_verify_does(ledger, in_chromium):
    expected = with_reruns(ledger)
    cli("report", "--pack", "pack", *QUARTER)
    _, text = shown(in_chromium, "pack")
    assert f"It has {len(expected)} reruns" in text
    assert all(f"{id} repeats {earlier}" in text for id, earlier in expected.items())


def test_patterns_mean_what_they_do_in_a_filter():
    ids = ["".join(letters) for length in range(5) for letters in itertools.product("a😀", repeat=length)]
    patterns = ["".join(marks) for length in range(5) for marks in itertools.product("a😀*?", repeat=length)]
    module = (ROOT / "verifier/unswayed_verifier/checker/modules/census.js").as_uri()
    script = f"""import {{ fitsPattern }} from "{module}";
    const [patterns, ids] = {json.dumps([patterns, ids])};
    console.log(JSON.stringify(patterns.map((one) => ids.map((id) => fitsPattern(id, one)))))"""
    done = subprocess.run([program("node"), "--input-type=module", "-e", script], capture_output=True, check=True)
    assert json.loads(done.stdout) == [[fnmatch.fnmatchcase(id, pattern) for id in ids] for pattern in patterns]
