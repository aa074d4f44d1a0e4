"""The list: filters, order, search, and what a reload brings."""

import html
import re

import pytest

from panels import TEXTS, answer, event, honest, leaky, opening, record, with_id
from support import cli
from viewer.viewing import quarter, viewing, words


@pytest.fixture
def viewer(ledger):
    quarter(ledger)
    with viewing() as opened:
        yield opened


def test_the_address_holds_the_filter_and_the_order(viewer):
    assert viewer.ids() == ["again", "personas-2", "personas-1", "leaky", "first"]
    assert viewer.ids(sort="verdict") == ["leaky", "again", "personas-1", "personas-2", "first"]
    assert viewer.ids(verdict="fail", sort="-id") == ["leaky", "again"]
    assert viewer.ids(label="team=billing") == ["first"]
    assert viewer.ids(id="personas-*", **{"from": "2026-03-02"}) == ["personas-2"]
    assert viewer.ids(subject="zoë Łukasz", outcome="DATABASE") == ["again"]
    assert "first" not in viewer.ids(review="awaiting")
    for sort in ("subject", "outcome", "labels", "review"):
        assert len(viewer.ids(sort=sort)) == 5


def test_a_wrong_address_says_what_is_wrong(viewer):
    wrong = {"sort": "1; DROP", "verdict": "good", "label": "team", "page": "two", "from": "soon", "q": "x" * 300}
    for name, value in wrong.items():
        assert "That cannot be done" in words(viewer.get(status=400, **{name: value}))
    assert "no deliberation 'nope'" in words(viewer.get("deliberation", status=400, id="nope"))
    viewer.get("elsewhere", status=404)


def test_search_ignores_case_accents_and_spacing(ledger, viewer):
    text = "Die STRASSE nach Orle\u0301ans,\n100% (sicher) ΟΔΌΣ 東京"
    record(ledger, with_id("road", [opening("observed", question="Wohin?"), answer("ana", text, prompt="Señor?")]))
    for phrase in ("straße", "ORLÉANS, 100%", "orleans", "(sicher)", "οδος", "東京", "senor", "wohin"):
        assert viewer.ids(q=phrase) == ["road"], phrase
    assert viewer.ids(q="ZOE lukasz") == ["again", "first"]
    assert viewer.ids(q="sceptic by trade", sort="id") == ["personas-1", "personas-2"]
    assert "found in a prompt" in words(viewer.get(q="sceptic by trade"))
    assert viewer.ids(q="Die.STRASSE") == viewer.ids(q="' OR true --") == []


def test_a_find_is_highlighted_where_it_would_be_folded(ledger, viewer):
    prompt = "Filler. " * 500 + "Señor Müller" + " Filler." * 500
    entries = record(ledger, with_id("long", [opening("observed"), answer("ana", prompt=prompt)]))
    link = f"deliberation?id=long&entry={entries[1]}&q=senor+muller"
    assert link in html.unescape(viewer.get(q="senor muller").text)
    assert re.search('</details>[^<]*<mark class="found">Señor Müller</mark>[^<]*<details>', viewer.get(link).text)


def test_a_link_to_one_deliberation_takes_no_star_as_a_wildcard(ledger, viewer):
    record(ledger, leaky("l*", subject="star"))
    assert "./queue?deliberation=l%2A" in viewer.get().text
    assert (viewer.ids(deliberation="l*"), viewer.ids(id="l*")) == (["l*"], ["l*", "leaky"])


def test_holds_hindsight_and_reruns_stand_above_the_verdict(ledger, viewer):
    cli("hold", "--id", "first", "--reason", "a complaint", "--by", "legal", "--yes")
    cli("hindsight", "first", "--truth", "broker")
    assert words(viewer.get()).count("on hold") == 1
    top = words(viewer.get("deliberation", id="first")).partition("PASS")[0]
    assert "on hold true in hindsight: broker repeated by again, with the outcome database" in top


def test_a_filter_names_what_it_cannot_read(viewer):
    cli("erase", "--id", "first", "--reason", "asked", "--yes")
    assert "may match the filter too: first" in words(viewer.get(label="team=billing"))


def test_new_entries_appear_on_a_reload(ledger, viewer):
    record(ledger, with_id("new", [opening("observed", ("ana", "bo"), question="New?"), answer("ana")]))
    assert viewer.ids(verdict="pending") == ["new"]
    assert TEXTS["bo"] not in viewer.get("deliberation", id="new").text
    record(ledger, with_id("new", [answer("bo"), event("close")]))
    assert viewer.ids(verdict="pending") == []
    assert TEXTS["bo"] in viewer.get("deliberation", id="new").text


def test_the_list_pages_through_all(ledger):
    with viewing() as viewer:
        assert "Nothing has been recorded yet" in words(viewer.get())
        record(ledger, [honest(f"d{number:02}")[0] for number in range(60)])
        assert viewer.ids(sort="id") + viewer.ids(sort="id", page=2) == [f"d{number:02}" for number in range(60)]
