"""A report as a workbook: a sheet that says what it covers, and one for each table that has rows."""

from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed.store.reading import locate
from unswayed_verifier.auditing.accounts import Source, account, overview
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.reports import summary
from unswayed_verifier.reports.recheck import Recheck, recheck, recheck_one
from unswayed_verifier.reports.wording import does_not_prove
from unswayed_verifier.reports.workbook import Sheet, workbook
from unswayed_verifier.rules.results import RULES, Judged
from unswayed_verifier.sources.opening import Where
from unswayed_verifier.tables import may_match
from unswayed_verifier.tables.schema import ROW_TYPES, Rows

_OF_MANY = (*summary.TABLES, "answers", "hindsights", "voices", "retirements")
_FIRST = ("id", "subject", "outcome", "verdict", "signed_off", "approved_by", "opened", "closed", "question")
Fact = tuple[str, str | int]


def report_xlsx(
    id: str | None = None,
    where: Where = None,
    *,
    only: Filter | None = None,
    trust: Trust | None = None,
    judge: Judged | None = None,
    progress: Progress | None = None,
) -> bytes:
    """What `report` covers, as a workbook."""
    only = only or Filter()
    if id is not None:
        if only != Filter():
            raise InputError("filters choose among many deliberations. Give either an id or filters.")
        one = account(id, where, trust=trust, judge=judge, progress=progress)
        return _workbook([("Verdict", one.judgement.verdict)], one.tables, one.source, recheck_one(locate(where), one))
    many = overview(where, tables=_OF_MANY, only=only, trust=trust, judge=judge, progress=progress)
    again = recheck(locate(where), many.source, only, judge)
    facts: list[Fact] = [("Verdict on all", summary.overall(many)), ("Filter", summary.left_out(many, again))]
    facts += [("May match the filter", id) for id in many.may_match]
    may_match.warn(many.may_match)
    return _workbook(facts, many.tables, many.source, again)


def _workbook(facts: list[Fact], tables: Rows, source: Source, again: Recheck) -> bytes:
    verdicts = Counter(row.verdict for row in tables.deliberations)
    about = [
        *facts,
        ("Deliberations", len(tables.deliberations)),
        *((f"With the verdict {verdict}", number) for verdict, number in sorted(verdicts.items())),
        ("Rules", RULES),
        ("Cells", "Times are in UTC. Text that is sealed, erased or withheld is blank."),
        ("Verifier key", source.verifier_key),
        ("Whose word that key is", "the reader's" if source.trusted else f"the {source.kind}'s own: none was given"),
        ("Checkpoint", source.checkpoint),
        ("To check it, since a workbook is not signed", again.command),
        *(("It does not prove", limit) for limit in does_not_prove(source.kind)),
    ]
    return workbook([Sheet("about", ["what", "value"], about), *_sheets(tables)])


def _sheets(tables: Rows) -> Iterator[Sheet]:
    for name, rows in structs.asdict(tables).items():
        columns = ROW_TYPES[name].__struct_fields__
        if name == "deliberations":
            columns = (*_FIRST, *(column for column in columns if column not in _FIRST))
        if rows or name == "deliberations":
            yield Sheet(name, columns, [[getattr(row, column) for column in columns] for row in rows])
