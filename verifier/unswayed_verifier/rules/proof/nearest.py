"""The frame that is nearest to an unread prompt, so that a person reads only what differs. No verdict rests on it."""

from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.proof.approval import Opening
from unswayed_verifier.rules.proof.frames import Prompt, fits
from unswayed_verifier.rules.proof.lines import Line
from unswayed_verifier.rules.proof.prompts import Setting, further_messages
from unswayed_verifier.rules.proof.readings import Reading


def note_nearest_frame(reading: Reading, prompt: Prompt, setting: Setting, opening: Prompt | None) -> None:
    """That is the `opening` which it should have kept, or else a template."""
    reading.misfit = "frame"
    places = list(range(len(prompt.lines)))
    if not reading.is_opening:
        places = further_messages(prompt, places, setting).unread
    reading.expected = opening.messages if opening else []
    lines = set(opening.lines if opening else ())
    left = [place for place in places if prompt.lines[place] not in lines]
    for template in setting.openings:
        unfit = [place for place in places if not _fits_any(template, prompt, place, setting, lines)]
        if len(unfit) < len(left) or (len(unfit) == len(left) and not reading.is_template):
            left, reading.is_template = unfit, True
            reading.expected = [Message(one.role, one.text, one.name) for one in template.patterns]
    reading.unread = [prompt.messages[place] for place in left]


def _fits_any(template: Opening, prompt: Prompt, place: int, setting: Setting, first: set[Line]) -> bool:
    line, message = prompt.lines[place], prompt.messages[place]
    if line.role == "tools" and setting.templates and not setting.templates.lists_tools:
        return line in first
    return any(fits(pattern, line, message, setting.fills) for pattern in template.patterns)
