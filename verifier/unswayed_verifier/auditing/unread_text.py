"""The text that a person has yet to read, with each distinct passage once. Pure."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.entries import messages_of
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.lines import role_of, squeezed
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.proof.unread import difference, told_of
from unswayed_verifier.rules.text.comparing import alike_at_the_ends
from unswayed_verifier.rules.text.quoting import word_edge


class Place(Struct, frozen=True):
    """A prompt or a notice, and who got it. A stream's reader has no name."""

    entry: int
    participant: str | None


class Unread(Struct):
    """One message is `before + passage + after`.

    Where it nearly fits the opening or the template that `differs_from` names, `passage` is the difference.
    If it only drops some words of the opening, `left_out` has those. `tools` are those whose result it may be.
    """

    role: str
    name: str | None
    before: str
    passage: str
    after: str
    differs_from: Literal["opening", "template"] | None
    left_out: str | None
    tools: list[str]
    places: list[Place]


class ToRead(Struct):
    """`reasons` are sentences on the prompts that are unread for more than their words: one lacks a message, say."""

    passages: list[Unread] = []
    reasons: list[str] = []


def to_read(case: Case) -> ToRead:
    view = case.view
    if view.sealed:
        return ToRead()  # a tally or a summary gives away a sealed answer without repeating it
    readings = _unread_readings(case)
    listed = {reading.record.number for reading in readings if reading.unread}
    passages, reasons = _Passages(case), []
    for reading in readings:
        blamed = reading.blamed
        if blamed is None and reading.unread:
            passages.add(reading, reading.unread)
        elif blamed is None:
            reasons.append(told_of(view, reading).what)
        elif blamed.number not in listed:
            # It may need no approval itself, but no other opening counts as approved until it is.
            listed.add(blamed.number)
            reasons.append(told_of(view, reading).what)
            passages.add(Reading(blamed, blamed.seat), messages_of(blamed))
    return ToRead(passages.in_order(), reasons)


def _unread_readings(case: Case) -> list[Reading]:
    """Those behind an `unread` finding, in the order of the log."""
    distinct = {(reading.record.number, reading.reader): reading for reading in _behind_the_findings(case)}
    return [distinct[key] for key in sorted(distinct)]


def _behind_the_findings(case: Case) -> Iterator[Reading]:
    numbers = {record.index: record.number for record in case.view.records}
    blind = {one.answer.index: one for one in case.blind}
    for finding in case.judgement.findings:
        if finding.code == "unread" and finding.rule == "G1":
            yield from blind[finding.entry].unread
        elif finding.code == "unread":
            yield from (reading for reading in case.proof.readings[numbers[finding.entry]] if reading.misfit)


class _Passages:
    def __init__(self, case: Case) -> None:
        self._chain = case.view.chain
        self._by_message: dict[Message, Unread] = {}
        self._by_wording: dict[tuple[str, str], Unread] = {}

    def add(self, reading: Reading, messages: list[Message]) -> None:
        place = Place(reading.record.index, None if self._chain.stream else self._chain.names[reading.reader])
        for message in messages:
            if message not in self._by_message:
                found = _marked(message, reading)
                self._by_message[message] = self._by_wording.setdefault(_wording(found), found)
            places = self._by_message[message].places
            if place not in places[-1:]:
                places.append(place)

    def in_order(self) -> list[Unread]:
        return list(self._by_wording.values())


def _marked(message: Message, reading: Reading) -> Unread:
    text, (start, stop) = message.content, difference(message, reading)
    before, passage, after = text[:start], text[start:stop], text[stop:]
    found = Unread(message.role, message.name, before, passage, after, None, _left_out(message, reading), [], [])
    if found.before.strip() or found.after.strip():
        found.differs_from = "template" if reading.is_template else "opening"
    if message.role == "tool":
        found.tools = [message.name] if message.name else sorted(reading.tools)
    return found


def _left_out(message: Message, reading: Reading) -> str | None:
    """A peer may steer a prompt by what it drops, such as an option, and no mark in the prompt can show that."""
    text = message.content
    for rival in [] if reading.is_template else reading.expected:
        head, tail = alike_at_the_ends(text, rival.content)
        if role_of(rival.role) == role_of(message.role) and head + tail == len(text):
            whole = rival.content
            return whole[word_edge(whole, head, -1) : word_edge(whole, len(whole) - tail, 1)].strip() or None
    return None


def _wording(unread: Unread) -> tuple[str, str]:
    """Only the first difference from a template is marked, so there the rest of the message counts too."""
    text = unread.before + unread.passage + unread.after if unread.differs_from == "template" else unread.passage
    return role_of(unread.role), squeezed(text)
