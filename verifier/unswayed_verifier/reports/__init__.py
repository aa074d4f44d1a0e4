"""`show`, the reports and the audit pack.

Verified facts (auditing/accounts.py) become a `Document` in pure code, and one small module for each format renders it.
"""
