"""An analysis as one page that loads nothing and runs nothing."""

import hashlib
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined

from unswayed.common.printable import printable
from unswayed.format.encoding import b64
from unswayed_verifier.analysis import pictures, sentences
from unswayed_verifier.analysis.results import Analysis
from unswayed_verifier.reports.html import sentence

_PANELS = 50


def render(analysis: Analysis) -> str:
    style = resources.files(__package__).joinpath("templates/page.css").read_text(encoding="utf-8")
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.globals.update(pictures=pictures, sentences=sentences)
    environment.filters["sentence"] = sentence
    page = environment.get_template("page.html").render(
        analysis=analysis, most=_PANELS, style=style, style_hash=b64(hashlib.sha256(style.encode()).digest())
    )
    return printable(page) + "\n"
