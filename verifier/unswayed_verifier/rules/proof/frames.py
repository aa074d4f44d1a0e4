"""Whether a prompt keeps a frame: the messages of an opening or of a template, all of them and in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.proof.lines import Line, core
from unswayed_verifier.rules.proof.pieces import Allowed, Piece
from unswayed_verifier.rules.proof.templates import Fills, Fit, Pattern, fit

T = TypeVar("T", Line, Pattern)


class Prompt(NamedTuple):
    """Its messages, and the line of each."""

    messages: list[Message]
    lines: list[Line]


@dataclass
class Kept:
    """`further` are the places of the prompt's other messages."""

    further: list[int] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    same: dict[str, str] = field(default_factory=dict)


def keeps_lines(prompt: Prompt, frame: Sequence[Line], allowed: Allowed | None = None) -> Kept | None:
    """With `allowed`, pieces may have been put into the frame's messages."""

    def matches(line: Line, place: int) -> Fit | None:
        found = prompt.lines[place]
        if found == line:
            return Fit()
        pieces = allowed.put_into(line.text, found.text) if allowed and found[:2] == line[:2] else None
        return Fit(pieces) if pieces else None

    return _keeps(prompt, frame, matches)


def keeps_patterns(prompt: Prompt, frame: Sequence[Pattern], fills: Fills) -> Kept | None:
    if fills.binds_same:  # what one message binds holds for the next, but not for another frame
        fills = replace(fills, same=dict(fills.same))

    def matches(pattern: Pattern, place: int) -> Fit | None:
        found = fits(pattern, prompt.lines[place], prompt.messages[place], fills)
        fills.same.update(found.same if found else {})
        return found

    kept = _keeps(prompt, frame, matches)
    return kept and Kept(kept.further, kept.pieces, fills.same)


def _keeps(prompt: Prompt, frame: Sequence[T], matches: Callable[[T, int], Fit | None]) -> Kept | None:
    """Each of the frame's messages takes the first of the prompt's that it can."""
    kept, done = Kept(), 0
    for place in range(len(prompt.lines)):
        if done == len(frame):
            kept.further += range(place, len(prompt.lines))
            break
        if found := matches(frame[done], place):
            kept.pieces += found.pieces
            done += 1
        else:
            kept.further.append(place)
    return kept if done == len(frame) else None


def fits(pattern: Pattern, line: Line, message: Message, fills: Fills) -> Fit | None:
    """A template without a `name` fits a message without one, a tool's result, and a piece under its author's name."""
    if line.role != pattern.role or pattern.name not in (None, line.name):
        return None
    found = fit(pattern, line.text, message.content, fills)
    if found and line.name != pattern.name and line.role != "tool" and not _is_an_authors(line.name, found.pieces):
        return None
    return found


def only_pieces(line: Line, allowed: Allowed) -> list[Piece] | None:
    """The pieces of a message that holds nothing else."""
    if not allowed:
        return None
    pieces, ends = allowed.run(line.text, 0)
    is_all = pieces and len(line.text) in ends[-1]
    return pieces if is_all and (line.name is None or _is_an_authors(line.name, pieces)) else None


def _is_an_authors(name: str | None, pieces: list[Piece]) -> bool:
    return any(core(name or "") in piece.names for piece in pieces)
