"""Templates for the unread runs, as `unswayed approve` proposes them, and the confirmation of those that are ticked."""

import functools
import re
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

import msgspec

from unswayed.drafting.approval_file import Approved
from unswayed.drafting.templates import BLANK
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import MessageTemplate
from unswayed_verifier.approving.proposals import Proposal
from unswayed_verifier.approving.proposing import Outcome, last_signed, propose
from unswayed_verifier.reports.wording import count
from unswayed_verifier.rules.judge import Case, is_a_blind_import
from unswayed_verifier.rules.results import worst
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.viewer.choices import Choice
from unswayed_verifier.viewer.exchange import Reply, Request, address
from unswayed_verifier.viewer.pages.signing import ask, signer_of
from unswayed_verifier.viewer.site import Plan, Site

_NOBODY = "(the reader)"
_RIVALS = 6
_RUNS = 2000  # that are read for one page. The unproven come first
_UNPROVEN_FIRST = "verdict NOT IN ('unproven', 'pending'), review IS NOT DISTINCT FROM 'reviewed', entry DESC"


class _Proposed(NamedTuple):
    outcome: Outcome
    verdicts: dict[str, str]  # by id, as they are now
    left_out: int


def _key(proposal: Proposal) -> str:
    """A tick names the very text that was shown, so it cannot approve another."""
    return sha256(msgspec.json.encode(proposal.templates)).hexdigest()


def _blanks(text: str) -> list[Span]:
    return [found.span() for found in BLANK.finditer(text)]


def _places_of(words: frozenset[str], text: str) -> list[Span]:
    return [found.span() for word in words for found in re.finditer(rf"\b{re.escape(word)}\b", text)]


def _differing(rivals: list[Proposal]) -> list[tuple[Proposal, list[MessageTemplate]]]:
    """The first few of one panellist's openings, each with its messages that not all have."""
    common = set.intersection(*(set(rival.messages) for rival in rivals))
    return [(rival, [one for one in rival.messages if one not in common]) for rival in rivals[:_RIVALS]]


def _proposed(site: Site, choice: Choice, decide: Callable[[Proposal], bool]) -> _Proposed:
    chosen = site.reader.state().chosen(choice)
    verdicts = {row["id"]: row["verdict"] for row in chosen.rows(_UNPROVEN_FIRST, 0, _RUNS)}
    if not verdicts:
        raise InputError("no deliberation matches the filter. Widen it in the list.")
    runs = [run for run in site.reader.runs(list(verdicts)) if not run.view.sealed]
    base = last_signed(runs, site.signer.name if site.signer else _NOBODY)
    outcome = propose(runs, base, decide, judged=site.reader.judge)
    return _Proposed(outcome, verdicts, chosen.count("true") - len(verdicts))


def proposals(site: Site, request: Request) -> Reply:
    choice, shown = Choice.of(request), list[Proposal]()

    def take(proposal: Proposal) -> bool:
        """Each is taken on trial, so that those which rest on it are proposed too."""
        shown.append(proposal)
        return True

    proposed = _proposed(site, choice, take)
    return site.page(
        "approve.html",
        filter=choice.fields,
        proposals={_key(proposal): proposal for proposal in shown},
        outcome=proposed.outcome,
        left_out=proposed.left_out,
        blanks=_blanks,
        differing=_differing,
        places_of=_places_of,
    )


def confirmation(site: Site, request: Request) -> Reply:
    signer, choice, ticked = signer_of(site), Choice.of(request), set(request.all("ticked"))
    proposed = _proposed(site, choice, lambda proposal: _key(proposal) in ticked)
    explained = proposed.outcome.explained
    if not explained:
        raise InputError(
            "what is ticked explains no run, so there is nothing to sign. A run needs a template for each panellist's "
            "opening and for each further message. Go back, and tick more."
        )
    heads = {case.view.chain.id: case.view.chain.head for case in explained}
    plan = Plan(
        heads=heads,
        carry_out=functools.partial(signer.approve, list(heads), Approved(signer.name, proposed.outcome.templates)),
        outcome=f"Signed an approval into {count(len(heads), 'deliberation')}, as {signer.name}.",
        next=address("queue", choice.fields),
    )
    afterwards = {case.view.chain.id: _verdict_in_the_ledger(case) for case in explained}
    shown = {"filter": choice.fields, "proposed": proposed, "afterwards": afterwards, "blanks": _blanks}
    openings = Counter(opening.of or "anyone" for opening in proposed.outcome.templates.opening)
    doubled = [name for name, number in openings.items() if number > 1]
    return ask(site, plan, "confirm_approval.html", doubled=doubled, **shown)


def _verdict_in_the_ledger(case: Case) -> str:
    """A trial is judged as `check` does, which leaves out that an import can never pass G2."""
    chain, verdict = case.view.chain, case.judgement.verdict
    return worst([verdict, "unproven"]) if is_a_blind_import(chain) else verdict
