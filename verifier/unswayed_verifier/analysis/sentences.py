"""An analysis in plain words, for the terminal and the page alike. Pure.

First what the figures rest on and what is lacking, and then, from `of_panel` on, what they show.
"""

from collections import defaultdict
from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed_verifier.analysis.notation import (
    as_change,
    as_coefficient,
    as_number,
    as_points,
    as_share,
    as_votes,
    capped,
    count,
    errors,
    listing,
    percent,
)
from unswayed_verifier.analysis.prerequisites import FEWEST_QUESTIONS, SELDOM_EQUAL, SELDOM_RIGHT
from unswayed_verifier.analysis.results import Advantage, Analysis, Influence, Member, Pair, Panel, Role, Stream
from unswayed_verifier.reports.wording import short

_SELDOM = 0.05
ROLES: dict[Role, str] = {"first": "the first to speak", "confident": "the most confident", "senior": "the most senior"}
_APPROVE = "Those with unread text count once you have read it and run `unswayed approve`."
_APPROVE_OR_ASSUME = "`unswayed approve` settles those whose prompts are on record with unread text."
_ASSUME = "If you know that they were given blind, --assume-blind counts them, and says so."
_SOME_WITHOUT_STANCE = "Those without a stance may differ from the rest; --stance can read one from the text."
_TOO_FEW = "Too few first answers are blind to speak for the panel."
_NO_REMEDY = "Neither --assume-blind nor `unswayed approve` counts those that are contaminated or late."
_NOT_MISSED = (SELDOM_EQUAL.reason, SELDOM_RIGHT.reason)  # nobody looks for a majority among estimates
_FIGURES = {
    "agreement": "agreement",
    "effective_votes": "effective votes",
    "follows": "who follows whom",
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


def condition(value: str | None) -> str:
    return "(no label)" if value is None else short(value)


def _under(analysis: Analysis, value: str | None) -> str:
    return "" if analysis.by is None else f", where {short(analysis.by)} is {condition(value)}"


def title(analysis: Analysis, panel: Panel) -> str:
    under = _under(analysis, panel.condition)
    if panel.pooled:
        return f"Pool of {count(len(panel.participants), 'name')} in groups of {panel.size:.3g}{under}"
    return f"Panel of {len(panel.participants):,}{under}: {listing(panel.participants)}"


def stream_title(analysis: Analysis, stream: Stream) -> str:
    return f"Stream of {len(stream.voices):,} voices{_under(analysis, stream.condition)}: {listing(stream.voices)}"


def stream_basis(stream: Stream) -> str:
    return f"{count(stream.ticks, 'tick')} with a choice, in {count(stream.deliberations, 'stream')}."


def basis(panel: Panel) -> list[str]:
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
    said = [f"{count(panel.deliberations, 'question')}{truth}; {count(first.blind, 'blind stance')}."]
    if left_out := ", ".join(f"{answers:,} {why}" for why, answers in unused.items() if answers):
        said.append(f"First answers left out: {left_out}.")
    if first.no_stance and first.blind:
        said.append(_SOME_WITHOUT_STANCE)
    if first.unknown:
        said += [_APPROVE if first.unread else _APPROVE_OR_ASSUME, _ASSUME]
    lines = [" ".join(said)]
    if first.blind < first.unknown + first.contaminated + first.late:
        lines.append(_TOO_FEW if first.unknown else f"{_TOO_FEW} {_NO_REMEDY}")
    if "first_answers" in panel.cautions:
        lines.append(panel.cautions["first_answers"])
    return lines


def gaps(panel: Panel) -> list[str]:
    """What cannot be estimated, with each reason once."""
    figures = _FIGURES | (_FIGURES_OF_NUMBERS if panel.numeric else {})
    if panel.pooled:
        del figures["agreement"]
    if panel.numeric and not panel.with_truth:
        figures["kappa"] = "agreement beyond chance"
    lacks: dict[str, list[str]] = defaultdict(list)
    for key, words in figures.items():
        if key in panel.reasons and panel.reasons[key] not in _NOT_MISSED:
            lacks[panel.reasons[key]].append(words)
    # Where the panel has a figure that some member or pair lacks, the first of those speaks for all.
    for key, whole in (("accuracy", panel.blind_majority_accuracy), ("conformity", panel.conformity)):
        if whole and (short_of := [member for member in panel.members if key in member.reasons]):
            others = f" and of {count(len(short_of) - 1, 'other')}" if short_of[1:] else ""
            lacks[short_of[0].reasons[key]].append(f"the {key} of {short(short_of[0].name)}{others}")
    if "agreement" not in panel.reasons and (apart := [pair for pair in panel.agreement if not pair.share]):
        lacks[apart[0].reasons["share"]].append(f"the agreement of {count(len(apart), 'pair')}")
    for one in (one for one in panel.advantages if not one.beyond):
        lacks[one.reasons["beyond"]].append(f"the advantage of {ROLES[one.role]}")
    everything = len(lacks) == 1 and not of_panel(panel)
    return [
        f"Cannot estimate {'anything' if everything else ', '.join(what)}: {one_line(reason)}."
        for reason, what in lacks.items()
    ]


def assumption(analysis: Analysis) -> list[str]:
    said = "--assume-blind: first answers of unknown independence count as blind. That is assumed, not shown."
    return [said] if analysis.assume_blind else []


def left_off(analysis: Analysis, most: int) -> list[str]:
    more = {"panel": len(analysis.panels) - most, "stream": len(analysis.streams) - most}
    return [f"--json has {count(number, f'more {what}')}." for what, number in more.items() if number > 0]


def _is_short(panel: Panel) -> bool:
    return panel.deliberations < FEWEST_QUESTIONS and not panel.pooled


def preface(analysis: Analysis) -> list[str]:
    """What the reader's truth and stances came to, and what is left out."""
    lines = analysis.stances.lines() if analysis.stances else []
    if truth := analysis.truth:
        line = f"--truth: {truth.matched:,} of {count(truth.rows, 'row')} matched a deliberation."
        if truth.unmatched:
            line += f" The first that did not: {truth.unmatched[0]}."
        if truth.blank:
            line += f" Rows with no truth: {truth.blank:,}."
        if truth.overruled:
            line += f" It overrules the recorded truth of {count(truth.overruled, 'deliberation')}."
        lines.append(line)
    if analysis.one_offs:
        left_out = count(analysis.one_offs, "deliberation")
        lines.append(
            f"Left out: {left_out} whose set of participants never recurs. --pool takes them all as one panel."
        )
    elif len(short_panels := [one for one in analysis.panels if _is_short(one)]) > 1:
        lines.append(f"{len(short_panels):,} panels have too few questions each. --pool takes them all as one panel.")
    if not analysis.deliberations and not analysis.streams:
        lines.append("There is no panel's deliberation here, or none that the filters keep.")
    return lines


def of_panel(panel: Panel) -> list[str]:
    # Whoever copies a leader often lands on the commonest stance too, but it is not that which they follow.
    led = {one.member for one in panel.follows}
    return [
        *_worth(panel),
        *_agreement(panel),
        *capped([_clone(pair) for pair in panel.clones], "pairs of near-clones"),
        *_following(panel),
        *_conformity(panel),
        *capped([_follower(member) for member in panel.followers if member.name not in led], "followers"),
        *(_advantage(panel, one) for one in panel.advantages if one.beyond),
        *_contact(panel),
        *_accuracy(panel),
        *_numbers(panel),
    ]


def _with_caution(panel: Panel, key: str, sentence: str) -> str:
    return f"{sentence} {panel.cautions[key]}" if key in panel.cautions else sentence


def _worth(panel: Panel) -> Iterator[str]:
    if panel.effective_votes and panel.error_correlation:
        who = f"Groups of {panel.size:.3g}" if panel.pooled else f"These {len(panel.participants)} members"
        sentence = (
            f"{who} are worth {as_votes(panel.effective_votes)} independent votes when blind: their errors "
            f"correlate at {as_coefficient(panel.error_correlation)}."
        )
        yield _with_caution(panel, "effective_votes", sentence)
    elif panel.error_correlation:
        yield f"Their blind errors correlate at {as_coefficient(panel.error_correlation)}."
    if "error_correlation" in panel.cautions:
        yield panel.cautions["error_correlation"]
    if last := panel.last_effective_votes:
        sentence = f"In the last round, they are worth {as_votes(last)} votes."
        is_explained = last.value <= panel.size and "effective_votes" in panel.cautions
        yield sentence if is_explained else _with_caution(panel, "last_effective_votes", sentence)


def tells_agreement(panel: Panel) -> bool:
    """Numbers that are estimates are hardly ever equal, which says nothing."""
    shares = [found.value for found in (panel.share, *(pair.share for pair in panel.agreement)) if found]
    return not panel.numeric or max(shares, default=0) >= _SELDOM


def _agreement(panel: Panel) -> Iterator[str]:
    if not tells_agreement(panel):
        return
    if shares := [pair.share.value for pair in panel.agreement if pair.share]:
        least, most = percent(min(shares)), percent(max(shares))
        span = least if least == most else f"{least} to {most}"
        yield f"Blind, two members hold the same stance on {span} of the questions."
    elif panel.share:
        yield f"Blind, two members hold the same stance on {as_share(panel.share)} of the questions."
    if panel.kappa and panel.votes_by_agreement and not panel.with_truth:
        sentence = (
            f"Their agreement beyond chance (kappa) is {as_coefficient(panel.kappa)}. Taken as dependence, that "
            f"leaves {as_votes(panel.votes_by_agreement)} independent votes."
        )
        yield _with_caution(panel, "votes_by_agreement", sentence)


def _clone(pair: Pair) -> str:
    one, other = map(short, pair.participants)
    numbers = []
    if pair.share and pair.kappa and pair.kappa.low > 0:
        numbers.append(f"the same blind stance on {percent(pair.share.value)} of {pair.share.n:,} questions")
        numbers.append(f"kappa {as_coefficient(pair.kappa)}")
    if pair.error_correlation:
        numbers.append(f"errors correlated at {as_coefficient(pair.error_correlation)}")
    doubt = "" if pair.error_correlation else " Only the truth can tell whether both are simply right."
    return f"{one} and {other} are near-clones: {', '.join(numbers)}.{doubt}"


def _following(panel: Panel) -> Iterator[str]:
    yield from capped([_follows(one, "follows", panel.numeric) for one in panel.follows], "who follow someone")
    if "follows" in panel.cautions:
        yield panel.cautions["follows"]
    doubtful = [
        f"{_follows(one, 'may follow', panel.numeric)} But {one_line(one.doubt or '')}." for one in panel.may_follow
    ]
    yield from capped(doubtful, "who may follow someone")
    if not (panel.follows or panel.may_follow or "follows" in panel.reasons):
        yield "Nobody clearly follows one member more than the majority explains."


def _follows(found: Influence, verb: str, numeric: bool) -> str:
    assert found.beyond is not None
    when = f" in round {found.round}" if found.round > 2 else ""
    who = f"{short(found.member)} {verb} {short(found.leader)}{when}"
    if numeric:
        weight = f"{as_coefficient(found.weight)}, which is " if found.weight else ""
        return f"{who}: gave that estimate a weight of {weight}{as_coefficient(found.beyond)} beyond the majority."
    moved = found.moved
    times = f" {round(moved.value * moved.n):,} times of {moved.n:,}" if moved else ""
    return f"{who}: moved to that stance{times}, {as_points(found.beyond)} points beyond the majority and chance."


def _conformity(panel: Panel) -> Iterator[str]:
    if found := panel.conformity:
        yield (
            f"Of {found.n:,} blind stances that differed from the commonest one that their author then saw, "
            f"{as_share(found)} moved to it."
        )


def _follower(member: Member) -> str:
    assert member.conformity is not None
    moved, cases = round(member.conformity.value * member.conformity.n), member.conformity.n
    return (
        f"{short(member.name)} is a follower of the majority: moved to the commonest stance {moved:,} times of "
        f"{cases:,}, {as_share(member.conformity)}."
    )


def _advantage(panel: Panel, found: Advantage) -> str:
    assert found.beyond is not None
    who = ROLES[found.role].capitalize()
    if not found.wins:
        verdict = "draws the result towards them" if found.clear else "has no clear hold on the result"
        others = "the mean and the truth explain" if panel.with_truth else "the mean explains"
        sentence = f"{who} {verdict}: a weight of {as_coefficient(found.beyond)} beyond what {others}."
    else:
        verdict = "wins too often" if found.clear else "has no clear advantage"
        right = f", and is right when blind on {percent(found.accuracy.value)}" if found.accuracy else ""
        alike = "as common and as right" if panel.with_truth else "as common"
        sentence = (
            f"{who} {verdict}: wins {percent(found.wins.value)} of {found.wins.n:,} split questions{right}. Against "
            f"others' stances that were {alike}, that is {as_points(found.beyond)} points."
        )
    if found.clear:
        return _with_caution(panel, "advantages", sentence)
    return f"{sentence} That may be chance, with several roles to look at." if found.beyond.low > 0 else sentence


def _contact(panel: Panel) -> Iterator[str]:
    found = panel.contact
    if not found or not found.after_seeing:
        return
    agree = "are as close to it as half of blind pairs are" if panel.numeric and found.when_blind else "agree with it"
    seen = f"First answers that had seen another {agree} in {as_share(found.after_seeing)} of the cases"
    if found.when_blind and found.difference:
        sentence = f"{seen}, and blind ones in {as_share(found.when_blind)}: {as_points(found.difference)} points."
        yield _with_caution(panel, "contact", sentence)
    else:
        yield f"{seen}. There are too few blind ones to tell how much of that comes from the contact."


def _accuracy(panel: Panel) -> Iterator[str]:
    blind, last, gain = panel.blind_majority_accuracy, panel.last_majority_accuracy, panel.majority_gain
    if blind:
        yield f"The blind majority is right on {as_share(blind)} of {blind.n:,} questions."
    if last:
        yield f"The last round's majority is right on {as_share(last)} of {last.n:,}."
    if gain:
        effect = "helped" if gain.low > 0 else "did harm" if gain.high < 0 else "made no clear difference"
        yield _with_caution(panel, "majority_gain", f"The later rounds {effect}: {as_points(gain)} points.")
    for moves, before, after in ((panel.right_to_wrong, "right", "wrong"), (panel.wrong_to_right, "wrong", "right")):
        if moves:
            yield f"Of {moves.n:,} {before} blind answers, {as_share(moves)} ended {after}."


def _numbers(panel: Panel) -> Iterator[str]:
    distances = [(f"{one.whose.capitalize()} distance from the truth", one.blind, one.last) for one in errors(panel)]
    for what, blind, last in (
        ("The standard deviation among members", panel.blind_spread, panel.last_spread),
        *distances,
    ):
        times = (("when blind", blind), ("in the last round", last))
        if parts := [f"{as_number(found)} {when}" for when, found in times if found]:
            yield f"{what} averages {', and '.join(parts)}."
    for whose, blind, last, change in errors(panel.in_spreads):
        then = f", and {last.value:.2f} in the last round: a change of {as_change(change)}" if last and change else ""
        if blind:
            yield f"In units of the blind spread, {whose} error is {as_coefficient(blind)} when blind{then}."
    if "in_spreads" in panel.cautions:
        yield panel.cautions["in_spreads"]


def of_stream(stream: Stream) -> list[str]:
    if not stream.first_wins:
        return [f"Cannot estimate anything: {stream.reasons['first_wins']}."]
    wins = (
        f"The first-listed voice wins {as_share(stream.first_wins)} of the ticks. An even share would be "
        f"{percent(stream.even_share)}."
    )
    if not stream.beyond:
        verdict = "That is more than its share. " if stream.first_wins.low > stream.even_share else ""
        return [wins, f"{verdict}Cannot estimate what the place itself gives: {stream.reasons['beyond']}."]
    verdict = "The first-listed voice wins too often" if stream.clear else "Being listed first gives no clear advantage"
    return [wins, f"{verdict}: {as_points(stream.beyond)} points, against the same voice in a later place."]
