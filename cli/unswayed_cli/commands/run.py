import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unswayed import Ledger
from unswayed.common.printable import one_line
from unswayed_cli.files import as_evidence
from unswayed_cli.options import require_option
from unswayed_cli.progress import progress
from unswayed_cli.terminal import say
from unswayed_cli.verdicts import finish, verdict_options

if TYPE_CHECKING:
    from unswayed.protocols import Result, Winner
    from unswayed_verifier import Verification
    from unswayed_verifier.core.evidence import Evidence


@click.command("run")
@click.argument("path", metavar="SPEC.toml", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--id", metavar="ID", help="The deliberation's id, in place of the spec's.")
@click.option("--model", metavar="NAME", help="The name of the spec's [model].")
@click.option("--base-url", metavar="URL", help="The server of the spec's [model], such as http://localhost:11434/v1.")
@require_option()
@verdict_options
@click.pass_obj
def command(
    where: str,
    path: Path,
    id: str | None,
    model: str | None,
    base_url: str | None,
    require: tuple[str, ...],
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
        last = ledger.deliberation(spec.id)._chain().head
    sys.exit(finish(_verify(where, spec.id, last), as_json=as_json, junit=junit, strict=strict, require=require))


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


def _verify(where: str, id: str, last: str) -> "Verification":
    """Only this deliberation is read again, so that a run does not cost more as the ledger grows.

    `last` is the hash of the last entry that the run saw.
    """
    from unswayed_verifier import Verification
    from unswayed_verifier.auditing.finding import find
    from unswayed_verifier.examining.batches import verify_one
    from unswayed_verifier.examining.judging import judge_verified
    from unswayed_verifier.sources.opening import with_evidence

    def work(evidence: "Evidence") -> Verification:
        log, wanted = find(evidence, id, None, report)
        verified = verify_one(log, wanted)
        # A stranger cannot tell whether a server's bundle of an open stream was cut short, but this run can.
        is_whole = evidence.kind != "bundle" or any(record.hash == last for record in verified.records)
        judgement = judge_verified(verified, excerpt=not is_whole).judgement
        return Verification(log.checkpoint.size, [judgement], verifier_key=str(log.keys.current))

    with as_evidence(where, id) as place, progress("Verifying") as report:
        return with_evidence(place, work)
