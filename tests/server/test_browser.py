"""The pages, in Chromium, with a profile for each person. Screenshots are left in the test's folder."""

import base64
import contextlib
import json
import re
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from docs import blocks, follow
from support import ROOT, UNSWAYED, cli, program
from unswayed import Ledger
from unswayed.drafting.statements import sign
from unswayed.format.checkpoint import verify_proof
from unswayed.format.content import RawReceipt
from unswayed.format.note import VerifierKey

MANUAL = ROOT / "docs/browser.md"
FLAGS = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1000, "height": 800}
ANSWERS = {
    "Ana": ("SQLite: one file, and nobody has to run it.", "SQLite", "60"),
    "Bo": ("PostgreSQL, since we will have many writers. <img src=x onerror=alert(1)>", "PostgreSQL", "85"),
    "Cy": ("SQLite for now.\nЛучше проще. 先从简单的开始。", "\uff53qlite", "35"),  # a wide s is the same stance
}
expect.set_options(timeout=30_000)


class Browsers:
    def __init__(self, playwright, stack, server):
        self._chromium, self._stack, self._server = playwright.chromium, stack, server
        self.faults, self.sent = [], []

    def open(self, profile, url, viewport=PHONE, script=None):
        context = self._chromium.launch_persistent_context(
            self._server.home / "profiles" / profile,
            executable_path=program("chromium"),
            args=FLAGS.split(),
            viewport=viewport,
            timeout=120_000,
        )
        self._stack.callback(context.close)
        page = context.pages[0]
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        page.on("console", lambda line: "Content Security" in line.text and self.faults.append(line.text))
        page.on("request", lambda request: self.sent.append((request.url, request.post_data or "")))
        if script:
            page.add_init_script(script)
        page.goto(url)
        return page

    def on_the_wire(self, text):
        """Whether any page has sent a text, plainly or as an opening."""
        plain = "".join(url + body for url, body in self.sent)
        decoded = [base64.b64decode(word + "==") for word in re.findall(r'"([A-Za-z0-9+/]{43,})=*"', plain)]
        return text in plain or any(text.encode() in data for data in decoded)


@pytest.fixture
def browsers(server):
    with sync_playwright() as playwright, contextlib.ExitStack() as stack:
        browsers = Browsers(playwright, stack, server)
        yield browsers
    assert not browsers.faults
    assert all(url.startswith(server.url) for url, _ in browsers.sent)
    assert not any(server.token in url.partition("#")[0] for url, _ in browsers.sent)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def commit(page, text, stance="yes", confidence="50"):
    """By keyboard alone."""
    expect(page.get_by_label("Your answer")).to_be_visible()
    for typed in (text, stance, confidence):
        page.keyboard.press("Tab")
        page.keyboard.insert_text(typed)
    page.keyboard.press("Enter")


def says(page, text, where="#status"):
    expect(page.locator(where)).to_contain_text(text)


def standing(page, name):
    return expect(page.locator("#seats li").filter(has_text=name).locator(".badge"))


def save(page, name, file):
    with page.expect_download(timeout=60_000) as download:
        press(page, name)
    download.value.save_as(file)
    return file


def shoot(page, file):
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    page.screenshot(path=file, full_page=True)


def test_three_people_deliberate_and_no_text_is_sent_before_its_turn(server, browsers, home):
    chair = browsers.open("facilitator", f"{server.url}#{server.token}", DESK)
    chair.locator("#create").get_by_label("Question").fill("Which database should the new service use?")
    chair.get_by_role("textbox", name="People One name").fill("Ana\n Bo \n\nCy\n")
    chair.get_by_label("Reveal order").select_option("confidence")
    shoot(chair, "1-create.png")
    assert server.token not in chair.url
    press(chair, "Open the panel")
    pages = {name: browsers.open(name, chair.get_by_label(f"Link for {name}").input_value()) for name in ANSWERS}
    says(pages["Ana"], "Answer on your own")
    shoot(pages["Ana"], "2-answer.png")
    commit(pages["Ana"], *ANSWERS["Ana"])
    says(chair, "1 of 3 have committed")
    press(chair, "Lock the answers")
    says(chair, "No answer yet from Bo and Cy", "#problem")
    shoot(chair, "3-waiting.png")
    for name in ("Bo", "Cy"):
        commit(pages[name], *ANSWERS[name])
    says(chair, "3 of 3 have committed")
    pages["Bo"].context.close()
    pages["Bo"] = browsers.open("Bo", pages["Bo"].url)
    pages["Ana"].reload()
    for name in ("Ana", "Bo"):
        says(pages[name], ANSWERS[name][0], "#mine")
    shoot(pages["Ana"], "4-committed.png")
    assert not any(map(browsers.on_the_wire, ["SQLite", "PostgreSQL", "0.85"]))

    press(chair, "Lock the answers")
    for name in ("Cy", "Ana", "Bo"):
        text = ANSWERS[name][0]
        says(chair, f"Next is {name}")
        assert not browsers.on_the_wire(text)
        assert text.encode() not in server.stored()
        press(chair, f"Reveal {name}")
        for page in (chair, *pages.values()):
            says(page, text, "#answers")
        assert browsers.on_the_wire(text)

    chair.get_by_role("textbox", name="Conclusion").fill("Start on SQLite.")
    press(chair, "Record the synthesis and close")
    says(chair, "no divergence names Cy or Bo", "#problem")
    chair.get_by_label("Topic").fill("writers")
    chair.get_by_role("checkbox", name="Ana").check()
    chair.get_by_role("checkbox", name="Bo").check()
    chair.get_by_label("What they disagree on").fill("Whether one writer is enough.")
    press(chair, "Add the divergence")
    address = chair.get_by_role("textbox", name="writers How it was settled")
    address.fill(" ")
    press(chair, "Record the synthesis and close")
    says(chair, "Say how “writers” was settled", "#problem")
    address.fill("Move when a second writer is needed.")
    shoot(chair, "5-discuss.png")
    press(chair, "Record the synthesis and close")
    for page in (chair, *pages.values()):
        says(page, "The panel is closed")
    says(pages["Cy"], "Move when a second writer", "#conclusion")
    shoot(pages["Cy"], "6-closed.png")

    vkey = server.facilitator().verifier_key
    (trust,) = blocks(MANUAL, "toml")
    trust = trust.replace("the key that `unswayed init` printed", vkey) + 'Cy = "ed25519:..."\n'
    for name, page in pages.items():
        kept = json.loads(save(page, "Download the receipt", home / f"{name}.json").read_text())
        assert [json.loads(one["entry"])["statement"]["kind"] for one in kept["receipts"]] == ["answer", "reveal"]
        for one in kept["receipts"]:
            verify_proof(one["proof"].encode(), one["entry"].encode(), VerifierKey.parse(vkey))
        trust = trust.replace("ed25519:...", page.locator("#key").inner_text(), 1)
    (home / "trust.toml").write_text(trust)
    bundle = save(chair, "Download the bundle", home / "panel.bundle.json")
    assert follow(MANUAL).startswith("PASS")
    (judged,) = json.loads(cli("verify", bundle, "--trust", "trust.toml", "--json").stdout)["deliberations"]
    assert (judged["verdict"], judged["trust"]) == ("pass", ["ledger-key", "participant-keys"])
    assert "Whether one writer is enough." in save(chair, "Download the report", home / "report.html").read_text()


def test_a_panel_goes_on_past_an_absence_and_one_who_never_reveals(server, browsers, home):
    chair = browsers.open("facilitator", server.url)
    chair.get_by_label("Facilitator's token").fill("not-the-token-of-this-server")
    press(chair, "Continue")
    says(chair, "does not know that token", "#problem")
    chair.get_by_label("Facilitator's token").fill(f" {server.token} ")
    press(chair, "Continue")
    chair.locator("#create").get_by_label("Question").fill("Ship it?")
    chair.get_by_role("textbox", name="People One name").fill("Ana\nBo\nCy")
    chair.get_by_role("textbox", name="Models").fill("small-model")
    chair.get_by_role("textbox", name="Id Stays").fill("ship/it #1 100%")
    press(chair, "Open the panel")
    links = {name: chair.get_by_label(f"Link for {name}").input_value() for name in ("Ana", "Bo", "Cy", "small-model")}
    shoot(chair, "7-links.png")
    (home / "prompt.txt").write_text("Ship it?")
    answer = ["--text", "The tests pass.", "--stance", "yes", "--prompt-file", "prompt.txt", "--timeout", "200"]
    with contextlib.ExitStack() as stack:
        model = stack.enter_context(subprocess.Popen([UNSWAYED, "join", links["small-model"], *answer]))
        stack.callback(model.kill)
        server.guest(links["Ana"], "ana").answer("never revealed")
        bo = browsers.open("Bo", links["Bo"])
        commit(bo, "Looks ready to me.")
        press(chair, "Mark absent: Cy")
        chair.get_by_label("Reason").fill("ill")
        chair.keyboard.press("Enter")
        standing(chair, "Cy").to_have_text("absent")
        says(chair, "3 of 4 have committed")
        for step in ("Lock the answers", "Reveal small-model", "Reveal Ana", "Go on without Ana", "Go on"):
            press(chair, step)
        says(bo, "The tests pass.", "#answers")
        standing(bo, "Ana").to_have_text("did not reveal")
        chair.get_by_role("textbox", name="Conclusion").fill("Ship it.")
        shoot(chair, "8-passed-over.png")
        press(chair, "Record the synthesis and close")
        assert model.wait(60) == 0
    bo.goto(links["Cy"])
    says(bo, "locked without yours")
    (judged,) = json.loads(cli("verify", "--json", status=1).stdout)["deliberations"]
    assert [judged["gates"][gate] for gate in ("G2", "G4")] == ["pass", "fail"]


def test_a_draft_and_an_answer_outlive_a_reload_an_outage_and_a_rotation(server, browsers):
    panel = server.panel()
    link = panel.invitations()["ana"]
    ana = browsers.open("ana", link)
    ana.get_by_label("Your answer").fill("half a thought")
    ana.wait_for_timeout(500)
    ana.reload()
    expect(ana.get_by_label("Your answer")).to_have_value("half a thought")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    ana.route("**/v1/statements*", lose_the_reply)
    commit(ana, "")
    expect(ana.locator("#problem")).to_contain_text("cannot be reached")
    ana.unroute_all(behavior="ignoreErrors")
    server.stop()
    expect(ana.locator("#offline")).to_be_visible()
    with Ledger() as ledger:
        ledger.rotate_key()
    server.resume()
    says(ana, "Your answer is committed")
    expect(ana.locator("#problem")).to_be_hidden()
    assert [answer.text for answer in panel.lock_and_reveal(timeout=30)] == ["half a thought"]
    assert len(panel.answers()) == 1
    says(browsers.open("thief", link), "taken in another browser", "#problem")


def test_reveals_from_a_page_and_a_program_name_the_locks_receipt(server, browsers):
    panel = server.panel()
    ana = browsers.open("ana", panel.invitations()["ana"])
    commit(ana, "from a page")
    panel.answer("bo", "from a program")
    says(ana, "Your answer is committed")
    panel.lock()
    with Ledger() as ledger:
        receipt, writer = RawReceipt(ledger.checkpoint()), ledger._log.writer
        with writer.transaction():
            anchor = writer.add(sign(writer.signer(), "anchor", writer.chain("db"), {"receipt": receipt}))
    panel.lock_and_reveal(timeout=30)
    reveals = [record.statement for record in panel._log.records("db") if record.kind == "reveal"]
    assert [(reveal.anchor, reveal.after >= anchor.number) for reveal in reveals] == [(anchor.hash, True)] * 2


@pytest.mark.parametrize("forged", ["proof", "text"])
def test_a_page_that_is_lied_to_stops_and_keeps_its_text(server, browsers, forged):
    panel = server.panel()
    ana = browsers.open("ana", panel.invitations()["ana"])
    commit(ana, "my secret")
    says(ana, "Your answer is committed")
    (first,) = panel.receipts()

    def forge(route):
        page = route.fetch().json()
        if page["entries"] and forged == "proof":
            page["receipt"]["proof"] = first["proof"].replace("index 0", f"index {len(page['entries']) - 1}")
        elif page["entries"]:
            page["entries"][0]["content"]["question"] = base64.b64encode(bytes(32) + b"Another question?").decode()
        route.fulfill(json=page)

    ana.route("**/v1/entries*", forge)
    panel.lock_and_reveal(timeout=0)
    says(ana, "does not check out", "#problem")
    ana.wait_for_timeout(2000)
    assert not browsers.on_the_wire("my secret")
    assert not browsers.on_the_wire("0.5")


@pytest.mark.parametrize(
    ("script", "cut", "message"),
    [
        ("Object.defineProperty(window, 'isSecureContext', {value: false})", None, "plain HTTP"),
        ("SubtleCrypto.prototype.generateKey = async () => { throw new DOMException() }", None, "cannot make Ed25519"),
        (None, -5, "cut short"),
    ],
)
def test_a_page_that_cannot_sign_says_why(server, browsers, script, cut, message):
    page = browsers.open("ana", server.panel().invitations()["ana"][:cut], script=script)
    says(page, message, "#problem")
    expect(page.get_by_label("Your answer")).to_be_hidden()
