"""Verifying a whole audit pack."""

import json
import shutil
from pathlib import Path

import pytest

from packed import QUARTER, decided, quarter, rewritten, tampered
from support import cli
from unswayed import InputError, Ledger, pack_signer
from unswayed_verifier import Filter, audit_pack, plan_erasure, verify
from unswayed_verifier.auditing import bundling


def packed(name, *options):
    cli("report", "--pack", name, *options)
    return verify(name)


def test_a_removed_added_swapped_or_cut_file_is_damage(ledger):
    first_key = ledger.verifier_key
    quarter(ledger)
    cli("report", "--pack", "pack", "--census", *QUARTER)
    cli("prove", "april", "-o", "april.json")
    said = cli("verify", "pack", "--key", first_key).stdout
    assert "Completeness: proved" in said and "Reruns: loan-3 repeats loan-1." in said and "3 pass" in said
    assert "--from 2026-01-01 --to 2026-03-31\n" in said
    for copy, expected, status in tampered("pack", "april.json", ledger.verifier_key):
        done = cli("verify", copy, status=status)
        assert expected in done.stdout + done.stderr, copy
    with Ledger.init("other") as other:
        assert "not by a key that you gave" in cli("verify", "pack", "--key", other.verifier_key, status=3).stderr


def test_it_says_whose_word_completeness_rests_on(ledger):
    quarter(ledger)
    assert packed("plain", *QUARTER).pack.complete == "owners-word"
    assert not any(b"april" in file.read_bytes() for file in Path("plain").iterdir())
    assert packed("pattern", "--census", "--id", "loan-*").pack.complete == "proved"
    assert b"april" in (census := Path("pattern/census.jsonl").read_bytes()) and b"Applicant" not in census
    by_subject = packed("subject", "--census", "--subject", "applicant 17")
    assert (by_subject.pack.complete, len(by_subject.deliberations)) == ("owners-word", 2)
    assert "Add --pack" in cli("report", "--census", status=2).stderr
    assert "completeness" in (cli("verify", "plain", "--junit", "out.xml") and Path("out.xml").read_text())
    assert (
        json.loads(cli("verify", "plain/pack.json", "--json").stdout)["pack"]["filter"]["start"] == 1767225600 * 10**6
    )


def test_without_the_owners_signature_a_pack_never_passes(ledger, home):
    decided(ledger, "a"), decided(ledger, "b")
    said = cli("report", "--pack", "auditors", "--census", env={"UNSWAYED_KEYS": str(home / "none")}).stderr
    assert "not signed" in said and "Completeness: UNPROVEN" in cli("verify", "auditors", status=4).stdout
    # A bundle does not show that `b` exists, so the key must not vouch for a pack that is made from one.
    assert not audit_pack("of-one", "auditors/a.bundle.json", signer=pack_signer).signed
    with pytest.raises(InputError, match="too little for a census"):
        audit_pack("other", "auditors/a.bundle.json", census=True)
    cli("export", "export")
    assert audit_pack("of-export", "export", signer=pack_signer, census=True).signed
    assert verify("of-export").pack.complete == "proved"
    for name in ("pack.json", "pack.sig", "census.jsonl"):  # as an earlier release wrote it
        Path("of-export", name).unlink()
    assert "has no manifest" in (said := cli("verify", "of-export", status=4).stdout) and "2 pass" in said


def test_what_the_pack_names_but_lacks_keeps_it_from_passing(ledger, monkeypatch):
    for id in ("a", "gone"):
        decided(ledger, id, subject="Applicant 17")
    ledger.erase(plan_erasure("gone"), "Asked.")
    assert packed("all").pack.erasures == ["gone"]
    assert packed("subject", "--subject", "Applicant 17").may_match == ["gone"]
    cli("verify", "subject", status=4)
    decided(ledger, "large").review("dee", "accept", "x" * 200_000)
    monkeypatch.setattr(bundling, "MAX_BYTES", 100_000)
    assert packed("without", "--census", "--id", "a", "--id", "large").pack.too_large == ["large"]
    assert "too large for a bundle: large" in cli("verify", "without", status=4).stdout
    assert packed("empty", "--census", "--from", "2030-01-01").pack.complete == "proved"
    cli("verify", "empty", status=4)


def test_a_census_shows_that_the_log_extends_a_kept_checkpoint(ledger, home):
    decided(ledger, "a")
    ledger.close()
    shutil.copytree(home / "ledger", "fork")
    with Ledger("fork") as fork, Ledger() as ours:
        Path("early").write_text(ours.checkpoint())
        decided(fork, "hidden"), decided(ours, "b")
        Path("forked").write_text(fork.checkpoint())
        decided(ours, "c")
    packed("census", "--census"), packed("plain")
    cli("verify", "census", "--extends", "early")
    assert "fork:" in cli("verify", "census", "--extends", "forked", status=3).stderr
    assert "--census" in cli("verify", "plain", "--extends", "early", status=2).stderr


def test_other_files_are_named_and_no_name_leads_out_of_the_folder(ledger):
    decided(ledger, "pack"), decided(ledger, "index")
    cli("report", "--pack", "out", "--format", "json")
    for name in (".DS_Store", "._a.bundle.json", "notes.txt"):
        Path("out", name).write_text("mine")
    assert verify("out").pack.not_covered == [".DS_Store", "._a.bundle.json", "notes.txt"]
    assert [one.id for one in verify("out", only=Filter(["pack"])).deliberations] == ["pack"]
    assert "query it with `unswayed view`" in cli("--ledger", "out", "list", status=2).stderr
    rewritten(Path("out"), lambda manifest: manifest.update(census="../ledger/ledger.sqlite"), ledger.verifier_key)
    assert "cut short or altered" in cli("verify", "out", status=3).stderr
    Path("used").mkdir()
    cli("prove", "pack", "-o", "used/old.json")
    assert "would count as added" in cli("report", "--pack", "used", status=2).stderr
