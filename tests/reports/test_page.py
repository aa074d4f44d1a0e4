"""The HTML report, in Chromium."""

import contextlib
import itertools

import pytest
from playwright.sync_api import sync_playwright

from approved_runs import approval, personas
from panels import event, record, with_id
from reports import scenes
from reports.recorded import ANA, BO, HOSTILE, QUESTION, finished, hostile, panel, stream
from support import program
from unswayed_verifier import audit_pack, report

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
        assert page.locator("script, img, a:not([href^='#']), b, i, iframe, link").count() == 0
        assert page.title().endswith("Unswayed report")
    assert page.locator("#setting blockquote").inner_text().startswith(HOSTILE.split("\x1b")[0])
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


def boxes(locator):
    return locator.evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")


def overlap(one, other):
    across = one["left"] < other["right"] and other["left"] < one["right"]
    return across and one["top"] < other["bottom"] and other["top"] < one["bottom"]


def test_the_proof_is_on_a_phones_first_screen_and_every_link_leads_somewhere(ledger, visit):
    for id in (scenes.long_names(ledger), scenes.long_stream(ledger), scenes.breach(ledger), hostile(ledger)):
        page = visit(id)
        assert boxes(page.locator("mark"))[0]["top"] < 660
        targets = page.locator("a").evaluate_all("all => all.map(one => one.hash)")
        assert len(targets) > 8 and page.evaluate("all => all.every(one => document.querySelector(one))", targets)


def test_unread_text_and_an_approval_lead_on_a_phone(ledger, visit):
    opened, ana, *rest = personas(note=HOSTILE)
    record(ledger, [opened, ana, event("streaming", by="bo"), *rest])
    page = visit("d")
    assert boxes(page.locator("header mark"))[0]["top"] < 660 and page.locator(".fail, script, img").count() == 0
    assert page.locator("header pre").inner_text().startswith("unswayed approve") and overflow(page) == 0
    assert page.locator(".lane .streaming").count() == 1
    record(
        ledger, with_id("a", [*personas(), approval(by=HOSTILE[:50], message=[{"role": "user", "text": "<b>x</b>"}])])
    )
    page = visit("a")
    assert HOSTILE[:37] in page.inner_text(".verdict") and page.locator("script, img, b").count() == 0
    assert page.locator(".lane .approval").count() == 1 and overflow(page) == 0
    targets = page.locator("a").evaluate_all("all => all.map(one => one.hash)")
    assert page.evaluate("all => all.every(one => document.querySelector(one))", targets)
    assert overflow(visit(None)) == 0


def test_names_that_differ_at_the_end_are_drawn_whole(ledger, visit):
    page = visit(scenes.long_names(ledger))
    for media, width in (("screen", 360), ("screen", 1200), ("print", 680)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 700})
        names = page.locator("figure .name")
        assert names.all_inner_texts() == scenes.LONG_NAMES * 3
        clipped = "one => one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 2"
        assert not names.evaluate_all(f"all => all.some({clipped})")
        assert not any(itertools.starmap(overlap, itertools.combinations(boxes(names), 2)))


def test_every_leak_of_a_crowd_is_drawn_and_no_mark_hides_another(ledger, visit):
    page = visit(scenes.crowd(ledger, 24, {viewer: [viewer - 10] for viewer in range(12, 22)}))
    leaks = {f"member {viewer} saw member {viewer - 10}" for viewer in range(12, 22)}
    assert set(page.locator(".arrow.fault title").all_text_contents()) == leaks
    assert "4 of 24 are not drawn" in page.inner_text("#who-saw-whom")
    marks = boxes(page.locator("#timeline .lane .shape"))
    assert len(marks) == 72 and not any(itertools.starmap(overlap, itertools.combinations(marks, 2)))


def test_a_breach_is_not_drawn_like_an_allowed_view(ledger, visit):
    page = visit(scenes.breach(ledger))
    assert page.locator(".arrow.fault title").all_text_contents() == ["cy saw ana"]
    assert page.locator(".arrow.allowed").count() == 2 and page.locator(".graph circle.stop").count() == 1


def test_a_packs_summary_sets_a_failure_apart_and_leads_to_its_report(ledger, browser, home):
    finished(ledger, "good")
    finished(ledger, "bad one?", leak=True)
    with contextlib.closing(browser.new_page(viewport={"width": 360, "height": 700})) as page:
        page.goto(audit_pack(home / "pack").summary.as_uri())
        badges = page.locator("#deliberations .badge")
        assert len(set(badges.evaluate_all("all => all.map(one => getComputedStyle(one).background)"))) == 2
        assert overflow(page) == 0
        page.click("#failures a")
        assert page.inner_text("h1") == "bad one?"
        page.click("text=The summary of this pack")
        assert page.inner_text("h1") == "2 deliberations"


def test_it_prints_whole_and_needs_no_colour(ledger, visit):
    finished(ledger, leak=True)
    page = visit("d")
    on_screen = page.inner_text("body")
    page.emulate_media(media="print")
    assert page.inner_text("body").split() == on_screen.split() and overflow(page) == 0
    assert 2 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 4
    assert page.locator("#gates .badge").all_inner_texts() == ["fail", "pass", "pass", "pass"]
    assert page.locator("mark").first.evaluate("mark => getComputedStyle(mark).textDecorationLine") == "underline"
    outlines = page.locator("#timeline .legend path").evaluate_all("paths => paths.map(p => p.getAttribute('d'))")
    assert len(set(outlines)) == len(outlines) >= 3
