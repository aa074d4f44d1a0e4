import click

from unswayed import InputError
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark


@click.command("restore")
@click.argument("export")
@click.pass_obj
def command(where: str, export: str) -> None:
    """Rebuild a ledger from an export, with the same root.

    It reads only the export's log, and verifies that first. The new ledger is the one that --ledger names, which
    must not exist yet.
    """
    from unswayed.recording.keyring import Keyring
    from unswayed.recording.local import require_keys_outside
    from unswayed.recording.restoring import restore
    from unswayed.store.database import is_server
    from unswayed_verifier.auditing.backups import verified_backup
    from unswayed_verifier.sources.opening import is_export

    if is_server(where) or is_export(where):
        raise InputError("--ledger must name a new folder, or an empty database, to restore into")
    require_keys_outside(where, Keyring())
    if not is_export(export):
        raise InputError(
            "there is no export at the place that you named. Make one with `unswayed export --with-sealed`."
        )
    with progress("Restoring") as report, verified_backup(export, report) as (source, size):
        restore(where, source, size, report)
    remark(
        f"Restored {size} entries. Writing needs the ledger's private key. If the original had "
        "later entries, do not write to this copy: the key would sign a fork."
    )
