"""Puts blanks into one message where the record shows what fills them: own and allowed outputs, times and ids."""

import json
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from unswayed.drafting.templates import literal
from unswayed.format.record import Record
from unswayed_verifier.approving.tokens import Tokens
from unswayed_verifier.rules.proof.lines import is_punctuation, squeezed
from unswayed_verifier.rules.proof.narrow_blanks import is_random_id
from unswayed_verifier.rules.proof.templates import Fills

_MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm]\b)?(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}T)\b)?(?: ?[-+]\d\d:?\d\d)?"
_DATE = (
    rf"\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    rf"(?:{_MONTH} +\d\d?(?:st|nd|rd|th)?,? (?:\d\d:\d\d:\d\d )?\d{{4}}|\d\d? {_MONTH},? \d{{4}})"
)
_TIME = re.compile(rf"\b(?=[0-9A-Z])(?:{_DATE})(?:(?:T|,? |,? at ){_CLOCK})?", re.ASCII)
_YEAR = re.compile("20[0-9][0-9]")
_MAY_BE_AN_ID = re.compile(r"(?<![\w-])(?=[A-Za-z_-]*+[0-9])[\w-]{8,80}+", re.ASCII)
_OWN_PREFIX = re.compile("[A-Za-z]+[_-]")
_TELLING = 24  # characters from which an output in a message is no chance
_RECENT = 8  # of the reader's own outputs, which a new message may hold


class Blanked(NamedTuple):
    start: int
    stop: int
    kind: str


def with_blanks(text: str, blanks: Sequence[Blanked]) -> str:
    """A template. Of two blanks that overlap, the one that starts first stands."""
    parts, done = [], 0
    for start, stop, kind in sorted(blanks, key=lambda blank: (blank.start, -blank.stop)):
        if start >= done:
            parts += [literal(text[done:start]), f"{{{{{kind}}}}}"]
            done = stop
    return "".join([*parts, literal(text[done:])])


def times_and_ids(text: str) -> list[Blanked]:
    """Whatever looks like one. The caller knows which of them vary."""
    found = [Blanked(*match.span(), "time") for match in _TIME.finditer(text)] if _YEAR.search(text) else []
    for match in _MAY_BE_AN_ID.finditer(text):
        prefix = _OWN_PREFIX.match(match[0])
        if prefix and is_random_id(match[0][prefix.end() :]) and not is_random_id(match[0]):
            found.append(Blanked(match.start() + prefix.end(), match.end(), "id"))
        elif is_random_id(match[0]):
            found.append(Blanked(*match.span(), "id"))
    return found


def own_outputs(text: str, outputs: Sequence[Record], fills: Fills) -> Iterator[Blanked]:
    """`outputs` are the reader's, before this prompt. A short one counts only between braces."""
    for output in outputs[-_RECENT:]:
        own = (output.content.text or "").strip()
        spellings = {own, json.dumps(own)[1:-1], json.dumps(own, ensure_ascii=False)[1:-1], repr(own)[1:-1]}
        for spelling in spellings if len(own) >= _TELLING or own == text.strip() or f"\n{own}\n" in f"{text}\n" else ():
            if own and (start := text.rfind(spelling)) >= 0:
                yield Blanked(start, start + len(spelling), "own")
    if any((output.content.text or "").lstrip().startswith("{") for output in outputs[-_RECENT:]):
        yield from (Blanked(*span, "own") for span in _braces(text) if fills.is_own(squeezed(text[slice(*span)])))


def _braces(text: str) -> Iterator[tuple[int, int]]:
    opened: list[int] = []
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened and (start := opened.pop()) >= 0 and len(opened) < _RECENT:
            yield start, brace.end()


def allowed_outputs(text: str, fills: Fills, first_opening: Container[str]) -> Iterator[Blanked]:
    """Each row of them. A short one that the panel's first opening has too is a choice or a word there."""
    tokens, token = Tokens(text), 0
    while token < len(tokens.all):
        start, stop = tokens.offsets[token], None
        if not is_punctuation(tokens.all[token][0]):
            pieces, ends = fills.allowed.run(tokens.squeezed, start)
            stop = tokens.at(ends[-1].start) if pieces else None
        row = "" if stop is None else tokens.between(token, stop)
        if stop is None or (len(row) < _TELLING and row in first_opening):
            token += 1
            continue
        yield Blanked(*_with_its_punctuation(text, tokens.spans[token][0], tokens.spans[stop - 1][1]), "allowed")
        token = stop


def _with_its_punctuation(text: str, start: int, stop: int) -> tuple[int, int]:
    """A full stop or a quotation mark that touches it, but no tag."""
    while start > 0 and is_punctuation(text[start - 1]) and text[start - 1] not in ">:":
        start -= 1
    while stop < len(text) and is_punctuation(text[stop]) and text[stop] != "<":
        stop += 1
    return start, stop
