from pathlib import Path

import click


@click.command("demo")
@click.argument("folder", metavar="[DIR]", default="unswayed-demo", type=click.Path(file_okay=False, path_type=Path))
@click.pass_context
def command(ctx: click.Context, folder: Path) -> None:
    """See it work, on scripted models: no network and no API key.

    It leaves a ledger, HTML reports and a bundle in DIR (default: unswayed-demo), with keys and a cache of its own.
    It replaces nothing: a second run goes into DIR/run-2.
    """
    from unswayed_cli.demo.tour import free_folder, tour

    tour(ctx.find_root().command, free_folder(folder))
