"""Seats for calls whose log gives no name, or one name to several agents. Calls come in the order of their starts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from unswayed.capture.shown import INSTRUCTING
from unswayed.format.vocabulary import Message
from unswayed.importers.calls.call import Call

_NUMBERED = re.compile(r" #[0-9]+\Z")


def is_named(participant: str, names: Collection[str]) -> bool:
    """Letter case aside. A name also covers those who were numbered for sharing it, as "reviewer #2"."""
    spellings = (participant.casefold(), _NUMBERED.sub("", participant.casefold()))
    return any(name.casefold() in spellings for name in names)


def number_instances(calls: list[Call]) -> None:
    """Two agents under one name are two participants."""
    instances: dict[str, dict[str, int]] = defaultdict(dict)
    for call in calls:
        if call.by and call.instance:
            numbers = instances[call.by]
            numbers.setdefault(call.instance, len(numbers) + 1)
    for call in calls:
        if call.instance and len(instances[call.by]) > 1:
            call.by = f"{call.by} #{instances[call.by][call.instance]}"


def name_by_conversation(calls: list[Call]) -> None:
    """A call that goes on with no earlier conversation is someone new, so that G1 judges its answer."""
    latest: dict[tuple[Message, ...], dict[str, Call]] = defaultdict(dict)  # by opening, then by name
    issuers: dict[str, Call] = {}
    continued: set[str] = set()
    counts: Counter[str] = Counter()
    for call in calls:
        replied = next((place for place, message in enumerate(call.messages) if message.role == "assistant"), None)
        alike = latest[tuple(call.messages[:replied])]
        earlier = _continued_by_id(call, issuers)
        if not earlier and replied is not None:
            earlier = [one for one in alike.values() if _may_precede(one, call, one.by in continued)]
        if earlier:
            call.by = max(earlier, key=lambda one: _fit(one, call)).by
            continued.add(call.by)
        else:
            model = call.model or (call.reply and call.reply.model) or "agent"
            counts[model] += 1
            call.by = f"{model} #{counts[model]}"
        alike[call.by] = call
        issuers |= dict.fromkeys(call.reply.issued if call.reply else (), call)


def _continued_by_id(call: Call, issuers: dict[str, Call]) -> list[Call]:
    """The calls to tools whose ids it hands back. One that goes on from an answer may be anyone's."""
    handed_back = [issuers[item.hash] for item in (call.shown.opaque if call.shown else ()) if item.hash in issuers]
    return [one for one in handed_back if not one.is_final and _instructions(one) == _instructions(call)]


def _instructions(call: Call) -> list[Message]:
    return [message for message in call.messages if message.role in INSTRUCTING]


def _may_precede(earlier: Call, call: Call, was_continued: bool) -> bool:
    """The same prompt again is a retry, unless it is a first one that holds a worked example."""
    return len(earlier.messages) < len(call.messages) or (was_continued and earlier.messages == call.messages)


def _fit(earlier: Call, call: Call) -> tuple[bool, bool, bool]:
    """The greatest for the call that this one most likely goes on with or repeats."""
    said = [message.content for message in call.messages if message.role == "assistant"]
    texts = [earlier.choice.text, *(part.text for part in earlier.choice.calls)]
    is_quoted = any(text in turn for text in texts if text for turn in said)
    is_shorter = len(earlier.messages) < len(call.messages)
    return is_quoted, is_shorter and not earlier.is_final, not is_shorter
