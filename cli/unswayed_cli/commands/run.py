import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unswayed import Ledger
from unswayed.format.printable import one_line
from unswayed_cli.files import as_evidence
from unswayed_cli.terminal import progress, say
from unswayed_cli.verdicts import finish, verdict_options

if TYPE_CHECKING:
    from unswayed.protocols import Result, Winner
    from unswayed_verifier import Verification


@click.command("run")
@click.argument("path", metavar="SPEC.toml", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--id", metavar="ID", help="The deliberation's id, in place of the spec's.")
@click.option("--model", metavar="NAME", help="The name of the spec's [model].")
@click.option("--base-url", metavar="URL", help="The server of the spec's [model], such as http://localhost:11434/v1.")
@verdict_options
@click.pass_obj
def command(
    where: str,
    path: Path,
    id: str | None,
    model: str | None,
    base_url: str | None,
    as_json: bool,
    junit: Path | None,
    strict: bool,
) -> None:
    """Run a deliberation on real models, record it, and verify it.

    Run it again to resume after an interruption: nobody is asked twice. API keys come from the environment. The exit
    status is that of `verify` for this deliberation.
    """
    from unswayed.protocols import load_spec, run

    spec = load_spec(path, id=id, model=model, base_url=base_url)
    with Ledger(where) as ledger:
        with progress("Asking") as report:
            result = run(spec, ledger, progress=report)
        if not as_json:
            for passage in _passages(result):
                say(passage)
    sys.exit(finish(_verify(where, spec.id), as_json=as_json, junit=junit, strict=strict))


def _passages(result: "Result | list[Winner]") -> Iterator[str]:
    if isinstance(result, list):
        yield from (_passage(f"tick {winner.tick}: {winner.voice}", winner.text) for winner in result)
        return
    for answer in result.answers:
        position = f": {answer.stance}, confidence {answer.confidence}" if answer.stance else ""
        yield _passage(f"{answer.by}, round {answer.round}{position}", answer.text or "(sealed)")
    if result.synthesis is not None:
        yield _passage(f"Synthesis: {result.outcome}" if result.outcome else "Synthesis", result.synthesis)


def _passage(heading: str, text: str) -> str:
    """Indented, so that a model's text cannot pose as the verdict."""
    return f"{one_line(heading)}\n{textwrap.indent(text, '    ')}\n"


def _verify(where: str, id: str) -> "Verification":
    """Only this deliberation is read again, so that a run does not cost more as the ledger grows."""
    from unswayed_verifier import Verification
    from unswayed_verifier.accounts import account

    with as_evidence(where, id) as evidence, progress("Verifying") as report:
        verified = account(id, evidence, progress=report)
    return Verification(verified.source.size, [verified.judgement], key=verified.source.key)
