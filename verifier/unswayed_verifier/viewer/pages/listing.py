"""The list of deliberations, under the verdicts over time and what the evidence rests on."""

import secrets
from collections import Counter
from datetime import UTC, datetime

from unswayed_verifier.auditing.accounts import Source
from unswayed_verifier.reports.document import Badge, Fact, Facts
from unswayed_verifier.reports.figures import rates_over_time
from unswayed_verifier.reports.grounds import trust_fact
from unswayed_verifier.reports.rates import VERDICTS, by_period
from unswayed_verifier.reports.wording import count, when
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.viewer.choices import NEWEST_FIRST, REVIEW_STATES, Choice, order_of
from unswayed_verifier.viewer.exchange import Paging, Reply, Request, address
from unswayed_verifier.viewer.reading import TRANSCRIPTS, State
from unswayed_verifier.viewer.site import Site

_ROWS = 50
_PERIODS = 14
_UNSIGNED = "Transcripts are not signed, so nothing shows that they are as they were written."


def page(site: Site, request: Request) -> Reply:
    choice, sort = Choice.of(request), request.get("sort", NEWEST_FIRST)
    state = site.reader.state()
    chosen = state.chosen(choice)
    by_day = chosen.by_day()
    paging = Paging(by_day.total(), _ROWS, request.number("page", 1))
    unit, periods = by_period(by_day, _PERIODS)
    totals = sum(periods.values(), Counter[str]())
    return site.page(
        "list.html",
        filter=choice.fields,
        choice=choice,
        sort=sort,
        paging=paging,
        rows=chosen.rows(order_of(sort), paging.start, _ROWS),
        may_match=chosen.may_match(),
        totals={verdict: totals[verdict] for verdict in VERDICTS},
        unit=unit,
        rates=rates_over_time(periods),
        grounds=_grounds(state, site.reader.judge),
        outcome=site.outcomes.get(request.get("done")),
        is_a_ledger=state.source.kind == "ledger",
        caveats=state.caveats,
        review_states=REVIEW_STATES,
    )


def reread(site: Site, request: Request) -> Reply:
    site.reader.reread()
    key = secrets.token_urlsafe(12)
    site.outcomes[key] = f"Every entry was verified again at {when(datetime.now(UTC))}, and none is damaged."
    return Reply(b"", 303, location=address("", Choice.of(request).fields, done=key))


def _grounds(state: State, judge: Judged | None) -> Facts:
    source = state.source
    facts = [Fact("Integrity", _UNSIGNED, Badge("not checked"))] if source.kind == TRANSCRIPTS else _of_signed(source)
    if judge:
        facts.append(Fact("Judged", f"In an observed run, each participant's {judge} answer.", Badge(judge)))
    return Facts([*facts, *state.facts])


def _of_signed(source: Source) -> list[Fact]:
    intact = (
        f"The {source.kind}'s signed checkpoint covers {count(source.size, 'entry', 'entries')}. What is listed was "
        "verified when it was first read, and is again when you open it."
    )
    key = trust_fact("ledger-key", source.trusted)
    if not source.trusted:
        key = Fact(key.name, f"{key.text} Start the viewer with --key.", key.badge)
    signers = Fact("Signers", "Whoever can write to the ledger may approve and review.", Badge("not checked"))
    if source.lists_signers:
        signers = Fact("Signers", "Your trust file limits who may approve or review.", Badge("listed", "pass"))
    return [Fact("Integrity", intact, Badge("intact", "pass")), key, signers]
