"""The trusted core: bytes in, verified records out. Start reading at steps.py.

It imports only `unswayed.format`, opens no store, and judges nothing.
"""
