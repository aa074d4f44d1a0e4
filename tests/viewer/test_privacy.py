"""Who may see the pages, and what they never show."""

import httpx

from panels import QUESTION, TEXTS, answer, event, leaky, opening, record
from reports.recorded import hostile
from support import cli
from viewer.viewing import quarter, viewing

_WITH_TEXT = ("answers", "steps", "prompts", "findings", "exposures")


def test_nothing_shows_without_the_token_or_to_another_site(ledger):
    quarter(ledger)
    with viewing("--as", "dee") as viewer, httpx.Client(trust_env=False) as client:
        refused = [client.get(viewer.origin + path) for path in ("/", "/queue", "/style.css", "/wrong/", "/%C3%A9/")]
        for header in ({"Host": "example.com"}, {"Origin": "http://example.com"}, {"Origin": "http://127.0.0.1:9"}):
            refused.append(client.get(viewer.address, headers=header))
        form = {"all": "yes", "decision": "accept", "reason": "fine"}
        refused += [client.post(f"{viewer.address}review", data=form, headers=one) for one in ({}, {"Origin": "null"})]
        assert {(reply.status_code, "leaky" in reply.text) for reply in refused} == {(403, False)}
        assert [client.get(viewer.launch_address).status_code for _ in range(2)] == [303, 403]
        headers = viewer.get().headers
    assert "default-src 'none'" in headers["Content-Security-Policy"] and headers["Cache-Control"] == "no-store"


def test_sealed_text_shows_nowhere_until_its_reveal(ledger):
    step = event("step", by="ana", kind="reasoning", text="Privately I lean towards zeppelins.", prompt=QUESTION)
    copy, tally = answer("bo", prompt=f"ana: {TEXTS['ana']}"), answer("cy", prompt="Two votes for walruses so far.")
    blocked = event("blocked", to="bo", prompt=f"Agree? {TEXTS['ana']}", reason="contaminated")
    record(ledger, [opening(), step, answer("ana", stance="quokka"), blocked, copy, tally])
    with viewing("--as", "dee") as viewer:
        shown = "".join(viewer.everything().values()) + viewer.get("compare", id="d", left="bo", right="cy").text
        assert "sealed until the reveal" in shown
        shown += "".join(viewer.get("sql", sql=f"FROM {table}", format="csv").text for table in _WITH_TEXT)
        for secret in ("zeppelins", "quokka", "invoices must commit", "hosted broker", "walruses"):
            assert secret not in shown
            assert viewer.ids(q=secret) == [], secret
        record(ledger, [event("lock"), *(event("reveal", by=name) for name in ("cy", "bo", "ana"))])
        assert viewer.ids(q="invoices must commit") == ["d"]
        assert "zeppelins" in viewer.get("deliberation", id="d").text


def test_erased_text_goes_from_a_viewer_that_has_shown_it(ledger):
    record(ledger, leaky())
    with viewing() as viewer:
        assert viewer.ids(q="invoices") == ["d"]
        assert "invoices" in viewer.get("deliberation", id="d").text
        cli("erase", "--id", "d", "--participant", "ana", "--reason", "asked", "--yes")
        assert viewer.ids(q="invoices") == []
        shown = "".join(viewer.everything().values())
        shown += "".join(viewer.get("sql", sql=f"FROM {table}", format="csv").text for table in _WITH_TEXT)
    assert "invoices" not in shown and "erased under a signed record" in shown


def test_users_text_becomes_no_markup(ledger):
    hostile(ledger)
    with viewing("--as", "<b>dee") as viewer:
        pages = viewer.everything()
    assert sum("&lt;script&gt;" in page for page in pages.values()) > 5
    for link, page in pages.items():
        if "format=" not in link and "report.json" not in link:
            assert not any(tag in page for tag in ("<script", "<img", "<b>", "<i>", "\x1b", "\u202e")), link
