import dataclasses
from collections import defaultdict
from typing import TYPE_CHECKING

import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed.drafting.events import Review
from unswayed.recording.holds import record_all
from unswayed_cli.options import filter_options, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import acknowledge, remark, require_yes, say
from unswayed_cli.verdicts import left_out

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust
    from unswayed_verifier.rules.signers import Listed


@click.command("review")
@click.argument("id", required=False)
@click.option("--by", required=True, metavar="NAME", help="The reviewer, whose key signs it.")
@click.option("--decision", required=True, metavar="TEXT", help="accept, reject or rerun. Any other is a comment.")
@click.option("--reason", required=True, metavar="TEXT", help="Why.")
@filter_options
@click.option("--unreviewed", is_flag=True, help="Only those that failed or are unproven, and have no sign-off.")
@trust_options
@click.option("--dry-run", is_flag=True, help="Show which would be reviewed, and change nothing.")
@click.option("--yes", is_flag=True, help="With filters, do not ask.")
@click.pass_obj
def command(
    where: str,
    id: str | None,
    by: str,
    decision: str,
    reason: str,
    only: "Filter",
    unreviewed: bool,
    trust: "Trust",
    dry_run: bool,
    yes: bool,
) -> None:
    """Record a signed response to a deliberation's verdict.

    It signs the deliberation off if the reviewer is no member of its panel, and decides accept, reject or rerun. Any
    other review stays on record as a comment. None changes the verdict. With filters, it shows which ones, and asks.
    """
    from unswayed_verifier import Filter
    from unswayed_verifier.reports.wording import count

    for flag, value in ("--by", by), ("--decision", decision), ("--reason", reason):
        if not value.strip():
            raise InputError(f"{flag} is blank. A review says who decided what, and why.")
    is_filtered = only != Filter() or unreviewed
    if id is None and not is_filtered:
        raise click.UsageError("say which deliberations, with an ID, --unreviewed, --subject or another filter.")
    with Ledger(where) as ledger:
        reviewers = _listed_reviewers(where, trust)
        if id is not None and not (is_filtered or dry_run):
            acknowledge(ledger.deliberation(id).review(by, decision, reason), "review", id)
            _tell_of_comments(ledger, [id], reviewers)
            return
        ids = _chosen(where, only if id is None else dataclasses.replace(only, ids=(id, *only.ids)), unreviewed, trust)
        if dry_run or not ids:
            remark("This was a dry run: nothing was recorded." if dry_run else "None of them awaits a review.")
            return
        if not yes:
            require_yes(f"Review {count(len(ids), 'deliberation')}?")
        with progress("Recording") as advance:
            record_all(ledger._log, [Review(id=one, by=by, decision=decision, reason=reason) for one in ids], advance)
        remark(f"Reviewed {count(len(ids), 'deliberation')}.")
        _tell_of_comments(ledger, ids, reviewers)


def _listed_reviewers(where: str, trust: "Trust") -> "Listed":
    from unswayed_verifier.core.steps import verify_head
    from unswayed_verifier.examining.signers import signers_of
    from unswayed_verifier.sources.opening import with_evidence

    if trust.reviewers is None:
        return None
    return signers_of(trust, with_evidence(where, lambda evidence: verify_head(evidence, trust).keys)).reviewers


def _chosen(where: str, only: "Filter", unreviewed: bool, trust: "Trust") -> list[str]:
    from unswayed_verifier.auditing.accounts import overview

    with progress("Choosing") as advance:
        found = overview(where, only=only, trust=trust, progress=advance)
    left_out(0, found.may_match)
    rows = found.tables.deliberations
    for missing in sorted(set(only.ids) - {row.id for row in rows}):
        raise InputError(f"no deliberation {missing!r} matches, so nothing was recorded. See `unswayed list`.")
    if not rows:
        raise InputError("no deliberation matches the filter, so nothing was recorded. See `unswayed list`.")
    if unreviewed:
        rows = [row for row in rows if row.verdict in ("fail", "unproven") and row.signed_off is None]
    for row in rows:
        say(f"review {one_line(row.id)}: {row.verdict}")
    return [row.id for row in rows]


def _tell_of_comments(ledger: Ledger, ids: list[str], reviewers: "Listed") -> None:
    """Where the review that was just recorded signs nothing off."""
    from unswayed_verifier.reports.wording import names
    from unswayed_verifier.rules.sign_off import why_a_comment

    log, comments = ledger._log, defaultdict(list)
    for id in ids:
        number = max(heading.number for heading in log.outline(id) if heading.kind == "review")
        if (chain := log.chain(id)) and (why := why_a_comment(chain, log.record(id, number), reviewers)):
            comments[why].append(one_line(id))
    for why, some in comments.items():
        remark(f"warning: on {names(some, 5)} this is a comment and no sign-off, since {why}.")
