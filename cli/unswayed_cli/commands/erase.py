import itertools
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed.common.times import from_micros, iso
from unswayed.drafting.erasure import ErasurePlan
from unswayed.drafting.retention import require_free_to_erase
from unswayed_cli.options import filter_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark, require_yes, say
from unswayed_cli.verdicts import left_out

if TYPE_CHECKING:
    from unswayed_verifier import Filter

_KEPT = "keep, as another's own words, though it may quote them:"


@click.command("erase")
@filter_options
@click.option("--expired", is_flag=True, help="Only those whose keep_until has passed, and that are under no hold.")
@click.option("--participant", metavar="NAME", help="Only this one's name and content, and its copies in prompts.")
@click.option("--reason", required=True, help="Why. It stays on the record for good, so name nobody in it.")
@click.option("--override", metavar="TEXT", help="Why this must go before its keep_until. Reports show it.")
@click.option(
    "--keep-label",
    "keep_labels",
    multiple=True,
    metavar="KEY",
    help="Keep this label for good, so that filters can read it.",
)
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.pass_obj
def command(
    where: str,
    only: "Filter",
    expired: bool,
    participant: str | None,
    reason: str,
    override: str | None,
    keep_labels: tuple[str, ...],
    dry_run: bool,
    yes: bool,
) -> None:
    """Remove content for good, under a signed record.

    It shows what will go, and asks. If any of that is under a hold, nothing is erased. All proofs still hold
    afterwards, but a gate that rested on the text can no longer pass.
    """
    from unswayed_verifier import Filter, plan_erasures
    from unswayed_verifier.reports.wording import count

    if only == Filter() and not expired:
        raise click.UsageError("say what to erase, with --id, --subject, another filter or --expired.")
    with progress("Planning") as advance:
        plans, held, may_match = plan_erasures(
            only, where, expired=expired, participant=participant, keep_labels=keep_labels, progress=advance
        )
    due, unread, now = [plan for plan in plans if plan.fields], set(may_match), time.time_ns() // 1000
    require_free_to_erase([(plan.id, plan.retention) for plan in due], now, override)
    for line in _preview(due, held, now):
        say(line)
    left_out(0, may_match)
    if not (plans or expired):
        raise InputError("no deliberation matches the filter, so nothing was erased. See `unswayed list`.")
    if not due:
        matched = [plan.id for plan in plans if plan.id not in unread]
        remark("Nothing is due for erasure." if expired else _nothing_left(matched, participant))
    if dry_run:
        remark("This was a dry run: nothing was erased.")
    if dry_run or not plans:
        return
    fields, deliberations = sum(len(plan.fields) for plan in due), count(len(due), "deliberation")
    if due and not yes:
        require_yes(f"Erase these {fields:,} fields of {deliberations} for good?")
    # With nothing left to erase, this still clears the files, which a run that was cut off may not have done.
    with Ledger(where) as ledger, progress("Erasing") as advance:
        entry = ledger.erase(plans, reason, override=override, progress=advance)
    if entry is not None:
        under = f"Erased, under entry {entry}" if len(due) == 1 else f"Erased in {deliberations}, from entry {entry} on"
        remark(f"{under}. Bundles, packs, exports and backups made before keep their copies.")
    elif due:
        remark("An earlier run had erased this. The ledger's files are now cleared of it too.")


def _nothing_left(ids: list[str], participant: str | None) -> str:
    if not ids:
        return "Nothing was erased: no deliberation that the filter can read matches it."
    place = one_line(ids[0]) if len(ids) == 1 else f"these {len(ids):,} deliberations"
    return f"Nothing is left to erase in {place}{f' under the name {participant!r}' if participant else ''}."


def _preview(due: list[ErasurePlan], held: list[ErasurePlan], now: int) -> Iterator[str]:
    """Of one deliberation, each entry is listed."""
    for plan in due:
        early = ""
        if plan.retention.is_early(now):
            early = f", though it was to be kept until {iso(from_micros(plan.retention.keep_until or 0))}"
        yield f"erase in {one_line(plan.id)}: {len(plan.fields):,} fields{early}"
        for fate, fields in (("erase", plan.fields if len(due) == 1 else ()), (_KEPT, plan.quoted)):
            for (entry, kind), group in itertools.groupby(fields, lambda one: (one.entry, one.kind)):
                yield f"  {fate} entry {entry} ({kind}): {', '.join(one.field for one in group)}"
        for key, value in plan.kept_labels.items():
            yield f"  keep for good: the label {one_line(key)}={one_line(value)}"
        for rerun in plan.reruns:
            yield f"  keep from passing: the rerun {one_line(rerun)}, whose prompts may quote this"
    for plan in held:
        yield f'keep {one_line(plan.id)}: it has expired, but is under the hold "{one_line(plan.retention.holds[0])}"'
