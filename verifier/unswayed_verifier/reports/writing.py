"""A report on one deliberation or on many, in any format."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed.store.reading import locate
from unswayed_verifier.auditing.accounts import Account, Overview, account, overview
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.reports import data, deliberation, html, markdown, summary, text
from unswayed_verifier.reports.contents import Contents
from unswayed_verifier.reports.document import PAGE, TERMINAL, Block
from unswayed_verifier.reports.recheck import Recheck, recheck, recheck_one
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.sources.opening import Where

Format = Literal["text", "md", "html", "json"]
_RENDERERS = {"text": text.render, "md": markdown.render, "html": html.render}
_ROOMS = {"text": TERMINAL, "md": PAGE, "html": PAGE}


class Written(NamedTuple):
    text: str
    left_out: int
    may_match: Sequence[str] = ()


def report(
    id: str | None = None,
    where: Where = None,
    *,
    format: Format = "md",
    only: Filter | None = None,
    trust: Trust | None = None,
    judge: Judged | None = None,
    progress: Progress | None = None,
) -> str:
    """A report on one deliberation or, without `id`, a summary of those that `only` keeps.

    The format `text` is what `unswayed show` prints. `judge` is as for `verify`. Raises IntegrityError on damage.
    """
    return write(id, where, format=format, only=only or Filter(), trust=trust, judge=judge, progress=progress).text


def write(
    id: str | None,
    where: Where,
    *,
    format: Format,
    only: Filter,
    trust: Trust | None,
    judge: Judged | None,
    progress: Progress | None,
) -> Written:
    if format not in get_args(Format):
        raise InputError(f"there is no report format {format!r}. Choose one of {', '.join(get_args(Format))}.")
    if id is None:
        many = overview(where, tables=summary.TABLES, only=only, trust=trust, judge=judge, progress=progress)
        again = recheck(locate(where), many.source, only, judge)
        return Written(of_many(many, again, format), many.left_out, many.may_match)
    if only != Filter():
        raise InputError("filters choose among many deliberations. Give either an id or filters.")
    one = account(id, where, trust=trust, judge=judge, progress=progress)
    return Written(of_one(one, recheck_one(locate(where), one), format), 0)


def of_one(one: Account, again: Recheck, format: Format, preface: Sequence[Block] = ()) -> str:
    """`preface` is what an audit pack has to add, before the contents."""
    if format == "json":
        return data.of_one(one, again)
    return _RENDERERS[format](deliberation.document(one, again, _ROOMS[format], preface))


def of_many(many: Overview, again: Recheck, format: Format, contents: Contents | None = None) -> str:
    """With `contents`, the summary is that of an audit pack."""
    if format == "json":
        return data.of_many(many, again, contents)
    return _RENDERERS[format](summary.document(many, again, _ROOMS[format], contents))
