"""An analysis as one page that loads nothing and runs nothing."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import resources
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from unswayed.common.printable import printable
from unswayed.format.encoding import b64
from unswayed_verifier.analysis import grids, notation, pictures, sentences
from unswayed_verifier.analysis.analyzing import Dated, Request
from unswayed_verifier.reports.html import sentence

_PANELS = 50


def render(dated: Dated, request: Request, sources: Sequence[str]) -> str:
    """`sources` names what was read."""
    style = resources.files(__package__).joinpath("templates/page.css").read_text(encoding="utf-8")
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.globals.update(grids=grids, pictures=pictures, sentences=sentences)
    environment.filters["sentence"] = sentence
    page = environment.get_template("page.html").render(
        analysis=dated.analysis,
        origin=_origin(dated, request, sources),
        most=_PANELS,
        style=style,
        style_hash=b64(hashlib.sha256(style.encode()).digest()),
    )
    return printable(page) + "\n"


def _origin(dated: Dated, request: Request, sources: Sequence[str]) -> dict[str, str]:
    """What a reader needs in order to know which deliberations these are."""
    only, first, last = request.only, dated.first_day, dated.last_day
    kept = [
        *(f"id {id}" for id in (*only.ids, *only.id_patterns)),
        *(f"subject {subject}" for subject in only.subjects),
        *(f"{key}={value}" for key, value in only.labels.items()),
        *(f"{word} {day}" for word, day in (("from", only.start), ("to", only.end)) if day),
    ]
    facts = {
        "Source": notation.listing(list(sources)),
        "Opened": "on dates that are not recorded"
        if first is None
        else " to ".join(map(str, sorted({first, last or first}))),
        "Only": notation.listing(kept),
        "Truth": request.truth and Path(request.truth).name,
        "Prompts approved by": request.approved and request.approved.by,
        "Analyzed": str(datetime.now(UTC).date()),
    }
    return {name: str(fact) for name, fact in facts.items() if fact}
