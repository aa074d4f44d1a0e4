"""From a request to its page. Damage, and any other error, takes the place of the whole page."""

from collections.abc import Callable

from unswayed.format.errors import InputError, IntegrityError, UnswayedError
from unswayed_verifier.viewer.exchange import Reply, Request
from unswayed_verifier.viewer.pages import approving, comparing, deliberation, figures, listing, queue, signing, sql
from unswayed_verifier.viewer.site import Site, style

Page = Callable[[Site, Request], Reply]
_READ: dict[str, Page] = {
    "": listing.page,
    "deliberation": deliberation.page,
    "prompt": deliberation.whole_prompt,
    "report.json": deliberation.report,
    "compare": comparing.participants,
    "rerun": comparing.rerun,
    "queue": queue.page,
    "approve": approving.proposals,
    "sql": sql.page,
    "analysis": figures.analysis,
    "policy": figures.policy,
    "style.css": lambda site, request: Reply(style(), media_type="text/css; charset=utf-8"),
}
_POSTED: dict[str, Page] = {
    "approve": approving.confirmation,
    "review": queue.confirmation,
    "sign": signing.sign,
    "verify": listing.reread,
}


def answer(site: Site, request: Request, describe: Callable[[Exception], str]) -> Reply:
    """`describe` words an unexpected error, whose own text could hold a sealed answer."""
    page = (_POSTED if request.is_posted else _READ).get(request.page)
    if page is None:
        return site.page("error.html", 404, title="No such page", message="Check the address, or go to the list.")
    try:
        return page(site, request)
    except IntegrityError as error:
        return site.page("error.html", 409, title="Damaged", message=str(error))
    except InputError as error:
        return site.page("error.html", 400, title="That cannot be done", message=str(error))
    except (UnswayedError, OSError) as error:
        return site.page("error.html", 503, title="Out of reach", message=str(error))
    except Exception as error:
        return site.page("error.html", 500, title="Unexpected error", message=describe(error))
