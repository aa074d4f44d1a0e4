"""A whole panel at the pages, and how its text reads."""

import json

from browsers import DESK, ENTER, TAB
from docs import blocks, follow
from scenarios import CONCLUDE, in_both_browsers, receipts
from support import ROOT, cli
from unswayed import Participant
from unswayed.format.checkpoint import verify_proof
from unswayed.format.note import VerifierKey

MANUAL = ROOT / "docs/browser.md"
ANSWERS = {
    "Ana": ("SQLite: one file, and nobody has to run it.", "SQLite", "60"),
    "Bo": ("PostgreSQL, since we will have many writers. <img src=x onerror=alert(1)>", "PostgreSQL", "99,6 %"),
    "Cy": ("SQLite for now.\nЛучше проще. 先从简单的开始。", "\uff53qlite", "٣٥"),  # a wide s is the same stance
}


@in_both_browsers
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
    chair.says("#confirm", "Whether one writer is enough.")
    assert not chair.text("#divergences")
    chair.tap("Record the divergence")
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


@in_both_browsers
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
