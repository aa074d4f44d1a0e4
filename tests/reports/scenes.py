"""Deliberations that are hard to report on well."""

from panels import QUESTION, TEXTS, answer, event, opening, record, sayings, stream, tick, with_id
from reports.recorded import ANA, panel

LONG_NAMES = [f"senior-compliance-reviewer-claude-sonnet-temperature-{heat}" for heat in ("0.2", "0.7", "1.0")]


def own_words(number):
    return " ".join(f"word{number}x{place}" for place in range(14))


def long_names(ledger, id="long"):
    first, second, third = LONG_NAMES
    opened = panel(ledger, id, LONG_NAMES, question="Which queue?\n" * 40)
    opened.answer(first, ANA, prompt=QUESTION)
    opened.answer(second, TEXTS["bo"], prompt="Some context.\n\n\n" * 30 + ANA)
    opened.answer(third, TEXTS["cy"], prompt=f"{ANA}\n{TEXTS['bo']}")
    opened.lock_and_reveal()
    return id


def crowd(ledger, size, leaks, id="crowd"):
    """`leaks` gives, by a viewer's number, the numbers of those whose answers are in their prompt."""
    names = [f"member {number}" for number in range(size)]
    opened = panel(ledger, id, names)
    for number, name in enumerate(names):
        opened.ask(name, "\n".join([QUESTION, *map(own_words, leaks.get(number, ()))]))
        opened.answer(name, own_words(number))
    opened.lock_and_reveal()
    return id


def breach(ledger, id="breach"):
    """cy may see bo, and is shown ana too."""
    events = [
        opening("graph", edges=[["ana", "bo"], ["bo", "cy"]]),
        answer("ana"),
        answer("bo", prompt=TEXTS["ana"]),
        answer("cy", prompt=f"{TEXTS['ana']}\n\n{TEXTS['bo']}"),
        event("close"),
    ]
    record(ledger, with_id(id, events))
    return id


def long_stream(ledger, id="stream", length=70):
    """A loser of tick 2 comes back in tick 7, and a voice is retired after tick 12."""
    events = [stream()]
    for number in range(1, length + 1):
        voices = ("scout", "critic", "seer") if number <= 12 else ("scout", "critic")
        prompt = f"Earlier: {sayings(2)['seer']}" if number == 7 else "What next?"
        events.append(tick(sayings(number, voices), voices[number % 2], prompt))
        if number == 12:
            events.append(event("retirement", voice="seer", decision="retire", reason="No wins."))
    record(ledger, with_id(id, [*events, event("close")]))
    return id


def staged(ledger, id="staged"):
    """Each first answer is blind, and bo's last is not."""
    events = [
        opening("observed", ("ana", "bo")),
        answer("ana"),
        answer("bo", "Search for queue benchmarks"),
        answer("bo", prompt=TEXTS["ana"], round=2),
        event("close"),
    ]
    record(ledger, with_id(id, events))
    return id
