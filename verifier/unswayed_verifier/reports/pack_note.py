"""What an audit pack says of itself: what it leaves out, and how to check it."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from unswayed.common.direction import isolated
from unswayed.common.printable import one_line
from unswayed_verifier.auditing.accounts import Account, Overview
from unswayed_verifier.reports.contents import Contents
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.summary import left_out
from unswayed_verifier.reports.wording import MISSING, count
from unswayed_verifier.rules.results import Verdict

_NOTE = """\
AUDIT PACK

Start with {summary}. It sums up {deliberations}, with a link to a report and a bundle for each.
The bundles (*.bundle.json) are the evidence. Whatever a report cuts short is in the JSON report beside it.
The manifest (pack.json) lists every file. The reports are the sender's account, so check the pack yourself.

WHAT WAS LEFT OUT

{left_out}

{completeness}

HOW TO CHECK IT

1. Get the ledger's key from its owner, by another way than this pack: a forger would put in their own.
   The bundles name this key:

   {key}

2. With only a browser, open Unswayed's checker, give it this whole folder or one bundle, and paste the key.
   Get that page from someone other than the sender: `unswayed checker -o checker.html` writes it.

3. Or install Unswayed, and run this in this folder. It needs no network. {key_advice}
   The exit status is 0 if nothing failed, 1 if a gate failed, 3 if a file was removed, added or altered,
   and 4 if something is unproven.

{commands}
"""


def omissions(bundled: Account, sealed: bool, in_full: Verdict | None) -> Iterator[str]:
    """What one bundle lacks. `in_full` is the verdict in the evidence that it was made from, where that may differ."""
    verdict = bundled.judgement.verdict
    missing = Counter(why for fields in bundled.missing.values() for why in fields.values())
    if in_full not in (None, verdict):
        yield f"Its verdict is {in_full} where this pack was made, but its bundle alone shows {verdict}."
    if sealed:
        yield f"Answers that are {MISSING['sealed']} are left out, with whatever would give them away."
    elif missing["withheld"]:
        yield f"It lacks {count(missing['withheld'], 'piece')} of content, {MISSING['withheld']}."
    if missing["erased"]:
        yield f"It lacks {count(missing['erased'], 'piece')} of content, {MISSING['erased']}."
    if bundled.tables.deliberations[0].closed is None and bundled.unknown_entry is None:
        yield "It is not closed, so more may follow."


def completeness(*, signed: bool, census: bool) -> str:
    if not signed:
        return "The manifest is not signed, so nothing shows that this pack holds all that its filter chooses."
    if not census:
        return "The ledger's key has signed the manifest. That is its owner's word that the filter chooses no others."
    return (
        "The ledger's key has signed the manifest, and the census has every entry of the log, without content. That "
        "proves which deliberations have the filter's ids and dates. Labels and subjects are the owner's word."
    )


def note(overview: Overview, again: Recheck, contents: Contents, summary: str) -> str:
    sentences = [left_out(overview, again), *contents.omissions]
    trusted = overview.source.trusted
    return _NOTE.format(
        summary=summary,
        deliberations=count(len(contents.files), "deliberation"),
        left_out="\n".join(f"- {isolated(one_line(sentence))}" for sentence in sentences),
        completeness=textwrap.fill(contents.completeness, 110),
        key=one_line(overview.source.verifier_key),
        key_advice="Compare their key with yours." if trusted else "Add --key and your key.",
        commands=textwrap.indent(again.command, "   "),
    )
