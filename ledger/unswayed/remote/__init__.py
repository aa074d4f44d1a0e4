"""The client of a server. `Ledger(URL)` records through it, and `Invitation` takes one seat of a panel."""

from unswayed.remote.invitation import Invitation

__all__ = ["Invitation"]
