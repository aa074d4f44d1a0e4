from pathlib import Path

import click

from unswayed_cli.files import as_evidence, write_file
from unswayed_cli.options import FILE, OUTPUT, read_checkpoint
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark


@click.command("prove")
@click.argument("id")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The bundle to write.")
@click.option("--withhold-prompts", is_flag=True, help="Leave out every prompt.")
@click.option("--withhold", multiple=True, metavar="NAME", help="Leave out a participant's text. May be repeated.")
@click.option("--extends", type=FILE, metavar="CHECKPOINT_FILE", help="Prove that the log extends this checkpoint too.")
@click.pass_obj
def command(
    where: str, id: str, output: Path, withhold_prompts: bool, withhold: tuple[str, ...], extends: Path | None
) -> None:
    """Write one deliberation as a bundle that verifies alone.

    Sealed text stays out. What rested on withheld text becomes unproven, and so does a deliberation without its close.
    """
    from unswayed_verifier import prove

    earlier = read_checkpoint(extends)
    with as_evidence(where, id) as evidence, progress("Verifying what is new") as report:
        bundle = prove(
            id, evidence, withhold_prompts=withhold_prompts, withhold=withhold, extends=earlier, progress=report
        )
    write_file(output, bundle)
    remark(f"Wrote {output}. A reviewer checks it with `unswayed verify FILE --key VKEY`.")
