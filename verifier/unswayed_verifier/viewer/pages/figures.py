"""The analysis and the policy's results, for the current filter."""

from dataclasses import replace

from unswayed.format.errors import InputError
from unswayed_verifier.analysis import analyzing, page
from unswayed_verifier.policies.checking import check_policy
from unswayed_verifier.policies.results import in_a_sentence, remark_on
from unswayed_verifier.viewer.choices import Choice
from unswayed_verifier.viewer.exchange import POLICY, Reply, Request
from unswayed_verifier.viewer.pages.sql import Result, linked_ids
from unswayed_verifier.viewer.site import Site

_VIOLATIONS = 100
# The analysis brings its own style.
_WITH_INLINE_STYLE = POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")


def analysis(site: Site, request: Request) -> Reply:
    chosen = site.reader.state().chosen(Choice.of(request))
    asked = analyzing.Request(
        stance=request.get("stance").strip() or None,
        by=request.get("by").strip() or None,
        pool=bool(request.get("pool")),
        assume_blind=bool(request.get("assume_blind")),
        trust=chosen.index.trust,
    )
    figures, error = "", ""
    try:
        dated = analyzing.analyze_dated(chosen.index.where, asked._replace(only=chosen.as_filter()), None)
        figures = page.render(dated, asked, [site.name])
    except InputError as refusal:
        error = str(refusal)
    shown = {"filter": chosen.choice.fields, "may_match": chosen.may_match(), "asked": asked}
    reply = site.page("analysis.html", 400 if error else 200, figures=figures, error=error, **shown)
    return replace(reply, policy=_WITH_INLINE_STYLE)


def policy(site: Site, request: Request) -> Reply:
    chosen = site.reader.state().chosen(Choice.of(request))
    if site.policy is None:
        return site.page("policy.html", filter=chosen.choice.fields, checked=None)
    index = chosen.index
    checked = check_policy(
        site.policy, index.where, only=chosen.as_filter(), trust=index.trust, params=site.policy_params
    )
    shown = [Result(rule.columns, rule.rows[:_VIOLATIONS]) for rule in checked.rules]
    return site.page(
        "policy.html",
        filter=chosen.choice.fields,
        may_match=chosen.may_match(),
        checked=checked,
        summary=in_a_sentence(checked),
        rules=[
            (rule, remark_on(rule, checked), rows, linked_ids(chosen, rows))
            for rule, rows in zip(checked.rules, shown, strict=True)
        ],
    )
