"""One deliberation: the mark on each message, what is folded, and prompts side by side."""

import re

from approved_runs import approval, personas
from panels import QUESTION, TEXTS, answer, event, honest, leaky, opening, record, sayings, with_id
from support import cli
from unswayed_verifier.viewer.differences import differing
from unswayed_verifier.viewer.passages import pieces
from viewer.viewing import long_agent, long_stream, quarter, viewing, words


def marked(response):
    return re.findall(r"<mark>(.*?)</mark>", response.text.partition('<section id="calls">')[2] or response.text)


def test_each_message_is_marked_by_what_explains_it(ledger):
    chain = [opening("chain", ("ana", "bo")), answer("ana"), answer("bo", prompt=f"{QUESTION} ana: {TEXTS['ana']}")]
    second = answer("ana", "Agreed.", round=2, prompt=f"bo: {TEXTS['bo']}")
    debate = [opening("observed", ("ana", "bo")), answer("ana"), answer("bo"), second]
    runs = {
        "early": (honest(), ["early"] * 3),
        "leaky": (leaky(), ["early", "leak", "first"]),
        "unread": (personas(), ["early", "early", "unread", "same", "unread", "same"]),
        "approved": ([*personas(), approval()], ["early", "early", "approved", "same", "approved", "same"]),
        "agent": (long_agent(2), ["early", "same", "own", "approved"]),
        "chain": (chain, ["early", "allowed"]),
        "debate": (debate, ["early", "harmless", "same"]),
    }
    for id, ((opened, *rest), _) in runs.items():
        record(ledger, with_id(id, [opened | {"subject": id}, *rest]))
    with viewing() as viewer:
        assert {id: viewer.marks(id) for id in runs} == {id: marks for id, (_, marks) in runs.items()}


def test_a_leak_is_highlighted_and_links_to_its_source(ledger):
    entries = record(ledger, leaky())
    with viewing() as viewer:
        page = viewer.get("deliberation", id="d")
    assert marked(page)[0] in TEXTS["ana"]
    assert f'entry={entries[1]}#entry-{entries[1]}">from ana&#39;s answer' in page.text
    assert f'id="entry-{entries[1]}"' in page.text


def test_an_answer_that_a_chain_lets_see_others_is_not_called_contaminated(ledger):
    bo = answer("bo", prompt=f"{QUESTION} ana: {TEXTS['ana']}")
    record(ledger, [opening("chain", ("ana", "bo")), answer("ana"), bo, event("close")])
    with viewing() as viewer:
        calls = words(viewer.get("deliberation", id="d")).partition("CALLS")[2].partition("GATES")[0]
    assert "answer saw others" in calls and "contaminated" not in calls


def test_a_blocked_prompt_is_shown_as_one_that_nobody_read(ledger):
    blocked = event("blocked", to="bo", prompt=f"Agree? {TEXTS['ana']}", reason="contaminated")
    record(ledger, [opening("observed", ("ana", "bo")), answer("ana"), blocked, answer("bo"), event("close")])
    with viewing() as viewer:
        assert viewer.marks("d") == ["early", "blocked", "same"]
        assert "It was refused, and never shown: contaminated" in words(viewer.get("deliberation", id="d"))
        assert "Agree?" not in viewer.get("sql", sql="FROM prompts").text


def test_an_exposure_stands_among_the_calls(ledger):
    record(ledger, [opening("observed", ("ana", "bo")), answer("ana"), event("expose", to="bo", of=["ana"])])
    with viewing() as viewer:
        assert "They were shown what ana had answered" in words(viewer.get("deliberation", id="d"))


def test_folding_loses_no_text_and_hides_no_mark():
    for text in ("word " * 900, "x" * 5000, "a\n" * 300, "東京" * 900):
        cut = list(pieces(text, [(100, 110), (105, 120), (590, 599)], room=300))
        assert "".join(piece.text for piece in cut) == text
        assert "".join(piece.text for piece in cut if piece.kind == "marked") == text[100:120] + text[590:599]
        assert sum(len(piece.text) for piece in cut if piece.kind != "folded") < 600


def test_an_agent_of_200_turns_shows_each_message_once(ledger):
    entries = record(ledger, long_agent(200))
    with viewing() as viewer:
        pages = "".join(viewer.get("deliberation", id="d", page=number).text for number in range(1, 7))
        assert re.findall(r"Page (\d+) of the manual", pages) == list(map(str, range(1, 200)))
        assert "397 messages from earlier prompts" in words(viewer.get("deliberation", id="d", entry=entries[-3]))
        assert viewer.get("prompt", id="d", entry=entries[-3]).text.count('class="message') == 399


def test_a_history_in_one_growing_message_shows_only_its_new_end(ledger):
    start = " ".join(f"word{number}" for number in range(200))
    steps = [event("step", by="ana", text="Think.", prompt=start), answer("ana", prompt=f"{start} And so?")]
    record(ledger, [opening("observed", ("bo", "ana")), answer("bo", prompt=start), *steps])
    with viewing() as viewer:
        last = words(viewer.get("deliberation", id="d")).partition("Call 2")[2].partition(TEXTS["ana"])[0]
    assert "as in their previous prompt" in last and "And so?" in last and "word100" not in last


def test_a_stream_pages_through_all_its_ticks(ledger):
    entries = record(ledger, long_stream(90))
    with viewing() as viewer:
        pages = [viewer.get("deliberation", id="d", page=number).text for number in (1, 2, 3)]
        assert all(any(sayings(number)["seer"] in page for page in pages) for number in range(1, 91))
        assert viewer.marks("d", tick=90) == ["leak"]
    assert f"entry={entries[2]}#entry-{entries[2]}" in pages[2]
    assert 'href="#tick-' not in pages[0]
    assert "89 of 90" in pages[0]  # scout's wins


def test_two_participants_and_a_rerun_stand_side_by_side(ledger):
    quarter(ledger)
    with viewing() as viewer:
        both = marked(viewer.get("compare", id="personas-1", left="bo", right="cy"))
        assert both[1:3] == ["the one who pays", "a sceptic by trade"]
        assert f"Last time ana said: {TEXTS['ana']}" in marked(viewer.get("rerun", id="again"))
        assert viewer.marks("again")[-1] == "leak"
        assert "deliberation?id=first&amp;entry=4#entry-4" in viewer.get("deliberation", id="again").text
        assert "repeats no earlier run" in words(viewer.get("rerun", status=400, id="first"))


def test_a_leak_from_a_run_that_a_bundle_lacks_is_named_and_not_linked(ledger):
    quarter(ledger)
    cli("prove", "again", "-o", "again.json")
    with viewing("again.json") as viewer:
        page = viewer.get("deliberation", id="again")
    assert "which is not in this evidence" in words(page) and "id=first" not in page.text
    assert "sealed" not in words(page).partition("All findings")[0] and TEXTS["ana"][:40] in marked(page)[0]


def test_long_texts_are_compared_by_lines():
    lines = [f"line {number} has some words in it" for number in range(1000)]
    changed = ["first", *lines[1:-1], "last"]
    _, spans = differing("\n".join(lines), text := "\n".join(changed))
    assert [text[start:stop] for start, stop in spans] == ["first", "last"]
