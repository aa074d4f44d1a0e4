"""The verified facts that `show`, `list` and the reports present."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from unswayed.common.progress import Progress
from unswayed.common.times import to_micros
from unswayed.format.errors import InputError
from unswayed_verifier.auditing.examining import Examined, examine, own_anchors, wanted_of
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.auditing.grants import AnchorReceipt
from unswayed_verifier.auditing.trust import Trust
from unswayed_verifier.auditing.verifying import require_trusted
from unswayed_verifier.rules.results import Judgement
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.evidence import Evidence
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.tables.rows import rows_of
from unswayed_verifier.tables.schema import Rows


class Source(Struct):
    """What was read: a ledger, bundle or export. The key was found in it, and is `trusted` if the reader gave it."""

    kind: str
    verifier_key: str
    trusted: bool
    size: int
    checkpoint: str


class Terms(Struct):
    """What `open` fixed. `blind` says that round 1 is a Silent Start."""

    blind: bool
    last_n: int | None
    edges: list[tuple[str, str]]
    window: int | None


class Account(Struct):
    """One deliberation in full, with nothing that is sealed.

    `missing` says, by entry and field, whether content that is not at hand is sealed, erased or withheld.
    """

    source: Source
    judgement: Judgement
    anchor_receipts: list[AnchorReceipt]
    terms: Terms
    missing: dict[int, dict[str, str]]
    tables: Rows


class Overview(Struct):
    """The deliberations that a filter kept, with their rows in some of the tables."""

    source: Source
    left_out: int
    tables: Rows


def _source(evidence: Evidence, trust: Trust | None) -> Source:
    require_trusted(evidence, trust)
    key, checkpoint = str(evidence.keys.current), evidence.checkpoint
    return Source(evidence.kind, key, bool(trust and trust.ledger_keys), checkpoint.size, checkpoint.data.decode())


def examine_one(evidence: Evidence, id: str, trust: Trust | None, progress: Progress | None) -> Examined:
    """Verify one deliberation again from its signed bytes. The cache tells where it ends, so that no tail is hidden."""
    if evidence.excerpt:
        wanted = [one for one in wanted_of(evidence.sweep()) if one.id == id]
    else:
        from unswayed_verifier.tables.cache import Cache
        from unswayed_verifier.tables.parts import part_of
        from unswayed_verifier.tables.refreshing import cached_in

        cache = Cache(evidence)
        cache.refresh(progress)
        evidence.sweep(evidence.checkpoint)
        opened = evidence.opened(id)
        known = None if opened is None else cached_in(cache, part_of(opened)).get(id)
        wanted = [known.wanted] if known else []
    if not wanted:
        raise InputError(f"{evidence.name} has no deliberation {id!r}. See `unswayed list`.")
    (examined,) = examine(evidence, wanted, lambda examined: examined, trust)
    return examined


def _terms(view: View) -> Terms:
    chain, opening = view.chain, view.chain.opening.statement
    edges = [(chain.names[source], chain.names[viewer]) for source, viewer in chain.edges]
    return Terms(chain.blind, opening.last_n, edges, opening.window)


def _missing(view: View) -> dict[int, dict[str, str]]:
    sealed = view.secrets.fields
    missing: dict[int, dict[str, str]] = {}
    for record in view.records:
        for field in record.statement.content:
            place = (record.number, field)
            if place in sealed or record.lacks(field):
                why = "erased" if place in view.chain.erased else "sealed" if place in sealed else "withheld"
                missing.setdefault(record.index, {})[field] = why
    return missing


def account(id: str, where: Where = None, *, trust: Trust | None = None, progress: Progress | None = None) -> Account:
    def work(evidence: Evidence) -> Account:
        examined = examine_one(evidence, id, trust, progress)
        view = examined.case.view
        last = view.records[-1].index
        covering = [anchor for anchor in own_anchors(evidence, trust, since=last, most=1) if anchor.size > last]
        case, anchors = examined.case, [*examined.anchors, *covering]
        return Account(_source(evidence, trust), case.judgement, anchors, _terms(view), _missing(view), rows_of(case))

    return with_evidence(where, work)


def overview(
    where: Where = None,
    *,
    tables: tuple[str, ...] = (),
    only: Filter | None = None,
    trust: Trust | None = None,
    progress: Progress | None = None,
) -> Overview:
    """`deliberations` is always filled; `tables` names the others to fill."""
    from unswayed_verifier.tables.sql import connect

    def work(evidence: Evidence) -> Overview:
        with connect(evidence, progress, ("deliberations", *tables)) as connection:

            def fetch(table: str) -> list[dict[str, Any]]:
                names = [column[0] for column in connection.execute(f"FROM {table} ORDER BY entry").description]
                return [dict(zip(names, row, strict=True)) for row in connection.fetchall()]

            every = fetch("deliberations")
            kept = [
                row for row in every if (only or Filter())._keeps(row["id"], row["labels"], to_micros(row["opened"]))
            ]
            ids = {row["id"] for row in kept}
            rows = {table: [row for row in fetch(table) if row["deliberation"] in ids] for table in tables}
        for row in (*kept, *(row for table in rows.values() for row in table)):
            row.update({name: value.replace(tzinfo=UTC) for name, value in row.items() if isinstance(value, datetime)})
        if not evidence.excerpt:
            evidence.sweep(evidence.checkpoint)
        found = msgspec.convert({"deliberations": kept, **rows}, Rows)
        return Overview(_source(evidence, trust), len(every) - len(kept), found)

    return with_evidence(where, work)
