import click

from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark


@click.command("export")
@click.argument("folder", metavar="DIR")
@click.option("--with-sealed", is_flag=True, help="Include text that is still sealed, for a backup.")
@click.pass_obj
def command(where: str, folder: str, with_sealed: bool) -> None:
    """Write the whole ledger as Parquet that verifies alone.

    DIR is a folder or an s3:// URI. Exporting there again rewrites only what changed.
    """
    from unswayed_verifier import export

    with progress("Exporting") as report:
        size = export(folder, where, with_sealed=with_sealed, progress=report)
    remark(f"Exported {size} entries." + " Sealed text is in it, so guard it like the ledger." * with_sealed)
