"""What awaits a person: unread passages, and verdicts that nobody has reviewed."""

import functools

from unswayed.format.errors import InputError
from unswayed_verifier.privacy.words import words_of
from unswayed_verifier.reports.wording import count
from unswayed_verifier.rules.sign_off import DECISIONS
from unswayed_verifier.tables.choosing import among
from unswayed_verifier.tables.named import WORD_WITH_A_DIGIT
from unswayed_verifier.viewer.choices import Choice, order_of
from unswayed_verifier.viewer.exchange import Paging, Reply, Request, address
from unswayed_verifier.viewer.index import Chosen, Row
from unswayed_verifier.viewer.pages.signing import ask, signer_of
from unswayed_verifier.viewer.site import Plan, Site

_PASSAGES = 20
_ROWS = 50
_AWAITING = "review = 'awaiting'"
# A finding stands at the answer, and its message names the prompt.
# No approval lifts a leak, so a run with one is left out.
_UNREAD = rf"""
WITH leaked AS (
    SELECT deliberation FROM findings WHERE severity = 'fail' AND code IN ('contaminated', 'breach', 'loser-returns')
), unread AS (
    SELECT *, try_cast(regexp_extract(message, '\(entry (\d+)', 1) AS BIGINT) AS prompt,
           regexp_replace(passage, '{WORD_WITH_A_DIGIT}', '0', 'g') AS gist
    FROM findings ANTI JOIN leaked USING (deliberation) WHERE code = 'unread' AND deliberation IN (FROM chosen)
), places AS (
    SELECT gist, deliberation, min(entry) AS entry, arg_min(unread, entry) AS finding FROM unread GROUP BY ALL
)
SELECT count(*) AS deliberations, min_by(finding, entry, 3) AS samples
FROM places GROUP BY gist ORDER BY deliberations DESC, min(entry), gist
"""
_REASONS = """
SELECT deliberation, first(message ORDER BY severity, entry) AS message FROM findings
WHERE severity <> 'warning' AND deliberation IN (FROM chosen) GROUP BY ALL
"""
_OWN_PANELS = "SELECT deliberation, participant FROM participants WHERE deliberation IN (FROM chosen)"


def _select(chosen: Chosen, ids: list[str], sql: str) -> list[Row]:
    return chosen.index.of_the_tables(sql, ("findings", "participants"), ids).to_pylist() if ids else []


def page(site: Site, request: Request) -> Reply:
    choice = Choice.of(request)
    chosen = site.reader.state().chosen(choice)
    passages = chosen.index.of_the_tables(_UNREAD, ("findings",), chosen.ids("verdict <> 'pass'"))
    passage_paging = Paging(len(passages), _PASSAGES, request.number("passages", 1))
    paging = Paging(chosen.count(_AWAITING), _ROWS, request.number("page", 1))
    rows = chosen.rows(order_of("verdict"), paging.start, _ROWS, _AWAITING)
    reasons = _select(chosen, [row["id"] for row in rows], _REASONS)
    return site.page(
        "queue.html",
        filter=choice.fields,
        may_match=chosen.may_match(),
        outcome=site.outcomes.get(request.get("done")),
        passages=passages[passage_paging.start : passage_paging.stop].to_pylist(),
        passage_paging=passage_paging,
        rows=rows,
        paging=paging,
        reasons={row["deliberation"]: row["message"] for row in reasons},
        decisions=DECISIONS,
    )


def confirmation(site: Site, request: Request) -> Reply:
    """Of a review of those that were ticked, or of all that await one under the filter."""
    signer, choice = signer_of(site), Choice.of(request)
    decision, reason = request.get("decision"), request.get("reason").replace("\r\n", "\n").strip()
    if decision not in DECISIONS or not reason:
        raise InputError(f"a review needs a decision ({', '.join(DECISIONS)}) and a reason. Go back, and give both.")
    chosen = site.reader.state().chosen(choice)
    rows = chosen.rows("entry", 0, None, _AWAITING if request.get("all") else f"id {among(request.all('ticked'))}")
    if not rows:
        raise InputError("no deliberation is ticked. Go back, and tick those that the review is of.")
    ids = [row["id"] for row in rows]
    members = _select(chosen, ids, _OWN_PANELS)
    plan = Plan(
        heads={row["id"]: row["head"] for row in rows},
        carry_out=functools.partial(signer.review, ids, decision, reason),
        outcome=f"Signed {count(len(ids), 'review')} as {signer.name}, with the decision {decision}.",
        next=address("queue", choice.fields),
    )
    own = [row["deliberation"] for row in members if words_of(row["participant"]) == words_of(signer.name)]
    shown = {"filter": choice.fields, "rows": rows, "decision": decision, "reason": reason, "own": own}
    return ask(site, plan, "confirm_review.html", **shown)
