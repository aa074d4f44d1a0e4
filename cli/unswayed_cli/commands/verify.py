import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unswayed import InputError, IntegrityError
from unswayed.store.reading import is_address
from unswayed_cli.next_steps import approve_evidence
from unswayed_cli.options import FILE, filter_options, judge_option, read_checkpoint, require_option, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.verdicts import finish, report_damage, verdict_options

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust
    from unswayed_verifier.rules.results import Judged


@click.command("verify")
@click.argument("where", required=False)
@trust_options
@require_option("ledger-key", "participant-keys", "timestamped", "witnessed")
@judge_option
@click.option("--extends", type=FILE, metavar="CHECKPOINT_FILE", help="A checkpoint that you kept from earlier.")
@filter_options
@verdict_options
@click.pass_obj
def command(
    ledger: str,
    where: str | None,
    trust: "Trust",
    require: tuple[str, ...],
    judge: "Judged | None",
    extends: Path | None,
    only: "Filter",
    as_json: bool,
    junit: Path | None,
    strict: bool,
) -> None:
    """Check the integrity and the gates of a ledger, bundle, pack or export.

    It rereads everything, offline, and writes nothing into what it reads. The filters limit what is reported, never
    what is checked. WHERE may also be a participant's receipts.
    """
    from unswayed_cli.receipts import check_receipts
    from unswayed_verifier import verify
    from unswayed_verifier.sources.files import load_receipts

    if where and not (is_address(where) or os.path.lexists(where)):
        raise InputError(
            f"there is no ledger, bundle or export at {where}. Check the path; for one deliberation, pass --id {where}."
        )
    try:
        if where and not is_address(where) and (receipts := load_receipts(Path(where))) is not None:
            if extends or junit:
                raise InputError("--extends and --junit are for a ledger, a bundle or an export. Leave them out.")
            sys.exit(check_receipts(where, receipts, trust, as_json=as_json, require=require))
        with progress("Verifying") as report:
            verification = verify(
                where or ledger, trust=trust, extends=read_checkpoint(extends), only=only, judge=judge, progress=report
            )
    except IntegrityError as error:
        report_damage(error, as_json=as_json, junit=junit)
        raise
    next_step = approve_evidence(where or ledger, judge)
    sys.exit(finish(verification, as_json=as_json, junit=junit, strict=strict, require=require, next_step=next_step))
