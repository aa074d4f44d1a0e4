"""Side by side: the prompts of two participants, or a rerun and the run that it repeats."""

from typing import NamedTuple

from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Message
from unswayed_verifier.viewer.calls import Calls, Marked
from unswayed_verifier.viewer.differences import Pair, pairs
from unswayed_verifier.viewer.exchange import Reply, Request, place_of
from unswayed_verifier.viewer.marks import Mark
from unswayed_verifier.viewer.reading import Examined
from unswayed_verifier.viewer.site import Site


class Column(NamedTuple):
    """One call: its prompt, and then its outputs and the answer that it led to."""

    title: str
    link: str
    notes: list[str]
    prompt: list[Marked]
    outputs: list[Marked]


class Comparison(NamedTuple):
    title: str
    left: Column
    right: Column

    @property
    def pairs(self) -> list[Pair]:
        return pairs(self.left.prompt, self.right.prompt) + pairs(self.left.outputs, self.right.outputs)


class _Prompted:
    """The calls of one deliberation that have a prompt. Someone who has none is there with their outputs."""

    def __init__(self, examined: Examined) -> None:
        view = examined.case.view
        self.id, self.row = view.chain.id, examined.account.tables.deliberations[0]
        self.by_name = {
            view.name(seat): [call for call in calls if call.is_prompted] or calls[:1]
            for seat, calls in sorted(Calls(examined.account, examined.case).of.items())
        }

    def column(self, name: str, number: int, title: str) -> Column:
        calls = self.by_name.get(name, [])
        if not 1 <= number <= len(calls):
            return Column(title, place_of(self.id), [f"there is no call {number:,}, of {len(calls):,}"], [], [])
        call = calls[number - 1]
        later = (output for one in calls[number - 1 :] for output in one.outputs)
        answer = next((output for output in later if output.kind == "answer"), None)
        outputs = [one for one in call.outputs if one is not answer] + ([answer] if answer else [])
        written = [Marked(Message(one.kind, one.content.text), Mark("output")) for one in outputs if one.content.text]
        link = place_of(self.id, call.entries[0])
        return Column(f"{title}, call {number:,} of {len(calls):,}", link, call.notes, call.messages, written)


def participants(site: Site, request: Request) -> Reply:
    run = _Prompted(site.reader.examined(request.get("id")))
    members = list(run.by_name)
    if len(members) < 2:
        raise InputError(f"{run.id!r} has no two participants with calls to compare.")
    left, right, number = request.get("left", members[0]), request.get("right", members[1]), request.number("call", 1)
    comparison = Comparison("", run.column(left, number, left), run.column(right, number, right))
    return site.page(
        "compare.html", id=run.id, comparisons=[comparison], members=members, chosen=(left, right), call=number, rows=()
    )


def rerun(site: Site, request: Request) -> Reply:
    later = _Prompted(site.reader.examined(request.get("id")))
    if later.row.repeats is None:
        raise InputError(f"{later.id!r} repeats no earlier run.")
    earlier, number = _Prompted(site.reader.examined(later.row.repeats)), request.number("call", 1)
    comparisons = [
        Comparison(name, earlier.column(name, number, earlier.id), later.column(name, number, later.id))
        for name in earlier.by_name | later.by_name
    ]
    rows = (earlier.row, later.row)
    return site.page("compare.html", id=later.id, comparisons=comparisons, members=(), call=number, rows=rows)
