"""The keys that a reader trusts, with those that they have handed over to. Pure."""

from unswayed.format.rotation import KeyHistory
from unswayed_verifier.core.trust import Keys, Trust, named_keys
from unswayed_verifier.rules.signers import Listed, Signers


def signers_of(trust: Trust, keys: KeyHistory) -> Signers:
    def listed(given: Keys | None) -> Listed:
        if given is None:
            return None
        return frozenset((later, name) for key, name in named_keys(given) for later in with_successors(key, keys))

    return Signers(listed(trust.approvers), listed(trust.reviewers))


def with_successors(key: str, keys: KeyHistory) -> set[str]:
    known = {key}
    while (key := keys.successors.get(key, "")) and key not in known:
        known.add(key)
    return known
