"""`show` and the reports.

Verified facts (accounts.py) become a `Document` in pure code, and one small module for each format renders that.
"""

from typing import Literal, NamedTuple, get_args

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed.store.reading import locate
from unswayed_verifier.auditing.accounts import account, overview
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.sources.opening import Where

Format = Literal["text", "md", "html", "json"]


class Written(NamedTuple):
    text: str
    left_out: int


def report(
    id: str | None = None,
    where: Where = None,
    *,
    format: Format = "md",
    only: Filter | None = None,
    trust: Trust | None = None,
    progress: Progress | None = None,
) -> str:
    """A report on one deliberation or, without `id`, a summary of those that `only` keeps.

    The format `text` is what `unswayed show` prints. Raises IntegrityError on damage.
    """
    return write(id, where, format=format, only=only, trust=trust, progress=progress).text


def write(
    id: str | None, where: Where, *, format: Format, only: Filter | None, trust: Trust | None, progress: Progress | None
) -> Written:
    from unswayed_verifier.reports import data, deliberation, document, html, markdown, summary, text
    from unswayed_verifier.reports.recheck import recheck

    if format not in get_args(Format):
        raise InputError(f"there is no report format {format!r}. Choose one of {', '.join(get_args(Format))}.")
    only = only or Filter()
    room = document.TERMINAL if format == "text" else document.PAGE
    renderers = {"text": text.render, "md": markdown.render, "html": html.render}
    if id is None:
        many = overview(where, tables=summary.TABLES, only=only, trust=trust, progress=progress)
        again = recheck(locate(where), many.source, only)
        if format == "json":
            return Written(data.of_many(many, again), many.left_out)
        return Written(renderers[format](summary.document(many, again, room)), many.left_out)
    if only.ids or only.labels or only.start or only.end:
        raise InputError("filters choose among many deliberations. Give either an id or filters.")
    one = account(id, where, trust=trust, progress=progress)
    again = recheck(locate(where), one.source, Filter(ids=(id,)))
    if format == "json":
        return Written(data.of_one(one, again), 0)
    return Written(renderers[format](deliberation.document(one, again, room)), 0)
