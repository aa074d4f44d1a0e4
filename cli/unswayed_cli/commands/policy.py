import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unswayed import IntegrityError, UnswayedError
from unswayed.common.printable import one_line
from unswayed_cli.files import write_file
from unswayed_cli.options import OUTPUT, filter_options, pairs, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import BAD_INPUT, GATE_FAILED, UNPROVEN, remark, say

if TYPE_CHECKING:
    from unswayed_verifier import Filter, PolicyResult, RuleResult, Trust

_STATUS = {"pass": 0, "fail": GATE_FAILED, "broken": BAD_INPUT, "unproven": UNPROVEN}
_SHOWN = 20  # of a rule's violations, in text


@click.command("policy")
@click.argument("folder", type=click.Path(path_type=Path))
@filter_options
@trust_options
@click.option("--param", "params", multiple=True, metavar="K=V", callback=pairs, help="A value for $K in the rules.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, with every violation.")
@click.option("--junit", type=OUTPUT, metavar="FILE", help="Also write the result as JUnit XML.")
@click.option("--examples", is_flag=True, help="Write example rules into FOLDER, and run nothing.")
@click.pass_obj
def command(
    where: str,
    folder: Path,
    only: "Filter",
    trust: "Trust",
    params: dict[str, str],
    as_json: bool,
    junit: Path | None,
    examples: bool,
) -> None:
    """Check the deliberations against a folder of SQL rules.

    Each .sql file is one SELECT whose rows are violations, and its first comment is its title. A spreadsheet in the
    folder, such as cases.csv, is a table, such as `cases`. The exit status is 1 on any violation, 2 if a rule is
    broken, and 4 if there was nothing to check or the filter could not read some deliberations.
    """
    from unswayed_verifier import check_policy
    from unswayed_verifier.policies.folder import write_examples
    from unswayed_verifier.policies.results import as_data
    from unswayed_verifier.tables import may_match

    if examples:
        remark(f"Wrote into {folder}: {', '.join(write_examples(folder))}. List your cases in cases.csv.")
        return
    try:
        with progress("Verifying and checking") as advance:
            checked = check_policy(folder, where, only=only, trust=trust, params=params, progress=advance)
    except UnswayedError as error:
        if junit:  # or last night's results would be read as tonight's
            from unswayed_cli.junit import error_xml

            write_file(junit, error_xml("integrity" if isinstance(error, IntegrityError) else "policy", str(error)))
        raise
    if junit:
        from unswayed_cli.junit import policy_xml

        write_file(junit, policy_xml([(rule, "\n".join(_details(rule, checked))) for rule in checked.rules]))
    if str(junit) != "-":
        say(as_data(checked) if as_json else "\n".join(_lines(checked)))
    may_match.warn(checked.may_match)
    sys.exit(_STATUS[checked.result])


def _lines(checked: "PolicyResult") -> Iterator[str]:
    from unswayed_verifier.policies.results import in_a_sentence

    for rule in checked.rules:
        named = "" if rule.title == rule.file else f" ({one_line(rule.file)})"
        yield f"{rule.result.upper():<9}{one_line(rule.title, 200)}{named}"
        yield from (f"{'':<9}{line}" for line in _details(rule, checked))
    yield in_a_sentence(checked)


def _details(rule: "RuleResult", checked: "PolicyResult") -> Iterator[str]:
    from unswayed_verifier.policies.results import remark_on
    from unswayed_verifier.tables.formats import as_table

    yield from remark_on(rule, checked).splitlines()
    if rule.rows:
        yield from "".join(as_table(rule.columns, [rule.rows[:_SHOWN]], widest=60)).splitlines()
    if len(rule.rows) > _SHOWN:
        yield f"These are the first {_SHOWN}. --json has them all."
