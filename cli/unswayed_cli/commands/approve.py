import dataclasses
import getpass
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed.drafting.approval_file import Approved, extended, read_approved
from unswayed.drafting.templates import RUNNER
from unswayed.format.vocabulary import Templates
from unswayed.recording.approving import sign_into
from unswayed.store.reading import LEDGER_FILE, is_postgres
from unswayed_cli.files import is_evidence, write_file
from unswayed_cli.options import OUTPUT, approved_option, filter_options, judge_option, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import BAD_INPUT, remark, tell
from unswayed_cli.transcripts import Reading, reading_options

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust
    from unswayed_verifier.approving.proposals import Proposal
    from unswayed_verifier.approving.proposing import Outcome
    from unswayed_verifier.auditing.runs import Run
    from unswayed_verifier.rules.results import Judged


@click.command("approve")
@click.argument("files", metavar="[WHERE]...", nargs=-1, type=click.Path(readable=False))
@click.option("-o", "--output", type=OUTPUT, help="Write the approval to this TOML file, or extend it.")
@click.option(
    "--by", metavar="NAME", help="The approver. On a ledger, sign the approval into the runs that it explains."
)
@click.option("--source", "sources", multiple=True, metavar="TOOL", help="No panellist can influence its results.")
@click.option("--yes", is_flag=True, help="Ask nothing, and take only what all the runs have in common.")
@approved_option("sign into the ledger's runs that it explains")
@judge_option
@filter_options
@trust_options
@reading_options
@click.pass_obj
def command(
    ledger: str,
    /,
    files: tuple[str, ...],
    output: Path | None,
    by: str | None,
    sources: tuple[str, ...],
    yes: bool,
    approved: Approved | None,
    judge: "Judged | None",
    only: "Filter",
    trust: "Trust",
    **options: Any,
) -> None:
    """Read the prompts of unproven runs, and approve them once.

    It proposes templates from the runs with unread text, shows each once, and asks. WHERE is a ledger, a bundle, an
    export, or transcript files and folders. Without -o, --by or --approved it only shows them.
    """
    from unswayed_verifier.approving.proposing import propose

    evidence = _evidence_among(files, ledger, options)
    signs = evidence is not None and _is_a_ledger(evidence) and bool(by or approved)
    _require_a_purpose(by, output, approved, signs=signs, takes=yes or bool(sources))
    reading = Reading(files, **options)
    runs = _runs(evidence, reading, only, trust)
    base = _base(runs, output, by, approved)
    passed_over: list[Proposal] = []
    decide = _deciding(passed_over, yes=yes, keeps=signs or bool(output)) if output or not approved or yes else None
    outcome = propose(
        runs, base, decide, sources=sources, judged=judge, for_later_runs=bool(output), bar=lambda: progress("Judging")
    )
    if output and (outcome.added != Templates() or by or not output.exists()) and outcome.templates != Templates():
        write_file(output, extended(base, outcome.added).encode())
    if signs and evidence:
        ids = [case.view.chain.id for case in outcome.explained]
        with Ledger(evidence.removesuffix(LEDGER_FILE) or ".") as opened, progress("Signing") as report:
            sign_into(opened._log, ids, Approved(base.by, outcome.templates), report)
    _sum_up(outcome, base, passed_over if yes else [], output, signs=signs)
    sys.exit(BAD_INPUT if reading.refused else 0)


def _evidence_among(files: tuple[str, ...], ledger: str, options: dict[str, Any]) -> str | None:
    """None where they are transcripts."""
    evidence = [place for place in files if is_evidence(place)] if files else [ledger]
    if evidence and len(files) > 1:
        raise InputError(f"{evidence[0]} is a ledger, a bundle or an export. Name it on its own.")
    if evidence and any(options.values()):
        raise click.UsageError("--moderator, --format, --column and the like are for transcript files.")
    return evidence[0] if evidence else None


def _is_a_ledger(where: str) -> bool:
    return (
        is_postgres(where)
        or Path(where).name == LEDGER_FILE
        or not Path(where).exists()
        or (Path(where) / LEDGER_FILE).exists()
    )


def _require_a_purpose(
    by: str | None, output: Path | None, approved: Approved | None, *, signs: bool, takes: bool
) -> None:
    if by is not None and (not by.strip() or by == RUNNER):
        raise InputError("--by takes the name of the person who reads the prompts.")
    if approved and output and output.exists() and not output.samefile(approved.file):
        raise InputError(f"{output} holds another approval than {approved.file}. Name one of them, or a new file.")
    if not signs and not output and (takes or by):
        raise InputError(
            "the approval would go nowhere. Pass -o FILE to write it or, on a ledger, --by NAME to sign it."
        )


def _runs(evidence: str | None, reading: Reading, only: "Filter", trust: "Trust") -> "list[Run]":
    from unswayed_verifier.auditing.filters import match
    from unswayed_verifier.auditing.runs import runs_in_events, runs_in_evidence

    if evidence is not None:
        with progress("Verifying") as report:
            runs = runs_in_evidence(evidence, only, report, trust)
    else:
        every = (run for transcript in reading.transcripts("Reading") for run in runs_in_events(transcript._events))
        runs = [run for run in every if match(only, run.view.records) == "yes"]
    if not runs:
        raise InputError("there is no deliberation to read. Check the path and the filters.")
    return runs


def _base(runs: "list[Run]", output: Path | None, by: str | None, approved: Approved | None) -> Approved:
    """What the proposals add to: a file that was named or, without one, what this approver has last signed here."""
    from unswayed_verifier.approving.proposing import last_signed

    if approved:
        return dataclasses.replace(approved, by=by or approved.by)
    if output and output.is_file() and output.stat().st_size:
        return read_approved(output, by=by)
    return last_signed([] if output else runs, by or getpass.getuser())


def _deciding(passed_over: "list[Proposal]", *, yes: bool, keeps: bool) -> "Callable[[Proposal], bool]":
    """Where nothing `keeps` the approval, each proposal is only shown, and taken so that those after it show too."""
    from unswayed_cli.proposals import Asking

    asking = Asking()

    def decide(proposal: "Proposal") -> bool:
        if keeps and not yes:
            return asking.ask(proposal)
        if yes and not proposal.is_safe:
            passed_over.append(proposal)
            return False
        asking.show(proposal)
        return True

    return decide


def _sum_up(
    outcome: "Outcome", base: Approved, passed_over: "list[Proposal]", output: Path | None, *, signs: bool
) -> None:
    from unswayed_verifier.approving.unused import Usage

    for proposal in passed_over:
        remark(f"Not taken: {proposal.subject}, since {proposal.why_not}.")
    awaiting = (one.gap for case in outcome.unread for one in case.readings if one.awaits_a_field)
    if gap := next(filter(None, awaiting), None):
        remark(f"Not taken: a field of a request. In one run, {gap.what}. {gap.remedy}.")
    for warning in Usage(base, outcome.cases).warnings() if base.file else ():
        remark(warning)
    explained, unread, added = len(outcome.explained), len(outcome.unread), outcome.added
    if not explained and not unread and not (output and added != Templates()):
        tell(f"None of the {len(outcome.cases):,} runs awaits an approval.")
        return
    if not signs and not output:
        would = f"{explained:,} of the {explained + unread:,} unread runs would be explained"
        tell(f"\nNothing is approved yet. With all of the above, {would}.")
        tell("Pass -o FILE to write an approval or, on a ledger, --by NAME to sign it.")
        return
    counts = {"opening": len(added.opening), "message": len(added.message), "source": len(added.sources)}
    listed = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count)
    if not output and not listed and explained:
        tell(f"\nThe approver is {one_line(base.by)}.")
    elif output or explained:
        tell(f"\nAdded {listed or 'nothing'}{f' to {output}' if output else ''}, as {one_line(base.by)}.")
    else:
        tell("\nNothing was signed.")
    signed = ", and is signed into those" if signs and explained else ""
    if explained or unread:
        tell(f"The approval explains {explained:,} of the {explained + unread:,} unread runs{signed}.")
    if unread:
        ids = ", ".join(one_line(case.view.chain.id, 80) for case in outcome.unread[:5]) + (" and more" * (unread > 5))
        tell(f"Still unread: {ids}." + (" Run it without --yes to read what they have." if passed_over else ""))
