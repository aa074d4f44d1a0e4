"""The examples of the pages on reports and for reviewers, as they are written."""

import re
import shutil

from anchoring import Authority, Witness
from docs import blocks, follow
from reports.recorded import finished
from support import ROOT, cli
from unswayed import Anchors


def test_trying_the_reports(home, monkeypatch):
    page = ROOT / "docs/reports.md"
    printed = follow(page)
    assert all(part in printed for part in ("# Report on 3 deliberations", '"id": "silent-start"'))
    assert "<mark>" in (home / "unswayed-demo/cascade.html").read_text(encoding="utf-8")
    monkeypatch.chdir(home / "unswayed-demo")
    exec(*blocks(page, "python"), names := {})
    assert names["page"].startswith("<!doctype") and names["summary"].startswith("# Report on 3 deliberations")


def test_a_reviewers_check(home, ledger):
    page, witness = ROOT / "docs/reviewers.md", Witness()
    with Authority(home / "authority").serving() as authority, witness.serving():
        ledger.anchors = Anchors([authority.url], {str(witness.key): witness.url})
        finished(ledger, "ID")
    cli("prove", "ID", "-o", "bundle.json")
    shutil.copy(authority.root, "authority-root.pem")
    members = [cli("keys", "public", name).stdout.strip() for name in ("ana", "bo")]
    approver = cli("keys", "generate", "dee").stdout.strip()
    keys = iter([ledger.verifier_key, witness.key, Witness("witness.example/two").key, *members, approver])
    (trust,) = blocks(page, "toml")
    (home / "trust.toml").write_text(re.sub(r'"[^"]*…"', lambda _: f'"{next(keys)}"', trust))
    assert re.search("trust: ledger-key.*timestamped, witnessed", follow(page))
    assert "Outside witnesses cosigned" in (home / "report.html").read_text(encoding="utf-8")
