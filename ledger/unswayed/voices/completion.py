"""The completion of one tick: tagged candidates, then a selection.

    [voice: world-model] The backup finished at two.
    [voice: critic] Nobody has tried restoring it.
    selected: critic - An untested backup is no backup.

Letter case, spacing, line ends and Markdown emphasis do not matter. The reason follows a dash, colon or comma, or
stands on the next line. A leading block of reasoning is no part of the completion. Two tags of one voice make one
candidate, and an empty candidate does not count.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from unswayed.format.names import fold_voice

_PAD = r"[\s*_`]{0,20}"
_LINE_PAD = r"(?:[^\S\n]|[*_`]){0,20}"
_MARK = re.compile(
    rf"\[{_PAD}voice{_PAD}[:：](?P<voice>[^\[\]\n]{{1,240}})\]"
    rf"|^(?:[^\S\n]|[*_`>#+-]|[0-9]{{1,2}}[.)]){{0,20}}selected{_LINE_PAD}[:：](?P<selection>[^\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_EDGE = " \t\n*_`"
_SEPARATOR = re.compile(r"[-‐‑‒–—―−:,;.(：，。\s]|$")


@dataclass(frozen=True)
class Completion:
    candidates: dict[str, str]  # voice: text, in the order written; the roster's spelling where it has the voice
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


def split_reasoning(text: str) -> tuple[str, str]:
    """Separate a leading `<think>` block, whose opening tag a chat template may have written, from the reply."""
    before, closed, after = text.partition("</think>")
    if text.lstrip().startswith("<think>"):
        return before.lstrip().removeprefix("<think>"), after
    return (before, after) if closed and "<think>" not in before else ("", text)


def parse_completion(raw: str, roster: Sequence[str]) -> Completion:
    text = re.sub(r"\r\n?", "\n", split_reasoning(raw)[1])
    spelling = {fold_voice(voice): voice for voice in roster}
    marks = list(_MARK.finditer(text))
    parts: dict[str, list[str]] = {}
    selections: list[tuple[str, str]] = []
    for mark, stop in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        body = text[mark.end() : stop]
        if mark["voice"] is None:
            selections.append((mark["selection"], body))
        elif (body := _trim(body)) and any(char.isalnum() or unicodedata.category(char) == "So" for char in body):
            written = mark["voice"].strip(_EDGE)
            parts.setdefault(spelling.get(fold_voice(written), written), []).append(body)
    candidates = {voice: "\n".join(texts) for voice, texts in parts.items()}
    listed = {folded: voice for folded, voice in spelling.items() if voice in candidates}
    too_few = None if len(listed) > 1 else f"it has {len(listed)} of the two candidates needed from the roster"
    if len(selections) != 1:
        return Completion(candidates, None, "", too_few, f"it has {len(selections)} `selected:` lines, not one")
    selected, reason = _selection(*selections[0], spelling)
    if selected not in listed.values():
        return Completion(candidates, None, "", too_few, "its selection names no candidate")
    gives_reason = any(char.isalnum() for char in reason)
    return Completion(candidates, selected, reason, too_few, None if gives_reason else "its selection gives no reason")


def _trim(body: str) -> str:
    """A candidate without the emphasis around its tag, or the list marker that belongs to the next tag."""
    head, newline, last = body.rpartition("\n")
    if newline and re.fullmatch(r"(?:[\s*_`>#+-]|[0-9]{1,2}[.)]){0,20}", last):
        body = head
    return body.strip(_EDGE).removeprefix(":").strip(_EDGE)


def _selection(line: str, following: str, spelling: dict[str, str]) -> tuple[str | None, str]:
    """The voice that a `selected:` line starts with, and the reason. `critic-2` wins over `critic`."""
    rest = [part for part in following.split("\n") if part.strip(_EDGE) and not re.fullmatch(r"\s*<[^<>]*>\s*", part)]
    if not line.strip(_EDGE) and rest:
        line = rest.pop(0)
    line = re.sub(rf"^{_PAD}\[(?:{_PAD}voice{_PAD}:)?([^\]]{{1,240}})\]", r"\1 ", line, flags=re.IGNORECASE)
    found: tuple[str | None, str] = (None, "")
    for cut in _SEPARATOR.finditer(line):
        if cut.start() > 260:
            break
        if voice := spelling.get(fold_voice(line[: cut.start()])):
            found = (voice, line[cut.start() :])
    voice, tail = found
    # "critic and prediction" names two voices, and "critic-in-chief" another one.
    second = re.match(r"\s*(?:and|or|&|/|\+)\s*([^\s,:.]+)|,\s*([^\s,:.]+)\s*(?:$|[-–—:,.])", tail, re.IGNORECASE)
    longer = re.match(r"(?:-\w+){1,9}\s*(?:$|[–—:,]|-\s)", tail)
    if longer or (second and fold_voice(second[1] or second[2]) in spelling):
        return None, ""
    reason = tail.lstrip(_EDGE + "-‐‑‒–—―−:,;.：，。").rstrip(_EDGE) or (rest[0] if rest else "")
    label = rf"^{_PAD}(?:[-–—]\s{{0,5}})?(?:reason{_PAD}:)?"
    return voice, re.sub(label, "", reason, flags=re.IGNORECASE).strip(_EDGE)
