from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from unswayed import InputError, Ledger
from unswayed.common.printable import one_line
from unswayed.drafting.events import Hold, Release
from unswayed.recording.holds import holds_on, record_all
from unswayed_cli.options import filter_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark, require_yes, say
from unswayed_cli.verdicts import left_out

if TYPE_CHECKING:
    from unswayed_verifier import Filter


@click.command("hold")
@filter_options
@click.option("--reason", required=True, help="Why. It stays on the record for good, so name nobody in it.")
@click.option("--by", metavar="NAME", help="Who ordered it. This stays for good too.")
@click.option("--release", is_flag=True, help="Lift a hold instead.")
@click.option("--hold", "lifted", metavar="REASON", help="With --release, where there are several: the one to lift.")
@click.option("--dry-run", is_flag=True, help="Show what would be recorded, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.pass_obj
def command(
    where: str, only: "Filter", reason: str, by: str | None, release: bool, lifted: str | None, dry_run: bool, yes: bool
) -> None:
    """Forbid erasing some deliberations until a release.

    It shows which ones, and asks. A hold covers those that are in the ledger now: run it again to add later ones.
    """
    from unswayed_verifier import Filter
    from unswayed_verifier.auditing.choosing import choose
    from unswayed_verifier.reports.wording import count

    if only == Filter():
        raise click.UsageError("say which deliberations, with --id, --subject or another filter. For all: --id '*'")
    if lifted is not None and not release:
        raise click.UsageError("--hold names the hold to lift. Add --release, or leave it out.")
    if not reason.strip():
        raise InputError("--reason is blank. Say why, in a few words that name nobody.")
    with Ledger(where) as ledger:
        with progress("Choosing") as advance:
            ids, may_match = choose(only, where, advance)
        left_out(0, may_match)
        if not ids:
            raise InputError("no deliberation matches the filter, so nothing was recorded. See `unswayed list`.")
        standing = {id: holds_on(ledger._log, id) for id in ids}
        events = _releases(standing, lifted, reason, by) if release else _holds(standing, reason, by)
        if dry_run or not events:
            remark("This was a dry run: nothing was recorded." if dry_run else "There is nothing to change.")
            return
        deliberations = count(len(events), "deliberation")
        if not yes:
            require_yes(f"{'Release' if release else 'Hold'} {deliberations}?")
        with progress("Recording") as advance:
            record_all(ledger._log, events, advance)
    remark(f"{'Released' if release else 'Held'} {deliberations}.")


def _holds(standing: Mapping[str, Sequence[str]], reason: str, by: str | None) -> Sequence[Hold | Release]:
    for id, holds in standing.items():
        say(f"{'already held' if reason in holds else 'hold'} {one_line(id)}")
    return [Hold(id=id, reason=reason, by=by) for id, holds in standing.items() if reason not in holds]


def _releases(
    standing: Mapping[str, Sequence[str]], lifted: str | None, reason: str, by: str | None
) -> Sequence[Hold | Release]:
    """The end of one matter must not free what another still holds, so only one hold is lifted at a time."""
    reasons = list(dict.fromkeys(hold for holds in standing.values() for hold in holds))
    if not reasons:
        return []
    if lifted is None and len(reasons) == 1:
        lifted = reasons[0]
    if lifted not in reasons:
        listed = "".join(f"\n  {one_line(hold)}" for hold in reasons)
        raise InputError(f"nothing was released. Name the hold to lift with --hold, as one of these:{listed}")
    ids = [id for id, holds in standing.items() if lifted in holds]
    for id in ids:
        others = "; another hold stays" if len(standing[id]) > 1 else ""
        say(f'release {one_line(id)} from the hold "{one_line(lifted or "")}"{others}')
    return [Release(id=id, reason=reason, by=by, hold=lifted) for id in ids]
