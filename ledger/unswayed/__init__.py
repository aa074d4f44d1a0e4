"""An append-only audit ledger for deliberations among models and people. `unswayed_verifier` reads what it records."""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "Anchors",
    "Answer",
    "Decision",
    "Deliberation",
    "InputError",
    "IntegrityError",
    "Ledger",
    "Message",
    "Participant",
    "Proxy",
    "UnavailableError",
    "UnswayedError",
    "pack_signer",
]

if TYPE_CHECKING:
    from unswayed.anchors.settings import Anchors
    from unswayed.drafting.events import Participant
    from unswayed.format.errors import InputError, IntegrityError, UnavailableError, UnswayedError
    from unswayed.format.vocabulary import Message
    from unswayed.ledger import Ledger
    from unswayed.proxy.client import Decision, Proxy
    from unswayed.recording.deliberation import Answer, Deliberation
    from unswayed.recording.pack_signing import pack_signer
else:
    _HOMES = {
        "Anchors": "anchors.settings",
        "Answer": "recording.deliberation",
        "Decision": "proxy.client",
        "Deliberation": "recording.deliberation",
        "InputError": "format.errors",
        "IntegrityError": "format.errors",
        "Ledger": "ledger",
        "Message": "format.vocabulary",
        "Participant": "drafting.events",
        "Proxy": "proxy.client",
        "UnavailableError": "format.errors",
        "UnswayedError": "format.errors",
        "pack_signer": "recording.pack_signing",
    }

    def __getattr__(name: str) -> object:
        """A public name is imported on first use, so that the verifier's core does not load the writer."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
