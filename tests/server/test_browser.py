"""The pages, in Chromium and Firefox. Screenshots are left in each test's folder."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from browsers import BROWSERS, DESK, ENTER, PHONE, TAB, eventually
from docs import blocks, follow
from people import People
from relay import Reply
from support import ROOT, cli
from unswayed import Ledger, Participant, UnavailableError
from unswayed.drafting.sequencing import make_record
from unswayed.drafting.statements import sign
from unswayed.format.checkpoint import verify_proof
from unswayed.format.content import RawReceipt
from unswayed.format.encoding import b64
from unswayed.format.note import VerifierKey
from unswayed.format.signing import Signer
from unswayed.remote import tokens

MANUAL = ROOT / "docs/browser.md"
CONCLUDE = "Record the synthesis and close"
ANSWERS = {
    "Ana": ("SQLite: one file, and nobody has to run it.", "SQLite", "60"),
    "Bo": ("PostgreSQL, since we will have many writers. <img src=x onerror=alert(1)>", "PostgreSQL", "99,6 %"),
    "Cy": ("SQLite for now.\nЛучше проще. 先从简单的开始。", "\uff53qlite", "٣٥"),  # a wide s is the same stance
}


def in_both_browsers(usually=None):
    """`make test` drives the usual one, if any, and `make browsers` the rest. CI runs both targets."""
    engines = [pytest.param(name, marks=() if name == usually else pytest.mark.slow) for name in BROWSERS]
    return pytest.mark.parametrize("people", engines, indirect=True)


@pytest.fixture
def people(request, server):
    with contextlib.ExitStack() as stack:
        people = People(request.param, stack, server)
        yield people
        for person in people.everyone:
            assert not person.profile.faults
            assert not person.net.carried(server.token)


def judged(id):
    verified = json.loads(cli("verify", "--json", status=None).stdout)
    return next(one for one in verified["deliberations"] if one["id"] == id)


def kinds(panel):
    return [record.kind for record in panel._log.records(panel.id)]


def receipts(person):
    return json.loads(person.download("#receipt").read_text())["receipts"]


def answering(server, panel, *names, stance="yes"):
    """Seats that answer from a program, and reveal only when the test has them do so."""
    links = panel.invitations()
    guests = [server.guest(links[name], name) for name in names]
    for guest in guests:
        guest.answer(f"What {guest.name} thinks.", stance=stance, confidence=0.5)
    return guests


@in_both_browsers()
def test_three_people_deliberate_behind_tls_and_no_text_is_sent_before_its_turn(server, people, home):
    net = people.network(tls=True)
    chair = people.at(f"#{server.token}", DESK, net=net)
    chair.type("create", question="Which database?", people="Ana\n Bo \n\nCy\n", order="confidence")
    chair.type("create", panel="ship/it #1 100%")
    chair.screenshot("create.png")
    assert server.token not in chair.run("() => location.href")
    chair.tap("Open the panel")
    chair.arrives("#status", "0 of 3 have committed. Send each link")
    assert chair.link_for("Ana").startswith(f"{net.url}#join.")
    pages = {name: people.at(chair.link_for(name), net=net) for name in ANSWERS}
    ana, bo, cy = pages.values()

    # By keyboard alone. Enter only asks, and a second Enter does not agree.
    ana.says("#status", "Answer on your own")
    ana.screenshot("answer.png")
    ana.click("#answer textarea")
    ana.press(f"{ANSWERS['Ana'][0]}{TAB}SQLite{TAB}0.6{ENTER}")
    ana.says("#problem", "For 60%, write 60.")
    ana.type("answer", confidence="60")
    ana.hides("#problem")
    ana.press(ENTER)
    ana.says("#confirm", "Commit this as Ana?")
    ana.press(ENTER)
    assert all(value in ana.text("#confirm") for value in (ANSWERS["Ana"][0], "60%"))
    ana.screenshot("confirm.png")
    assert not net.carried(r"\"kind\":\"answer\"")
    ana.tap("Commit")
    chair.says("#status", "1 of 3 have committed")
    chair.tap("Lock the answers")
    chair.says("#problem", "No answer yet from Bo and Cy")
    chair.screenshot("waiting.png")
    bo.commit(*ANSWERS["Bo"])
    cy.commit(*ANSWERS["Cy"])
    chair.says("#status", "3 of 3 have committed. You can lock the answers.")
    chair.hides("#problem")
    bo.reload()
    bo.says("#mine", ANSWERS["Bo"][0])
    bo.says("#mine", "Confidence: 99.6%")
    bo.screenshot("committed.png")
    assert not any(map(net.carried, ["SQLite", "PostgreSQL", "0.996"]))

    chair.tap("Lock the answers")
    for name in ("Cy", "Ana", "Bo"):
        text = ANSWERS[name][0]
        chair.says("#status", f"Next is {name}")
        assert not net.carried(text)
        chair.tap(f"Reveal {name}")
        for page in (chair, ana):
            page.says("#answers", text.split("\n")[0])
        assert net.carried(text)

    chair.type("synthesis", text="Start on SQLite.", outcome="SQLite")
    chair.tap(CONCLUDE)
    chair.says("#problem", "no divergence names Cy or Bo")
    chair.type("divergence", key="writers", text="   ")
    chair.click("#between label", "Ana")
    chair.click("#between label", "Bo")
    chair.tap("Add the divergence")
    chair.says("#problem", "Say what they disagree on")
    chair.type("divergence", text="Whether one writer is enough.")
    chair.tap(CONCLUDE)
    chair.says("#problem", "A divergence is typed above, but not added")
    chair.reload()
    chair.tap("Add the divergence")
    chair.says("#divergences", "Between Ana and Bo")
    chair.fill("#addresses textarea", " ")
    chair.tap(CONCLUDE)
    chair.says("#problem", "Say how “writers” was settled")
    chair.fill("#addresses textarea", "Move when a second writer is needed.")
    chair.reload()
    chair.says("#addresses", "writers")
    chair.screenshot("discuss.png")
    chair.click("#synthesis [name=outcome]")
    chair.press(ENTER)
    chair.says("#confirm", "Move when a second writer is needed.")
    assert "Start on SQLite." in chair.text("#confirm")
    assert not chair.text("#confirm-warning")
    chair.tap("Record and close")
    for page in (chair, *pages.values()):
        page.says("#status", "The panel is closed")
        page.says("[data-verdict=pass]", "Pass")
    assert not chair.text("#unsent")
    cy.says("#conclusion", "Move when a second writer")
    cy.screenshot("closed.png")
    chair.screenshot("closed-facilitator.png")

    vkey = server.facilitator().verifier_key
    (trust,) = blocks(MANUAL, "toml")
    trust = trust.replace("the key that `unswayed init` printed", vkey) + 'Cy = "ed25519:..."\n'
    for page in pages.values():
        trust = trust.replace("ed25519:...", page.text("#key"), 1)
    kept = receipts(ana)
    assert [json.loads(one["entry"])["statement"]["kind"] for one in kept] == ["answer", "reveal"]
    for one in kept:
        verify_proof(one["proof"].encode(), one["entry"].encode(), VerifierKey.parse(vkey))
    (home / "trust.toml").write_text(trust)
    bundle = chair.download("#bundle").rename(home / "panel.bundle.json")
    assert follow(MANUAL).startswith("PASS")
    (verdict,) = json.loads(cli("verify", bundle, "--trust", "trust.toml", "--json").stdout)["deliberations"]
    assert (verdict["verdict"], verdict["trust"]) == ("pass", ["ledger-key", "participant-keys"])
    assert "Whether one writer is enough." in chair.download("#report").read_text()
    chair.go(f"{net.url}checker")
    chair.upload("#evidence", bundle)
    chair.says("body", "The evidence is intact")


@in_both_browsers()
def test_nothing_typed_or_sent_is_lost_to_tabs_outages_or_the_lock(server, people):
    panel = server.panel()
    links = panel.invitations()

    # A first load that fails, first for a script and then for the panel, tries again.
    net = people.network()
    with net.cutting("main.js"):
        ana = people.at(links["ana"], net=net)
        ana.arrives("#loading", "keeps trying")
        net.rule = lambda path, forward: None if "/v1/" in path else forward()
        ana.arrives("#offline", "cannot be reached")
    ana.shows("#answer")
    ana.hides("#offline")

    second = ana.another_tab()
    second.shows("#answer")
    ana.type("answer", text="half a thought")
    second.type("answer", stance="yes", confidence="70")
    second.close()
    ana.reload()
    assert [ana.value(f"#answer [name={name}]") for name in ("text", "stance")] == ["half a thought", "yes"]

    chair = people.facilitator(panel)
    chair.tap("Mark absent: cy")
    chair.fill("#confirm-reason input", "no signal")
    server.stop()
    chair.tap("Mark absent")
    ana.tap("Commit my answer", "Commit")
    ana.says("#status", "not recorded yet")
    ana.says("#offline", "cannot be reached")
    chair.says("#status", "“Mark absent: cy” is saved here")
    with Ledger() as ledger:
        ledger.rotate_key()
    server.resume()
    ana.says("#status", "Your answer is committed")
    ana.hides("#banners p")
    chair.says("#seats", "absent")

    # A commit that is on its way at the lock comes too late, fails nothing, and is kept.
    answering(server, panel, "bo")
    cy = people.at(links["cy"])
    cy.says("#status", "You are marked absent, but can still answer")
    with cy.net.holding("/v1/statements") as held:
        cy.commit("Just too late.")
        assert held.wait(60)
        with chair.net.cutting("/v1/statements", after_delivery=True):
            chair.tap("Lock the answers")
            eventually(lambda: "lock" in kinds(panel), lambda: chair.text())
        cy.says("#offline", "slow to answer")
    cy.says("#status", "Your answer came too late")
    cy.says("#mine", "Just too late.")
    cy.hides("#offline")
    assert not cy.text("#problem")
    cy.screenshot("late.png")

    # The reveal's reply is lost, and its receipt is fetched afterwards.
    with Ledger() as ledger, ledger._log.writer.transaction():
        writer = ledger._log.writer
        receipt = {"receipt": RawReceipt(writer.checkpoint.decode())}
        anchor = writer.add(sign(writer.signer(), "anchor", writer.chain("db"), receipt))
    with ana.net.cutting("/v1/statements", after_delivery=True):
        chair.tap("Reveal ana")
        ana.says("#status", "Your answer is revealed")
    assert [json.loads(one["entry"])["statement"].get("anchor") for one in receipts(ana)] == [None, anchor.hash]
    assert [kinds(panel).count(kind) for kind in ("answer", "absent", "lock", "reveal")] == [2, 1, 1, 1]
    assert judged("db")["gates"]["G2"] == "pass"


@in_both_browsers()
def test_each_step_that_costs_the_pass_says_so_and_so_does_the_end(server, people):
    members = [Participant(name, "person") for name in ("ana", "bo", "cy", "di")]
    panel = server.facilitator().open("db", "Ship it?", members, order="confidence")
    links = panel.invitations()
    chair, ana, bo, di = people.facilitator(panel), *(people.at(links[name]) for name in ("ana", "bo", "di"))
    ana.commit("Ana is for it.", confidence="10")
    chair.says("#status", "1 of 4 have committed")
    bo.commit("Bo is for it.", confidence="20")
    chair.says("#status", "2 of 4 have committed")
    (cy,) = answering(server, panel, "cy")
    di.type("answer", text="Di never finished")
    chair.says("#status", "3 of 4 have committed")
    chair.tap("Mark absent: di")
    chair.fill("#confirm-reason input", "  ")
    chair.press(ENTER)
    chair.fill("#confirm-reason input", "ill")
    chair.press(ENTER)
    chair.says("#status", "You can lock")

    with ana.net.cutting():
        with bo.net.cutting():
            chair.tap("Lock the answers")
            chair.tap("Go on without it")
            chair.says("#confirm-text", "confidence of ana, bo and cy?")
        chair.says("#confirm-text", "confidence of ana and cy?")
        chair.says("#confirm-warning", "fails G3")
        chair.tap("Go on")
        chair.says("#answers", "Bo is for it.")
        di.says("#status", "locked without yours. You can follow along.")
        di.says("#unsent", "Di never finished")
        chair.tap("Reveal ana")
        chair.says("#confirm-warning", "fails G3")
        chair.tap("Go on", "Go on without ana")
        chair.says("#confirm-warning", "fails G4")
        chair.screenshot("warning.png")
        chair.tap("Go on", "Go on without cy", "Go on")
        chair.says("#status", "Without the answer of ana and cy, the panel fails G4")

    # Passing over the last in turn is in the log, so neither a reload nor a program that comes back undoes it.
    chair.reload()
    chair.shows("#synthesis")
    with pytest.raises(UnavailableError, match="has not finished its reveals"):
        list(cy.follow(timeout=0))
    ana.says("#status", "The facilitator can call on you again")
    assert kinds(panel).count("reveal") == 1

    panel.divergence("timing", ["bo"], "When to ship.")
    chair.says("#divergences", "timing")
    with ana.net.holding():
        chair.tap("Call again: ana")
        chair.says("#confirm-warning", "ana should have come before bo, so this reveal fails G3")
        chair.tap("Go on")
        chair.says("#status", "Waiting for ana")
        assert chair.link_for("ana").endswith(links["ana"].partition("#")[2])
    chair.says("[data-verdict=fail]", "ana revealed out of order")
    chair.fill("#addresses textarea", "Next week.")
    chair.type("synthesis", text="Ship it.")
    chair.screenshot("failing.png")
    chair.tap(CONCLUDE)
    chair.says("#confirm-warning", "will fail G3 and G4")
    chair.tap("Record and close")
    for page in (chair, di):
        page.says("[data-verdict=fail]", "Fail: ")
        page.says("#gates", "The answer of cy was not revealed")
    assert di.text("#status") == "The panel is closed. The answers were locked without yours."
    di.screenshot("failed.png")
    assert [judged("db")["gates"][gate] for gate in ("G2", "G3", "G4")] == ["pass", "fail", "fail"]


@in_both_browsers()
def test_a_mistaken_panel_is_cancelled_started_again_and_found_in_the_list(server, people):
    with Ledger() as ledger:
        for number in range(11):
            ledger.open(f"older-{number}", f"An older question, number {number}?", ["gpt", "claude"])
    chair = people.facilitator(size=PHONE)
    chair.type("create", question="  ", people="Ana\n" + "B" * 201, stances="choices")
    chair.tap("Open the panel")
    chair.says("#problem", "Write the question first")
    chair.type("create", question="Hire Kim?", choices="hire\nno hire\n", panel="first")
    chair.tap("Open the panel")
    chair.says("#problem", "The name of participant 2 is longer than 200 characters")
    chair.type("create", people="Ana\nBoo")
    chair.reload()
    chair.says("#earlier-list", "number 10")
    chair.type("create", panel="first")
    chair.press(ENTER)
    chair.tap("Open the panel")
    chair.arrives("#status", "0 of 2")
    chair.screenshot("links.png")

    ana = people.at(chair.link_for("Ana"))
    ana.shows("#answer select")
    assert ana.run("() => [...answer.elements.stance.options].map(({value}) => value)") == ["", "hire", "no hire"]
    ana.commit("Strong references.", stance="hire")
    ana.says("#status", "Your answer is committed")
    people.at(chair.link_for("Ana")).says("#problem", "who can cancel this panel and start it again")
    chair.tap("Cancel this panel")
    chair.fill("#confirm-reason input", "Bo's name is mistyped.")
    chair.tap("Cancel the panel")
    for page in (ana, chair):
        page.says("#status", "This panel was cancelled: Bo's name is mistyped.")
        page.says("[data-verdict=unproven]", "does not pass")
    ana.says("#mine", "Strong references.")
    ana.screenshot("cancelled.png")
    assert judged("first")["verdict"] == "unproven"

    chair.tap("Start again from this one")
    chair.arrives("#create-title", "Start again")
    fields = [chair.value(f"#create [name={name}]") for name in ("question", "people", "choices")]
    assert fields == ["Hire Kim?", "Ana\nBoo", "hire\nno hire"]
    chair.type("create", people="Ana\nBo", stances="number", question="How many to hire?", panel="second")
    chair.tap("Open the panel")
    chair.arrives("#status", "0 of 2")
    panel = server.facilitator().deliberation("second")

    # One who is marked absent, and then answers before the lock, is present.
    panel.absent("Ana", "late")
    ana.run("(link) => void (location.hash = new URL(link).hash)", chair.link_for("Ana"))
    ana.arrives("#status", "You are marked absent")
    for typed, refusal in (("two", "Your stance is a number"), ("2,500", "Write 2500 or 2.500")):
        ana.type("answer", text="Two and a half.", stance=typed, confidence="50")
        ana.tap("Commit my answer")
        ana.says("#problem", refusal)
    ana.commit("Two and a half.", stance="2,50")
    (bo,) = answering(server, panel, "Bo", stance="2.5")
    chair.says("#status", "2 of 2 have committed")
    assert "absent" not in chair.text("#seats")
    with ThreadPoolExecutor() as pool:
        following = pool.submit(list, bo.follow(timeout=60))
        chair.tap("Lock the answers", "Reveal Ana", "Reveal Bo")
        assert [answer.stance for answer in following.result()] == ["2.50", "2.5"]
    chair.type("synthesis", text="Two now, one later.", outcome="two")
    chair.tap(CONCLUDE, "Record and close")
    chair.says("[data-verdict=pass]", "Pass")

    chair.click("#back a")
    chair.arrives("#earlier-list", "How many to hire?")
    rows = chair.run("() => [...document.querySelectorAll('#earlier-list li')].map((row) => row.innerText)")
    assert all(word in rows[0] for word in ("Outcome: two", "closed", "pass"))
    assert all(word in rows[1] for word in ("Hire Kim?", "cancelled", "unproven"))
    assert chair.run("() => document.querySelector('#earlier-list li').getBoundingClientRect().bottom < innerHeight")
    chair.screenshot("list.png")
    chair.tap("Older")
    chair.says("#earlier-list", "number 0?")
    chair.fill("#search", "KIM boo")
    eventually(lambda: "number" not in chair.text("#earlier-list"), chair.text)
    chair.says("#earlier-list", "Hire Kim?")


@in_both_browsers(usually="chromium")
def test_long_and_mixed_text_reads_well_on_a_phone(server, people):
    question = "Should we move?\n" + "The lease ends in March, and the rent will rise by a fifth. " * 8
    members = [Participant(name, "person", status) for status, name in enumerate(["bo", "cy", "ana"])]
    panel = server.facilitator().open("db", question, members)
    ana = people.at(panel.invitations()["ana"])
    ana.type("answer", text="A line.\n" * 30)
    assert ana.run("() => (({scrollHeight: all, clientHeight: shown}) => all <= shown)(answer.elements.text)")
    assert ana.run("() => getComputedStyle(question).fontWeight") == "400"
    panel.answer("bo", "نعم، يجب أن ننتقل.\nYes, we should move.", stance="yes")
    panel.answer("cy", "Yes.\n" * 40, stance="yes")
    ana.commit("A line.\n" * 30)
    ana.says("#status", "Your answer is committed")
    ana.run("() => scrollTo(0, 0)")
    panel.notice("First line.\nSecond line.")
    panel.lock_and_reveal(timeout=60)
    ana.send("browsingContext.activate")
    ana.says("#news", "New: the answer of bo, and 3 more")
    ana.screenshot("news.png")
    ana.click("#news")
    ana.wait("() => !news.textContent.includes('of bo')")
    directions = "() => [...answers.querySelector('p').children].map((line) => getComputedStyle(line).direction)"
    assert ana.run(directions) == ["rtl", "ltr"]
    first, second = ana.run("() => [...document.querySelectorAll('#said .line')].map((line) => line.offsetTop)")
    assert first < second


@in_both_browsers(usually="firefox")
def test_a_bad_link_a_bad_browser_or_a_lying_server_is_named(server, people):
    panel = server.panel()
    invitation = panel.invitations()["ana"].partition("#")[2]
    replaced = tokens.sign_invitation("the-token-that-was-replaced", tokens.parse_invitation(invitation))
    someone = people.at("")
    someone.says("#sign-in h1", "Invited to a panel?")
    someone.screenshot("no-token.png")
    someone.type("sign-in", token="not-the-token-of-this-server")
    someone.tap("Continue")
    someone.says("#problem", "does not know that token")
    someone.type("sign-in", token=f" {server.token} ")
    someone.tap("Continue")
    someone.says("#earlier-list", "Which database?")
    for number, (link, where, message) in enumerate(
        [
            ("#", "#problem", "cut short"),
            (f"#{invitation[:-5]}", "#problem", "cut short"),
            (f"#{replaced}", "#problem", "Ask the facilitator for a new link"),
            (f"#{invitation}).", "#who", "You are ana"),
        ]
    ):
        someone.go(f"{someone.net.url}?from=mail{number}{link}")
        someone.says(where, message)
    for script, message in [
        ("() => { Object.defineProperty(window, 'isSecureContext', {value: false}) }", "plain HTTP"),
        ("() => { if (crypto.subtle) crypto.subtle.generateKey = () => Promise.reject() }", "cannot make Ed25519"),
    ]:
        someone.profile.open(f"{someone.net.url}#{invitation}", PHONE, script).says("#problem", message)

    def forging(path, forward):
        """The lie is chosen when the reply comes, since the page may have been waiting for it for long."""
        reply = forward()
        if lies and "/v1/entries" in path and (page := json.loads(reply.body)).get("entries"):
            lies[-1](page)
            return reply._replace(body=json.dumps(page).encode())
        return reply

    ana, lies = someone, []
    ana.net.rule = forging
    ana.go(f"{ana.net.url}%23{invitation}")
    ana.commit("my secret")
    ana.says("#status", "Your answer is committed")
    (first,) = panel.receipts()

    def another_proof(page):
        page["receipt"]["proof"] = first["proof"].replace("index 0", f"index {len(page['entries']) - 1}")

    def another_question(page):
        page["entries"][0]["content"]["question"] = b64(bytes(32) + b"Another question?")

    lies.append(another_proof)
    panel.lock_and_reveal(timeout=0)
    ana.says("#problem", "does not check out")
    lies.append(another_question)
    ana.reload()
    ana.says("#problem", "is not what was signed")
    with Ledger() as ledger, ledger._log.writer.transaction(write=False):
        writer = ledger._log.writer
        fields = {"ledger": writer.keys.ledger, "key": Signer().key, "consent": b64(Signer().sign(b"another text"))}
        unconsented = make_record(sign(writer.signer(), "rotation", None, {}, **fields), 99, 0, 0, None)
    keys = server.request("ledger").json() | {"rotations": [unconsented.data.decode()]}
    ana.net.rule = lambda path, forward: Reply(200, {}, json.dumps(keys).encode()) if "/ledger" in path else forward()
    ana.reload()
    ana.says("#problem", "the new key's consent")
    assert not ana.net.carried("my secret")
    assert not ana.net.carried("0.5")
