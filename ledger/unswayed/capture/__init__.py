"""The one reader of what a model was sent and what it replied. The proxy and the importers share it.

It allows, and does not forbid: whatever it does not know becomes an opaque item or a gap, so an unforeseen shape may
cost a verdict its certainty but cannot hide a leak. It does no I/O. docs/proxy.md describes what is recorded.
"""
