"""Where evidence comes from: a ledger, a bundle or an export. Nothing here has been verified."""
