"""The judge that `serve` hands to the server, whose package cannot import the verifier."""

import copy

from unswayed.common.verdicts import Ground, Verdict, Verdicts
from unswayed.drafting.sequencing import place
from unswayed.drafting.statements import sign
from unswayed.format.signing import Signer
from unswayed.store.reading import Reader, kept_reruns
from unswayed_verifier.core.steps import verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.judging import judge_verified, lacking, lacking_earlier_secrets
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.results import Judgement
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.ledger import LedgerEvidence


def judge_stored(reader: Reader, id: str, *, read_sealed: bool) -> Verdicts:
    """Checks the deliberation's signatures, links and content. That it is in the signed tree is left to a bundle."""
    evidence = LedgerEvidence(reader, kept_reruns(reader))
    verified = verify_one(verify_head(evidence, Trust()), evidence.as_filed(id))
    if not read_sealed:
        sealed = Secrets(verified.chain, verified.records).sealed
        verified = lacking(verified, [(number, field) for number, fields in sealed.items() for field in fields])
        verified = lacking_earlier_secrets(verified)
    case, chain = judge_verified(verified, excerpt=False), verified.chain
    undecided = chain.lock is not None and not chain.closed and chain.unknown is None
    concluded = _verdict(case.view, judge(_concluded(case.view), earlier=case.earlier).judgement) if undecided else None
    return Verdicts(len(verified.records), _verdict(case.view, case.judgement), concluded)


def _concluded(view: View) -> View:
    """The panel with a synthesis that addresses each divergence, and a close, under a key that is thrown away."""
    chain, records, signer = copy.deepcopy(view.chain), list(view.records), Signer()
    addresses = {record.content.key or "": "addressed" for record in view.all("divergence")}
    for kind, content in (("synthesis", {"text": "", "addresses": addresses}), ("close", {})):
        last = records[-1]
        record, chain = place(sign(signer, kind, chain, content), chain, last.index + 1, last.entry.time, signer.key)
        records.append(record)
    return View(chain, records)


def _verdict(view: View, judgement: Judgement) -> Verdict:
    grounds = [
        Ground(found.rule, found.severity, found.code, view.chain.find(found.participant or ""))
        for found in judgement.findings
        if found.severity != "warning"
    ]
    return Verdict(judgement.verdict, dict(judgement.gates), list(dict.fromkeys(grounds)))
