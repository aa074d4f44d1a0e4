"""A document as one self-contained page."""

import functools
import hashlib
from importlib import resources
from typing import TYPE_CHECKING

from unswayed.common.direction import END, START, isolated
from unswayed.common.printable import printable
from unswayed.format.encoding import b64
from unswayed_verifier.reports.document import Document

if TYPE_CHECKING:
    from jinja2 import BaseLoader, Environment, Template
    from jinja2.runtime import Context


def environment_for(loader: "BaseLoader") -> "Environment":
    """What the reports' templates need."""
    from jinja2 import Environment, StrictUndefined, pass_context

    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["sentence"] = pass_context(_in_document)
    return environment


@functools.cache
def _page() -> "Template":
    from jinja2 import PackageLoader

    environment = environment_for(PackageLoader(__package__))
    style = resources.files(__package__).joinpath("templates/page.css").read_text(encoding="utf-8")
    digest = b64(hashlib.sha256(style.encode()).digest())
    return environment.get_template("page.html", globals={"style": style, "style_hash": digest})


def _in_document(context: "Context", text: str, *marks: str) -> str:
    return sentence(text, context["document"].names, *marks)


def sentence(text: str, names: tuple[str, ...] = (), start: str = "<bdi>", end: str = "</bdi>") -> str:
    """Escaped, with its right-to-left names between `start` and `end`."""
    from markupsafe import Markup, escape

    escaped = escape(isolated(printable(text), names))
    return escaped.replace(START, Markup(start)).replace(END, Markup(end))


def render(document: Document) -> str:
    return printable(_page().render(document=document).replace("\r\n", "\n"))
