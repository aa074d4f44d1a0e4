"""The only way in which the viewer writes: a plan is shown, confirmed, and carried out once."""

import secrets
from typing import Any

from unswayed.format.errors import InputError
from unswayed_verifier.viewer.exchange import Reply, Request
from unswayed_verifier.viewer.site import Plan, Signer, Site

_PLANS = 20  # that may await a confirmation at once


def signer_of(site: Site) -> Signer:
    if site.signer is None:
        raise InputError(f"this viewer only reads. {site.read_only}")
    return site.signer


def ask(site: Site, plan: Plan, template: str, **context: Any) -> Reply:
    key = secrets.token_urlsafe(12)
    site.plans = dict([*list(site.plans.items())[1 - _PLANS :], (key, plan)])
    return site.page(template, plan=key, next=plan.next, trust=site.reader.state().listed.trust, **context)


def sign(site: Site, request: Request) -> Reply:
    signer_of(site)
    key = request.get("plan")
    plan = site.plans.pop(key, None)
    if plan is None:
        raise InputError("this confirmation has been used, or is too old. Nothing more was signed: see the queue.")
    for row in site.reader.state().listed.with_ids(plan.heads):
        if row["head"] != plan.heads[row["id"]]:
            raise InputError(f"{row['id']!r} has changed since it was shown, so nothing was signed. Look at it again.")
    plan.carry_out()
    site.outcomes[key] = plan.outcome
    return Reply(b"", 303, location=f"{plan.next}{'&' if '?' in plan.next else '?'}done={key}")
