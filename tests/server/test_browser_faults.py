"""The pages under outages, bad links, unfit browsers and a lying server."""

import json

from browsers import PHONE, eventually
from relay import Reply
from scenarios import answering, in_both_browsers, judged, kinds, receipts
from unswayed import Ledger
from unswayed.drafting.sequencing import make_record
from unswayed.drafting.statements import sign
from unswayed.format.content import RawReceipt
from unswayed.format.encoding import b64
from unswayed.format.signing import Signer
from unswayed.remote import tokens


@in_both_browsers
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


@in_both_browsers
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
