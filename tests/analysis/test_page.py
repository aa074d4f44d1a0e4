"""The analysis's page, in Chromium."""

import pytest

from reports.test_page import browser, overflow  # noqa: F401
from simulated_panels import chosen, events, jumping
from support import cli, lines

NAMES = [f"Senior Regional Credit-Risk Assessment Officer of the Northern Division, no. {n}" for n in range(1, 12)]
NAMES.append("a_model_whose_identifier_has_no_space_anywhere_in_its_whole_long_length_405B")
FAULTS = """() => [...document.querySelectorAll('body *')].filter(one => {
    if (![...one.childNodes].some(node => node.nodeType == 3 && node.data.trim()) || !one.offsetParent) return false;
    const text = document.createRange();
    text.selectNodeContents(one);
    const box = text.getBoundingClientRect();
    const spills = box.right > document.documentElement.clientWidth || box.width > one.offsetWidth + 1;
    return spills || parseFloat(getComputedStyle(one).fontSize) < 10;
}).map(one => one.outerHTML)"""


@pytest.mark.browser
def test_twelve_long_names_are_whole_on_a_phone_and_in_print(browser, home):  # noqa: F811
    runs = chosen(1, 40, dict.fromkeys(NAMES, 0.5), jumping("leader", 1))
    (home / "run.jsonl").write_text(lines(events(runs, at="2026-03-04")))
    cli("analyze", home / "run.jsonl", "-o", "page.html")
    page = browser.new_page()
    page.goto((home / "page.html").as_uri())
    assert "Source: run.jsonl" in page.inner_text("header") and "Opened: 2026-03-04" in page.inner_text("header")
    for media, width in (("screen", 360), ("print", 673)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 700})
        assert overflow(page) == 0 and page.evaluate(FAULTS) == []
        for part in (".graph", ".listing", ".matrix", ".lanes"):
            assert set(NAMES) <= set(page.locator(f"{part} bdi").all_inner_texts())
    columns = page.locator(".listing thead th").all_inner_texts()[1:]
    assert [f"{column}:" for column in columns] == page.locator(".meanings dt").all_inner_texts()
