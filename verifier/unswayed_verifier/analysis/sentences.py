"""What the figures rest on and what is lacking, in plain words, for the terminal and the page alike. Pure."""

from collections import defaultdict

from unswayed.common.printable import one_line
from unswayed_verifier.analysis import findings
from unswayed_verifier.analysis.phrases import count, listing
from unswayed_verifier.analysis.results import Analysis, Panel, Stream
from unswayed_verifier.reports.wording import short

_APPROVE = "Those with unread text count once you have read it and run `unswayed approve`."
_APPROVE_OR_ASSUME = "`unswayed approve` settles those whose prompts are on record with unread text."
_ASSUME = "If you know that they were given blind, --assume-blind counts them, and says so."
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
    if "first_answers" in panel.cautions:
        return [" ".join(said), panel.cautions["first_answers"]]
    if first.unknown:
        said += [_APPROVE if first.unread else _APPROVE_OR_ASSUME, _ASSUME]
    is_thin = first.blind < first.unknown + first.contaminated + first.late
    return [" ".join(said), *["Too few first answers are blind to speak for the panel."] * is_thin]


def gaps(panel: Panel) -> list[str]:
    """What cannot be estimated, with each reason once."""
    figures = _FIGURES | (_FIGURES_OF_NUMBERS if panel.numeric else {})
    if panel.pooled:
        del figures["agreement"]
    if panel.numeric and not panel.with_truth:
        figures["kappa"] = "agreement beyond chance"
    lacks: dict[str, list[str]] = defaultdict(list)
    for key, words in figures.items():
        if key in panel.reasons:
            lacks[panel.reasons[key]].append(words)
    # Where the panel has a figure that some member or pair lacks, the first of those speaks for all.
    for key, whole in (("accuracy", panel.blind_majority_accuracy), ("conformity", panel.conformity)):
        if whole and (short_of := [member for member in panel.members if key in member.reasons]):
            others = f" and of {count(len(short_of) - 1, 'other')}" if short_of[1:] else ""
            lacks[short_of[0].reasons[key]].append(f"the {key} of {short(short_of[0].name)}{others}")
    if "agreement" not in panel.reasons and (apart := [pair for pair in panel.agreement if not pair.share]):
        lacks[apart[0].reasons["share"]].append(f"the agreement of {count(len(apart), 'pair')}")
    for one in (one for one in panel.advantages if not one.beyond):
        lacks[one.reasons["beyond"]].append(f"the advantage of {findings.ROLES[one.role]}")
    everything = len(lacks) == 1 and not findings.of_panel(panel)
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
    if not analysis.deliberations and not analysis.streams:
        lines.append("There is no panel's deliberation here, or none that the filters keep.")
    return lines
