"""A panel's or a stream's figures in plain words, for the terminal and the page alike. Pure."""

from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed_verifier.analysis.phrases import (
    as_change,
    as_coefficient,
    as_number,
    as_points,
    as_share,
    as_votes,
    capped,
    percent,
)
from unswayed_verifier.analysis.results import Advantage, Influence, Member, Pair, Panel, Role, Stream
from unswayed_verifier.reports.wording import short

_SELDOM = 0.05
ROLES: dict[Role, str] = {"first": "the first to speak", "confident": "the most confident", "senior": "the most senior"}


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
    if last := panel.last_effective_votes:
        yield _with_caution(panel, "last_effective_votes", f"In the last round, they are worth {as_votes(last)} votes.")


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
    who = f"{short(found.member)} {verb} {short(found.leader)}"
    if numeric:
        weight = f"a weight of {as_coefficient(found.weight)}, which is " if found.weight else ""
        return f"{who}: gave that estimate {weight}{as_coefficient(found.beyond)} more weight than the others' got."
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
    return _with_caution(panel, "advantages", sentence) if found.clear else sentence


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
        yield f"The later rounds {effect}: {as_points(gain)} points."
    for moves, before, after in ((panel.right_to_wrong, "right", "wrong"), (panel.wrong_to_right, "wrong", "right")):
        if moves:
            yield f"Of {moves.n:,} {before} blind answers, {as_share(moves)} ended {after}."


def _numbers(panel: Panel) -> Iterator[str]:
    for what, blind, last in (
        ("The standard deviation among members", panel.blind_spread, panel.last_spread),
        ("The median's distance from the truth", panel.blind_median_error, panel.last_median_error),
        ("The mean's distance from the truth", panel.blind_mean_error, panel.last_mean_error),
        ("An individual's distance from the truth", panel.blind_individual_error, panel.last_individual_error),
    ):
        times = (("when blind", blind), ("in the last round", last))
        if parts := [f"{as_number(found)} {when}" for when, found in times if found]:
            yield f"{what} averages {', and '.join(parts)}."
    scaled = panel.in_spreads
    for whose, blind, last, change in (
        ("the median's", scaled.blind_median_error, scaled.last_median_error, scaled.median_error_change),
        ("the mean's", scaled.blind_mean_error, scaled.last_mean_error, scaled.mean_error_change),
        (
            "an individual's",
            scaled.blind_individual_error,
            scaled.last_individual_error,
            scaled.individual_error_change,
        ),
    ):
        then = f", and {last.value:.2f} in the last round: a change of {as_change(change)}" if last and change else ""
        if blind:
            yield f"In units of the blind spread, {whose} error is {as_coefficient(blind)} when blind{then}."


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
