"""The checker: a second verifier, in JavaScript, written from docs/format.md and sharing no code with this one.

modules/ is the format, which a server's pages use too. page/ judges a file with it, and shows the result.
"""

from unswayed_verifier.checker.building import checker_modules, checker_page

__all__ = ["checker_modules", "checker_page"]
