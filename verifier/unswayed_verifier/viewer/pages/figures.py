"""The analysis and the policy's results, for the current filter."""

from unswayed_verifier.analysis import analyzing, page
from unswayed_verifier.policies.checking import check_policy
from unswayed_verifier.policies.results import in_a_sentence, remark_on
from unswayed_verifier.viewer.choices import Choice
from unswayed_verifier.viewer.exchange import Reply, Request
from unswayed_verifier.viewer.pages.sql import Result, linked_ids
from unswayed_verifier.viewer.site import Site

_VIOLATIONS = 100
# That page has a policy of its own, which lets in only its style.
_FOR_THE_ANALYSIS = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


def analysis(site: Site, request: Request) -> Reply:
    chosen, stance = site.reader.state().chosen(Choice.of(request)), request.get("stance") or None
    asked = analyzing.Request(stance=stance, only=chosen.as_filter(), trust=chosen.index.trust)
    figures = analyzing.analyze_dated(chosen.index.where, asked, None)
    return Reply(page.render(figures, asked, [site.name]).encode(), policy=_FOR_THE_ANALYSIS)


def policy(site: Site, request: Request) -> Reply:
    chosen = site.reader.state().chosen(Choice.of(request))
    if site.policy is None:
        return site.page("policy.html", filter=chosen.choice.fields, checked=None)
    checked = check_policy(site.policy, chosen.index.where, only=chosen.as_filter(), trust=chosen.index.trust)
    shown = [Result(rule.columns, rule.rows[:_VIOLATIONS]) for rule in checked.rules]
    return site.page(
        "policy.html",
        filter=chosen.choice.fields,
        may_match=chosen.may_match(),
        checked=checked,
        summary=in_a_sentence(checked),
        rules=[(rule, remark_on(rule, checked), rows) for rule, rows in zip(checked.rules, shown, strict=True)],
        ids={id for result in shown for id in linked_ids(chosen, result)},
    )
