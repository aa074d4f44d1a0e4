"""The completion of one tick: tagged candidates, then a selection.

    [voice: world-model] The backup finished at two.
    [voice: critic] Nobody has tried restoring it.
    selected: critic - An untested backup is no backup.

Letter case, spacing, line ends and Markdown emphasis do not matter. The reason follows a dash, colon or comma, or
stands on the next line. A leading block of reasoning is no part of the completion. Two tags of one voice make one
candidate, and an empty candidate does not count. A line of a candidate that starts with `selected:` but names no voice,
as in a quoted log, is part of that candidate.
"""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unswayed.common.folding import category, has_content
from unswayed.format.names import fold_voice

_PAD = r"[\s*_`]{0,20}"
_LINE_PAD = r"(?:[^\S\n]|[*_`]){0,20}"
_BULLET = r"(?:[^\S\n]|[*_`>#+-]|[0-9]{1,2}[.)]){0,20}"
TAG = re.compile(rf"\[{_PAD}voice{_PAD}[:：](?P<voice>[^\[\]\n]{{1,240}})\]", re.IGNORECASE)
_MARK = re.compile(
    rf"{TAG.pattern}|^{_BULLET}selected{_LINE_PAD}[:：](?P<selection>[^\n]*)", re.IGNORECASE | re.MULTILINE
)
_EDGE = " \t\n*_`"
_BEFORE_REASON = _EDGE + "-‐‑‒–—―−:,;.：，。"
_SEPARATOR = re.compile(r"[-‐‑‒–—―−:,;.(：，。\s]|$")
_LONGEST_NAME = 260  # characters, with emphasis
_TAGGED_NAME = re.compile(rf"^{_PAD}\[(?:{_PAD}voice{_PAD}:)?([^\]]{{1,240}})\]", re.IGNORECASE)
_SECOND_NAME = re.compile(r"\s*(?:and|or|&|/|\+)\s*([^\s,:.]+)|,\s*([^\s,:.]+)\s*(?:$|[-–—:,.])", re.IGNORECASE)
_REST_OF_A_NAME = re.compile(r"(?:-[a_]+){1,9}\s*(?:$|[–—:,]|-\s)")  # in a text whose letters and digits are all `a`
_REASON_LABEL = re.compile(rf"^{_PAD}(?:[-–—]\s{{0,5}})?(?:reason{_PAD}:)?", re.IGNORECASE)
_MARKUP_LINE = re.compile(r"\s*<[^<>]*>\s*")

Spelling = dict[str, str]  # the roster's voices, by their folded names


@dataclass(frozen=True)
class Completion:
    candidates: dict[str, str]  # voice: text, in the order written; the roster's spelling where it has the voice
    parts: dict[str, list[str]]  # the same, with the text under each tag apart
    selected: str | None  # None unless exactly one selection names a candidate of the roster
    reason: str
    too_few: str | None  # what breaks V1
    unselected: str | None  # what breaks V2

    def fault(self, retired: Collection[str] = ()) -> str | None:
        """Why the completion is malformed, and so may be discarded; None if it is well-formed."""
        ghosts = [f"the retired voice {voice!r} speaks" for voice in self.among(retired)]
        return self.too_few or self.unselected or (ghosts[0] if ghosts else None)

    def among(self, voices: Collection[str]) -> list[str]:
        """Which of these voices speak, whether or not the roster has them."""
        spoken = set(map(fold_voice, self.candidates)) if voices else set()
        return sorted(voice for voice in voices if fold_voice(voice) in spoken)


class _Selection(NamedTuple):
    voice: str | None
    reason: str = ""


def split_reasoning(text: str) -> tuple[str, str]:
    """Separate a leading `<think>` block, whose opening tag a chat template may have written, from the reply."""
    before, closed, after = text.partition("</think>")
    if text.lstrip().startswith("<think>"):
        return before.lstrip().removeprefix("<think>"), after
    return (before, after) if closed and "<think>" not in before else ("", text)


def parse_completion(raw: str, roster: Sequence[str], *, quoting: bool = True) -> Completion:
    """Without `quoting`, every `selected:` line is a selection, as under rules 1."""
    text = re.sub(r"\r\n?", "\n", split_reasoning(raw)[1])
    spelling = {fold_voice(voice): voice for voice in roster}
    marks = list(_MARK.finditer(text))
    if quoting:
        marks = _without_quoted(marks, spelling)
    parts: dict[str, list[str]] = {}
    selections: list[tuple[str, str]] = []  # the rest of the line, and what follows it
    for mark, following in itertools.zip_longest(marks, marks[1:]):
        body = text[mark.end() : following.start() if following else None]
        if mark["voice"] is None:
            selections.append((mark["selection"], body))
        elif has_content(body := _trim(body)):
            written = mark["voice"].strip(_EDGE)
            parts.setdefault(spelling.get(fold_voice(written), written), []).append(body)
    listed = [voice for voice in spelling.values() if voice in parts]
    too_few = None if len(listed) > 1 else f"it has {len(listed)} of the two candidates needed from the roster"
    selection, unselected = _Selection(None), None
    if len(selections) != 1:
        unselected = f"it has {len(selections)} `selected:` lines, not one"
    elif (written_selection := _selection(*selections[0], spelling)).voice not in listed:
        unselected = "its selection names no candidate"
    else:
        selection = written_selection
        unselected = None if any(map(_is_letter_or_digit, selection.reason)) else "its selection gives no reason"
    candidates = {voice: "\n".join(texts) for voice, texts in parts.items()}
    return Completion(candidates, parts, selection.voice, selection.reason, too_few, unselected)


def _without_quoted(marks: list[re.Match[str]], spelling: Spelling) -> list[re.Match[str]]:
    """Leave out the `selected:` lines that stand in a candidate and name no voice, unless that leaves none."""
    lines = [mark for mark in marks if mark["voice"] is None]
    if len(lines) < 2:
        return marks
    foreign = {line for line in lines if line["selection"].strip(_EDGE) and not _named(line["selection"], spelling)[0]}
    if len(foreign) == len(lines):
        return marks
    kept: list[re.Match[str]] = []
    for mark in marks:
        in_a_candidate = bool(kept) and kept[-1]["voice"] is not None
        if not (in_a_candidate and mark in foreign):
            kept.append(mark)
    return kept


def _trim(body: str) -> str:
    """A candidate without the emphasis around its tag, or the list marker that belongs to the next tag."""
    head, newline, last = body.rpartition("\n")
    if newline and re.fullmatch(r"(?:[\s*_`>#+-]|[0-9]{1,2}[.)]){0,20}", last):
        body = head
    return body.strip(_EDGE).removeprefix(":").strip(_EDGE)


def _selection(line: str, following: str, spelling: Spelling) -> _Selection:
    later_lines = [one for one in following.split("\n") if one.strip(_EDGE) and not _MARKUP_LINE.fullmatch(one)]
    if not line.strip(_EDGE) and later_lines:
        line = later_lines.pop(0)
    voice, rest = _named(line, spelling)
    # "critic and prediction" names two voices, and "critic-in-chief" another one.
    second = _SECOND_NAME.match(rest)
    if second and fold_voice(second[1] or second[2]) in spelling:
        return _Selection(None)
    if rest.startswith("-") and _REST_OF_A_NAME.match("".join("a" if _is_letter_or_digit(c) else c for c in rest)):
        return _Selection(None)
    reason = rest.lstrip(_BEFORE_REASON).rstrip(_EDGE) or (later_lines[0] if later_lines else "")
    return _Selection(voice, _REASON_LABEL.sub("", reason).strip(_EDGE))


def _named(line: str, spelling: Spelling) -> tuple[str | None, str]:
    """The voice that a line starts with, and the rest of the line. `critic-2` wins over `critic`."""
    line = _TAGGED_NAME.sub(r"\1 ", line)
    found: tuple[str | None, str] = (None, "")
    for cut in _SEPARATOR.finditer(line):
        if cut.start() > _LONGEST_NAME:
            break
        if voice := spelling.get(fold_voice(line[: cut.start()])):
            found = (voice, line[cut.start() :])
    return found


def _is_letter_or_digit(character: str) -> bool:
    return category(character)[0] in "LN"
