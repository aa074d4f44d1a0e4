"""A facilitator's mistakes at the pages: the steps that cost the pass, and starting again."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from browsers import ENTER, PHONE, eventually
from scenarios import CONCLUDE, answering, in_both_browsers, judged, kinds
from unswayed import Ledger, Participant, UnavailableError


@in_both_browsers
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


@in_both_browsers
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
