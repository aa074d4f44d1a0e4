"""An OTLP/HTTP receiver that imports each finished trace into a ledger. See docs/collect.md.

app.py takes the requests, parcels.py strips their spans of secrets, spool.py keeps those on disk, and collector.py
decides when a trace is imported, and what a late span does to it.
"""

__all__: list[str] = []  # `unswayed collect` is the only public way in
