"""The figures in plain words and a short table, for the terminal and the page alike. Pure."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from unswayed.common.printable import one_line
from unswayed_verifier.analysis.results import Analysis, Estimate, Member, Pair, Panel

_LISTED = 8  # names, clones or followers in a sentence or a list
_NAME_CHARS = 40
_APPROVE = "Those with unread text count once you have read it and run `unswayed approve`."
_FIGURES = {
    "agreement": "agreement",
    "effective_votes": "effective votes",
    "conformity": "conformity",
    "blind_majority_accuracy": "the blind majority's accuracy",
    "last_majority_accuracy": "the last majority's accuracy",
    "right_to_wrong": "moves from right to wrong",
    "wrong_to_right": "moves from wrong to right",
}
_FIGURES_OF_NUMBERS = {
    "blind_spread": "the blind spread",
    "last_spread": "the last spread",
    "blind_median_error": "the blind median's error",
    "last_median_error": "the last median's error",
}


def percent(value: float) -> str:
    """Only all is 100%, and only none is 0%."""
    text = f"{value:.0%}"
    return ">99%" if text == "100%" and value < 1 else "<1%" if text == "0%" and value > 0 else text


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def _ranged(found: Estimate, form: Callable[[float], str] = percent) -> str:
    return f"{form(found.value)} ({form(found.low)} to {form(found.high)})"


def _coefficient(found: Estimate) -> str:
    return _ranged(found, "{:z.2f}".format)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def short(name: str) -> str:
    return one_line(name, _NAME_CHARS)


def title(panel: Panel) -> str:
    names = [short(name) for name in panel.participants[:_LISTED]]
    more = f" and {len(panel.participants) - _LISTED:,} more" if len(panel.participants) > _LISTED else ""
    return f"{', '.join(names)}{more}"


def basis(panel: Panel) -> str:
    first = panel.first_answers
    truth = f", {panel.with_truth:,} with a truth" if panel.with_truth else ""
    unused = {
        "without a stance": first.no_stance,
        "sealed or erased": first.unreadable,
        "contaminated": first.contaminated,
        "with unread text": first.unread,
        "of unknown independence": first.unknown - first.unread,
        "late": first.late,
        "missing": first.missing,
    }
    left_out = ", ".join(f"{count:,} {why}" for why, count in unused.items() if count)
    used = f"{_count(panel.deliberations, 'question')}{truth}; {_count(first.blind, 'blind stance')}."
    remedy = f" {_APPROVE}" if first.unread else ""
    return f"{used} First answers left out: {left_out}.{remedy}" if left_out else used


def table(panel: Panel) -> list[list[str]]:
    """A header, and a row for each member. A column that is empty throughout is left out."""
    shares: dict[str, list[float]] = defaultdict(list)
    for pair in panel.agreement:
        for name in pair.participants if pair.share else ():
            shares[name].append(pair.share.value if pair.share else 0)

    def cells(member: Member) -> dict[str, str | None]:
        own, conformity = shares[member.name], member.conformity
        return {
            "member": short(member.name),
            "blind": f"{member.blind_answers:,}",
            "agrees": percent(sum(own) / len(own)) if own else None,
            "right blind": _ranged(member.accuracy) if member.accuracy else None,
            "right last": percent(member.last_accuracy.value) if member.last_accuracy else None,
            "mean error": _ranged(member.mean_error, _number) if member.mean_error else None,
            "conforms": f"{_ranged(conformity)} of {conformity.n:,}" if conformity else None,
        }

    rows = list(map(cells, panel.members))
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    return [columns, *([row[column] or "-" for column in columns] for row in rows)]


def findings(panel: Panel) -> list[str]:
    return [
        *_worth(panel),
        *_capped([_clone(pair) for pair in panel.clones], "pairs of near-clones"),
        *_conformity(panel),
        *_capped([_follower(member) for member in panel.followers], "followers"),
        *_accuracy(panel),
        *_numbers(panel),
    ]


def _capped(sentences: list[str], what: str) -> list[str]:
    if len(sentences) <= _LISTED:
        return sentences
    return [*sentences[:_LISTED], f"--json lists {len(sentences) - _LISTED:,} more {what}."]


def _worth(panel: Panel) -> Iterator[str]:
    if panel.effective_votes and panel.error_correlation:
        yield (
            f"These {len(panel.participants)} members are worth {_ranged(panel.effective_votes, '{:.1f}'.format)} "
            f"independent votes: their blind errors correlate at {_coefficient(panel.error_correlation)}."
        )
    if shares := [pair.share.value for pair in panel.agreement if pair.share]:
        least, most = percent(min(shares)), percent(max(shares))
        span = least if least == most else f"{least} to {most}"
        yield f"Blind, two members hold the same stance on {span} of the questions."


def _clone(pair: Pair) -> str:
    one, other = map(short, pair.participants)
    numbers = []
    if pair.share and pair.kappa and pair.kappa.low > 0:
        numbers.append(f"the same blind stance on {percent(pair.share.value)} of {pair.share.n:,} questions")
        numbers.append(f"kappa {_coefficient(pair.kappa)}")
    if pair.error_correlation:
        numbers.append(f"errors correlated at {_coefficient(pair.error_correlation)}")
    doubt = "" if pair.error_correlation else " Only the truth can tell whether both are simply right."
    return f"{one} and {other} are near-clones: {', '.join(numbers)}.{doubt}"


def _conformity(panel: Panel) -> Iterator[str]:
    if found := panel.conformity:
        yield (
            f"Of {found.n:,} blind stances that differed from the commonest one that their author then saw, "
            f"{_ranged(found)} moved to it."
        )


def _follower(member: Member) -> str:
    assert member.conformity is not None
    moved, cases = round(member.conformity.value * member.conformity.n), member.conformity.n
    return (
        f"{short(member.name)} is a follower: moved to the commonest stance {moved:,} times of {cases:,}, "
        f"{_ranged(member.conformity)}."
    )


def _accuracy(panel: Panel) -> Iterator[str]:
    blind, last, gain = panel.blind_majority_accuracy, panel.last_majority_accuracy, panel.majority_gain
    if blind:
        yield f"The blind majority is right on {_ranged(blind)} of {blind.n:,} questions."
    if last:
        yield f"The last round's majority is right on {_ranged(last)} of {last.n:,}."
    if gain:
        effect = "helped" if gain.low > 0 else "did harm" if gain.high < 0 else "made no clear difference"
        yield f"The later rounds {effect}: {_ranged(gain, lambda value: f'{100 * value:+z.0f}')} points."
    for moves, before, after in ((panel.right_to_wrong, "right", "wrong"), (panel.wrong_to_right, "wrong", "right")):
        if moves:
            yield f"Of {moves.n:,} {before} blind answers, {_ranged(moves)} ended {after}."


def _numbers(panel: Panel) -> Iterator[str]:
    for what, blind, last in (
        ("The standard deviation among members", panel.blind_spread, panel.last_spread),
        ("The median's distance from the truth", panel.blind_median_error, panel.last_median_error),
    ):
        times = (("when blind", blind), ("in the last round", last))
        if parts := [f"{_ranged(found, _number)} {when}" for when, found in times if found]:
            yield f"{what} averages {', and '.join(parts)}."


def gaps(panel: Panel) -> list[str]:
    """What cannot be estimated, with each reason once."""
    figures = _FIGURES | (_FIGURES_OF_NUMBERS if panel.numeric else {})
    lacks: dict[str, list[str]] = defaultdict(list)
    for key, words in figures.items():
        if key in panel.reasons:
            lacks[panel.reasons[key]].append(words)
    # Where the panel has a figure that some member or pair lacks, the first of those speaks for all.
    for key, whole in (("accuracy", panel.blind_majority_accuracy), ("conformity", panel.conformity)):
        if whole and (short_of := [member for member in panel.members if key in member.reasons]):
            others = f" and of {_count(len(short_of) - 1, 'other')}" if short_of[1:] else ""
            lacks[short_of[0].reasons[key]].append(f"the {key} of {short(short_of[0].name)}{others}")
    if "agreement" not in panel.reasons and (apart := [pair for pair in panel.agreement if not pair.share]):
        lacks[apart[0].reasons["share"]].append(f"the agreement of {_count(len(apart), 'pair')}")
    everything = len(lacks) == 1 and not findings(panel)
    return [
        f"Cannot estimate {'anything' if everything else ', '.join(what)}: {one_line(reason)}."
        for reason, what in lacks.items()
    ]


def preface(analysis: Analysis) -> list[str]:
    """What the reader's truth and stances came to, and what is left out."""
    lines = analysis.stances.lines() if analysis.stances else []
    if truth := analysis.truth:
        line = f"--truth: {truth.matched:,} of {_count(truth.rows, 'row')} matched a deliberation."
        if truth.unmatched:
            line += f" The first that did not: {truth.unmatched[0]}."
        if truth.blank:
            line += f" Rows with no truth: {truth.blank:,}."
        if truth.overruled:
            line += f" It overrules the recorded truth of {_count(truth.overruled, 'deliberation')}."
        lines.append(line)
    if analysis.one_offs:
        lines.append(f"Left out: {_count(analysis.one_offs, 'deliberation')} whose set of participants never recurs.")
    if not analysis.deliberations:
        lines.append("There is no panel's deliberation here, or none that the filters keep.")
    return lines
