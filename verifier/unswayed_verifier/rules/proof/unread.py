"""Unread text in words: the passage to read, which is the difference where a message nearly fits."""

import difflib
import re
from itertools import islice

from unswayed.common.printable import one_line
from unswayed.drafting.templates import BLANK
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.entries import messages_of
from unswayed_verifier.rules.proof.lines import role_of, squeezed
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.results import Told
from unswayed_verifier.rules.text.comparing import alike_at_the_ends
from unswayed_verifier.rules.text.quoting import shortened, word_edge
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.rules.view import View, at_place, quote

APPROVE_HINT = "Read it and, if no panellist can have steered it, approve it once with `unswayed approve`"
_CALLS_HINT = "Record a `step` with its `tool` for each result, and then approve that tool as a source"
_FIRST_HINT = "Log it before anyone answers, or approve it with an `outside` blank"
_TOKEN = re.compile(r"\{\{[^{}]*\}\}|\w+|\S")
_MOST_TOKENS = 2000  # to look for the difference among
_ROLES = {"tool": "a tool's result", "tools": "a tool on offer", "assistant": "an assistant's turn"}


def told_of(view: View, reading: Reading) -> Told:
    record = reading.record
    where = f"{'a notice' if record.kind == 'notice' else 'the prompt'} ({at_place(record)})"
    after = "after the first reply" if view.chain.stream else "after a peer had spoken"
    if reading.is_untimed:
        after = "perhaps after a peer had spoken, since the file has no times and --in-order was not given"
    if reading.blamed is record:
        return Told(f"{where} is the first, and came {after}. So it cannot say what `{{{{same}}}}` is", _FIRST_HINT)
    if reading.blamed is not None:
        whose = "the first prompt" if view.chain.stream else f"{view.name(reading.blamed.seat)}'s first prompt"
        fits = "fits" if reading.misfit == "others" else "may fit"
        what = f"{whose} ({at_place(reading.blamed)}) fits no approved opening, and all must, though {where} {fits} one"
        return Told(what, APPROVE_HINT)
    if not reading.unread:
        return Told(f"{where} came {after}, and {_what_it_lacks(view, reading)}", APPROVE_HINT)
    message, more = reading.unread[0], len(reading.unread) - 1
    # A tally or a summary gives away what is sealed without repeating it.
    excerpt = None if view.sealed else view.recorded_excerpt(record, message.content, difference(message, reading))
    what = f"{where} came {after}, and {_ROLES.get(message.role, 'its text')} is unread{quote(excerpt)}"
    what += f", as {'is' if more == 1 else 'are'} {more:,} more" if more else ""
    return Told(what, _CALLS_HINT if _lacks_its_call(reading) else APPROVE_HINT, excerpt)


def _lacks_its_call(reading: Reading) -> bool:
    """Whether it has a tool's result that no source could explain."""
    results = sum(message.role == "tool" for message in reading.unread) if reading.misfit == "further" else 0
    return results > (reading.awaited if reading.tools else 0)


def _what_it_lacks(view: View, reading: Reading) -> str:
    frame = "the approved opening" if reading.is_template else "the first prompt"
    has = {squeezed(message.content) for message in messages_of(reading.record)}
    missing = (one for one in reading.expected if squeezed(one.content) not in has and not BLANK.search(one.content))
    if message := next(missing, None):
        shown = "" if view.sealed else f': "{shortened(one_line(message.content), 120)}"'
        return f"it lacks a message of {frame}{shown}"
    return f"its messages are not those of {frame} in their order"


def difference(message: Message, reading: Reading) -> Span:
    """The part of an unread message that the nearest of the expected ones lacks. All of it if none is near."""
    text = message.content
    whole = (len(text) - len(text.lstrip()), len(text.rstrip()))
    rivals = [one.content for one in reading.expected if role_of(one.role) == role_of(message.role)]
    if not rivals:
        return whole
    (head, tail), nearest = max(((alike_at_the_ends(text, one), one) for one in rivals), key=lambda pair: sum(pair[0]))
    start, stop = word_edge(text, head, -1), word_edge(text, len(text) - tail, 1)
    if reading.is_template and "{{" in nearest:
        start, stop = _beyond_the_blanks(nearest, text) or (start, stop)
    passage = text[start:stop]
    if not passage.strip():  # something was left out
        return whole
    return start + len(passage) - len(passage.lstrip()), start + len(passage.rstrip())


def _beyond_the_blanks(template: str, text: str) -> Span | None:
    """The first words that differ where the template has no blank."""
    theirs, ours = _TOKEN.findall(template), list(islice(_TOKEN.finditer(text), _MOST_TOKENS))
    if len(theirs) + len(ours) >= _MOST_TOKENS:
        return None
    changes = difflib.SequenceMatcher(None, theirs, [token[0] for token in ours]).get_opcodes()
    for change, first, last, start, stop in changes:
        if change in ("insert", "replace") and not any(map(BLANK.fullmatch, theirs[first:last])):
            return ours[start].start(), ours[stop - 1].end()
    return None
