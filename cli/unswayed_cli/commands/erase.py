import itertools
import sys

import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed_cli.terminal import remark, say

_KEPT = "keep, as another's own words, though it may quote them:"


@click.command("erase")
@click.option("--id", required=True, help="The deliberation.")
@click.option("--participant", metavar="NAME", help="Only this one's name and content, and its copies in prompts.")
@click.option("--reason", required=True, help="Why. It stays on the record for good, so name nobody in it.")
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
    where: str, id: str, participant: str | None, reason: str, keep_labels: tuple[str, ...], dry_run: bool, yes: bool
) -> None:
    """Remove content for good, under a signed record.

    All proofs still hold afterwards, but a gate that rested on the text can no longer pass.
    """
    from unswayed_verifier import plan_erasure

    plan = plan_erasure(id, where, participant=participant, keep_labels=keep_labels)
    for fate, fields in (("erase", plan.fields), (_KEPT, plan.quoted)):
        for (entry, kind), group in itertools.groupby(fields, lambda one: (one.entry, one.kind)):
            say(f"{fate} entry {entry} ({kind}): {', '.join(one.field for one in group)}")
    for key, value in plan.kept_labels.items():
        say(f"keep for good: the label {one_line(key)}={one_line(value)}")
    if not plan.fields:
        whose = f" under the name {participant!r}" if participant else ""
        remark(f"Nothing is left to erase in {one_line(id)}{whose}.")
    if dry_run:
        remark("This was a dry run: nothing was erased.")
        return
    if plan.fields and not yes:
        click.echo(f"Erase these {len(plan.fields)} fields for good? [y/N] ", nl=False, err=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("nothing was erased. Answer y, or pass --yes.")
    with Ledger(where) as ledger:
        entry = ledger.erase(plan, reason)
    if entry is not None:
        remark(f"Erased, under entry {entry}. Bundles, exports and backups made before keep their copies.")
    elif plan.fields:
        remark("An earlier run had erased this. The ledger's files are now cleared of it too.")
