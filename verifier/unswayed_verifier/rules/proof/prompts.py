"""Explains one prompt: its frame, which is an opening or a template, and then each further message."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.proof.approval import Compiled, Opening
from unswayed_verifier.rules.proof.frames import Kept, Prompt, fits, keeps_lines, keeps_patterns, only_pieces
from unswayed_verifier.rules.proof.lines import Line
from unswayed_verifier.rules.proof.pieces import Piece
from unswayed_verifier.rules.proof.readers import Reader
from unswayed_verifier.rules.proof.templates import Fills
from unswayed_verifier.rules.proof.tool_results import Awaited


@dataclass
class Account:
    """One way to explain a prompt. `unread` are the places of the further messages that it leaves over."""

    pieces: list[Piece] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)
    opening: Opening | None = None  # the approved one that frames it
    same: dict[str, str] = field(default_factory=dict)
    messages: set[int] = field(default_factory=set)  # the approved ones that it uses, by their places
    has_result: bool = False
    awaited: int = 0  # the calls whose results it does not explain
    frame: list[Line] | None = None  # the opening that frames it


class Setting(NamedTuple):
    """All that a prompt is held against. `first` is the panel's first opening, if the reader may get that."""

    name: str | None
    reader: Reader
    first: list[Line] | None
    templates: Compiled | None
    openings: list[Opening]  # the approved ones that are for this reader
    fills: Fills
    awaited: Awaited


def as_the_first_opening(prompt: Prompt, setting: Setting, briefs: list[str]) -> Account | None:
    """Rule 2. `briefs` are those that the first opening may hold, in whose place others may stand."""
    first, allowed = setting.first, setting.fills.allowed
    if first is None:
        return None
    if prompt.lines == first:
        return Account(frame=first)
    for frame in (first, _without(first, briefs)) if allowed else ():
        kept = keeps_lines(prompt, frame, allowed)
        if kept and (account := _with_pieces_alone(prompt, kept, setting)) and account.pieces:
            return replace(account, frame=frame)
    return None


def _without(frame: list[Line], briefs: list[str]) -> list[Line]:
    for brief in sorted(briefs, key=len, reverse=True):
        frame = [line._replace(text=line.text.replace(brief, "", 1)) for line in frame]
    return [line for line in frame if line.text]


def as_an_approved_opening(prompt: Prompt, setting: Setting, candidates: list[Opening]) -> Account | None:
    """Rule 3."""
    for opening, kept in _approved_frames(prompt, setting, candidates, is_later=False):
        if account := _with_pieces_alone(prompt, kept, setting):
            account.opening, account.same = opening, kept.same
            return account
    return None


def _with_pieces_alone(prompt: Prompt, kept: Kept, setting: Setting) -> Account | None:
    pieces = list(kept.pieces)
    for place in kept.further:
        found = only_pieces(prompt.lines[place], setting.fills.allowed)
        if found is None:
            return None
        pieces += found
    return Account(pieces)


def _approved_frames(
    prompt: Prompt, setting: Setting, candidates: list[Opening], *, is_later: bool
) -> Iterator[tuple[Opening, Kept]]:
    """An approval that lists no tools at all leaves them to rule 2: they must be those of the panel's first opening."""
    tools = [line for line in prompt.lines if line.role == "tools"]
    leaves_tools = setting.templates is not None and not setting.templates.lists_tools
    if leaves_tools and _tools(tools, is_later) != _tools(setting.first or [], is_later):
        return
    for opening in candidates:
        patterns = [one for one in opening.patterns if not (is_later and _is_tool_choice(one.role, one.name))]
        if kept := keeps_patterns(prompt, patterns, setting.fills):
            if leaves_tools and not is_later:
                kept.further = [place for place in kept.further if prompt.lines[place].role != "tools"]
            yield opening, kept


def _is_tool_choice(role: str, name: str | None) -> bool:
    """Frameworks force a call on the first turn alone, so a later prompt need not keep this."""
    return role == "tools" and name is not None


def _tools(lines: list[Line], is_later: bool) -> list[Line]:
    return [line for line in lines if line.role == "tools" and not (is_later and line.name is not None)]


def as_a_later_prompt(prompt: Prompt, setting: Setting, *, adds_on: bool) -> Account | None:
    """The first account that leaves nothing over, or else the one that leaves least. None if it keeps no frame.

    A prompt that `adds_on` to the conversation so far, as a notice does, needs no frame.
    """
    best = None
    for opening, kept in _frames(prompt, setting, adds_on=adds_on):
        account = further_messages(prompt, kept.further, setting)
        account.opening, account.pieces = opening, [*kept.pieces, *account.pieces]
        if not account.unread:
            return account
        if best is None or len(account.unread) < len(best.unread):
            best = account
    return best


def _frames(prompt: Prompt, setting: Setting, *, adds_on: bool) -> Iterator[tuple[Opening | None, Kept]]:
    if adds_on:
        yield None, Kept(list(range(len(prompt.lines))))
        return
    for frame in setting.reader.frames:
        frame = [line for line in frame if not _is_tool_choice(line.role, line.name)]
        if kept := keeps_lines(prompt, frame) or keeps_lines(prompt, frame, setting.fills.allowed):
            yield None, kept
    yield from _approved_frames(prompt, setting, setting.openings, is_later=True)


def further_messages(prompt: Prompt, places: list[int], setting: Setting) -> Account:
    """One more copy of a message is a new message. Otherwise a peer could point at one, by having it repeated."""
    account, awaited, known = Account(), setting.awaited.copy(), setting.reader.known
    copies = Counter(prompt.lines[place] for place in set(range(len(prompt.lines))).difference(places))
    for place in places:
        line = prompt.lines[place]
        copies[line] = count = copies.get(line, 0) + 1
        if count > known.get(line, 0) and not _explain(line, prompt.messages[place], setting, awaited, account):
            account.unread.append(place)
    account.awaited = len(awaited)
    return account


def _explain(line: Line, message: Message, setting: Setting, awaited: Awaited, account: Account) -> bool:
    """Notes in the account what a new message rests on."""
    fills = setting.fills
    if line.role == "assistant" and line.name in (None, setting.name) and fills.is_own(line.text):
        return True
    if pieces := only_pieces(line, fills.allowed):
        account.pieces += pieces
        return True
    if line.role == "tool" and awaited.take(line.name):
        account.has_result = True
        return True
    fills = replace(fills, awaits_result=awaited.only_sources)
    for number, pattern in enumerate(setting.templates.messages if setting.templates else ()):
        if found := fits(pattern, line, message, fills):
            account.messages.add(number)
            account.pieces += found.pieces
            account.has_result |= found.has_result and awaited.take(None)
            return True
    return False
