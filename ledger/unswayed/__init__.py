"""An append-only audit ledger for deliberations among models and people. `unswayed_verifier` reads what it records."""

from unswayed.anchors.settings import Anchors
from unswayed.deliberation import Answer, Deliberation
from unswayed.format.errors import InputError, IntegrityError, UnavailableError, UnswayedError
from unswayed.format.events import Message, Participant
from unswayed.ledger import Ledger

__all__ = [
    "Anchors",
    "Answer",
    "Deliberation",
    "InputError",
    "IntegrityError",
    "Ledger",
    "Message",
    "Participant",
    "UnavailableError",
    "UnswayedError",
]
