"""The judge that `serve` hands to the server, whose package cannot import the verifier."""

import copy

from unswayed.drafting.sequencing import place
from unswayed.drafting.statements import sign
from unswayed.format.record import Record
from unswayed.format.rotation import KeyHistory
from unswayed.format.signing import Signer
from unswayed.server.verdicts import Ground, Verdict, Verdicts
from unswayed.store.reading import Reader
from unswayed_verifier.core.integrity import check_chain, without
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.view import View


def judge_stored(reader: Reader, id: str, *, read_sealed: bool) -> Verdicts:
    """Checks the deliberation's signatures, links and content. That it is in the signed tree is left to a bundle."""
    keys = KeyHistory(reader.head().vkey)
    for stored in reader.chain(""):
        keys.apply(Record.unverified(stored))

    def checked(id: str) -> View:
        return check_chain(id, reader.chain(id), keys, may_withhold=False)

    view = checked(id)
    if not read_sealed:
        view = without(view, {(number, field) for number, fields in view.sealed.items() for field in fields})
    opening = view.chain.opening.statement
    previous = None if opening.continues is None else _until(checked(opening.continues), opening.continues_head)
    undecided = view.chain.lock is not None and not view.chain.closed
    return Verdicts(len(view.records), _verdict(view, previous), _verdict(_concluded(view)) if undecided else None)


def _until(view: View, head: str | None) -> View:
    length = next((record.number + 1 for record in view.records if record.hash == head), None)
    return View(view.chain, view.records[:length])


def _concluded(view: View) -> View:
    """The panel with a synthesis that addresses each divergence, and a close, under a key that is thrown away."""
    chain, records, signer = copy.deepcopy(view.chain), list(view.records), Signer()
    addresses = {record.content.key or "": "addressed" for record in view.all("divergence")}
    for kind, content in (("synthesis", {"text": "", "addresses": addresses}), ("close", {})):
        last = records[-1]
        record, chain = place(sign(signer, kind, chain, content), chain, last.index + 1, last.entry.time, signer.key)
        records.append(record)
    return View(chain, records)


def _verdict(view: View, previous: View | None = None) -> Verdict:
    judgement = judge(view, previous).judgement
    grounds = [
        Ground(found.rule, found.severity, found.code, view.chain.find(found.participant or ""))
        for found in judgement.findings
        if found.severity != "warning"
    ]
    return Verdict(judgement.verdict, dict(judgement.gates), list(dict.fromkeys(grounds)))
