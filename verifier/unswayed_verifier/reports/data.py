"""The JSON reports, from which nothing is cut. Their keys are kept for good; docs/reports.md lists them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from unswayed.common.printable import printable
from unswayed_verifier.auditing.accounts import Account, Overview, Source, coverage_of
from unswayed_verifier.reports.contents import Contents
from unswayed_verifier.reports.parts import parts_of
from unswayed_verifier.reports.rates import VERDICTS, rates
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.stream import unreadable_ticks
from unswayed_verifier.reports.summary import overall
from unswayed_verifier.reports.summary_unread import deliberations_of, unread_in
from unswayed_verifier.reports.times import is_timed
from unswayed_verifier.reports.wording import does_not_prove
from unswayed_verifier.rules.results import RULES

_ROWS = ("participants", "exposures", "remarks", "absences", "steps", "attempts", "reviews", "erasures", "approvals")
_DECIDED = ("subject", "outcome", "keep_until", "signed_off")
_STREAM_ROWS = ("voices", "candidates", "retirements")


def of_one(account: Account, again: Recheck) -> str:
    tables, parts = account.tables, parts_of(account)
    row = tables.deliberations[0]
    report = {
        **asdict(account.judgement),
        **{key: getattr(row, key) for key in ("question", "labels", "opened", "locked", "closed", "continues")},
        "repeats": row.repeats,
        **{key: getattr(row, key) for key in _DECIDED},
        "timed": is_timed(row),
        "cancelled": row.cancelled,
        "verdict_as_bundle": account.verdict_as_bundle,
        "judge": account.judge,
        **asdict(coverage_of(account.judgement)),
        "unread": account.to_read.passages,
        "new_text": list(_unread_by_answer(account)),
        "approval_entry": account.approval_entry,
        "unknown_entries": [entry.entry for entry in tables.entries if entry.kind == "unknown"],
        "unreadable_ticks": unreadable_ticks(account),
        "independent_answers": parts.independent,
        "divergences": tables.divergences,
        "syntheses": tables.syntheses,
        "contaminated_answers": parts.contaminated,
        "late_answers": parts.late,
        "unknown_answers": parts.unknown,
        "sealed_answers": parts.sealed,
        "discussion": parts.discussion,
        **{table: getattr(tables, table) for table in (*_ROWS, *_STREAM_ROWS)},
        "missing": [
            {"entry": entry, "field": field, "why": why}
            for entry, fields in account.missing.items()
            for field, why in fields.items()
        ],
        "holds": tables.holds,
        "hindsights": tables.hindsights,
        "anchor_receipts": account.anchor_receipts,
    }
    return _encoded(report, account.source, again)


def _unread_by_answer(account: Account) -> Iterator[dict[str, Any]]:
    firsts: dict[str | None, dict[str, int]] = defaultdict(dict)  # by reader and passage, the entry
    for unread in account.to_read.passages:
        for place in unread.places:
            firsts[place.participant].setdefault(unread.passage, place.entry)
    for answer in account.tables.answers:
        passages = [passage for passage, entry in firsts[answer.participant].items() if entry <= answer.entry]
        if passages and answer.judged and answer.status == "unknown":
            yield {"entry": answer.entry, "participant": answer.participant, "passages": passages}


def of_many(overview: Overview, again: Recheck, contents: Contents | None) -> str:
    tables = overview.tables
    unit, periods = rates(tables.deliberations)
    gates, findings = _by_deliberation(tables.gates), _by_deliberation(tables.findings)
    report = {
        "verdict": overall(overview),
        "verdicts": _counted(Counter(row.verdict for row in tables.deliberations)),
        "rules": RULES,
        "judge": overview.judge,
        "left_out": overview.left_out,
        "may_match": overview.may_match,
        "unread": deliberations_of(unread_in(tables)),
        **({"omissions": contents.omissions} if contents else {}),
        "rates": [{"unit": unit, "period": period, **_counted(counts)} for period, counts in periods.items()],
        "deliberations": [
            {
                **{key: getattr(row, key) for key in ("id", "protocol", "verdict", "capture", "approved_by")},
                **{key: getattr(row, key) for key in ("question", "labels", "opened", "closed", "cancelled")},
                **{key: getattr(row, key) for key in _DECIDED},
                "timed": is_timed(row),
                **asdict(overview.coverage[row.id]),
                **(contents.files[row.id]._asdict() if contents else {}),
                "gates": {gate.gate: gate.verdict for gate in gates[row.id]},
                "findings": findings[row.id],
            }
            for row in tables.deliberations
        ],
        "reviews": tables.reviews,
        "erasures": tables.erasures,
        "holds": tables.holds,
    }
    return _encoded(report, overview.source, again)


def _counted(counts: Counter[str]) -> dict[str, int]:
    return {verdict: counts[verdict] for verdict in VERDICTS}


def _by_deliberation(rows: Iterable[Any]) -> dict[str, list[Any]]:
    grouped: dict[str, list[Any]] = defaultdict(list)
    for row in rows:
        grouped[row.deliberation].append(row)
    return grouped


def _encoded(report: dict[str, Any], source: Source, again: Recheck) -> str:
    whole = {
        "integrity": "pass",
        **report,
        "source": source,
        "does_not_prove": does_not_prove(source.kind),
        "recheck": again.command,
    }
    return printable(msgspec.json.format(msgspec.json.encode(whole)).decode()) + "\n"
