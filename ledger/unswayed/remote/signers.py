"""The keys that a client signs with."""

from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.signing import Signer
from unswayed.recording.keyring import Keyring
from unswayed.remote.client import Client

_FACILITATOR = "(facilitator)"


class ForLedgerKeyError(Exception):
    """The deliberation was opened with a key that is not here, so the ledger's key signs in its place."""


class ClientSigners:
    """A `drafting.statements.Signers`."""

    def __init__(self, client: Client, keyring: Keyring) -> None:
        self._client, self._keyring = client, keyring

    def facilitator(self, chain: Chain | None) -> Signer:
        if self._client.seat is not None:
            raise InputError("only the facilitator records that. An invitation writes for its own seat alone.")
        if chain is None:
            return self._keyring.named(_FACILITATOR)
        if chain.facilitator is None or not self._keyring.has(chain.facilitator):
            raise ForLedgerKeyError
        return self._keyring.holding(chain.facilitator, "the facilitator")

    def named(self, name: str) -> Signer:
        return self._keyring.named(name)

    def holding(self, key: str, whose: str) -> Signer:
        if not self._keyring.has(key):
            raise InputError(
                f"{whose!r} signs with a key that is not in {self._keyring.folder}, and nobody else can write as them. "
                "Record this on their machine, or point UNSWAYED_KEYS at the folder that has the key."
            )
        return self._keyring.holding(key, whose)
