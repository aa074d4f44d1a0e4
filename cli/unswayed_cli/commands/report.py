import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from unswayed_cli.files import write_file, write_workbook
from unswayed_cli.options import OUTPUT, filter_options, judge_option, pairs, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark
from unswayed_cli.verdicts import left_out

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust
    from unswayed_verifier.reports.pack import Packed, PackFormat
    from unswayed_verifier.rules.results import Judged

_ENDINGS: dict[str, "PackFormat"] = {".html": "html", ".htm": "html", ".json": "json"}
_OMISSIONS = 10  # that are worth a line each


@click.command("report")
@click.argument("id", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "md", "json", "xlsx"], case_sensitive=False),
    help="Default: by the ending of FILE, else md; html in a pack.",
)
@click.option("-o", "--output", type=OUTPUT, metavar="FILE", help="Write to this file instead of standard output.")
@click.option(
    "--pack",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write an audit pack: a summary, a signed manifest, and a report and a bundle for each deliberation.",
)
@click.option(
    "--census",
    is_flag=True,
    help="Add every entry of the log to the pack, without content. It proves that no bundle is missing, and "
    "discloses the other deliberations' ids.",
)
@click.option(
    "--policy", type=click.Path(path_type=Path), metavar="FOLDER", help="Put the results of these rules in the pack."
)
@click.option("--param", "params", multiple=True, metavar="K=V", callback=pairs, help="A value for $K in those rules.")
@filter_options
@trust_options
@judge_option
@click.pass_obj
def command(
    where: str,
    id: str | None,
    form: "PackFormat | Literal['xlsx'] | None",
    output: Path | None,
    pack: Path | None,
    census: bool,
    policy: Path | None,
    params: dict[str, str],
    only: "Filter",
    trust: "Trust",
    judge: "Judged | None",
) -> None:
    """Write a report on one deliberation or, without ID, a summary of many.

    The HTML page is one file that loads nothing. The exit status is 0 whatever the verdict: use `verify` in scripts.
    """
    from unswayed_verifier.reports.writing import write

    if pack and output:
        raise click.UsageError("--pack writes a folder, and -o one file. Give one of them.")
    if (census or policy) and not pack:
        raise click.UsageError(f"{'--census' if census else '--policy'} goes into a pack. Add --pack DIR.")
    if params and not policy:
        raise click.UsageError("--param is for the rules of a policy. Add --policy FOLDER.")
    if form == "xlsx" or (form is None and output and output.suffix.lower() == ".xlsx"):
        if pack:
            raise click.UsageError("a pack's reports are html, md or json. Write the workbook with -o FILE.xlsx.")
        from unswayed_verifier import report_xlsx

        with progress("Verifying") as advance:
            write_workbook(output, report_xlsx(id, where, only=only, trust=trust, judge=judge, progress=advance))
        return
    if pack:
        from unswayed import pack_signer
        from unswayed_verifier import audit_pack

        only = only if id is None else dataclasses.replace(only, ids=(id, *only.ids))
        with progress("Packing") as advance:
            packed = audit_pack(
                pack,
                where,
                format=form or "html",
                only=only,
                trust=trust,
                judge=judge,
                signer=pack_signer,
                census=census,
                policy=policy,
                params=params,
                progress=advance,
            )
        _tell_of(packed)
        return
    if form is None and output and output.suffix.lower() in (".pdf", ".docx", ".xls", ".csv"):
        raise click.UsageError(
            f"a report is html, md, json or xlsx, not {output.suffix}. For a PDF, print the HTML page."
        )
    form = form or _ENDINGS.get(output.suffix.lower() if output else "", "md")
    with progress("Verifying") as advance:
        written = write(id, where, format=form, only=only, trust=trust, judge=judge, progress=advance)
    if output:
        write_file(output, written.text.encode())
    else:
        click.echo(written.text, nl=False)
    left_out(written.left_out, written.may_match)


def _tell_of(packed: "Packed") -> None:
    from unswayed_verifier.policies.results import in_a_sentence
    from unswayed_verifier.reports.wording import count

    remark(f"Wrote a pack of {count(packed.deliberations, 'deliberation')}. Start with {packed.summary}")
    if not packed.signed:
        remark(
            "Its manifest is not signed, so `unswayed verify` will call its completeness unproven. To sign it, make "
            "the pack from the ledger or an export, with the ledger's key in UNSWAYED_KEYS."
        )
    if packed.policy:
        remark(f"The policy has {in_a_sentence(packed.policy)}")
    left_out(packed.left_out)
    for omission in packed.omissions[:_OMISSIONS]:
        remark(f"  {omission}")
    if len(packed.omissions) > _OMISSIONS:
        remark("  The summary lists all that was left out.")
