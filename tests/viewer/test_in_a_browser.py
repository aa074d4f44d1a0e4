"""Each screen in Chromium and Firefox, with the mouse and with the keyboard alone."""

import contextlib

import pytest

from browsers import ENTER, IN_EACH, PHONE, TAB, BrowserError, browser, eventually
from panels import answer, opening, record, with_id
from reports.recorded import hostile
from unswayed_verifier import query
from viewer.viewing import long_agent, long_stream, quarter, viewing

pytestmark = pytest.mark.browser
_TABS_TO = """(selector, text) => {
    const stops = [...document.querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex='0']")];
    const element = document.activeElement;
    return stops.includes(element) && element.matches(selector) && element.textContent.includes(text);
}"""
_HAS_ARRIVED = """(selector, text) => document.readyState === "complete" && [...document.querySelectorAll(selector)]
    .some((element) => element.checkVisibility() && element.innerText.includes(text))"""
_IN_THE_ANALYSIS = """(selector) =>
    getComputedStyle(document.querySelector("#analysis").shadowRoot.querySelector(selector)).borderLeftWidth"""


@pytest.fixture
def viewer(ledger, home):
    quarter(ledger)
    (home / "rules").mkdir()
    (home / "rules/passes.sql").write_text("-- Nothing fails\nSELECT id FROM deliberations WHERE verdict = 'fail'")
    with viewing("--as", "dee", "--policy", "rules") as opened:
        yield opened


@contextlib.contextmanager
def visiting(viewer, name="chromium"):
    with browser(name).profile() as profile:
        yield profile.open(viewer.launch_address)
        assert not profile.faults
        assert all(url.startswith((viewer.origin, "data:")) for url in profile.requests)


def arrives(page, selector, text):
    """The page before may still be going away."""

    def look():
        with contextlib.suppress(BrowserError):
            return page.run(_HAS_ARRIVED, selector, text)

    eventually(look, lambda: f"{selector} never says {text!r}:\n{page.text()}")


def tab_to(page, selector, text=""):
    for _ in range(80):
        page.press(TAB)
        if page.run(_TABS_TO, selector, text):
            return
    pytest.fail(f"the keyboard never reaches {selector} {text}")


def follow(page, selector, text, heading):
    tab_to(page, selector, text)
    page.press(ENTER)
    arrives(page, "h1", heading)


@pytest.mark.parametrize("name", IN_EACH)
def test_from_the_list_to_a_leak_and_its_review(viewer, name):
    with visiting(viewer, name) as page:
        page.fill("[name=verdict]", "fail")
        page.click("button", "Filter")
        arrives(page, "h1", "2 deliberations match")
        page.click("#list a", "leaky")
        arrives(page, ".message.is-leak", "a peer's: leak")
        page.run("() => history.back()")
        arrives(page, "h1", "2 deliberations match")
        page.click("#list a", "leaky")
        arrives(page, "h1", "leaky")
        page.click(".is-leak a", "from ana's answer")
        arrives(page, ":target", "invoices must commit")
        page.click("a", "awaiting review")
        arrives(page, "h1", "Queue")
        page.fill("[name=decision]", "rerun")
        page.fill("[name=reason]", "bo saw ana")
        page.click("button", "Review the ticked")
        arrives(page, "h1", "Sign a review into 1 deliberation?")
        page.click("button", "Sign the review")
        arrives(page, "[role=status]", "Signed 1 review as dee")


def test_the_list_and_a_deliberation_by_keyboard(viewer):
    with visiting(viewer) as page:
        tab_to(page, "[name=q]")
        page.press(f"zoe{ENTER}")
        arrives(page, "h1", "2 deliberations match")
        follow(page, "#list a", "again", "again")
        follow(page, "a", "Compare with the earlier run", "A rerun and its earlier run")
        assert "Last time ana said" in page.text(".sides mark")
        follow(page, "a", "again", "again")
        follow(page, "a", "Compare two participants", "Two participants")
        tab_to(page, "[name=right]")
        page.press(f"c{TAB}{ENTER}")
        arrives(page, ".sides mark", "Last time ana said")
        follow(page, "a", "cy, call 1", "again")
        follow(page, "a", "the whole prompt", "cy's prompt")


def test_the_queue_by_keyboard(viewer):
    with visiting(viewer) as page:
        follow(page, "a", "Queue", "Queue")
        follow(page, "a", "Read and approve", "Templates to approve")
        for _ in range(page.run("() => document.querySelectorAll('[name=ticked]:not(:checked)').length")):
            tab_to(page, "[name=ticked]:not(:checked)")
            page.press(" ")
        follow(page, "button", "Approve the ticked", "Sign an approval into 2 deliberations?")
        follow(page, "button", "Sign the approval", "Queue")
        tab_to(page, "[name=decision]")
        page.press(f"rej{TAB}leaked")
        follow(page, "button", "Review all 2", "Sign a review into 2 deliberations?")
        follow(page, "button", "Sign the review", "Queue")
        assert "No text awaits an approval" in page.text() and "Nothing awaits a review" in page.text()
    assert query("unreviewed").num_rows == 0


def test_sql_the_analysis_and_the_policy_by_keyboard(viewer):
    with visiting(viewer) as page:
        follow(page, "a", "SQL", "SQL")
        tab_to(page, "textarea")
        page.press(f"FROM gates{TAB}{ENTER}")
        arrives(page, "#result", "leaky")
        assert page.download("a", "CSV").read_text("utf-8-sig").startswith("deliberation,entry,gate")
        assert page.download("a", ".xlsx").read_bytes().startswith(b"PK")
        page.reload()
        follow(page, "#result a", "first", "first")
        follow(page, "a", "Policy", "Policy")
        assert "leaky" in page.text("table")
        tab_to(page, "a", "Analysis")
        page.press(ENTER)
        arrives(page, "button", "Analyze")
        tab_to(page, "[name=assume_blind]")
        page.press(f" {TAB}{ENTER}")
        arrives(page, "[name=assume_blind][checked]", "")
        assert page.run(_IN_THE_ANALYSIS, ".assumed") == "4px"  # so it has its own style


def test_cancel_stops_a_statement_that_the_page_waits_for(viewer):
    with visiting(viewer) as page:
        page.go(f"{viewer.address}sql")
        page.fill("textarea", "SELECT sum(hash(range)) FROM range(1000000000000000)")
        # A driver waits for a page that is loading, so the second press is set up before the first.
        page.run("""() => {
            const [run, cancel] = document.querySelectorAll("form button");
            setTimeout(() => run.click());
            setTimeout(() => cancel.click(), 500);
        }""")
        arrives(page, "[role=alert]", "Cancelled")
        assert "range(1000000000000000)" in page.run("() => document.querySelector('textarea').value")


def test_long_runs_page_by_keyboard(ledger, viewer):
    record(ledger, [*with_id("stream", long_stream(50)), *with_id("agent", long_agent(45))])
    with visiting(viewer) as page:
        for id, last in (("stream", "Tick 50"), ("agent", "Call 45")):
            page.go(f"{viewer.address}deliberation?id={id}#calls")
            tab_to(page, ".pager a", "Next")
            page.press(ENTER)
            arrives(page, ".call", last)


def test_a_fold_opens_by_keyboard(ledger, viewer):
    record(ledger, with_id("long", [opening("observed"), answer("ana", prompt="Filler. " * 200 + "The end.")]))
    with visiting(viewer) as page:
        page.go(f"{viewer.address}deliberation?id=long#calls")
        assert "The end." not in page.run("() => document.querySelector('.call').innerText")
        tab_to(page, "summary", "more characters")
        page.press(ENTER)
        assert "The end." in page.run("() => document.querySelector('.call').innerText")


def test_no_screen_scrolls_sideways_or_obeys_users_text(ledger, viewer):
    id = hostile(ledger)
    with visiting(viewer) as page:
        page.resize(PHONE)
        links = [viewer.get(one, id=id).url for one in ("deliberation", "compare")]
        for link in (
            *links,
            *(viewer.address + one for one in ("", "queue", "approve", "sql?name=failed", "policy", "analysis")),
        ):
            page.go(str(link))
            assert page.run("() => document.querySelectorAll('script, img, b, i').length") == 0
            assert page.run("() => document.documentElement.scrollWidth <= innerWidth"), link
