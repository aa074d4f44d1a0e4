"""The checker: a second verifier, in JavaScript, written from the docs and sharing no code with this one.

modules/ is the format, which a server's pages use too. rules/ judges, and page/ shows the result.
"""

from unswayed_verifier.checker.building import checker_modules, checker_page

__all__ = ["checker_modules", "checker_page"]
