"""Refusing a question, a reason or a divergence that says nothing. A ledger that already holds one still verifies."""

import unicodedata

from unswayed.drafting import events
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError

_UNSEEN = frozenset({"Zs", "Zl", "Zp", "Cc", "Cf"})  # spaces, line breaks, and marks such as a zero-width space


def require_words(event: events.Event, chain: Chain | None) -> None:
    """An import is taken as it is, and a run that is only observed may have no question that anyone knows."""
    match event:
        case events.Open() if not event.imported and event.protocol != "observed":
            _require(event.question, "`question` is blank. Write what is to be answered.")
            for choice in event.stances if isinstance(event.stances, list) else ():
                _require(choice, "one of the `stances` is blank. Name it, or leave it out.")
        case events.Close() if event.cancelled is not None:
            _require(event.cancelled, "`cancelled` is blank. Give the reason for cancelling.")
        case events.Hold() | events.Release():
            _require(event.reason, "`reason` is blank. Say why, in a few words that name nobody.")
        case _ if chain is None or chain.imported:
            pass
        case events.Absent() | events.Attempt() | events.Blocked() | events.Retirement() | events.Review():
            _require(event.reason, "`reason` is blank. Say why, in a few words.")
        case events.Divergence():
            _require(event.key, "the divergence's `key` is blank. Give its topic a short name.")
            _require(event.text, "the divergence's `text` is blank. Say what they disagree on.")


def _require(text: str, otherwise: str) -> None:
    if all(unicodedata.category(letter) in _UNSEEN for letter in text):
        raise InputError(otherwise)
