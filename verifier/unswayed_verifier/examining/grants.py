"""Which trust a deliberation earns against the reader's keys and roots. Pure."""

from unswayed.format.rotation import KeyHistory
from unswayed_verifier.core.checkpoints import AnchorReceipt
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.examining.signers import with_successors
from unswayed_verifier.rules.view import View


def grant(view: View, anchors: list[AnchorReceipt], keys: KeyHistory, trust: Trust) -> tuple[list[str], dict[str, str]]:
    """The trust that is granted; and for each kind that the reader could have granted, why it is not."""
    reasons: dict[str, str | None] = {}
    if trust.ledger_keys:
        reasons["ledger-key"] = None  # or the evidence would have been refused as a whole
    if trust.participants:
        reasons["participant-keys"] = _foreign_key(view, keys, trust)
    if trust.timestamp_roots:
        reasons["timestamped"] = _unanchored(view, [a for a in anchors if a.timestamped], "timestamp under your roots")
    if trust.witnesses:
        reasons["witnessed"] = _unanchored(view, [a for a in anchors if a.witnessed], "quorum of your witnesses")
    return [kind for kind, why in reasons.items() if not why], {kind: why for kind, why in reasons.items() if why}


def _foreign_key(view: View, keys: KeyHistory, trust: Trust) -> str | None:
    chain = view.chain
    panellists = [seat for seat in chain.answered if not chain.is_moderator(seat)]
    if chain.imported or not panellists:
        return "no participant has signed an answer"
    for seat in panellists:
        known = {later for key in trust._participant_keys(chain.names[seat]) for later in with_successors(key, keys)}
        if not known:
            return f"you gave no key for {view.name(seat)}"
        if chain.keys[seat] not in known:
            return f"{view.name(seat)}'s answer is signed by {chain.keys[seat]}, which is not the key that you gave"
    return None


def _unanchored(view: View, anchors: list[AnchorReceipt], what: str) -> str | None:
    lock = view.first("lock")
    if lock is None:
        return "there is no lock"
    covering = [anchor.entry for anchor in anchors if anchor.size > lock.index]
    if not covering:
        return f"the lock has no {what}"
    # A receipt's hash also stands for the entries before it, so naming a later one names this one too.
    named = {record.hash for record in view.all("anchor") if record.index >= covering[0]}
    for reveal in view.all("reveal"):
        if reveal.statement.anchor not in named:
            return f"the reveal at entry {reveal.index} does not name the receipt, which may have come after it"
    return None
