"""Slips of the finger, and messages that must name the true cause."""

from browsers import eventually
from reports.test_direction import LEFT_EDGES, NAMES
from scenarios import CONCLUDE, answering, in_both_browsers, judged, kinds
from unswayed import Participant

# Keeps what the page copies, since a headless browser's clipboard cannot be read back.
CLIPBOARD = "() => { if (navigator.clipboard) navigator.clipboard.writeText = async (text) => (window.copied = text) }"
DOUBLE_TAP = """() => new Promise((resolve) => {
    const dialog = document.getElementById("confirm");
    new MutationObserver(() => {
        document.getElementById("confirm-yes").click();
        resolve(dialog.open);
    }).observe(dialog, {attributeFilter: ["open"]});
    answer.querySelector("button").click();
})"""


@in_both_browsers
def test_a_missing_stance_is_no_dissent(server, people):
    members = [Participant("gpt", status=0), Participant("ana", "person", 1), Participant("bo", "person", 2)]
    panel = server.facilitator().open("db", "Hire Kim?", members)
    panel.answer("gpt", "Kim seems able.", prompt="Hire Kim?")
    panel.answer("ana", "Strong references.", stance="hire")
    panel.answer("bo", "A good interview.", stance="hire")
    panel.lock_and_reveal()
    chair = people.facilitator(panel)
    chair.type("synthesis", text="Hire.")
    chair.tap(CONCLUDE)
    chair.says("#confirm-warning", "G4 will be unproven")
    assert "gpt gave no stance" in chair.text("#confirm-warning") and "differ" not in chair.text()
    chair.tap("Record and close")
    chair.says("[data-verdict=unproven]", "Unproven")


@in_both_browsers
def test_own_text_can_be_read_and_copied_after_the_seat_is_taken(server, people):
    panel = server.panel("db é")
    links = panel.invitations()
    ana, bo, cy = (people.at(links[name], script=CLIPBOARD) for name in ("ana", "bo", "cy"))
    ana.type("answer", text="Half a thought")
    cy.type("answer", text="Never sent")
    bo.shows("#answer")
    with bo.net.cutting():
        bo.commit("A whole thought")
        bo.says("#status", "not recorded yet")
        answering(server, panel, "ana", "bo")
    server.facilitator().record({"event": "close", "id": panel.id, "cancelled": "Links were mixed up."})
    for person, section, text in [
        (ana, "unsent", "Half a thought"),
        (bo, "mine", "A whole thought"),
        (cy, "unsent", "Never sent"),
    ]:
        person.reload()
        person.says(f"#{section}", text)
        person.click(f"#copy-{section}")
        assert person.wait("() => window.copied") == text
    bo.says("#problem", "A browser keeps its keys for one address")
    bo.screenshot("taken.png")


@in_both_browsers
def test_a_slip_commits_nothing_and_a_late_reveal_accuses_nobody(server, people):
    panel = server.panel()
    ana, chair = people.at(panel.invitations()["ana"]), people.facilitator(panel)
    chair.says("#only-here", "only on this machine")
    ana.type("answer", text="SQLite will do.", stance="yes", confidence="1.0")
    ana.tap("Commit my answer")
    ana.says("#problem", "For 100%, write 100. For 1%, add the % sign.")
    ana.type("answer", confidence="1%")
    assert ana.run(DOUBLE_TAP), "the second tap closed the dialog"
    ana.tap("Commit")
    ana.says("#status", "Your answer is committed")
    panel.answer("bo", "So it will.", stance="yes")
    panel.absent("cy", "ill")
    with ana.net.holding("/v1/statements") as held:
        chair.tap("Lock the answers", "Reveal ana")
        assert held.wait(60)
        chair.tap("Go on without ana", "Go on")
        chair.says("#status", "Waiting for bo")
        panel.reveal("bo")
    ana.says("#status", "The facilitator can call on you again")
    assert not ana.text("#problem") and kinds(panel).count("reveal") == 1
    assert judged("db")["gates"]["G3"] != "fail"
    chair.tap("Call again: ana", "Go on")
    chair.says("#answers", "SQLite will do.")


@in_both_browsers
def test_look_alike_names_are_asked_about_and_right_to_left_ones_keep_their_places(server, people):
    chair = people.at("#/")
    chair.says("#sign-in", "Sign in as the facilitator")
    assert "Invited" not in chair.text()
    chair.type("sign-in", token=server.token)
    chair.tap("Continue")
    chair.type("create", question="Hire Kim?", people="\n".join([*NAMES, "Ana", "ana"]), panel="db")
    chair.tap("Open the panel")
    chair.says("#confirm-text", "Are “Ana” and “ana” two participants?")
    chair.tap("Change the names")
    eventually(lambda: not chair.text("#confirm"), chair.text)
    assert "db" not in server.facilitator()
    chair.tap("Open the panel", "Open with both")
    chair.arrives("#status", "0 of 6")
    chair.screenshot("links.png")
    chair.tap("Lock the answers")
    chair.says("#problem", "No answer yet from")
    edges = chair.run(LEFT_EDGES, "#problem", NAMES)
    assert edges == sorted(edges)
