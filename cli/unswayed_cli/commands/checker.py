from hashlib import sha256
from pathlib import Path

import click

from unswayed_cli.files import write_file
from unswayed_cli.options import OUTPUT
from unswayed_cli.terminal import remark


@click.command("checker")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The HTML file to write.")
def command(output: Path) -> None:
    """Write a page that checks a bundle or a receipt in a browser, offline.

    It is the same bytes for everyone with this release, so its SHA-256 can be compared.
    """
    from unswayed_verifier.checker import checker_page

    page = checker_page()
    write_file(output, page)
    remark(f"Wrote {output}. Its SHA-256 is {sha256(page).hexdigest()}")
