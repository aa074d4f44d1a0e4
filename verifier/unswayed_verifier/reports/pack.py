"""The audit pack: a summary, a report and a bundle for each deliberation, a manifest, and how to check them.

Each report is made from its bundle, so a reviewer who rechecks it gets the verdict that it shows.
"""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import msgspec
from msgspec import structs

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed_verifier.auditing.accounts import Coverage, Overview, account_of, coverage_of, source_of
from unswayed_verifier.auditing.filters import Filter, Match, match
from unswayed_verifier.auditing.packs import choice_of
from unswayed_verifier.auditing.proving import bundle_of
from unswayed_verifier.core import steps
from unswayed_verifier.core.bundle import Bundle
from unswayed_verifier.core.evidence import Evidence, Wanted
from unswayed_verifier.core.log import Log
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedLog
from unswayed_verifier.examining.batches import verify_each, verify_one
from unswayed_verifier.examining.judging import examine
from unswayed_verifier.examining.workers import in_order
from unswayed_verifier.policies.results import PolicyResult, as_data
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.reports import pack_note, summary
from unswayed_verifier.reports.contents import NOTE, POLICY, Contents, Files, Namer, own_names, summary_name
from unswayed_verifier.reports.document import Block, Link, Links, Note
from unswayed_verifier.reports.recheck import recheck_packed
from unswayed_verifier.reports.wording import short
from unswayed_verifier.reports.writing import of_many, of_one
from unswayed_verifier.rules.results import Judged, Verdict
from unswayed_verifier.sources.manifest import VERSION, Listed, Manifest
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.sources.pack import CENSUS, MANIFEST, SIGNATURE, bundles_in, digest_of
from unswayed_verifier.tables.schema import Rows

PackFormat = Literal["html", "md", "json"]
Sign = Callable[[bytes], bytes]
_SUMMARISED = ("deliberations", *summary.TABLES)
_MAY_MATCH = "It may match the filter, but its labels or subject were erased or withheld. It is not in this pack."


class Packed(NamedTuple):
    """How many deliberations the pack holds and the filter left out, and what else it lacks, in sentences.

    Those sentences name each deliberation that may match the filter, but whose labels cannot be read.
    """

    summary: Path
    deliberations: int
    left_out: int
    omissions: list[str]
    signed: bool = False
    policy: PolicyResult | None = None


class _Job(NamedTuple):
    files: Files
    bundle: bytes
    sealed: bool
    in_full: Verdict | None


class _Reported(NamedTuple):
    files: Files
    report: str
    data: str
    rows: Rows  # those that the summary needs
    coverage: Coverage
    omissions: str
    fails_in_full: bool


def audit_pack(
    to: str | Path,
    where: Where = None,
    *,
    format: PackFormat = "html",
    only: Filter | None = None,
    trust: Trust | None = None,
    judge: Judged | None = None,
    signer: Callable[[str], Sign | None] | None = None,
    census: bool = False,
    policy: str | Path | None = None,
    params: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Packed:
    """Write an audit pack of the deliberations that `only` keeps into the folder `to`, whole or not at all.

    With `signer=unswayed.pack_signer` the ledger's key signs the manifest. `census` adds every entry of the log,
    without content. `policy` is a folder of rules, whose results go in too, and `params` are for those rules.
    It replaces no file. Raises IntegrityError on damage.
    """
    if format not in get_args(PackFormat):
        raise InputError(f"an audit pack has no format {format!r}. Choose one of {', '.join(get_args(PackFormat))}.")
    folder, chosen = Path(to), only or Filter()
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a new or an empty one.")
    _require_free(folder, own_names(format))
    for name in bundles_in(folder) if folder.is_dir() else ():
        raise InputError(f"{folder} has the bundle {name}, which would count as added. Name a new or an empty folder.")

    def work(evidence: Evidence) -> Packed:
        if census and not isinstance(evidence, Log):
            raise InputError("a bundle holds too little for a census. Make the pack from the ledger or an export.")
        log = steps.verify(evidence, trust or Trust())
        # A bundle does not show what else the filter chooses, so the owner's word is never given on one.
        sign = signer(str(log.keys.current)) if signer and isinstance(evidence, Log) else None
        matches = _matches(log, chosen, progress)
        kept = [wanted for wanted, matched in matches if matched == "yes"]
        may_match = [wanted.id for wanted, matched in matches if matched == "maybe"]
        left_out = len(log.runs) - len(kept) - len(may_match)
        checked = None if policy is None else _checked(Path(policy), params or {}, log, chosen, judge, progress)
        with _staging(folder) as stage:
            packer = _Packer(log, stage, format, judge)
            if checked:
                packer.contents.policy = checked
                (stage / POLICY).write_bytes(as_data(checked).encode() + b"\n")
            packer.add(kept, progress)
            packer.contents.completeness = pack_note.completeness(signed=sign is not None, census=census)
            packer.summarise(chosen, left_out, may_match)
            if census and isinstance(evidence, Log):
                _write_census(stage / CENSUS, evidence, log.checkpoint.size)
            packer.write_manifest(kept, chosen, may_match, sign)
        contents = packer.contents
        return Packed(
            folder / summary_name(format), len(contents.files), left_out, contents.omissions, sign is not None, checked
        )

    return with_evidence(where, work)


def _checked(
    policy: Path,
    params: Mapping[str, Any],
    log: VerifiedLog,
    only: Filter,
    judge: Judged | None,
    progress: Progress | None,
) -> PolicyResult:
    from unswayed_verifier.policies.checking import Policy  # it loads DuckDB

    checked = Policy(policy, params).check(log.evidence, only, log.trust, progress, judge)
    for rule in (rule for rule in checked.rules if rule.error):
        raise InputError(f"the rule {rule.file} is broken, so no pack was made: {rule.error}")
    return checked


def _write_census(file: Path, evidence: Log, size: int) -> None:
    with file.open("wb") as stream:
        for _, _, _, _, data, _ in evidence.store.rows(0, size):
            stream.write(data + b"\n")


def _matches(log: VerifiedLog, only: Filter, progress: Progress | None) -> list[tuple[Wanted, Match]]:
    for id in only.ids:
        if id not in log.runs:
            raise InputError(f"{log.evidence.name} has no deliberation {id!r}. See `unswayed list`.")
    named = [wanted for wanted in log.wanted() if only.takes_id(wanted.id)]
    if not (only.labels or only.subjects or only.start or only.end):
        return [(wanted, "yes") for wanted in named]
    return list(zip(named, verify_each(log, named, lambda one: match(only, one.records), progress), strict=True))


class _Packer:
    """Writes the files into `stage`, under names that are free in its parent."""

    def __init__(self, log: VerifiedLog, stage: Path, format: PackFormat, judge: Judged | None) -> None:
        self._log, self._stage, self._format, self._judge = log, stage, format, judge
        self._namer = Namer(format, (file.name for file in stage.parent.iterdir()))
        self._rows = Rows()
        self._coverage: dict[str, Coverage] = {}
        self.contents = Contents()

    def add(self, kept: list[Wanted], progress: Progress | None) -> None:
        for done, reported in enumerate(in_order(self._report, self._bundles(kept)), 1):
            row = reported.rows.deliberations[0]
            self._write(reported.files.report, reported.report)
            self._write(reported.files.data, reported.data)
            for table in _SUMMARISED:
                getattr(self._rows, table).extend(getattr(reported.rows, table))
            self._coverage[row.id], self.contents.files[row.id] = reported.coverage, reported.files
            if reported.omissions:
                self.contents.omissions.append(f"{short(row.id)}: {reported.omissions}")
            if reported.fails_in_full and row.verdict != "fail":
                self.contents.unshown_failures.append(row.id)
            if progress:
                progress(done, len(kept))

    def summarise(self, only: Filter, left_out: int, may_match: list[str]) -> None:
        self.contents.omissions[:0] = [f"{short(id)}: {_MAY_MATCH}" for id in may_match]
        source = structs.replace(source_of(self._log), kind="bundle")
        overview = Overview(source, left_out, self._rows, self._coverage, self._judge, may_match)
        again = recheck_packed(".", source, only, self._judge)
        self._write(summary_name(self._format), of_many(overview, again, self._format, self.contents))
        if self._format != "json":
            self._write(summary_name("json"), of_many(overview, again, "json", self.contents))
        self._write(NOTE, pack_note.note(overview, again, self.contents, summary_name(self._format)))

    def write_manifest(self, kept: list[Wanted], only: Filter, may_match: list[str], sign: Sign | None) -> None:
        """Last, since it covers every other file."""
        log, files = self._log, self.contents.files
        digests = {file.name: digest_of(file) for file in sorted(self._stage.iterdir()) if file.name != CENSUS}
        manifest = Manifest(
            unswayed_pack=VERSION,
            signed=sign is not None,
            vkey=log.evidence.vkey,
            rotations=[record.data.decode() for record in log.keys.rotations],
            checkpoint=log.checkpoint.data.decode(),
            filter=choice_of(only),
            deliberations=[Listed(id, head, files[id].bundle if id in files else None) for id, head, _ in kept],
            may_match=may_match,
            census=CENSUS if (self._stage / CENSUS).exists() else None,
            files=digests,
        )
        data = msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n"
        (self._stage / MANIFEST).write_bytes(data)
        if sign is not None:
            (self._stage / SIGNATURE).write_bytes(sign(data))

    def _write(self, name: str, text: str) -> None:
        (self._stage / name).write_bytes(text.encode())

    def _bundles(self, kept: list[Wanted]) -> Iterator[_Job]:
        log = self._log
        for wanted in kept:
            verified = verify_one(log, wanted)
            try:
                bundle = bundle_of(log, verified)
            except InputError as error:  # it is too large
                verdict = examine(log, verified, self._judge).judgement.verdict
                self.contents.omissions.append(f"{short(wanted.id)}, whose verdict is {verdict}, is left out: {error}")
                self.contents.unshown_failures += [wanted.id] if verdict == "fail" else []
                continue
            files = self._namer.files_for(wanted.id)
            (self._stage / files.bundle).write_bytes(bundle)
            sealed = bool(Secrets(verified.chain, verified.records).sealed)
            may_differ = sealed or verified.too_large or not verified.chain.closed
            in_full = examine(log, verified, self._judge).judgement.verdict if may_differ else None
            yield _Job(files, bundle, sealed, in_full)

    def _report(self, job: _Job) -> _Reported:
        """Run in a worker, from the bundle's bytes alone."""
        log = steps.verify(Bundle(job.files.bundle, job.bundle), self._log.trust)
        account = account_of(log, verify_one(log, log.wanted()[0]), self._judge)
        again = recheck_packed(job.files.bundle, account.source, Filter(), self._judge)
        omissions = " ".join(pack_note.omissions(account, job.sealed, job.in_full))
        beside = [
            Link("Its bundle", job.files.bundle),
            Link("Its JSON report", job.files.data),
            Link("The summary of this pack", summary_name(self._format)),
            Link("How to check it, also in a browser", NOTE),
        ]
        preface: list[Block] = [*([Note(omissions)] if omissions else []), Links(beside)]
        return _Reported(
            files=job.files,
            report=of_one(account, again, self._format, preface),
            data=of_one(account, again, "json"),
            rows=Rows(**{table: getattr(account.tables, table) for table in _SUMMARISED}),
            coverage=coverage_of(account.judgement),
            omissions=omissions,
            fails_in_full=job.in_full == "fail",
        )


def _require_free(folder: Path, names: list[str]) -> None:
    for name in names:
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder} has {name} already, and a pack replaces no file. Name a new or an empty folder."
            )


@contextlib.contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`, whose files move up once all are written."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".pack-", dir=folder) as stage:
            yield Path(stage)
            names = [file.name for file in Path(stage).iterdir()]
            _require_free(folder, names)
            for name in names:
                Path(stage, name).rename(folder / name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
