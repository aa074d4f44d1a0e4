"""Printing a verification, and the exit status that it earns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from unswayed import IntegrityError
from unswayed.common.printable import one_line
from unswayed.common.times import iso
from unswayed_cli.files import write_file
from unswayed_cli.options import OUTPUT, Command
from unswayed_cli.terminal import GATE_FAILED, UNPROVEN, remark, say, tell
from unswayed_verifier.rules import digest
from unswayed_verifier.rules.results import RULES
from unswayed_verifier.tables.may_match import told

if TYPE_CHECKING:
    from unswayed_verifier import Finding, Judgement, Verification


def verdict_options(command: Command) -> Command:
    command = click.option("--strict", is_flag=True, help="Also fail on warnings, anything pending, and stale tables.")(
        command
    )
    command = click.option("--junit", type=OUTPUT, help="Also write the result as JUnit XML.")(command)
    return click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")(command)


def exit_status(judgements: Sequence["Judgement"], *, strict: bool = False, require: Sequence[str] = ()) -> int:
    verdicts = {judgement.verdict for judgement in judgements}
    if "fail" in verdicts or (strict and any(map(_fails_strictly, judgements))):
        return GATE_FAILED
    lacking = any(digest.shortfalls(judgement, require) for judgement in judgements)
    return UNPROVEN if "unproven" in verdicts or lacking or not judgements else 0


def _fails_strictly(judgement: "Judgement") -> bool:
    return "pending" in judgement.gates.values() or any(f.severity == "warning" for f in judgement.findings)


def left_out(count: int, may_match: Sequence[str] = ()) -> None:
    if count:
        remark(f"The filter left out {count} deliberation{'s' * (count != 1)}.")
    if may_match:
        remark(told(may_match))


def _listing(judgements: Sequence["Judgement"], require: Sequence[str], next_step: str) -> Iterator[str]:
    unread = digest.unread(judgements)
    told_once = {
        id(finding) for one in unread for finding in one.findings if finding.code == "unread" and len(unread) > 1
    }
    widespread = digest.widespread(judgements, without=told_once)
    told_once |= {id(finding) for one in widespread for finding in one.alike.findings}
    for judgement in judgements:
        yield from _lines(judgement, [one for one in judgement.findings if id(one) not in told_once], require)
    yield from map(str, widespread)
    if len(unread) > 1:
        yield digest.unread_in_short(unread)
    if told_once:
        yield "--json lists every finding."
    if unread:
        yield f"Next step: read the unread text, and approve it if no panellist can have steered it:\n  {next_step}"


def _lines(judgement: "Judgement", findings: Sequence["Finding"], require: Sequence[str]) -> Iterator[str]:
    gates = [f"{gate} {verdict}" for gate, verdict in judgement.gates.items()]
    covered = digest.coverage(judgement)
    trust = f"trust: {', '.join(judgement.trust)}" if judgement.trust else ""
    heading = [f"{judgement.verdict.upper():8}", one_line(judgement.id), f"{judgement.protocol}, {judgement.capture}"]
    yield "  ".join(filter(None, [*heading, *gates, covered and f"({covered})", digest.approver(judgement), trust]))
    groups = digest.grouped(findings)
    yield from (f"  {group}" for group in groups)
    if len(groups) < len(findings):
        yield "  --json lists every finding"
    for kind, why in (digest.shortfalls(judgement, require) | judgement.untrusted).items():
        yield f"  not {kind}: {why}"


def _summary(verification: "Verification") -> Iterator[str]:
    for anchor in verification.anchor_receipts[-1:]:
        for kind, time in (("timestamped", anchor.timestamped), ("witnessed", anchor.witnessed)):
            if time:
                yield f"The first {anchor.size} entries were {kind} at {iso(time)}."
    counts = Counter(judgement.verdict for judgement in verification.deliberations)
    verdicts = ", ".join(f"{counts[v]} {v}" for v in ("pass", "pending", "unproven", "fail") if counts[v])
    if verification.may_match:
        verdicts = ", ".join(filter(None, [verdicts, f"{len(verification.may_match)} more may match the filter"]))
    if verification.tables_message:
        yield verification.tables_message
    if verification.pack:
        from unswayed_cli.packs import pack_lines

        yield from pack_lines(verification.pack)
    intact = f"Integrity: pass (log of {verification.size} entries). " if verification.verifier_key else ""
    yield f"{intact}Deliberations: {verdicts or 'none, so nothing was checked'}. Rules: version {RULES}."


def finish(
    verification: "Verification",
    *,
    as_json: bool,
    junit: Path | None,
    strict: bool,
    require: Sequence[str] = (),
    next_step: str = "unswayed approve --by NAME",
) -> int:
    """Print the result, and return the exit status. `next_step` is the command for what is unread."""
    judgements = verification.deliberations
    if junit:
        from unswayed_cli.junit import junit_xml

        may_match, pack = verification.may_match, verification.pack
        write_file(junit, junit_xml(judgements, strict=strict, require=require, may_match=may_match, pack=pack))
    if as_json:
        say(msgspec.json.encode({"integrity": "pass", "rules": RULES, **msgspec.structs.asdict(verification)}).decode())
    else:
        tell("\n".join([*_listing(judgements, require, next_step), *_summary(verification)]))
        if verification.verifier_key and judgements and "ledger-key" not in judgements[0].trust:
            remark(
                f"Signed by {verification.verifier_key}\nPass that as --key only if the ledger's owner gave it to you."
            )
    left_out(verification.left_out, verification.may_match)
    if strict and verification.tables == "stale":
        return GATE_FAILED
    status = exit_status(judgements, strict=strict, require=require)
    may_lack = verification.may_match or (verification.pack and verification.pack.complete == "unproven")
    return UNPROVEN if status == 0 and may_lack else status


def report_damage(error: IntegrityError, *, as_json: bool, junit: Path | None) -> None:
    if junit:
        from unswayed_cli.junit import damage_xml

        write_file(junit, damage_xml(str(error)))
    if as_json:
        result = {"integrity": "fail", "size": None, "deliberations": (), "entry": error.entry, "error": str(error)}
        say(msgspec.json.encode(result).decode())
