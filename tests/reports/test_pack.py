"""The audit pack."""

import json
import re
from pathlib import Path

import pytest

from histories import opened
from reports import scenes
from reports.recorded import ANA, QUESTION, commands_in, finished, hostile, panel, rechecked, stream
from support import cli
from unswayed import InputError
from unswayed_verifier import audit_pack
from unswayed_verifier.auditing import bundling
from unswayed_verifier.reports.contents import Namer


def files(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_each_command_works_in_the_pack_alone_and_gives_its_reports_verdict(ledger, home, monkeypatch):
    finished(ledger, "good")
    stream(ledger, ["bold", "wary"])
    ids = {"good", "v", hostile(ledger), scenes.staged(ledger)}
    cli("report", "--pack", "out/pack", "--key", ledger.verifier_key, "--judge", "last")
    monkeypatch.setenv("UNSWAYED_LEDGER", "absent")
    monkeypatch.chdir(Path("out/pack").rename(home / "sent"))
    summary, checked, linked = Path("index.html").read_text(), {}, set()
    pages = set(re.findall(r'href="([^#"]+\.html)"', summary))
    for page in (Path(name).read_text() for name in pages):
        (command,) = commands_in(page)
        ((id, verdict),) = rechecked(command).items()
        assert f"<title>{verdict.capitalize()}: " in page and "--key" in command
        checked[command] = id
        assert 'href="README.txt"' in page
        linked |= set(re.findall(r'href="([^#"]+)"', page))
    (whole,) = commands_in(summary)
    assert commands_in(Path("README.txt").read_text()) == [whole] and set(rechecked(whole)) == ids
    linked |= set(re.findall(r'href="([^#"]+)"', summary))
    assert linked == files(".").keys() - {"pack.json", "pack.sig"}
    assert set(checked.values()) == ids
    assert not any(str(home).encode() in data for data in files(".").values())


def test_it_says_what_the_filter_left_out_and_holds_none_of_it(ledger):
    finished(ledger, "ours", labels={"team": "a"}, at="2026-03-02")
    finished(ledger, "earlier-secret", labels={"team": "a"}, at="2026-01-02")
    finished(ledger, "theirs-secret", labels={"team": "b"}, at="2026-03-02")
    done = cli("report", "--pack", "pack", "--label", "team=a", "--from", "2026-03-01")
    pack = files("pack")
    assert pack.keys() == {"index.html", "index.json", "README.txt", "pack.json", "pack.sig"} | {
        "ours.html",
        "ours.json",
        "ours.bundle.json",
    }
    for text in (done.stderr, pack["index.html"].decode(), pack["README.txt"].decode()):
        assert "left out 2 deliberations" in text
    assert not any(b"-secret" in data for data in pack.values())
    cli("report", "ours", "--pack", "one")
    assert files("one").keys() == pack.keys()


def test_sealed_text_stays_out_and_a_failure_that_rests_on_it_is_owned_up_to(ledger):
    leaky = panel(ledger)
    leaky.answer("ana", ANA, prompt=QUESTION)
    leaky.answer("bo", "The same", prompt=f"Look: {ANA}")
    audit_pack("pack")
    pack = files("pack")
    assert not any(b"several writers" in data for data in pack.values())
    for name in ("index.html", "README.txt", "d.html"):
        assert b"verdict is fail where this pack was made" in pack[name] and b"sealed" in pack[name]
    assert b"Failed where this pack was made" in pack["index.html"].split(b"</header>")[0]


def test_one_too_large_for_a_bundle_is_named(ledger, monkeypatch):
    finished(ledger, "small")
    finished(ledger, "large", question="x" * 200_000)
    monkeypatch.setattr(bundling, "MAX_BYTES", 100_000)
    packed = audit_pack("pack")
    assert packed.deliberations == 1 and "large, whose verdict is pass, is left out" in packed.omissions[0]


def test_file_names_are_safe_and_distinct_whatever_the_ids():
    ids = [
        "a",
        "A",
        "a/b",
        "a b",
        "a-b",
        "../up",
        "..",
        "index",
        "INDEX",
        "readme",
        "CON",
        "nul.txt",
        "-x",
        "日本",
        "語",
    ]
    ids += ["é", "e\u0301", "a.bundle", "x" * 200, "x" * 199 + "y", "notes"]
    namer = Namer("json", present=["Notes.json"])
    named = {id: namer.files_for(id) for id in ids}
    names = [name.lower() for pair in named.values() for name in pair]
    assert len({*names, "index.json", "notes.json"}) == 2 * len(ids) + 2
    assert all(re.fullmatch(r"\w[\w-]{0,70}(\.bundle)?\.json", name, re.ASCII) for name in names)
    assert named["a"].report == "a.json" and "con.json" not in names


def test_nothing_in_the_folder_is_replaced(ledger, home):
    finished(ledger)
    (home / "pack").mkdir()
    (home / "pack/d.html").write_text("mine")
    cli("report", "--pack", "pack")
    before = files("pack")
    assert before["d.html"] == b"mine" and len(before) == 9
    assert "replaces no file" in cli("report", "--pack", "pack", status=2).stderr
    assert "is a file" in cli("report", "--pack", "pack/d.html", status=2).stderr
    assert files("pack") == before


def test_wrong_use_and_damage_leave_no_pack(ledger, home):
    finished(ledger, "first")
    finished(ledger, "second", question="Is this the original?")
    assert "no deliberation 'third'" in cli("report", "--pack", "pack", "--id", "third", status=2).stderr
    assert "Give one of them" in cli("report", "--pack", "pack", "-o", "r.html", status=2).stderr
    with pytest.raises(InputError, match="html, md, json"):
        audit_pack("pack", format="text")
    ledger.close()
    with opened(home / "ledger") as database:
        index, data = database.execute("SELECT idx, data FROM contents WHERE instr(data, ?)", [b"original"]).fetchone()
        database.execute("UPDATE contents SET data = ? WHERE idx = ?", [data.replace(b"original", b"imitated"), index])
    cli("report", "--pack", "pack", status=3)
    assert not (home / "pack").exists()


def test_other_formats_and_other_evidence(ledger):
    finished(ledger, leak=True)
    cli("export", "export")
    cli("--ledger", "export", "report", "--pack", "md", "--format", "md")
    assert "[d](d.md)" in Path("md/index.md").read_text()
    cli("--ledger", "md/d.bundle.json", "report", "--pack", "json", "--format", "json")
    (row,) = json.loads(Path("json/index.json").read_text())["deliberations"]
    assert json.loads(Path("json", row["report"]).read_text())["verdict"] == row["verdict"] == "fail"
    assert cli("verify", Path("json", row["bundle"]), status=1)


def test_what_a_report_cuts_is_in_the_pack(ledger):
    finished(ledger, question="Why? " * 3000 + "The end.")
    audit_pack("pack")
    assert "The JSON report has" in (page := Path("pack/d.html").read_text()) and "The end." not in page
    assert json.loads(Path("pack/d.json").read_text())["question"].endswith("The end.")


def test_a_pack_of_nothing_is_no_pass(ledger):
    assert "UNPROVEN" in audit_pack("pack").summary.read_text()
