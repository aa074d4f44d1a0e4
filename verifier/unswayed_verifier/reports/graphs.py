"""The drawing of who saw whom."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports.document import Figure
from unswayed_verifier.reports.figures import chosen
from unswayed_verifier.reports.parts import Parts, is_open_structure, which_answer
from unswayed_verifier.reports.sights import Sight, Standing
from unswayed_verifier.reports.wording import count, short
from unswayed_verifier.tables.schema import AnswerRow

_NODES = 16
# Gravest first: what the legend says of each kind of arrow, and what its title adds.
_LEGEND: dict[Standing, str] = {"fault": "should not have seen", "doubt": "in doubt", "allowed": "seen by design"}
_ADDED: dict[Standing, str] = {"fault": "", "doubt": ", in doubt", "allowed": ", by design"}


@dataclass(frozen=True)
class Arrow:
    source: int
    viewer: int
    standing: Standing
    inherited: bool
    title: str


@dataclass(frozen=True)
class Graph(Figure):
    """The same names stand on both sides, and each has a word on the right."""

    title: str
    nodes: list[tuple[str, str]]
    arrows: list[Arrow]
    legend: dict[Standing, str]
    caption: str


def who_saw_whom(account: Account, parts: Parts, sights: Sequence[Sight]) -> list[Graph]:
    answers = account.tables.answers
    if not account.terms.blind and account.judgement.protocol != "observed":
        title = "Before each answer" if is_open_structure(account) else "Before answering"
        return [_graph(account, title, answers, sights)]
    is_last = which_answer(account) == "last"
    others = {row.entry for row in parts.discussion}
    others |= {row.entry for row in answers if account.terms.blind and row.round > 1}
    blind = {row.entry for row in answers} - others
    graphs = [
        _graph(
            account,
            f"Before the {which_answer(account)} answers",
            [row for row in answers if row.entry in blind],
            [sight for sight in sights if sight.entry in blind],
        )
    ]
    other_sights = [sight for sight in sights if sight.entry not in blind]
    if others or other_sights:
        title = "Before the earlier answers" if is_last else "In later rounds"
        graphs.append(_graph(account, title, [row for row in answers if row.entry in others], other_sights))
    return graphs


def _gravest(sights: Iterable[Sight]) -> list[Sight]:
    """One for each pair, gravest first. A direct sight counts before one that went through a third."""
    order = list(_LEGEND)
    pairs: dict[tuple[str, str], Sight] = {}
    for sight in sorted(sights, key=lambda sight: (order.index(sight.standing), sight.inherited)):
        pairs.setdefault((sight.viewer, sight.source), sight)
    return list(pairs.values())


def _words(answers: Sequence[AnswerRow], pairs: Sequence[Sight]) -> dict[str, str]:
    words = {answer.participant: "saw no one" for answer in answers}
    words |= {sight.viewer: "saw others" for sight in pairs}
    words |= {answer.participant: "unread text" for answer in answers if answer.unread}
    words |= {row.participant: "in doubt" for row in answers if row.status == "unknown" and not row.unread}
    words |= {sight.viewer: "in doubt" for sight in pairs if sight.standing == "doubt"}
    return words | {sight.viewer: "saw too much" for sight in pairs if sight.standing == "fault"}


def _graph(account: Account, title: str, answers: Sequence[AnswerRow], sights: Sequence[Sight]) -> Graph:
    pairs = _gravest(sights)
    words = _words(answers, pairs)
    involved = dict.fromkeys([*words, *(sight.source for sight in pairs)])
    listed = [row.participant for row in account.tables.participants if row.participant in involved]
    everyone = list(dict.fromkeys([*listed, *involved]))
    urgent = [name for sight in pairs if sight.standing != "allowed" for name in (sight.viewer, sight.source)]
    urgent += [name for name, word in words.items() if word in ("in doubt", "unread text")]
    names, rest = chosen(everyone, urgent, _NODES)
    places = {name: place for place, name in enumerate(names)}
    # The gravest are drawn last, and so on top.
    drawn = [sight for sight in reversed(pairs) if sight.source in places and sight.viewer in places]
    arrows = [Arrow(places[one.source], places[one.viewer], one.standing, one.inherited, _said(one)) for one in drawn]
    standings = {arrow.standing for arrow in arrows}
    legend = {standing: meaning for standing, meaning in _LEGEND.items() if standing in standings}
    nodes = [(short(name), words.get(name, "")) for name in names]
    return Graph(title, nodes, arrows, legend, _caption(bool(answers), pairs, drawn) + rest + _undrawn(pairs, drawn))


def _said(sight: Sight) -> str:
    through = " through another" if sight.inherited else ""
    return f"{short(sight.viewer)} saw {short(sight.source)}{through}{_ADDED[sight.standing]}"


def _caption(answered: bool, pairs: Sequence[Sight], drawn: Sequence[Sight]) -> str:
    if not pairs:
        return "There is no arrow: the record shows nobody seeing another." if answered else "There is no answer."
    dashed = " A dashed one went through a third." if any(sight.inherited for sight in drawn) else ""
    return f"An arrow leads from a speaker to someone who saw their words.{dashed}"


def _undrawn(pairs: Sequence[Sight], drawn: Sequence[Sight]) -> str:
    if len(drawn) == len(pairs):
        return ""
    faults = sum(sight.standing == "fault" for sight in pairs) - sum(sight.standing == "fault" for sight in drawn)
    return f" That leaves out {count(len(pairs) - len(drawn), 'arrow')}, {faults or 'none'} of them at fault."
