"""The HTML report, in Chromium."""

import contextlib

import pytest
from playwright.sync_api import sync_playwright

from reports.recorded import ANA, BO, HOSTILE, QUESTION, finished, hostile, panel, stream
from support import program
from unswayed_verifier import report

FLAGS = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS.split(), timeout=120_000)
        with contextlib.closing(launched):
            yield launched


@pytest.fixture
def visit(browser, home):
    """Opens a report at phone width. Any request or complaint, as of the content policy, fails the test."""
    page = browser.new_page(viewport={"width": 360, "height": 700})
    file, noticed = home / "report.html", []
    page.on("request", lambda request: request.url == file.as_uri() or noticed.append(request.url))
    page.on("console", lambda message: noticed.append(message.text))

    def opened(id):
        file.write_text(report(id, format="html"), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield opened
    page.close()
    assert noticed == []


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def test_users_text_becomes_no_element(ledger, visit):
    id = hostile(ledger)
    for page in map(visit, (None, id)):
        assert page.locator("script, img, a, b, i, iframe, link").count() == 0
        assert page.title().endswith("Unswayed report")
    assert page.locator("header blockquote").inner_text().startswith(HOSTILE.split("\x1b")[0])
    assert "default-src 'none'" in page.locator("meta[http-equiv]").get_attribute("content")


def test_the_drawings_follow_the_log(ledger, visit):
    finished(ledger, leak=True)
    page = visit("d")
    lock = page.locator("#timeline line.lock").first.bounding_box()["x"]
    ana, bo, cy = (page.locator("#timeline .lane").nth(lane) for lane in range(3))
    places = [lane.locator(shape).bounding_box()["x"] for lane, shape in ((ana, ".blind"), (bo, ".tainted"))]
    places += [lock, *(lane.locator(".reveal").bounding_box()["x"] for lane in (cy, bo, ana))]
    assert places == sorted(places)
    assert page.locator(".arrow.fault title").all_text_contents() == ["bo saw ana"]
    assert page.locator("#findings mark").all_inner_texts() == [ANA]


def test_designed_exposure_is_not_drawn_as_a_fault(ledger, visit):
    chain = panel(ledger, protocol="chain")
    chain.answer("ana", ANA, prompt=QUESTION)
    chain.answer("bo", BO, prompt=ANA)
    page = visit("d")
    assert page.locator(".arrow").count() == 1 and page.locator(".arrow.fault, .tainted, .fail").count() == 0


def test_nothing_scrolls_sideways_on_a_phone(ledger, visit):
    finished(ledger, leak=True, at="2026-01-01")
    stream(ledger, ["bold", "wary"] * 40).retirement("idle", "retire", "It never won")
    long = hostile(ledger, "W" * 20_000, "M" * 200, "I" * 200)
    ledger.open("w", "?", protocol="parallel-voice", voices=["W" * 200, "b"], window=1)
    assert [overflow(visit(id)) for id in ("d", "v", long, "w", None)] == [0] * 5


def test_a_crowd_is_cut_but_the_one_who_saw_is_drawn(ledger, visit):
    names = [f"member {number}" for number in range(40)]
    crowd = panel(ledger, names=names)
    for name in names:
        crowd.answer(name, ANA if name == "member 30" else "Yes", prompt=ANA if name == "member 39" else QUESTION)
    page = visit("d")
    assert "16 of 40 are not drawn" in page.inner_text("#timeline") and page.locator(".lane .tainted").count() == 1
    assert page.locator(".arrow title").all_text_contents() == ["member 39 saw member 30"]


def test_it_prints_whole_and_needs_no_colour(ledger, visit):
    finished(ledger, leak=True)
    page = visit("d")
    on_screen = page.inner_text("body")
    page.emulate_media(media="print")
    assert page.inner_text("body").split() == on_screen.split() and overflow(page) == 0
    assert 2 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 4
    assert page.locator("#gates .badge").all_inner_texts() == ["fail", "pass", "pass", "pass"]
    assert page.locator("mark").evaluate("mark => getComputedStyle(mark).textDecorationLine") == "underline"
    outlines = page.locator("#timeline .legend path").evaluate_all("paths => paths.map(p => p.getAttribute('d'))")
    assert len(set(outlines)) == len(outlines) >= 3
