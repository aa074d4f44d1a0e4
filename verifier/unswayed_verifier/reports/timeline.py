"""The drawing of a panel's entries in the order of the log. Places are percentages of a lane's width."""

from collections.abc import Sequence
from dataclasses import dataclass

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports.document import Figure
from unswayed_verifier.reports.figures import chosen
from unswayed_verifier.reports.parts import Parts, held_back
from unswayed_verifier.reports.sights import FACILITATOR, Sight
from unswayed_verifier.reports.times import moment
from unswayed_verifier.reports.wording import short

_LANES = 24
_GAP = 6.5  # the width of a mark, on the narrowest phone
# The shapes, in the order of the legend.
_SHAPES = {
    "ask": "prompt logged",
    "step": "step",
    "streaming": "reply began",
    "blind": "answer, seeing no one",
    "tainted": "answer, after seeing too much",
    "late": "answer, after the lock",
    "doubt": "answer, not shown to be blind",
    "open": "answer, not meant to be blind",
    "reveal": "reveal",
    "expose": "was shown answers",
    "speech": "spoke to all",
    "absent": "absent",
    "approval": "approval",
}
_SHAPE_OF_KIND = {kind: kind for kind in ("ask", "step", "streaming", "reveal", "expose", "absent", "approval")}
_SHAPE_OF_KIND |= {"answer": "open"}
_SHAPE_OF_KIND |= dict.fromkeys(("remark", "divergence", "synthesis"), "speech")


@dataclass
class Mark:
    """It stands for `times` entries, of which `title` is the first. `level` counts from the top of its lane."""

    place: float
    level: int
    shape: str
    title: str
    times: int = 1


class Lane:
    """No mark hides another: one that is too near moves down a level, or joins its like."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.marks: list[Mark] = []
        self.levels: list[Mark] = []  # the latest mark on each

    def add(self, place: float, shape: str, title: str) -> None:
        for mark in self.levels:
            if mark.shape == shape and place - mark.place < _GAP:
                mark.times += 1
                return
        free = (mark.level for mark in self.levels if place - mark.place >= _GAP)
        mark = Mark(place, next(free, len(self.levels)), shape, title)
        self.marks.append(mark)
        self.levels[mark.level : mark.level + 1] = [mark]


@dataclass(frozen=True)
class Timeline(Figure):
    lanes: list[Lane]
    lock: float | None
    legend: dict[str, str]
    caption: str


def timeline(account: Account, parts: Parts, sights: Sequence[Sight]) -> Timeline:
    groups = {"blind": parts.independent + parts.sealed, "tainted": parts.contaminated}
    groups |= {"late": parts.late, "doubt": parts.unknown}
    shapes = {answer.entry: shape for shape, answers in groups.items() for answer in answers}
    shapes |= dict.fromkeys(held_back(account), "doubt")
    urgent = [name for sight in sights if sight.standing == "fault" for name in (sight.viewer, sight.source)]
    urgent += [answer.participant for answer in parts.contaminated + parts.late + parts.unknown]
    names, rest = chosen([row.participant for row in account.tables.participants], urgent, _LANES)
    lanes: dict[str | None, Lane] = {name: Lane(short(name)) for name in names}
    lanes[None] = Lane(FACILITATOR)
    approvers = Lane("(approver)")
    entries = [
        row
        for row in account.tables.entries
        if row.kind == "lock" or (row.kind in _SHAPE_OF_KIND and row.participant in lanes)
    ]
    lock, imported = None, account.judgement.capture == "import"
    for position, row in enumerate(entries):
        # A gap at the lock leaves no doubt on which side a mark stands.
        place = round(3 + (94 - _GAP) * (position + 0.5) / len(entries) + (0 if lock is None else _GAP), 2)
        if row.kind == "lock":
            lock = place + _GAP / 2
        else:
            title = ", ".join(filter(None, [row.kind, f"entry {row.entry}", moment(row, imported=imported)]))
            lane = approvers if row.kind == "approval" else lanes[row.participant]
            lane.add(place, shapes.get(row.entry, _SHAPE_OF_KIND[row.kind]), title)
    drawn = [lane for name, lane in lanes.items() if lane.marks or name is not None]
    drawn += [approvers] if approvers.marks else []
    marks = [mark for lane in drawn for mark in lane.marks]
    used = {mark.shape for mark in marks}
    caption = "Left to right in the order of the log, which does not depend on any clock."
    if lock is not None:
        caption += " Nothing should be shared in the shaded part, before the lock."
    if any(mark.times > 1 for mark in marks):
        caption += " Like marks that would overlap are drawn as one."
    return Timeline(drawn, lock, {shape: text for shape, text in _SHAPES.items() if shape in used}, caption + rest)
