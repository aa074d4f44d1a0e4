import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unswayed import InputError, IntegrityError
from unswayed.store.reading import is_address
from unswayed_cli.options import FILE, filter_options, read_checkpoint, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.verdicts import finish, report_damage, verdict_options

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust


@click.command("verify")
@click.argument("where", required=False)
@trust_options
@click.option(
    "--require",
    multiple=True,
    type=click.Choice(["ledger-key", "participant-keys", "timestamped", "witnessed"]),
    help="Exit with 4 where a deliberation lacks this trust. May be repeated.",
)
@click.option("--extends", type=FILE, metavar="CHECKPOINT_FILE", help="A checkpoint that you kept from earlier.")
@filter_options
@verdict_options
@click.pass_obj
def command(
    ledger: str,
    where: str | None,
    trust: "Trust",
    require: tuple[str, ...],
    extends: Path | None,
    only: "Filter",
    as_json: bool,
    junit: Path | None,
    strict: bool,
) -> None:
    """Check the integrity and the gates of a ledger, bundle or export.

    It rereads everything, offline, and writes nothing into what it reads. The filters limit what is reported, never
    what is checked.
    """
    from unswayed_verifier import verify

    if where and not (is_address(where) or os.path.lexists(where)):
        raise InputError(
            f"there is no ledger, bundle or export at {where}. Check the path; for one deliberation, pass --id {where}."
        )
    try:
        with progress("Verifying") as report:
            verification = verify(
                where or ledger, trust=trust, extends=read_checkpoint(extends), only=only, progress=report
            )
    except IntegrityError as error:
        report_damage(error, as_json=as_json, junit=junit)
        raise
    sys.exit(finish(verification, as_json=as_json, junit=junit, strict=strict, require=require))
