"""Right-to-left names keep their places in a sentence, so that it accuses the right person."""

import pytest

from browsers import IN_EACH, browser
from reports.recorded import ANA, BO, CY, QUESTION, panel
from support import cli
from unswayed.common.direction import END, START, isolated, right_to_left
from unswayed_verifier import report

NAMES = ["דנה", 'ד"ר יוסי 2', "د. أحمد", "ليلى"]
# The left edge of each name, the first time that it stands in the element after the one before it.
LEFT_EDGES = """(selector, names) => {
    const hasAll = (one) => names.every((name) => one.textContent.includes(name));
    const element = [...document.querySelectorAll(selector)].find(hasAll);
    element.style.whiteSpace = "nowrap";
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let node = walker.nextNode(), from = 0;
    return names.map((name) => {
        while (node.data.indexOf(name, from) < 0) [node, from] = [walker.nextNode(), 0];
        const range = document.createRange(), start = node.data.indexOf(name, from);
        range.setStart(node, start);
        range.setEnd(node, (from = start + name.length));
        return range.getBoundingClientRect().left;
    });
}"""


def two_leaks(ledger):
    """The second saw the first, and the fourth saw the third."""
    opened = panel(ledger, names=NAMES)
    opened.answer(NAMES[0], ANA, prompt=QUESTION)
    opened.answer(NAMES[1], BO, prompt=f"{QUESTION} {ANA}")
    opened.answer(NAMES[2], CY, prompt=QUESTION)
    opened.answer(NAMES[3], "Whatever is cheapest", prompt=f"{QUESTION} {CY}")
    opened.lock_and_reveal()
    opened.divergence("engine", NAMES, "They differ")


@pytest.mark.parametrize("name", IN_EACH)
def test_names_are_drawn_in_the_order_of_the_sentence(ledger, home, name):
    two_leaks(ledger)
    (home / "report.html").write_text(report("d", format="html"), encoding="utf-8")
    accusation = [NAMES[1], NAMES[0], NAMES[3], NAMES[2]]
    with browser(name).profile() as profile:
        page = profile.open((home / "report.html").as_uri())
        for selector, names in [(".verdict p", accusation), ("#setting p", NAMES), ("#divergences .details", NAMES)]:
            edges = page.run(LEFT_EDGES, selector, names)
            assert edges == sorted(edges), selector


@pytest.mark.parametrize("command", [("show", "d"), ("report", "d")])
def test_names_are_isolated_in_text_and_markdown(ledger, command):
    two_leaks(ledger)
    a, b, c, d = (f"{START}{name}{END}" for name in NAMES)
    printed = cli(*command).stdout
    assert f"{b} saw {a}; {d} saw {c}" in printed and f"Participants: {a}, {b}, {c} and {d}" in printed


def test_a_verdict_line_isolates_names_and_data_stays_as_it_is(ledger):
    two_leaks(ledger)
    assert f"{START}{NAMES[1]}{END} saw {START}{NAMES[0]}{END}" in cli("verify", status=1).stdout
    for data in (cli("verify", "--json", status=1).stdout, cli("report", "d", "--format", "json").stdout):
        assert NAMES[0] in data and START not in data and "u2068" not in data


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("ana, bo", [], "ana, bo"),
        ("אב, גד: הו=זח", [], "<אב>, <גד>: <הו>=<זח>"),
        ("١, ٢", [], "<١>, <٢>"),
        ("סוכן 1, סוכן 2's answer", [], "<סוכן 1>, <סוכן 2>'s answer"),
        ("כהן, דנה, Agent א", ["כהן, דנה", "Agent א"], "<כהן, דנה>, <Agent א>"),
        ('אב: "כן, עם גד."', ["גד"], '<אב>: <"כן, עם גד.">'),
        ('"אב saw גד; הו saw "x"', [], '"<אב> saw <גד>; <הו> saw "x"'),
        ("אב: run `unswayed close אב`", [], "<אב>: run `unswayed close אב`"),
    ],
)
def test_what_is_isolated(text, names, expected):
    assert isolated(text, right_to_left(names)) == expected.replace("<", START).replace(">", END)


def test_the_analysis_isolates_names(ledger, home):
    two_leaks(ledger)
    printed = cli("analyze", "-o", "analysis.html").stdout
    assert f"{START}{NAMES[0]}{END}" in printed and f"<bdi>{NAMES[0]}</bdi>, " in (home / "analysis.html").read_text()
