"""Where someone's text has been copied to, so that erasing, withholding or sealing it takes the copies too."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from unswayed.format.content import NEVER_ERASED
from unswayed.format.record import Record
from unswayed_verifier.privacy.matcher import Likeness, Matcher

Field = tuple[int, str]  # an entry's number, and one of its fields
OWN_WORDS = ("answer", "attempt", "step", "remark", "synthesis", "review")
_TEXT = ("text", "reason", "outcome", "caveat", "prompt_gap", "cancelled", "override")
_ABOUT_THE_PROMPT = ("prompt", "prompt_gap", "caveat")
_JSON = ("details", "run", "addresses", "templates")


class Copies(NamedTuple):
    passed_on: set[Field]  # prompts, notices and the like
    quoted: set[Field]  # what others said themselves


def searchable(record: Record) -> Iterator[tuple[str, str]]:
    """Each field at hand that could hold a copy, and could be taken out, as one text."""
    for field in () if record.kind in NEVER_ERASED else record.openings:
        value = getattr(record.content, field, None)
        if field == "prompt" and isinstance(value, list):
            yield field, "\n".join(f"{message.name or ''}\n{message.content}" for message in value)
        elif field == "prompt" or field in _TEXT:
            yield field, value or ""
        elif field in _JSON:
            yield field, msgspec.json.encode(value).decode()


def messages_of(record: Record) -> list[str]:
    """The texts of a prompt or of a notice, as far as they are at hand."""
    prompt = record.content.text if record.kind == "notice" else record.content.prompt
    if isinstance(prompt, str):
        return [prompt]
    return [message.content for message in prompt or ()]


def copies_of(outputs: Sequence[Record], records: Sequence[Record], matcher: Matcher) -> Copies:
    """A prompt or a notice is taken on any likeness. Other fields need a certain one."""
    copies = Copies(set(), set())
    own = {output.number for output in outputs}
    for record in records[1:] if outputs else ():
        for field, text in searchable(record):
            if record.number in own and field not in _ABOUT_THE_PROMPT:
                continue
            likeness = matcher.likeness(text, record.number)
            if field == "prompt" or record.kind == "notice":
                if likeness is not Likeness.NONE:
                    copies.passed_on.add((record.number, field))
            elif likeness is Likeness.CERTAIN:
                fate = copies.quoted if record.kind in OWN_WORDS else copies.passed_on
                fate.add((record.number, field))
    return copies
