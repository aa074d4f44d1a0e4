"""The checker as a reviewer meets it. Screenshots are left in the test's folder."""

import hashlib
import json
import re

import pytest

import signed_off
from browsers import DESK, IN_EACH, PHONE, browser
from checker.comparing import agreed
from checker.random_panels import random_panel
from checker.random_streams import random_stream
from forge import Log, key, vkey
from panels import honest, leaky, record
from run import CASES
from stories import QUESTION, TEXTS, answer, opening, panel
from stories import honest as forged
from support import ROOT, cli, installed, lines
from unswayed_verifier import prove
from unswayed_verifier.checker import checker_page

RELEASED = ROOT / "tests/release/format1"
HOSTILE = "<img src=x onerror=alert(1)></script><a href=//example.invalid>\u202e"


def test_the_command_writes_the_same_bytes_for_everyone_and_needs_no_ledger(home):
    done = installed("checker", "-o", "checker.html", env={"PYTHONHASHSEED": "7", "LC_ALL": "C", "TZ": "Asia/Tokyo"})
    page = (home / "checker.html").read_bytes()
    assert page == checker_page() and hashlib.sha256(page).hexdigest() in done.stderr
    assert [file.name for file in home.iterdir()] == ["checker.html"]
    assert not re.search(
        rb"https?://|fetch\(|XMLHttpRequest|WebSocket|sendBeacon|innerHTML|^import ", page, re.MULTILINE
    )


@pytest.mark.parametrize("name", IN_EACH)
def test_the_content_policy_stops_requests_and_other_scripts(name, home):
    tries = """async () => {
        const refused = [];
        await fetch("data:,x").catch(() => refused.push("request"));
        try { document.createElement("p").innerHTML = "<b>"; } catch { refused.push("markup"); }
        try { document.createElement("script").text = "1"; } catch { refused.push("script"); }
        return refused;
    }"""
    cli("checker", "-o", "checker.html")
    with browser(name).profile() as profile:
        assert profile.open((home / "checker.html").as_uri()).run(tries) == ["request", "markup", "script"]


def test_a_reviewer_finds_the_answer_on_a_phones_first_screen(checker, ledger, home):
    cli("record", stdin=lines(honest("good") + leaky("bad")))
    for id in ("good", "bad"):
        cli("prove", id, "-o", f"{id}.json")
    page = checker.page
    page.reload()
    assert checker.choose("bad.json") == "fail"
    page.says("#verdict", "bo saw ana before answering")
    assert page.run("() => document.querySelector('#verdict blockquote').getBoundingClientRect().top < innerHeight")
    page.screenshot("fail.png")

    assert checker.choose("good.json") == "pass"
    page.says("#verdict", "Not checked\nWhose ledger this is")
    page.fill("#keys", ledger.verifier_key)
    page.says("#verdict", "signed with the ledger's key that you gave")
    assert checker.verdict() == "pass" and "Whose ledger" not in page.text("#verdict")
    page.resize(DESK)
    page.screenshot("pass.png")
    page.resize(PHONE)

    # The old verdict goes at once, and not only when the new one is ready.
    change = "(key) => (keys.value = key, keys.dispatchEvent(new Event('input')), verdict.dataset.verdict)"
    assert page.run(change, vkey("forger")) is None
    assert checker.verdict() == "damaged"
    page.screenshot("other-key.png")
    page.fill("#keys", "")


def test_dropped_files_are_checked_one_at_a_time(checker):
    drop = """(texts) => {
        const dataTransfer = new DataTransfer();
        for (const text of texts) dataTransfer.items.add(new File([text], "dropped.json"));
        const event = Object.assign(new Event("drop", {bubbles: true, cancelable: true}), {dataTransfer});
        return !document.body.dispatchEvent(event);
    }"""
    assert checker.page.run(drop, [json.dumps(forged())]) and checker.verdict() == "pass"
    assert checker.page.run(drop, ["{}", "{}"]) and checker.verdict() == "refused"
    checker.page.says("#verdict", "one file at a time")


def case(name):
    return (CASES / name / "evidence.json").read_bytes()


def test_unread_text_is_shown_with_the_next_step_and_without_blame(checker):
    shown = checker.one(forged(second=answer(1, {"prompt": f"{QUESTION} Most would keep it plain."})))
    assert shown.verdict == "unproven"
    for words in ("no leak was found", "after a peer had spoken", "accuses nobody", "unswayed approve"):
        assert words in shown.text
    assert checker.page.text("#details .unread") == "unread"
    assert "Sent to bo" in checker.page.text("#details section:first-child")
    assert checker.page.text("#details mark").strip() == "Most would keep it plain."
    checker.page.screenshot("unread.png")


def test_a_pass_names_its_approver_and_shows_what_they_vouch_for(checker):
    shown = checker.one(case("approval-after-close"))
    assert shown.verdict == "pass" and "rests on the approval of dee" in shown.text
    approved = checker.page.text("#details section:first-child")
    assert checker.page.text("#details .approved").split() == ["approved"] * 2
    assert "You keep the books." in approved and key("dee") in approved
    checker.page.screenshot("approved.png")
    assert "approv" not in checker.one(forged()).text + checker.page.text("#details")


@pytest.mark.browser
def test_a_pass_claims_nothing_beyond_its_deliberation(in_chromium):
    for name, claim in (
        ("gates-shared-prompt", "independent answers"),
        ("structure-allowed", "nobody saw more than the structure allows"),
        ("stream-continued", "the stream kept its rules"),
    ):
        checked, _, unchecked = in_chromium.one(case(name)).text.partition("Not checked")
        assert claim in checked and "Anything beyond this deliberation" in unchecked
        in_chromium.page.screenshot(f"{name}.png")


@pytest.mark.browser
def test_a_wrong_key_is_to_be_checked_against_the_one_that_the_file_names(in_chromium):
    for shown in in_chromium.each([case("gates-shared-prompt"), case("receipt-good")], [vkey("another")] * 2):
        assert shown.verdict == "damaged" and "Check the key" in shown.text and vkey("ledger") in shown.text
        assert "forged" not in shown.text and "Damaged" not in shown.text


@pytest.mark.browser
def test_no_prompt_is_quoted_while_an_answer_is_sealed(in_chromium):
    prompt = f"{QUESTION} One has said table. {TEXTS[0]}"
    assert in_chromium.one(Log([opening(), answer(0), answer(1, {"prompt": prompt})]).bundle()).verdict == "fail"
    assert "table" not in in_chromium.page.text()


@pytest.mark.browser
def test_the_page_draws_every_kind_of_run_with_the_verdict_of_verify(in_chromium):
    files = {(make.__name__, seed): make(seed) for make in (random_panel, random_stream) for seed in range(60)}
    expected = [judgement["verdict"] for judgement in agreed(files).values()]
    assert [shown.verdict for shown in in_chromium.each(list(files.values()))] == expected


@pytest.mark.browser
def test_an_answer_that_was_never_revealed_is_not_shown(in_chromium):
    assert in_chromium.one(Log([opening(), answer(0)]).bundle()).verdict == "unproven"
    assert TEXTS[0] not in in_chromium.page.text()


def test_hostile_text_stays_text(checker):
    names = {"name0": HOSTILE, "name1": "__proto__", "question": HOSTILE + "W" * 3000}
    text = f"{HOSTILE} {TEXTS[0]} " + "W" * 50_000
    first, second = (
        answer(0, {"text": text, "stance": HOSTILE}),
        answer(1, {"prompt": [{"role": HOSTILE, "content": text}]}),
    )
    events = [event | {"id": HOSTILE} for event in panel(open=opening(content=names), first=first, second=second)]
    made = "() => document.querySelectorAll('main img, main a, main script').length"
    for file, verdict in ((Log(events).bundle(HOSTILE), "fail"), (forged() | {HOSTILE: 1}, "damaged")):
        shown = checker.one(file)
        assert shown.verdict == verdict and "<img src=x onerror=alert(1)>" in shown.text
        assert checker.page.run(made) == 0 and "\u202e" not in checker.page.text()
        checker.page.screenshot(f"hostile-{verdict}.png")


def test_another_file_is_named_for_what_it_is(checker):
    bundle = json.dumps(forged())
    files = {
        "The file is empty": b" \n",
        "A report is only a picture": b"<!doctype html><p>" + bundle.encode(),
        "Unpack it": b"PK\x03\x04" + bundle.encode(),
        "part of an export": (RELEASED / "export/manifest.json").read_bytes(),
        "trust file": (RELEASED / "trust.toml").read_bytes(),
        "private key": next((RELEASED / "keys/private").iterdir()).read_bytes(),
        "neither a bundle nor a receipt": (RELEASED / "ledger/ledger.sqlite").read_bytes()[:4096],
        "UTF-16": bundle.encode("utf-16"),
        "nested over": b'{"unswayed_bundle": 1, "id": ' + b"[" * 100_000,
    }
    for words, shown in zip(files, checker.each(list(files.values())), strict=True):
        assert shown.verdict == "refused" and words in shown.text and "PRIVATE" not in shown.text


@pytest.mark.browser
def test_a_file_that_is_cut_anywhere_is_said_to_be_cut(in_chromium):
    for name in ("gates-shared-prompt", "receipt-good"):
        data = (CASES / name / "evidence.json").read_bytes()
        cuts = [data[:place] for place in (*range(120, len(data), len(data) // 8), len(data) - 2)]
        assert {(one.verdict, "ends too soon" in one.text) for one in in_chromium.each(cuts)} == {("damaged", True)}


def test_a_huge_file_is_refused_unread(checker, home):
    with (home / "huge.json").open("wb") as file:
        file.write(b'{"unswayed_bundle": 1')
        file.truncate(3 * 2**30)
    assert checker.choose("huge.json") == "refused"
    checker.page.says("#verdict", "limit of 256 MiB")


@pytest.mark.parametrize("name", ["ana", "Dr. Ana #1", "安娜"])
@pytest.mark.browser
def test_keys_are_read_as_people_paste_them(in_chromium, name):
    ledger, ana, bo = vkey("ledger"), key("ana"), key("bo")
    pasted = [
        f'\ufeffledger_keys = [\r\n  "{ledger}",  # theirs\r\n]\r\n\r\n[participants]\r\n"{name}"="{ana}"\r\nbo="{bo}"',
        f'ledger_keys = "{ledger}"\n[participants]\n{json.dumps(name)} = [\n"{key("old")}",\n"{ana}"\n]\nbo = ["{bo}"]',
        f"  {ledger}\u00a0\n\n{name}: {ana}\nbo\t{bo}\n",
        f"Our key is {ledger}.\nName,Key\n{name},{ana}\nbo;{bo}",
        f"“{ledger}”\n“{name}” = “{ana}”\nbo = '{bo}'",
    ]
    shown = in_chromium.each([forged(open=opening(content={"name0": name}))] * len(pasted), pasted)
    assert [one.trust for one in shown] == ["ledger-key participant-keys"] * len(pasted)


def test_a_whole_trust_file_grants_all_but_timestamps(checker):
    trust, root = (RELEASED / "trust.toml").read_text(), (RELEASED / "root.pem").read_text()
    pasted = [trust, trust.replace('"root.pem"', f'\n"""\n{root}""",\n')]
    for shown in checker.each([(RELEASED / "full.bundle.json").read_bytes()] * 2, pasted):
        assert shown.trust == "ledger-key participant-keys witnessed" and "Who signed its timestamps" in shown.text


def test_only_a_listed_approvers_key_counts(checker, ledger):
    record(ledger, [*signed_off.unread("a"), signed_off.approval("a", "dee")])
    dee, mal = signed_off.key("dee"), cli("keys", "generate", "mal").stdout.strip()
    verdicts = {
        f'[approvers]\ndee = "{dee}"': "pass",
        f'approvers = [\n  "{mal}",\n  "{dee}",\n]\n[participants]\nbo = "{signed_off.key("bo")}"': "pass",
        f'[reviewers]\ndee = "{mal}"': "pass",
        f'[approvers]\ndee = "{mal}"\nmal = "{dee}"': "unproven",
        f'approvers = ["{mal}"]\nreviewers = ["{dee}"]': "unproven",
        "approvers = []": "unproven",
    }
    shown = checker.each([prove("a")] * len(verdicts), list(verdicts))
    assert [one.verdict for one in shown] == list(verdicts.values())


@pytest.mark.browser
def test_keys_that_cannot_be_used_stop_the_check_and_are_not_repeated(in_chromium):
    private = next((RELEASED / "keys/private").iterdir()).read_text().strip()
    pasted = {
        private: "private key",
        f"\n{vkey('ledger')[:-3]}": "Line 2",
        f"{vkey('ledger')} {vkey('forger')[:-3]}": "Line 1",
        vkey("ledger").replace("example", "exampel"): "does not fit",
        key("ana"): "whose key",
        f"ana = {key('ana')[:-2]}": "Line 1",
        "witness_quorum = 2": "number of witnesses",
    }
    for text, shown in zip(pasted, in_chromium.each([forged()] * len(pasted), list(pasted)), strict=True):
        assert shown.verdict == "refused" and pasted[text] in shown.text and text.strip()[-30:] not in shown.text
